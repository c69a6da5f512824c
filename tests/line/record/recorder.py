"""A record and its raw writer, fed by hand as the loop would feed them."""

import numpy as np

from catchline.core.piece import Piece
from catchline.core.verdict import Status, Verdict
from catchline.line.engine.entry import Entry, Outcome
from catchline.line.record.raw import budget
from catchline.line.record.raw.writer import RawWriter
from catchline.line.record.store import Record
from tests.line.tags import TAG


def noise(size):
    """A piece that no codec can shrink."""
    samples = np.random.default_rng(0).integers(256, size=size, dtype=np.uint8)
    return Piece({"trace": samples}, {"rate_hz": np.float32(2)}, "", 1, -7)


PIECE = noise(10_000)
VERDICT = Verdict(Status.OK, (), {"size": "small"})


class Recorder:
    """With room for five pieces, unless told."""

    def __init__(self, folder, budget_bytes=55_000):
        self.record, self.losses = Record(folder / "record.sqlite", create=True), []
        self.record.db.execute("PRAGMA synchronous = OFF")
        self.budget_bytes, self.writer = budget_bytes, None
        self.restart()

    def restart(self):
        if self.writer:
            self.writer.close()
        self.writer = RawWriter(self.record.path, self.budget_bytes, self.losses.append)

    def add(self, piece=PIECE, verdict=VERDICT, lane="a", time_s=1.0, written=True, **fields):
        size = self.writer.room_for(piece)
        entry = Entry(lane, TAG, time_s, piece, verdict, Outcome(verdict.status), **fields)
        piece_id = self.record.add(entry, size)
        if written:
            self.writer.keep(0, piece_id, piece, size)
            self.writer.work()
        return piece_id

    def files(self):
        return {int(path.stem): path.stat().st_size for path in self.record.raw_folder.glob("*/*")}

    def kept(self):
        """The pieces with raw data, on which rows, files and the account must agree."""
        listed = dict(self.record.db.execute("SELECT id, raw_bytes FROM pieces WHERE raw_bytes"))
        assert listed == self.files()
        assert sum(budget.usage(self.record).values()) == sum(listed.values())
        assert not budget.pending(self.record)
        return sorted(listed)
