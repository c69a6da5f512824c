-- Times are seconds since 1970, UTC. A released migration never changes: add the next number.

CREATE TABLE lots (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    operator TEXT NOT NULL,
    started_s REAL NOT NULL,
    ended_s REAL
);

-- The file is record-models/<digest>.model. Models that differ only in options share an origin.
CREATE TABLE models (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    origin_id INTEGER,
    name TEXT NOT NULL,
    station TEXT NOT NULL,
    method TEXT NOT NULL,
    options TEXT NOT NULL,
    card TEXT NOT NULL,
    simulated INTEGER NOT NULL,
    -- The pieces it learned from, as a JSON list of ids.
    trained_on TEXT NOT NULL,
    created_s REAL NOT NULL
);

CREATE TABLE lanes (
    name TEXT PRIMARY KEY,
    station TEXT NOT NULL,
    allow_simulated_model INTEGER NOT NULL DEFAULT 0,
    collect INTEGER NOT NULL DEFAULT 0,
    lot_id INTEGER NOT NULL DEFAULT 0,
    operator TEXT NOT NULL DEFAULT ''
);

CREATE TABLE jobs (
    lane TEXT NOT NULL,
    job INTEGER NOT NULL,
    name TEXT NOT NULL,
    model_id INTEGER,
    shadow_id INTEGER,
    -- What the config named at the last start, and the models to roll back to, oldest first.
    configured_id INTEGER,
    earlier_ids TEXT NOT NULL DEFAULT '[]',
    PRIMARY KEY (lane, job)
);

CREATE TABLE pieces (
    id INTEGER PRIMARY KEY,
    time_s REAL NOT NULL,
    lane TEXT NOT NULL,
    station TEXT NOT NULL,
    number INTEGER,
    lot_id INTEGER NOT NULL,
    lot TEXT NOT NULL,
    job INTEGER NOT NULL,
    operator TEXT NOT NULL,
    encoder_count INTEGER,
    outcome TEXT NOT NULL,
    code INTEGER NOT NULL,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    results TEXT NOT NULL,
    model_id INTEGER,
    latency_ms REAL NOT NULL,
    inspect_ms REAL NOT NULL,
    simulated INTEGER NOT NULL,
    sampled INTEGER NOT NULL,
    facts TEXT NOT NULL,
    fault TEXT,
    raw_bytes INTEGER NOT NULL,
    labels TEXT
);
CREATE INDEX pieces_by_time ON pieces (time_s);
CREATE INDEX pieces_by_lane ON pieces (lane);
CREATE INDEX pieces_by_lot ON pieces (lot_id);
CREATE INDEX pieces_by_number ON pieces (number);
CREATE INDEX pieces_not_ok ON pieces (lane, outcome) WHERE outcome != 'ok';
CREATE INDEX pieces_labelled ON pieces (lane) WHERE labels IS NOT NULL;
CREATE INDEX pieces_by_labels ON pieces (lane, job, labels) WHERE labels IS NOT NULL;
CREATE INDEX pieces_evictable ON pieces (id, raw_bytes) WHERE raw_bytes > 0 AND labels IS NULL;
CREATE INDEX pieces_to_review ON pieces (lane, sampled, status)
    WHERE raw_bytes > 0 AND labels IS NULL;

CREATE TABLE labels (
    id INTEGER PRIMARY KEY,
    piece_id INTEGER NOT NULL,
    labels TEXT NOT NULL,
    who TEXT NOT NULL,
    time_s REAL NOT NULL,
    undone_s REAL
);
CREATE INDEX labels_by_piece ON labels (piece_id);

CREATE TABLE shadows (
    model_id INTEGER NOT NULL,
    piece_id INTEGER NOT NULL,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    results TEXT NOT NULL,
    PRIMARY KEY (model_id, piece_id)
) WITHOUT ROWID;

-- Running sums over a minute, an hour, and the whole lot (span_s = start_s = 0). `class` is a JSON
-- object of an ok piece's lot keys. Every piece counts once under the measure 'latency_ms'.
CREATE TABLE totals (
    span_s INTEGER NOT NULL,
    lot_id INTEGER NOT NULL,
    lane TEXT NOT NULL,
    start_s INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    class TEXT NOT NULL,
    measure TEXT NOT NULL,
    count INTEGER NOT NULL,
    sum REAL NOT NULL,
    squares REAL NOT NULL,
    PRIMARY KEY (span_s, lot_id, lane, start_s, outcome, class, measure)
) WITHOUT ROWID;
CREATE INDEX totals_by_time ON totals (span_s, lane, start_s);

CREATE TABLE losses (
    lane TEXT NOT NULL,
    kind TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (lane, kind)
) WITHOUT ROWID;

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    time_s REAL NOT NULL,
    who TEXT NOT NULL,
    lane TEXT NOT NULL,
    action TEXT NOT NULL,
    detail TEXT NOT NULL
);
