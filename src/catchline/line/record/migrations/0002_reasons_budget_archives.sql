-- JSON lists of reasons, each with its code, number, text and values. NULL where there are none,
-- and in rows of format 1, which have only the English text.
ALTER TABLE pieces ADD reasons TEXT;
ALTER TABLE pieces ADD faults TEXT;
ALTER TABLE shadows ADD reasons TEXT;

-- Pieces whose raw file is being written (raw_bytes > 0) or deleted (raw_bytes = 0). After a crash,
-- these are the only files that a start may touch.
CREATE TABLE raw_pending (piece_id INTEGER PRIMARY KEY);

-- The sum of each lane's raw_bytes, without those that are pending.
CREATE TABLE raw_usage (lane TEXT PRIMARY KEY, bytes INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO raw_usage SELECT lane, sum(raw_bytes) FROM pieces WHERE raw_bytes > 0 GROUP BY lane;
DROP INDEX pieces_evictable;

-- One row. An archive is a record too, and names the record that it came from.
CREATE TABLE identity (id TEXT NOT NULL, archive_of TEXT);
INSERT INTO identity VALUES (lower(hex(randomblob(16))), NULL);

-- What has been moved to which archive. A relative folder starts from the record's own.
CREATE TABLE archives (id TEXT PRIMARY KEY, folder TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE archived_lots (
    lot_id INTEGER NOT NULL,
    archive_id TEXT NOT NULL,
    first_s REAL NOT NULL,
    last_s REAL NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (lot_id, archive_id)
) WITHOUT ROWID;

-- What a lane sorts by, and its codes as JSON, so that a new model can be checked against them.
ALTER TABLE lanes ADD sort_by TEXT;
ALTER TABLE lanes ADD codes TEXT;

-- The state of each drift test, so that alarms outlast a restart.
CREATE TABLE alarms (
    lane TEXT NOT NULL,
    name TEXT NOT NULL,
    sensor INTEGER NOT NULL,
    tests TEXT NOT NULL,
    raised INTEGER NOT NULL,
    accepted_by TEXT,
    PRIMARY KEY (lane, name)
) WITHOUT ROWID;

-- The lot number that the PLC last asked for.
ALTER TABLE lanes ADD plc_lot INTEGER;

-- A box has a target weight or a target count. It is 'open', 'full', 'changed' for an empty one, or
-- 'emptied' by hand before it was full. Its lot is that of its last piece.
CREATE TABLE boxes (
    lane TEXT NOT NULL,
    number INTEGER NOT NULL,
    chute INTEGER NOT NULL,
    code INTEGER NOT NULL,
    product TEXT NOT NULL,
    target_g REAL,
    target_count INTEGER,
    count INTEGER NOT NULL,
    weight_g REAL NOT NULL,
    state TEXT NOT NULL,
    lot_id INTEGER NOT NULL,
    opened_s REAL NOT NULL,
    closed_s REAL,
    PRIMARY KEY (lane, number)
) WITHOUT ROWID;
CREATE INDEX boxes_by_lot ON boxes (lot_id);
CREATE INDEX boxes_at_chutes ON boxes (lane, chute) WHERE state IN ('open', 'full');

-- `taken` is 1 if the PLC took the piece's result, 0 if it did not, and NULL if that is not known.
-- These rows stay when the pieces move to an archive.
CREATE TABLE box_pieces (
    piece_id INTEGER PRIMARY KEY,
    lane TEXT NOT NULL,
    box INTEGER NOT NULL,
    weight_g REAL,
    taken INTEGER
);
CREATE INDEX box_pieces_by_box ON box_pieces (lane, box);

-- Set-up. `description` is the lane as the config had it at the last start. `mode` is 'setup',
-- 'check' or NULL. Readings are measured only in the `round` that they were captured in.
CREATE TABLE setup_lanes (
    lane TEXT PRIMARY KEY,
    description TEXT NOT NULL,
    mode TEXT,
    who TEXT NOT NULL DEFAULT '',
    round INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- `new_values` is a JSON object, by the lane's config keys. A null gives a key back to the config.
CREATE TABLE setup_changes (
    id INTEGER PRIMARY KEY,
    lane TEXT NOT NULL,
    time_s REAL NOT NULL,
    who TEXT NOT NULL,
    step TEXT NOT NULL,
    new_values TEXT NOT NULL,
    undone_s REAL
);
CREATE INDEX setup_changes_by_lane ON setup_changes (lane);

CREATE TABLE daily_checks (
    id INTEGER PRIMARY KEY,
    lane TEXT NOT NULL,
    time_s REAL NOT NULL,
    who TEXT NOT NULL,
    passed INTEGER NOT NULL,
    findings TEXT NOT NULL
);
CREATE INDEX daily_checks_by_lane ON daily_checks (lane);

ALTER TABLE lots ADD supplier TEXT NOT NULL DEFAULT '';

CREATE INDEX labels_by_time ON labels (time_s);
CREATE INDEX labels_undone ON labels (undone_s) WHERE undone_s IS NOT NULL;

-- Format 1 summed the measures of `ok` pieces alone. This adds the others to each lot's total.
INSERT INTO totals
SELECT 0, lot_id, lane, 0, outcome, '{}', measure, count(*), sum(value), sum(value * value)
FROM (
    SELECT lot_id, lane, outcome, measure,
        coalesce(json_extract(results, '$.' || measure), json_extract(facts, '$.' || measure)) AS value
    FROM pieces
    JOIN (SELECT DISTINCT lane, measure FROM totals WHERE span_s = 0 AND measure != 'latency_ms')
    USING (lane)
    WHERE outcome != 'ok'
)
WHERE value IS NOT NULL GROUP BY lot_id, lane, outcome, measure;

-- Running counts of pieces that were not `ok`, for each minute. The cause is the code of a piece's
-- first reason, or else its outcome. `example` is the latest such reason, as in pieces.reasons.
CREATE TABLE rechecks (
    start_s INTEGER NOT NULL,
    lane TEXT NOT NULL,
    lot_id INTEGER NOT NULL,
    cause TEXT NOT NULL,
    count INTEGER NOT NULL,
    example TEXT,
    PRIMARY KEY (start_s, lane, lot_id, cause)
);
CREATE INDEX rechecks_by_lot ON rechecks (lot_id);
INSERT INTO rechecks
SELECT CAST(time_s / 60 AS INTEGER) * 60, lane, lot_id, outcome, count(*), NULL
FROM pieces WHERE outcome != 'ok' GROUP BY 1, 2, 3, 4;

-- Each lane's time, in spans with one state and one lot. See line/record/downtime.py.
CREATE TABLE lane_states (
    id INTEGER PRIMARY KEY,
    lane TEXT NOT NULL,
    lot_id INTEGER NOT NULL,
    state TEXT NOT NULL,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL
);
CREATE INDEX lane_states_by_time ON lane_states (lane, end_s);

-- 1 for an `ok` piece whose result the PLC did not acknowledge in time.
ALTER TABLE pieces ADD undelivered INTEGER;
