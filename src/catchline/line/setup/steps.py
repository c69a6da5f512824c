"""The steps of set-up, which the page and the commands share. They work through the record."""

import json
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.devices import calibration
from catchline.line.record import setups
from catchline.line.record.store import Record
from catchline.line.setup import checks, reasons, scans
from catchline.line.setup.knife import TOLERANCE_MM, fit_knife
from catchline.line.setup.samples import Sample, SampleFolder
from catchline.line.setup.signals import Signal, signal_of
from catchline.line.setup.state import REFERENCE, LaneDescription, Mode, check_is_due, read_states
from catchline.line.setup.windows import Window, measure_windows

# A check takes no reading that is older.
FRESH_S = 15 * 60
_SETUP: tuple[Mode, ...] = ("setup",)
_EITHER: tuple[Mode, ...] = ("setup", "check")


class Proposal(NamedTuple):
    """What a step has measured: `values` to store, by key, and `figures` to judge them by."""

    step: str
    values: dict[str, Any]
    figures: dict[str, float]


class LaneSteps:
    """One lane's set-up as it stands when this is made. Make a new one after each change."""

    def __init__(self, record: Record, lane: str) -> None:
        record.lane_row(lane)
        if not (row := setups.lane_row(record, lane)):
            raise InputError(reasons.NEVER_RAN(lane=lane))
        self._record, self.lane, self.who = record, lane, str(row["who"])
        self.description = LaneDescription.model_validate_json(row["description"])
        self.state = read_states(record)[lane]
        self._samples = SampleFolder(record.path, lane, self.state.round)

    @property
    def values(self) -> dict[str, Any]:
        """What is in force, by key, whether stored or from the config."""
        return {**self.description.configured, **self.state.values}

    @property
    def reference(self) -> dict[str, checks.Expected]:
        """Without the sensors that have left the config."""
        stored = self.state.values.get(REFERENCE, {})
        return {key: stored[key] for key in stored if _input_of(key) in self.description.feeds}

    def history(self) -> list[dict[str, Any]]:
        """Each change, newest first."""
        rows = reversed(setups.changes(self._record, self.lane))
        return [dict(row) | {"new_values": json.loads(row["new_values"])} for row in rows]

    def check_is_due(self) -> bool:
        return check_is_due(self._record, self.lane)

    def last_checks(self, count: int) -> list[dict[str, Any]]:
        rows = setups.checks(self._record, self.lane, count)
        return [dict(row) | {"findings": json.loads(row["findings"])} for row in rows]

    # Holding the lane.

    def start(self, who: str, mode: Mode = "setup") -> None:
        if mode == "check":
            self._require_reference()
        with self._changing(who, f"{mode}_start", None):
            self._leave_setup_alone(mode)
            setups.set_mode(self._record, self.lane, mode, who)
            setups.next_round(self._record, self.lane)

    def clear(self, who: str) -> None:
        """Forgets the readings so far."""
        with self._changing(who, None, _EITHER):
            setups.next_round(self._record, self.lane)

    def finish(self, who: str, mode: Mode = "setup") -> None:
        """Finishing set-up also ends a check that was left open."""
        with self._changing(who, f"{mode}_finish", _EITHER):
            self._leave_setup_alone(mode)
            steps = [each["step"] for each in self.history() if not each["undone_s"]]
            latest = next((step for step in steps if step in ("block", "knife")), None)
            if self.description.has_knife and mode == "setup" and latest == "block":
                raise InputError(reasons.KNIFE_OUTDATED())
            setups.set_mode(self._record, self.lane, None, who)

    # Measuring. None of these changes anything.

    def signals(self, name: str) -> dict[str, tuple[Sample, Signal]]:
        """The input's `stream` as it runs now, and its last `piece`, where it has them."""
        if name not in self.description.feeds:
            raise InputError(reasons.NO_SUCH_STEP(lane=self.lane))
        found, feed = {}, self.description.feeds[name]
        for kind, stream in (("stream", True), ("piece", False)):
            if self.state.mode and (sample := self._samples.read(name, stream=stream)):
                found[kind] = sample, signal_of(name, feed, sample.piece, is_stream=stream)
        return found

    def board(
        self, square_mm: float, corners: tuple[int, int] = calibration.INNER_CORNERS
    ) -> Proposal:
        (photo,) = self._sound(self.description.camera).arrays.values()
        scale = calibration.board_scale(photo, square_mm, corners)
        return _camera_scale(scale.mm_per_px, {"spread_share": scale.spread})

    def known_object(self, length_mm: float) -> Proposal:
        (photo,) = self._sound(self.description.camera).arrays.values()
        length_px = calibration.object_length_px(photo)
        return _camera_scale(length_mm / length_px, {"length_px": length_px})

    def block(self, true: scans.Sizes) -> Proposal:
        piece = self.scan()
        values = {f"settings.{k}": each for k, each in scans.block_settings(piece, true).items()}
        length_mm, width_mm, height_mm = scans.block_sizes(piece)
        figures = {"length_mm": length_mm, "width_mm": width_mm, "height_mm": height_mm}
        return Proposal("block", values, figures)

    def scan(self) -> Piece:
        return self._sound(self.description.profiler)

    def knife(
        self,
        pairs_mm: ArrayLike,
        names: Sequence[str],
        travel_mm: float,
        tolerance_mm: float = TOLERANCE_MM,
    ) -> Proposal:
        """`travel_mm` is how far the belt ran, in the knife's x, before the knife was jogged."""
        if not self.description.has_knife:
            raise InputError(reasons.NO_SUCH_STEP(lane=self.lane))
        fitted, miss_mm = fit_knife(pairs_mm, names, tolerance_mm)
        x = [*fitted.x[:2], round(fitted.x[2] - travel_mm, 6)]
        # Both frames are in mm, so any stretch shows that the profiler's scale is off.
        stretch = np.abs(np.linalg.svdvals([fitted.x[:2], fitted.y[:2]]) - 1).max()
        figures = {"miss_mm": miss_mm, "scale_error_share": float(stretch)}
        return Proposal("knife", {"knife.x": x, "knife.y": list(fitted.y)}, figures)

    def measured_windows(self) -> dict[str, Window]:
        self._require_mode(self.state.mode, _SETUP)
        if not self.description.timed:
            raise InputError(reasons.NO_SUCH_STEP(lane=self.lane))
        return measure_windows(self._samples.read_timing(), self.description)

    def windows(self) -> Proposal:
        windows = list(self.measured_windows().values())
        values = {window.key: list(window.ends) for window in windows}
        return Proposal("windows", values, {"piece_count": len(windows[0].delays)})

    def read_at_s(self, name: str, *, stream: bool = False) -> float | None:
        """When the input's latest reading came, if it has one."""
        return self._samples.time_s(name, stream=stream) if self.state.mode else None

    def has_fresh_reading(self, name: str) -> bool:
        return _is_fresh(self.read_at_s(name))

    def readings_of_object(self, name: str) -> dict[str, float]:
        return checks.measure(name, self._fresh(name), self.description)

    def new_reference(
        self,
        true_values: Mapping[str, float],
        tolerances: Mapping[str, float] = {},
        left_out: Collection[str] = (),
    ) -> Proposal:
        """The object that has just passed. `left_out` are the inputs that cannot see it."""
        feeds, measured = self.description.feeds, dict[str, float]()
        _require_among(left_out, feeds)
        for name in feeds:
            measured |= {} if name in left_out else self.readings_of_object(name)
        if not measured:
            raise InputError(reasons.ALL_LEFT_OUT())
        _require_among([*true_values, *tolerances], measured)
        reference = {}
        for key, value in measured.items():
            if checks.needs_true_value(key) and key not in true_values:
                raise InputError(reasons.TRUE_VALUE_MISSING(key=key))
            reference[key] = checks.expectation(
                key, true_values.get(key, value), tolerances.get(key)
            )
        return Proposal(REFERENCE, {REFERENCE: reference}, measured)

    # Changing.

    def save(self, who: str, proposal: Proposal) -> None:
        """A new reference is checked at once, so a sensor that is off already holds the lane."""
        with self._changing(who, f"setup_{proposal.step}", _SETUP, values=proposal.values):
            if proposal.values:
                setups.add_change(self._record, self.lane, who, proposal.step, proposal.values)
            if proposal.step == REFERENCE:
                self._record_check(who, checks.judge(proposal.values[REFERENCE], proposal.figures))
            setups.next_round(self._record, self.lane)

    def roll_back(self, who: str, change_id: int | None = None) -> dict[str, Any]:
        """Undoes and returns the latest change, which must be `change_id` if that is given."""
        with self._changing(who, "setup_roll_back", _SETUP):
            latest = next((each for each in self.history() if not each["undone_s"]), None)
            if latest is None:
                raise InputError(reasons.NOTHING_TO_ROLL_BACK(lane=self.lane))
            if change_id not in (None, latest["id"]):
                raise InputError(reasons.CHANGED_MEANWHILE())
            setups.undo_change(self._record, latest["id"])
            setups.next_round(self._record, self.lane)
        return latest

    def check(self, who: str) -> list[checks.Finding]:
        """Records the result. A pass ends a daily check, and each reading counts only once."""
        self._require_reference()
        measured: dict[str, float] = {}
        for name in dict.fromkeys(map(_input_of, self.reference)):
            piece = self._fresh(name)
            with suppress(InputError):
                measured |= checks.measure(name, piece, self.description)
        findings = checks.judge(self.reference, measured)
        with self._changing(who, None, _EITHER):
            if self._record_check(who, findings) and self.state.mode == "check":
                setups.set_mode(self._record, self.lane, None, who)
            setups.next_round(self._record, self.lane)
        return findings

    def _record_check(self, who: str, findings: list[checks.Finding]) -> bool:
        passed = all(finding["passed"] for finding in findings)
        setups.add_check(self._record, self.lane, who, passed, findings)
        self._record.audit(who, self.lane, "check_passed" if passed else "check_failed")
        return passed

    @contextmanager
    def _changing(
        self, who: str, action: str | None, modes: Collection[Mode] | None, **detail: Any
    ) -> Iterator[None]:
        """One transaction, and only if nobody else has changed the lane since it was read."""
        if not who.strip():
            raise InputError("Give the name of the person who does this.")
        with self._record.transaction():
            now = read_states(self._record)[self.lane]
            if modes:
                self._require_mode(now.mode, modes)
            if (now.mode, now.round) != (self.state.mode, self.state.round):
                raise InputError(reasons.CHANGED_MEANWHILE())
            if action:
                self._record.audit(who, self.lane, action, **detail)
            yield

    def _require_mode(self, mode: Mode | None, allowed: Collection[Mode]) -> None:
        if mode not in allowed:
            raise InputError(reasons.NOT_STARTED(lane=self.lane))

    def _leave_setup_alone(self, mode: Mode) -> None:
        if mode == "check" and self.state.mode == "setup":
            raise InputError(reasons.ENGINEER_AT_WORK(who=self.who, lane=self.lane))

    def _require_reference(self) -> None:
        if not self.reference:
            raise InputError(reasons.NO_REFERENCE(lane=self.lane))

    def _sample(self, name: str | None) -> Sample:
        if name is None:
            raise InputError(reasons.NO_SUCH_STEP(lane=self.lane))
        self._require_mode(self.state.mode, _EITHER)
        if not (sample := self._samples.read(name)):
            raise InputError(reasons.NO_READING(input=name))
        return sample

    def _fresh(self, name: str) -> Piece:
        if not _is_fresh((sample := self._sample(name)).time_s):
            raise InputError(reasons.NO_READING(input=name))
        return sample.piece

    def _sound(self, name: str | None) -> Piece:
        if (piece := self._sample(name).piece).faults:
            raise InputError(*piece.faults)
        return piece


def _is_fresh(time_s: float | None) -> bool:
    return time_s is not None and time.time() - time_s <= FRESH_S


def _input_of(key: str) -> str:
    return key.partition(".")[0]


def _camera_scale(mm_per_px: float, figures: dict[str, float]) -> Proposal:
    return Proposal("camera", {"settings.mm_per_px": float(f"{mm_per_px:.5g}")}, figures)


def _require_among(names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(reasons.NO_SUCH_MEASURE(name=name, names=", ".join(known)))
