"""What the operator has ordered for each lane, and how much of it is in force."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from catchline.line.engine.workers import Inspectors, Role
from catchline.line.record.store import Record


@dataclass(frozen=True)
class Job:
    model_id: int | None = None
    shadow_id: int | None = None

    @property
    def roles(self) -> set[Role]:
        ids = ((self.model_id, False), (self.shadow_id, True))
        return {Role(model_id, shadow) for model_id, shadow in ids if model_id}


@dataclass(frozen=True)
class Orders:
    """A piece keeps the orders that stood at its trigger, so changes fall between pieces."""

    jobs: Mapping[int, Job] = field(default_factory=dict)
    collect: bool = False
    lot_id: int = 0
    lot: str = ""
    operator: str = ""

    @property
    def roles(self) -> set[Role]:
        return {role for job in self.jobs.values() for role in job.roles}

    def towards(self, wanted: "Orders", inspectors: Inspectors) -> "Orders":
        """The wanted orders, except that a working model stays until its successor is warm."""
        jobs = dict(wanted.jobs)
        for number, job in wanted.jobs.items():
            if job.model_id and number in self.jobs:
                role = Role(job.model_id)
                if not (inspectors.ready(role) or inspectors.fault(role)):
                    jobs[number] = replace(job, model_id=self.jobs[number].model_id)
        return replace(wanted, jobs=jobs)


def read_orders(record: Record) -> dict[str, Orders]:
    jobs: dict[str, dict[int, Job]] = {}
    orders = {}
    for lane, job, model_id, shadow_id, collect, lot_id, lot, operator in record.db.execute(
        "SELECT lane, job, model_id, shadow_id, collect, lot_id, lots.name, lanes.operator "
        "FROM jobs JOIN lanes ON lanes.name = lane LEFT JOIN lots ON lots.id = lot_id"
    ):
        jobs.setdefault(lane, {})[job] = Job(model_id, shadow_id)
        orders[lane] = Orders(jobs[lane], bool(collect), lot_id, lot or "", operator)
    return orders
