"""The boxes at one lane's chutes."""

import time
from collections.abc import Iterable, Mapping, Sequence

from catchline.core.errors import InputError
from catchline.line import reasons
from catchline.line.packing.box import Box, BoxState, Placing
from catchline.line.packing.config import Product
from catchline.line.packing.policy import WeightPolicy
from catchline.line.telemetry.status import ChuteStatus


class Packer:
    """A box takes no more once its pieces would fill it, and is full once they have all counted.

    `boxes` stand at the chutes already, and `recent_g` holds earlier weights by product code.
    """

    def __init__(
        self,
        products: Iterable[Product],
        overflow_chute: int = 0,
        boxes: Iterable[Box] = (),
        last_number: int = 0,
        recent_g: Mapping[int, Sequence[float]] = {},
    ) -> None:
        self._products = {product.code: product for product in products}
        self._overflow_chute, self._last_number = overflow_chute, last_number
        self.boxes = {box.chute: box for box in boxes}
        self._policies = {
            code: WeightPolicy(product.target_g, recent_g.get(code, ()))
            for code, product in self._products.items()
            if product.target_g
        }

    def place(
        self, code: int, weight_g: float | None, lot_id: int = 0, arrival_s: float = 0.0
    ) -> Placing:
        """Promises the piece to a box. `settle` must follow."""
        if not (product := self._products.get(code)):
            return Placing(self._overflow_chute, weight_g)
        if product.is_loose:
            return Placing(product.chutes[0], weight_g)
        rooms = {
            chute: self.boxes[chute].room
            if chute in self.boxes
            else product.target_g or product.target_count or 0
            for chute in product.chutes
        }
        rooms = {chute: room for chute, room in rooms.items() if room > 0}
        if policy := self._policies.get(code):
            if not (weight_g and weight_g > 0):
                raise InputError(reasons.NO_WEIGHT_TO_PACK())
            policy.learn(weight_g)
        if not rooms:
            return Placing(self._overflow_chute, weight_g)
        if policy and weight_g:
            chute = list(rooms)[policy.choose(list(rooms.values()), weight_g)]
        else:
            chute = min(rooms, key=rooms.__getitem__)  # One box at a time.
        box = self.boxes.get(chute) or self._open(product, chute)
        placing = Placing(chute, weight_g, lot_id, box)
        box.promised.append(placing)
        box.arrival_s = arrival_s
        box.lot_id = box.lot_id if box.count else lot_id
        return placing

    def settle(self, placing: Placing, taken: bool) -> None:
        """Counts the piece if the PLC took its result, and frees its room if not."""
        placing.taken = taken
        if not (box := placing.box):
            return
        box.promised.remove(placing)
        if taken and box.state is BoxState.OPEN:
            box.count, box.lot_id = box.count + 1, placing.lot_id
            box.weight_g = round(box.weight_g + (placing.weight_g or 0), 6)
        if box.state is BoxState.OPEN and box.room <= 0 and not box.promised:
            box.state, box.closed_s = BoxState.FULL, time.time()

    def change(self, chute: int) -> Box | None:
        """An empty box takes a full one's place. Returns the full one."""
        if chute not in self.boxes or self.boxes[chute].state is not BoxState.FULL:
            return None
        self.boxes[chute].state = BoxState.CHANGED
        return self.boxes.pop(chute)

    def refresh(self) -> None:
        """For a moment when no piece is waiting for its chute."""
        for code, policy in self._policies.items():
            if len(self._products[code].chutes) > 1:  # With one box there is no choice to make.
                policy.refresh()

    def chutes(self, belt_s: float) -> tuple[ChuteStatus, ...]:
        statuses = []
        for product in self._products.values():
            for chute in () if product.is_loose else product.chutes:
                box = self.boxes.get(chute) or _empty_box(product, chute, 0)
                full = box.state is BoxState.FULL and belt_s >= box.arrival_s
                filling = (box.number, box.count, box.weight_g, box.target_g, box.target_count)
                statuses.append(ChuteStatus(chute, box.product, *filling, full))
        return tuple(sorted(statuses, key=lambda status: status.chute))

    def _open(self, product: Product, chute: int) -> Box:
        self._last_number += 1
        self.boxes[chute] = _empty_box(product, chute, self._last_number)
        return self.boxes[chute]


def _empty_box(product: Product, chute: int, number: int) -> Box:
    targets = product.target_g, product.target_count
    return Box(number, chute, product.code, product.name, *targets, opened_s=time.time())
