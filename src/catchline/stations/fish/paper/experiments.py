"""The fish paper's experiments: three regressions, trained on 154 fish and tested on 50."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np

from catchline.core.declaration.exhibits import Cell, Exhibit, Figure, Plot, Series, Spread, Table
from catchline.core.declaration.paper import Animals, Lab, Paper, Result, SideBySide
from catchline.stations.fish.paper import figures, regressors

_FISH_COUNT = 204
_COLUMNS = SideBySide(("lssvm", "pso-bp", "lstm"), ("default", "length-ratio"))
# The paper's scores in section 3.2.3, for each of its methods in the order above.
_QUOTED = {
    ("training", "R2"): (0.9125, 0.9168, 0.9705),
    ("training", "RMSE"): (0.2622, 0.5203, 0.1964),
    ("training", "MAE"): (0.1857, 0.3277, 0.1477),
    ("test", "R2"): (0.9094, 0.9295, 0.9480),
    ("test", "RMSE"): (0.8548, 0.5126, 0.2957),
    ("test", "MAE"): (0.6123, 0.3143, 0.1933),
    ("test", "RPD"): (2.4041, 2.513, 3.1426),
}
_STATISTICS: dict[str, Callable[[Sequence[float]], float]] = {
    "most": max,
    "least": min,
    "mean": fmean,
    "SD": stdev,
}
# Its Table 1: those four statistics, with two swapped means put back.
_QUOTED_SIZES = {
    "a: head (mm)": ("head_mm", (63.1, 50.1, 54.6, 2.5)),
    "b: length (mm)": ("length_mm", (239.4, 200.8, 223.6, 8.9)),
    "c: width (mm)": ("width_mm", (103.7, 94.6, 100.9, 2.2)),
    "d: thickness (mm)": ("thickness_mm", (51.54, 45.3, 47.49, 1.85)),
    "weight (g)": ("weight_g", (569, 473, 532.1, 21.6)),
}


class _Run(NamedTuple):
    training: Result
    test: Result


_Runs = Mapping[str, Sequence[_Run]]


def _experiments(lab: Lab, sheet: Animals | None) -> Iterator[Exhibit]:
    fish = lab.simulate(_FISH_COUNT, paper=True) if sheet is None else sheet
    options = regressors.PaperOptions()
    inputs, _, along_mm = regressors.ridge_inputs(fish, options)
    sound = next(each for each in fish if each.labels and not each.refusal)
    runs = _run(lab, fish, score_training=True)
    yield _sizes(runs["default"][0])
    yield from figures.filter_stages(sound.load(), options)
    yield figures.ridge_overlay(inputs, along_mm)
    yield from figures.components(inputs, options)
    training, test = lab.split(fish, lab.seeds[0])[0]
    if any(each[0].test.verdicts for name, each in runs.items() if name in _COLUMNS.quoted):
        curves = figures.learning_curves(training, test, lab.seeds[0])
        for method, number, curve in zip(_COLUMNS.quoted, (12, 14, 16), curves, strict=True):
            yield curve
            yield _predictions(f"Figure {number}", method, runs[method][0])
    yield _predictions("", "default", runs["default"][0])
    yield _scores(runs)
    if sheet is None:
        fish = lab.simulate(_FISH_COUNT, paper=True, head_spread=0.0)
        yield _fixed_share_scores(_run(lab, fish, score_training=False))


def _run(lab: Lab, fish: Animals, score_training: bool) -> _Runs:
    """Each seed draws its own split, which all the methods share."""
    runs: dict[str, list[_Run]] = {method: [] for method in _COLUMNS.methods}
    jobs = [(method, seed) for method in runs for seed in lab.seeds]
    for method, seed in lab.progress(jobs, "Training and testing"):
        training, test = lab.split(fish, seed)[0]
        model = lab.train(method, training, seed)
        runs[method].append(
            _Run(lab.test(model, training if score_training else []), lab.test(model, test))
        )
    return runs


def _sizes(run: _Run) -> Table:
    known = [
        {**verdict.values, **animal.labels}
        for result in run
        for animal, verdict in zip(result.animals, result.verdicts, strict=True)
    ]
    rows = []
    for title, (name, quoted) in _QUOTED_SIZES.items():
        values = [each[name] for each in known if name in each]
        row: list[Cell] = [title]
        for figure, statistic in zip(quoted, _STATISTICS.values(), strict=True):
            row += [str(figure), Spread([statistic(values)]) if len(values) > 1 else ""]
        rows.append(row)
    return Table(
        "Table 1",
        f"The sizes of the fish ({_FISH_COUNT} in the paper, {len(known)} here)",
        [("", "size"), *((name, whose) for name in _STATISTICS for whose in ("paper", "ours"))],
        rows,
        "Our heads are the labels, and the other sizes are measured on the scans. A weight that "
        "the sheet lacks is estimated. The paper prints the means of a and b in each other's "
        "place.",
    )


def _predictions(number: str, method: str, run: _Run) -> Figure:
    plots = []
    for part, result in zip(run._fields, run, strict=True):
        pairs = [
            (animal.labels["head_mm"], verdict.values["head_mm"])
            for animal, verdict in zip(result.animals, result.verdicts, strict=True)
            if "head_mm" in animal.labels and "head_mm" in verdict.values
        ]
        true_mm, found_mm = np.reshape(pairs, (-1, 2)).T
        ends_mm = np.sort(true_mm)
        plots.append(
            Plot(
                f"{len(pairs)} {part} fish: R2 {result.measure('head_mm', 'R2'):.3f}, "
                f"RMSE {result.measure('head_mm', 'RMSE'):.2f} mm",
                "labelled head (mm)",
                "predicted head (mm)",
                (Series("dots", "", true_mm, found_mm), Series("guide", "equal", ends_mm, ends_mm)),
            )
        )
    return Figure(number, f"Head lengths by {method}", plots)


def _score_rows(runs: _Runs, parts: Sequence[str], quote: bool) -> list[list[Cell]]:
    columns = _COLUMNS if quote else SideBySide((), _COLUMNS.methods)
    rows: list[list[Cell]] = []
    for (part, name), quoted in _QUOTED.items():
        if part in parts:
            ours = {
                method: [getattr(run, part).measure("head_mm", name) for run in each]
                for method, each in runs.items()
            }
            cells = columns.cells(dict(zip(_COLUMNS.quoted, quoted, strict=True)), ours, 3)
            rows.append([f"{part} {name}" + " (mm)" * (name in ("RMSE", "MAE")), *cells])
    not_ok = {name: [100 * run.test.not_ok_share for run in each] for name, each in runs.items()}
    return [*rows, ["test not ok (%)", *columns.cells({}, not_ok)]]


def _scores(runs: _Runs) -> Table:
    return Table(
        "Section 3.2.3",
        "Training and test scores",
        _COLUMNS.header("score"),
        _score_rows(runs, _Run._fields, quote=True),
        "Each seed draws a new split. The ridge shows a fish's size but hardly its gill cover, so "
        "compare the paper's methods with length-ratio, which takes the head as a fixed share of "
        "the length. The default method looks for the gill cover itself.",
    )


def _fixed_share_scores(runs: _Runs) -> Table:
    return Table(
        "",
        "Test scores where the head is a fixed share of the length",
        SideBySide((), _COLUMNS.methods).header("score"),
        _score_rows(runs, ["test"], quote=False),
        "In the paper's Table 1 the head varies more than the length does, so in the fish above a "
        "quarter of the head's variance is its own, and size cannot tell it. These fish have "
        "none of that. They show that the methods work when the ridge holds the answer.",
    )


PAPER = Paper(
    title="Line Laser Scanning Combined with Machine Learning for Fish Head Cutting Position "
    "Identification",
    conditions=f"There are {_FISH_COUNT} simulated carp with the sizes of the paper's Table 1, "
    "scanned straight and head first. 154 train and 50 test.",
    left_out="Figures 1, 2 and 4 to 6 are drawings, and are left out.",
    seed_count=5,
    experiments=_experiments,
)
