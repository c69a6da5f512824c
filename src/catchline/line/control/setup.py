"""How each lane is set up now: its jobs' models, its mode and its lot."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from catchline.line.engine.workers import WorkerKey, WorkerPools
from catchline.line.record import lanes
from catchline.line.record.store import Record


@dataclass(frozen=True)
class Job:
    model_id: int | None = None
    shadow_id: int | None = None

    @property
    def worker_keys(self) -> set[WorkerKey]:
        ids = ((self.model_id, False), (self.shadow_id, True))
        return {WorkerKey(model_id, shadow) for model_id, shadow in ids if model_id}


@dataclass(frozen=True)
class LaneSetup:
    """A piece keeps the setup that stood at its trigger, so changes fall between pieces."""

    jobs: Mapping[int, Job] = field(default_factory=dict)
    collect: bool = False
    lot_id: int = 0
    lot: str = ""
    operator: str = ""
    # The lot number that the PLC last asked for, or 0.
    plc_lot: int = 0

    @property
    def worker_keys(self) -> set[WorkerKey]:
        return {key for job in self.jobs.values() for key in job.worker_keys}

    def towards(self, wanted: "LaneSetup", workers: WorkerPools) -> "LaneSetup":
        """The wanted setup, except that a working model stays until its successor is warm."""
        jobs = dict(wanted.jobs)
        for number, job in wanted.jobs.items():
            if job.model_id and number in self.jobs:
                key = WorkerKey(job.model_id)
                if not (workers.ready(key) or workers.fault(key)):
                    jobs[number] = replace(job, model_id=self.jobs[number].model_id)
        return replace(wanted, jobs=jobs)


def read_setups(record: Record) -> dict[str, LaneSetup]:
    jobs: dict[str, dict[int, Job]] = {}
    setups = {}
    for row in lanes.jobs_with_lanes(record):
        lane = row["lane"]
        jobs.setdefault(lane, {})[row["job"]] = Job(row["model_id"], row["shadow_id"])
        setups[lane] = LaneSetup(
            jobs[lane],
            bool(row["collect"]),
            row["lot_id"],
            row["lot"] or "",
            row["operator"],
            row["plc_lot"] or 0,
        )
    return setups
