"""The Set-up view: a lane's signals, its calibration, its windows and its daily check."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

from pydantic import Field

from catchline.core.errors import InputError
from catchline.line.record.store import Record
from catchline.line.setup import checks, reasons, scans
from catchline.line.setup.steps import LaneSteps, Proposal
from catchline.web.pictures.drawing import panel_json
from catchline.web.reasons import translated
from catchline.web.site import Change, Id, Json, Query, Site

PICTURE_PX, SHOWN_CHECKS, SHOWN_CHANGES = 900, 14, 50
Size = Annotated[float, Field(gt=0, le=1e6)]
Position = Annotated[float, Field(ge=-1e6, le=1e6)]
CornerCount = Annotated[int, Field(ge=3, le=50)]


class OfLane(Query):
    lane: str


class LaneChange(Change):
    lane: str


def state(_: Site, record: Record, query: OfLane) -> Json:
    steps = LaneSteps(record, query.lane)
    lane = steps.description
    return {
        "mode": steps.state.mode,
        "who": steps.who,
        "round": steps.state.round,
        "holds": {hold.code.name: translated(hold.reasons) for hold in steps.state.holds},
        "feeds": lane.feeds,
        "camera": lane.camera,
        "profiler": lane.profiler,
        "has_knife": lane.has_knife,
        "timed": lane.timed,
        "values": {key: value for key, value in steps.values.items() if key != "reference"},
        "reference": steps.reference,
        "own_tolerances": checks.own_tolerances(steps.reference),
        "check_is_due": steps.check_is_due(),
        "checks": steps.last_checks(SHOWN_CHECKS),
        "changes": steps.history()[:SHOWN_CHANGES],
    }


class OfInput(OfLane):
    input: str


def _once_a_reading(
    site: Site, measure: Callable[[LaneSteps, str], Json], steps: LaneSteps, name: str
) -> Json:
    """A page asks every second, and measuring a large photo again would take a core."""
    if name not in steps.description.feeds or not steps.has_fresh_reading(name):
        return measure(steps, name)
    key = measure.__name__, steps.lane, name
    readings = steps.read_at_s(name), steps.read_at_s(name, stream=True)
    known = site.measured.get(key)
    if not known or known[0] != readings:
        known = site.measured[key] = readings, measure(steps, name)
    return known[1]


def signal(site: Site, record: Record, query: OfInput) -> Json:
    steps = LaneSteps(record, query.lane)
    return _once_a_reading(site, _signals, steps, query.input)


def _signals(steps: LaneSteps, name: str) -> Json:
    return {
        kind: {
            "time_s": sample.time_s,
            "panels": [panel_json(panel, PICTURE_PX) for panel in found.panels],
            "figures": found.figures,
            "advice": translated(found.advice),
        }
        for kind, (sample, found) in steps.signals(name).items()
    }


class Plate(OfLane):
    # The scan that the page shows already.
    seen: str = ""


def plate(_: Site, record: Record, query: Plate) -> Json:
    with _so_far() as answer:
        piece = LaneSteps(record, query.lane).scan()
        answer["scan"] = piece.fingerprint()
        if answer["scan"] != query.seen:
            answer["marks"] = scans.plate_marks(piece).tolist()
            answer["panel"] = panel_json(scans.scan_panel(piece), PICTURE_PX)
            answer["encoder_count"] = piece.encoder_count
    return answer


def windows(_: Site, record: Record, query: OfLane) -> Json:
    with _so_far() as answer:
        answer["windows"] = [
            {"key": window.key, "delays": window.delays, "ends": window.ends}
            for window in LaneSteps(record, query.lane).measured_windows().values()
        ]
    return answer


def arrivals(_: Site, record: Record, query: OfLane) -> Json:
    """Not what was read: a check is recorded before anyone sees how it went."""
    steps = LaneSteps(record, query.lane)
    return {name: steps.has_fresh_reading(name) for name in steps.description.feeds}


def reference_form(site: Site, record: Record, query: OfLane) -> Json:
    steps = LaneSteps(record, query.lane)
    return {name: _once_a_reading(site, _measures, steps, name) for name in steps.description.feeds}


def _measures(steps: LaneSteps, name: str) -> Json:
    with _so_far() as answer:
        answer["measures"] = [
            {"key": key, "measured": value, "needs_true_value": checks.needs_true_value(key)}
            for key, value in steps.readings_of_object(name).items()
        ]
    return answer


@contextmanager
def _so_far() -> Iterator[Json]:
    """While the page waits for an object, what is still lacking is an answer and no error."""
    answer: Json = {}
    try:
        yield answer
    except InputError as error:
        answer["lacking"] = translated(error.reasons)


class Board(OfLane):
    square_mm: Size
    across: CornerCount
    down: CornerCount


def board(site: Site, record: Record, query: Board) -> Json:
    steps = LaneSteps(record, query.lane)
    return _offer(site, steps, steps.board(query.square_mm, (query.across, query.down)))


class KnownObject(OfLane):
    length_mm: Size


def known_object(site: Site, record: Record, query: KnownObject) -> Json:
    steps = LaneSteps(record, query.lane)
    return _offer(site, steps, steps.known_object(query.length_mm))


class Block(KnownObject):
    width_mm: Size
    height_mm: Size


def block(site: Site, record: Record, query: Block) -> Json:
    steps = LaneSteps(record, query.lane)
    sizes = scans.Sizes(query.length_mm, query.width_mm, query.height_mm)
    return _offer(site, steps, steps.block(sizes))


class Marks(OfLane):
    # Along, across, knife x and knife y, by the mark's number.
    pairs_mm: dict[str, tuple[Position, Position, Position, Position]]
    travel_mm: Position
    # The round in which the plate was scanned.
    round: Id


def knife(site: Site, record: Record, query: Marks) -> Json:
    steps = LaneSteps(record, query.lane)
    if query.round != steps.state.round:
        raise InputError(reasons.CHANGED_MEANWHILE())
    proposal = steps.knife(list(query.pairs_mm.values()), list(query.pairs_mm), query.travel_mm)
    return _offer(site, steps, proposal)


def new_windows(site: Site, record: Record, query: OfLane) -> Json:
    steps = LaneSteps(record, query.lane)
    return _offer(site, steps, steps.windows())


class Reference(OfLane):
    true_values: dict[str, Size]
    tolerances: dict[str, Size] = Field(default_factory=dict)
    left_out: frozenset[str] = frozenset()


def new_reference(site: Site, record: Record, query: Reference) -> Json:
    steps = LaneSteps(record, query.lane)
    proposal = steps.new_reference(query.true_values, query.tolerances, query.left_out)
    findings = checks.judge(proposal.values["reference"], proposal.figures)
    return _offer(site, steps, proposal) | {"findings": findings}


def _offer(site: Site, steps: LaneSteps, proposal: Proposal) -> Json:
    """Kept here, so that Save stores what was shown, whatever has passed the sensor since."""
    offer = secrets.token_urlsafe(8)
    site.proposals[steps.lane] = offer, steps.state.round, proposal
    return {"offer": offer, "values": proposal.values, "figures": proposal.figures}


class Saving(LaneChange):
    offer: str


def save(site: Site, record: Record, change: Saving) -> Json:
    steps, offered = LaneSteps(record, change.lane), site.proposals.get(change.lane)
    if not offered or offered[:2] != (change.offer, steps.state.round):
        raise InputError(reasons.CHANGED_MEANWHILE())
    steps.save(change.who, offered[2])
    return {}


class Holding(LaneChange):
    action: Literal["start", "finish"]


def hold_for_setup(_: Site, record: Record, change: Holding) -> Json:
    steps = LaneSteps(record, change.lane)
    (steps.start if change.action == "start" else steps.finish)(change.who, "setup")
    return {}


def hold_for_check(_: Site, record: Record, change: Holding) -> Json:
    steps = LaneSteps(record, change.lane)
    (steps.start if change.action == "start" else steps.finish)(change.who, "check")
    return {}


def clear(_: Site, record: Record, change: LaneChange) -> Json:
    LaneSteps(record, change.lane).clear(change.who)
    return {}


class RollingBack(LaneChange):
    change_id: Id


def roll_back(_: Site, record: Record, change: RollingBack) -> Json:
    LaneSteps(record, change.lane).roll_back(change.who, change.change_id)
    return {}


def check(_: Site, record: Record, change: LaneChange) -> Json:
    return {"findings": LaneSteps(record, change.lane).check(change.who)}
