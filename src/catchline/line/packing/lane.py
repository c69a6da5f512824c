"""A lane's packer, kept in step with the record and the PLC."""

from dataclasses import replace

from catchline.core.errors import InputError
from catchline.line.packing.box import Box, BoxState, Placing
from catchline.line.packing.config import PackingConfig
from catchline.line.packing.packer import Packer
from catchline.line.packing.policy import RECENT_COUNT
from catchline.line.record import boxes
from catchline.line.record.store import Record
from catchline.line.telemetry.status import ChuteStatus


def check_standing_boxes(record: Record, lane: str, config: PackingConfig | None) -> None:
    """A box from before a restart keeps its own target, and must not get another product."""
    products = {
        c: product for product in (config.product if config else ()) for c in product.chutes
    }
    for box in boxes.at_chutes(record, lane):
        product = products.get(box.chute)
        fits = product and (product.code, product.name) == (box.code, box.product)
        same_kind = (
            product and not product.is_loose and bool(product.target_g) == bool(box.target_g)
        )
        if not (fits and same_kind):
            raise InputError(
                f"Chute {box.chute} of {lane} still holds a box of {box.product}, and the config "
                "now uses it otherwise. Put the config back, or take the box away and run "
                f'`catchline empty "{record.path}" "{lane}" {box.chute} --by NAME`.'
            )


class LanePacker:
    def __init__(self, record: Record, lane: str, config: PackingConfig, now_s: float) -> None:
        self._record, self._lane, self._travel_s = record, lane, config.travel_s
        standing = boxes.at_chutes(record, lane)
        for box in standing:
            box.arrival_s = now_s + config.travel_s  # Its last piece may still be on the belt.
        recent_g = {
            product.code: boxes.recent_weights_g(record, lane, product.code, RECENT_COUNT)
            for product in config.product
        }
        last_number = boxes.last_number(record, lane)
        self._packer = Packer(
            config.product, config.overflow_chute, standing, last_number, recent_g
        )
        self._last_known_s = now_s
        # By piece id: those whose results the PLC has yet to take.
        self._promised: dict[int, Placing] = {}
        self._unsaved_pieces: dict[int, Placing] = {}
        self._unsaved_boxes: set[Box] = set()

    @property
    def has_unsaved(self) -> bool:
        return bool(self._unsaved_pieces or self._unsaved_boxes)

    def place(self, code: int, weight_g: float | None, lot_id: int, trigger_s: float) -> Placing:
        """`note_recorded` must follow. The trigger's time is in belt time."""
        placing = self._packer.place(code, weight_g, lot_id, trigger_s + self._travel_s)
        if placing.box:
            self._unsaved_boxes.add(placing.box)
        return placing

    def note_recorded(self, placing: Placing, piece_id: int) -> None:
        """The id is 0 if the piece could not be recorded, and so goes to recheck."""
        if not piece_id:
            self._packer.settle(placing, taken=False)
        elif placing.box:
            self._promised[piece_id] = placing

    def note_delivery(self, piece_id: int, taken: bool) -> None:
        if (placing := self._promised.pop(piece_id, None)) and placing.box:
            self._packer.settle(placing, taken)
            self._unsaved_pieces[piece_id] = placing
            self._unsaved_boxes.add(placing.box)

    def note_changed(self, chute: int) -> None:
        if box := self._packer.change(chute):
            self._unsaved_boxes.add(box)

    def note_belt(self, belt_s: float, known: bool) -> None:
        """A belt whose place is not known may be standing, so pieces on it start their way anew."""
        if known:
            self._last_known_s = belt_s
            return
        for box in self._packer.boxes.values():
            if box.arrival_s > self._last_known_s:
                box.arrival_s = belt_s + self._travel_s

    def take_changes(self) -> None:
        """Forgets the boxes that someone has emptied, and lets the policies learn."""
        standing = self._packer.boxes
        for number in boxes.emptied(
            self._record, self._lane, [b.number for b in standing.values()]
        ):
            box = next(box for box in standing.values() if box.number == number)
            standing.pop(box.chute).state = BoxState.EMPTIED
        self._packer.refresh()

    def save(self, placed: dict[int, Placing]) -> None:
        """Inside the loop's transaction, with the new pieces by id. `note_saved` follows it."""
        boxes.save(self._record, self._lane, self._unsaved_boxes, self._unsaved_pieces | placed)

    def note_saved(self) -> None:
        self._unsaved_pieces.clear()
        self._unsaved_boxes.clear()

    def chutes(self, belt_s: float) -> tuple[ChuteStatus, ...]:
        """No box is shown as full before the record has it so."""
        unsaved = {box.number for box in self._unsaved_boxes}
        return tuple(
            replace(chute, full=False) if chute.box in unsaved else chute
            for chute in self._packer.chutes(belt_s)
        )
