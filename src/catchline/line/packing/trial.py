"""The line's packer on a list of weights, with every result taken and every box changed at once."""

from collections.abc import Iterable

from catchline.line.packing.box import Box
from catchline.line.packing.config import Product
from catchline.line.packing.packer import Packer


def pack_weights(weights_g: Iterable[float], target_g: float, chute_count: int) -> list[Box]:
    """Each piece's box."""
    chutes = tuple(range(1, chute_count + 1))
    packer, boxes = Packer([Product(name="all", code=1, chutes=chutes, target_g=target_g)]), []
    for weight_g in weights_g:
        placing = packer.place(1, weight_g)
        boxes.append(packer.boxes[placing.chute])
        packer.settle(placing, taken=True)
        packer.change(placing.chute)
        packer.refresh()
    return boxes


def given_away_share(boxes: Iterable[Box]) -> float | None:
    """The full boxes' excess, as a share of their targets. None if no box is full."""
    full = [box for box in dict.fromkeys(boxes) if box.room <= 0]
    return sum(-box.room for box in full) / sum(box.target_g or 0 for box in full) if full else None
