"""The crab paper's experiments: three networks, on four random draws of 56 and 24 crabs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import nan

import numpy as np

from catchline.core.declaration.exhibits import (
    Cell,
    Exhibit,
    Figure,
    Omission,
    Plot,
    Series,
    Spread,
    Table,
)
from catchline.core.declaration.paper import Animals, Lab, Paper, Result, SideBySide
from catchline.core.method import measure_all
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.learn.network import Network
from catchline.stations.crab.measure.size import reference_length_px
from catchline.stations.crab.methods.grade.labels import grades_of
from catchline.stations.crab.paper import figures, methods
from catchline.stations.crab.paper.grade import NetworkGrader, Values, fit_network
from catchline.stations.crab.paper.options import Measuring, PaperOptions

_CRABS_OF_A_SEX = 40
_COLUMNS = SideBySide(("ga-bp", "pso-bp", "bp"), ("default", "weight-only"))
# The paper's grades right in each draw, in %, and their mean.
_QUOTED = {
    "ga-bp": (91.67, 91.67, 95.8, 91.67, 92.7),
    "pso-bp": (70.83, 83.33, 83.33, 79.17, 79.165),
    "bp": (83.33, 66.67, 62.5, 91.67, 76.04),
}
_QUOTED_ERRORS = {3: 0.027966, 4: 0.05372, 5: 0.024212, 6: 0.0081613, 7: 0.032279}
_FIGURES = {"ga-bp": "Figure 13", "bp": "Figure 14", "pso-bp": "Figure 15"}
# Beyond the training crabs' smallest and largest shells.
_RADIUS_MARGIN = 0.05

_Graded = Sequence[tuple[Values, str]]


@dataclass(frozen=True)
class _Draw:
    training: Animals
    test: Animals
    options: PaperOptions
    models: Mapping[str, Model | None]
    results: Mapping[str, Result]


@dataclass(frozen=True)
class _Retrained:
    """One method's networks on one draw, a seed each, and the % of test grades that each got."""

    networks: Sequence[Network]
    graders: Sequence[NetworkGrader]
    right: Sequence[float]


def _experiments(lab: Lab, sheet: Animals | None) -> Iterator[Exhibit]:
    if sheet is None:
        lots = (lab.simulate(_CRABS_OF_A_SEX, paper=True, sex=sex) for sex in ("male", "female"))
        sheet = [crab for lot in lots for crab in lot]
    seed = lab.seeds[0]
    draws = [
        _run(lab, *parts, f"Draw {number}")
        for number, parts in enumerate(lab.split(_with_grades(sheet), seed), start=1)
    ]
    first, model = draws[0], draws[0].models["ga-bp"]
    reader = methods.sex_reader(model.state, first.options) if model else None
    yield from figures.preprocessing(first.training, first.options.measuring)
    yield figures.template_match(first.training, first.test, reader, first.options.measuring)
    yield figures.hough_circles(first.training, first.options.measuring)
    yield _measuring(draws)
    models = [draw.models[method] for draw in draws for method in _COLUMNS.quoted]
    if not all(model and model.state["grade"] for model in models):
        note = "They need crabs of two or more grades in every draw. Add grade or edible_share."
        yield Omission("Table 5 and Figures 12 to 15", "The networks", note)
        return
    inputs = [_paper_inputs(draw, seed) for draw in draws]
    retrained = _retrain(lab, draws, inputs, "Other seeds")
    yield _hidden_sizes(retrained["ga-bp"][0])
    yield _training_curves({name: each[0] for name, each in retrained.items()}, inputs[0][0])
    for method, number in (*_FIGURES.items(), ("default", "")):
        yield _grades(number, method, draws, retrained["ga-bp"][0].graders[0].names)
    yield _draws_table(draws, retrained)
    by_inputs = {"template and circle": retrained}
    inputs = [_default_inputs(lab, draw) for draw in lab.progress(draws, "Measuring by default")]
    if all(len({grade for _, grade in training}) > 1 for training, _ in inputs):
        by_inputs["default's"] = _retrain(lab, draws, inputs, "On default's measurements")
    yield _seeds_table(by_inputs)


def _with_grades(crabs: Animals) -> Animals:
    """Every draw must have the same grades, also where they are thirds of the edible share."""
    grades = grades_of([crab.labels for crab in crabs], PaperOptions())
    return [
        replace(crab, labels={**crab.labels, "grade": grade}) if grade else crab
        for crab, grade in zip(crabs, grades, strict=True)
    ]


def _radius_share(piece: Piece) -> float | None:
    if "back" not in piece.arrays:
        return None
    return reference_length_px(piece) / 2 / int(min(piece.arrays["back"].shape[:2]))


def _options_for(training: Animals) -> PaperOptions:
    """The paper adjusts its Hough parameters to its rig. The training crabs do that here."""
    shares = [share for share in measure_all(training, _radius_share) if share]
    if not shares:
        return PaperOptions()
    least, most = (1 - _RADIUS_MARGIN) * min(shares), (1 + _RADIUS_MARGIN) * max(shares)
    return PaperOptions(measuring=Measuring(min_radius=round(least, 3), max_radius=round(most, 3)))


def _run(lab: Lab, training: Animals, test: Animals, title: str) -> _Draw:
    options, models, results = _options_for(training), {}, {}
    for method in lab.progress(_COLUMNS.methods[::-1], title):
        own = {"measuring": options.measuring} if method in _COLUMNS.quoted else {}
        models[method] = lab.train(method, training, lab.seeds[0], **own)
        results[method] = lab.test(models[method], test)
    return _Draw(training, test, options, models, results)


def _graded(result: Result) -> _Graded:
    pairs = zip(result.animals, result.verdicts, strict=True)
    return [(v.values, crab.labels["grade"]) for crab, v in pairs if "grade" in crab.labels]


def _paper_inputs(draw: _Draw, seed: int) -> tuple[_Graded, _Graded]:
    """Just what the draw's own models trained on and were tested on."""
    model = draw.models["ga-bp"]
    assert model is not None
    reader = methods.sex_reader(model.state, draw.options)
    labelled = methods.shuffled([crab for crab in draw.training if crab.labels], seed)
    return methods.graded_crabs(labelled, reader, draw.options), _graded(draw.results["ga-bp"])


def _default_inputs(lab: Lab, draw: _Draw) -> tuple[_Graded, _Graded]:
    training = _graded(lab.test(draw.models["default"], draw.training))
    return [crab for crab in training if crab[0]], _graded(draw.results["default"])


def _retrain(
    lab: Lab, draws: Sequence[_Draw], inputs: Sequence[tuple[_Graded, _Graded]], title: str
) -> dict[str, list[_Retrained]]:
    """Measuring the photos is most of a method's work, so only the network meets every seed."""
    retrained: dict[str, list[_Retrained]] = {method: [] for method in _COLUMNS.quoted}
    for draw, (training, test) in lab.progress(list(zip(draws, inputs, strict=True)), title):
        for method, runs in retrained.items():
            search = methods.SEARCHES[method]
            fits = [fit_network(training, search, draw.options, seed) for seed in lab.seeds]
            graders = [NetworkGrader(state) for state, _ in fits]
            hits = [[bool(v) and each.grade(v) == true for v, true in test] for each in graders]
            right = [100 * sum(each) / len(each) if each else nan for each in hits]
            runs.append(_Retrained([network for _, network in fits], graders, right))
    return retrained


def _measuring(draws: Sequence[_Draw]) -> Table:
    def row(title: str, label: str, name: str, factor: float) -> list[Cell]:
        by_method = ([draw.results[m] for draw in draws] for m in ("ga-bp", "default"))
        return [title, *(Spread([factor * r.measure(label, name) for r in rs]) for rs in by_method)]

    return Table(
        "",
        "The measurements that the grade is made from",
        [("", "on the test crabs"), ("", "template and circle"), ("", "default")],
        [
            row("sex right (%)", "sex", "accuracy", 100),
            row(
                "shell length, median error (%)", "carapace_length_mm", "median_relative_error", 100
            ),
        ],
        "The paper gives no score for these steps. The range is over the draws. An error of 10% in "
        "length is one of about 30% in fatness, far more than crabs differ by.",
    )


def _hidden_sizes(runs: _Retrained) -> Table:
    rows: list[list[Cell]] = []
    for units, quoted in _QUOTED_ERRORS.items():
        errors = np.array([network.histories_[units].kept_errors for network in runs.networks])
        chosen = sum(network.hidden_units_ == units for network in runs.networks)
        spreads = (Spread(each, 4) for each in errors.T.tolist())
        rows.append([str(units), str(quoted), *spreads, f"{chosen} of {len(errors)} seeds"])
    return Table(
        "Table 5",
        "The mean squared error of ga-bp, by the number of hidden units",
        [
            ("", "hidden units"),
            *(("training", whose) for whose in ("paper", "ours")),
            ("validation", "ours"),
            ("chosen by", "ours"),
        ],
        rows,
        "On the first draw. Neighbouring grades are 1 apart here; the paper does not say how it "
        "scales them. It chooses 6 units by training error, and we choose by validation error.",
    )


def _training_curves(runs: Mapping[str, _Retrained], training: _Graded) -> Figure:
    first = {method: each.networks[0] for method, each in runs.items()}
    histories = {method: net.histories_[net.hidden_units_] for method, net in first.items()}

    def line(name: str, values: Sequence[float] | np.ndarray) -> Series:
        return Series("line", name, np.arange(len(values)), values)

    fitness = [line(name, 2 / each.search) for name, each in histories.items() if len(each.search)]
    plots = [Plot("The search for first weights", "generation or move", "best fitness", fitness)]
    for method, history in histories.items():
        errors = [line("training", history.training), line("validation", history.validation)]
        title = f"{method}, with {first[method].hidden_units_} hidden units"
        plots.append(Plot(title, "epoch", "mean squared error", errors))
    grader = runs["ga-bp"].graders[0]
    targets = [grader.names.index(grade) for _, grade in training]
    outputs = Series("dots", "", targets, [grader.output(values) for values, _ in training])
    equal = Series("guide", "equal", [0, max(targets)], [0, max(targets)])
    plots.append(
        Plot("The fit of ga-bp", "labelled grade, counted from 0", "output", [outputs, equal])
    )
    note = (
        "On the first draw. Fitness is the paper's Eq. 6. Training keeps the epoch with the least "
        "validation error. The paper's error is 3.15e-6 after 10 epochs."
    )
    return Figure("Figure 12", "Fitness, training and fit", plots, note)


def _grades(number: str, method: str, draws: Sequence[_Draw], order: Sequence[str]) -> Figure:
    plots = []
    for place, draw in enumerate(draws, start=1):
        result = draw.results[method]
        pairs = [(true, values.get("grade", "none")) for values, true in _graded(result)]
        names = list(dict.fromkeys([*order, *(name for pair in pairs for name in pair)]))
        true, given = np.reshape([[names.index(n) for n in pair] for pair in pairs], (-1, 2)).T
        crabs = 1 + np.arange(len(pairs))
        series = Series("dots", "labelled", crabs, true), Series("crosses", "given", crabs, given)
        title = f"Draw {place}: {(true == given).sum()} of {len(pairs)} right"
        plots.append(Plot(title, "test crab", "grade", series, y_names=names))
    return Figure(number, f"The test grades of {method}, in the four draws", plots)


def _draws_table(draws: Sequence[_Draw], retrained: Mapping[str, Sequence[_Retrained]]) -> Table:
    # By method: a row for each draw, and a column for each seed.
    right = {method: np.array([run.right for run in runs]) for method, runs in retrained.items()}
    for method in _COLUMNS.others:
        shares = [[draw.results[method].measure("grade", "accuracy")] for draw in draws]
        right[method] = 100 * np.array(shares)
    places = {f"draw {place + 1}": place for place in range(len(draws))} | {"mean": -1}
    rows: list[list[Cell]] = []
    for title, place in places.items():
        ours = {name: [*each, each.mean(axis=0)][place].tolist() for name, each in right.items()}
        rows.append([title, *_COLUMNS.cells({n: q[place] for n, q in _QUOTED.items()}, ours)])
    not_ok = {
        method: [100 * float(np.mean([draw.results[method].not_ok_share for draw in draws]))]
        for method in _COLUMNS.methods
    }
    return Table(
        "Section 5.2",
        "Test grades right, in %",
        _COLUMNS.header("draw"),
        [*rows, ["not ok (%)", *_COLUMNS.cells({}, not_ok)]],
        "Each seed trains the networks again, on the same draws and measurements. The last two "
        "columns ran once on each draw.",
    )


def _seeds_table(by_inputs: Mapping[str, Mapping[str, Sequence[_Retrained]]]) -> Table:
    rows: list[list[Cell]] = []
    for title, retrained in by_inputs.items():
        means = {m: np.mean([run.right for run in runs], axis=0) for m, runs in retrained.items()}
        lead = (means["ga-bp"] - means["bp"]).round(6)
        wins = f"{(lead > 0).sum()} of {len(lead)} seeds"
        rows.append([title, *(Spread(each.tolist()) for each in (*means.values(), lead)), wins])
    return Table(
        "",
        "Does the genetic algorithm help?",
        [
            ("", "measurements"),
            *(("test grades right (%)", method) for method in _COLUMNS.quoted),
            ("ga-bp against bp", "lead (points)"),
            ("ga-bp against bp", "ahead with"),
        ],
        rows,
        "Each figure is a mean over the four draws. Any second row gives the paper's networks "
        "the sex, fatness and grey that default measures, so that errors of measuring do not hide "
        "a difference. In the paper, ga-bp leads bp by 16.7 points.",
    )


PAPER = Paper(
    title="Quality Grading of River Crabs Based on Machine Vision and GA-BPNN",
    conditions=f"There are {_CRABS_OF_A_SEX} male and {_CRABS_OF_A_SEX} female simulated mitten "
    "crabs, under a greyscale camera of 1600 x 1088 pixels. In each of four draws, 56 train and 24 "
    "test. How a crab's grade follows from its size, fatness and colour is our invention.",
    left_out="Tables 1 to 4 list hardware, and Figures 1, 2 and 7 to 11 are drawings. They are "
    "left out.",
    seed_count=10,
    experiments=_experiments,
)
