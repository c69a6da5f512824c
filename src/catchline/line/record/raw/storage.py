"""The state of the record's disk. The PLC's process imports this, so it must stay light."""

from dataclasses import dataclass, field

WARNING_DAYS = 30


@dataclass(frozen=True)
class Storage:
    raw_bytes: int = 0
    budget_bytes: int = 0
    # Labelled pieces fill the budget, so new raw data is not kept.
    budget_full: bool = False
    # By lane: how many hours of running the budget holds of every piece, at the present rates.
    raw_hours: dict[str, float] = field(default_factory=dict)
    # The record lists raw files that were not in its folder at the start.
    raw_missing: bool = False
    row_bytes: int = 0
    # Until the rows fill the disk. None while nothing is being recorded.
    days_left: float | None = None

    @property
    def disk_filling(self) -> bool:
        return self.days_left is not None and self.days_left < WARNING_DAYS
