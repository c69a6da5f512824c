import numpy as np
import pytest

from catchline.core.errors import InputError
from catchline.core.method import Example, keeping_small_pieces, map_pieces
from catchline.core.piece import Piece


def total(arrays):
    if not arrays["trace"].any():
        raise InputError("It is flat.")
    return arrays["trace"].sum()


def visit(example, job):
    return next(map_pieces(job, [example]))


def test_only_an_example_keeps_a_finding():
    piece = Piece({"trace": np.ones(3)})
    example = Example("a", lambda: piece, {})
    assert piece.finding(total) == visit(example, lambda each: each.finding(total)) == 3
    piece.arrays["trace"][:] = 2
    assert piece.finding(total) == 6
    assert visit(example, lambda each: each.finding(total)) == 3


def test_a_refusal_is_kept_and_a_lost_file_is_refused():
    def refusal(piece):
        with pytest.raises(InputError) as caught:
            piece.finding(total)
        return str(caught.value)

    too_large_to_keep = np.zeros(100_000)
    pieces = iter([Piece({"trace": too_large_to_keep}), Piece(faults=("It has gone.",))])
    (example,) = keeping_small_pieces([Example("a", lambda: next(pieces), {})])
    assert visit(example, refusal) == visit(example, refusal) == "It is flat."
    with pytest.raises(InputError, match="gone"):
        visit(example, lambda piece: piece.arrays["trace"])


def test_a_small_piece_is_read_only_once():
    pieces = iter([Piece({"trace": np.ones(3)})])
    (example,) = keeping_small_pieces([Example("a", lambda: next(pieces), {})])
    assert [visit(example, lambda piece: piece.arrays["trace"].sum()) for _ in range(2)] == [3, 3]


def test_a_large_sheet_is_not_kept_even_if_it_is_read_a_little_at_a_time():
    piece = Piece({"trace": np.ones(10_000)})
    examples = keeping_small_pieces([Example(str(n), lambda: piece, {}) for n in range(1000)])
    visit(examples[0], lambda each: each.finding(total))
    assert not examples[0].seen.piece.arrays
