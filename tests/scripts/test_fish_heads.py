import numpy as np

from catchline.stations.fish.measure.flank import COLUMNS_PER_LENGTH, FLANK_SHARES, Flank
from catchline.stations.fish.measure.head import read_head
from scripts.fish_heads import FIRST_COLUMN, NO_HEAD, ROWS, draw


def test_the_shipped_network_reads_what_the_script_draws():
    columns, rng, right = FLANK_SHARES * COLUMNS_PER_LENGTH, np.random.default_rng(1), []
    assert columns[0] == FIRST_COLUMN
    for heights, half_widths, column, _ in (draw(rng) for _ in range(100)):
        across = np.linspace(-1, 1, ROWS)[:, None] * half_widths
        head = read_head(Flank(heights, np.ones(heights.shape, bool), columns, across))
        if column == NO_HEAD:
            right.append(head.no_head_chance > 0.5)
        else:
            right.append(abs(head.groove_chances.argmax() - column) < 4)
    assert np.mean(right) > 0.85
