import csv
import json
from collections import defaultdict

import numpy as np
import pytest

from catchline.cli.main import main
from catchline.line.packing.trial import given_away_share, pack_weights


@pytest.mark.parametrize(
    ("draw", "target_g"),
    [
        (lambda rng: rng.normal(200, 20, 600), 2100),
        (lambda rng: rng.normal(400, 24, 900), 4100),
        (lambda rng: rng.lognormal(3, 0.3, 600), 210),
        (lambda rng: rng.normal(rng.choice([1500, 2500], 600), 120), 20_000),
        (lambda rng: rng.normal(20, 3, 1500), 1000),
    ],
    ids=["narrow", "very narrow", "skewed", "two sizes", "fifty a box"],
)
def test_under_one_percent_is_given_away(draw, target_g):
    assert given_away_share(pack_weights(draw(np.random.default_rng(0)), target_g, 4)) < 0.01


def test_the_contests_crabs_give_away_under_half_a_percent(shared):
    with (shared / "crab" / "contest.csv").open() as stream:
        weights_g = [float(row["weight_g"]) for row in csv.DictReader(stream)]
    weights_g = np.random.default_rng(0).permutation(weights_g)
    assert given_away_share(pack_weights(weights_g, 2500, 4)) < 0.005


def test_later_weights_change_no_earlier_choice():
    weights_g = np.random.default_rng(0).normal(200, 40, 200).tolist()
    whole, start = (pack_weights(given, 2000, 4) for given in (weights_g, weights_g[:77]))
    assert [box.number for box in whole[:77]] == [box.number for box in start]


@pytest.mark.parametrize(
    "weights_g",
    [[100.0] * 60, [0.001, 1e7, 5, 5000] * 15, [3000.0] * 60, [0.1] * 40 + [900.0] * 20],
    ids=["alike", "wild", "above the target", "a sudden change"],
)
def test_odd_weights_fill_every_box_and_no_full_one(weights_g):
    held_g = defaultdict(float)
    boxes = pack_weights(weights_g, 1000, 3)
    for box, weight_g in zip(boxes, weights_g, strict=True):
        assert held_g[box] < 1000
        held_g[box] += weight_g
    assert sum(weight_g < 1000 for weight_g in held_g.values()) <= 3


def pack(folder, text, *options):
    (folder / "sheet.csv").write_text(text)
    return main(["pack", str(folder / "sheet.csv"), "--target-g", "500", *options])


def test_the_command_prints_a_line_a_row(tmp_path, capsys):
    text = "id,weight (kg)\na,0.3\nb,heavy\nc,0.25\nd,0.1\n"
    assert pack(tmp_path, text, "--chutes", "1", "--json") == 1
    printed = capsys.readouterr()
    lines = list(map(json.loads, printed.out.splitlines()))
    places = [(line["id"], line["chute"], line["box"]) for line in lines]
    assert places == [("a", 1, 1), ("b", None, None), ("c", 1, 1), ("d", 1, 2)]
    assert "heavy" in lines[1]["reason"]
    assert "Given away: 10.00%" in printed.err


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("weight_g\n200\n", ["--chutes", "0"], "--chutes should be from 1 to 32"),
        ("weight_g\n200\n", ["--chutes", "2", "--target-g", "nan"], "--target-g should be"),
        ("id,length_mm\na,200\n", ["--chutes", "2"], "weight_g"),
    ],
)
def test_a_wrong_call_is_named(tmp_path, capsys, text, options, message):
    assert pack(tmp_path, text, *options) == 2
    assert message in capsys.readouterr().err
