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
