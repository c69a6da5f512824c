"""The shrimp paper's experiments: train on one species, then test on it and on five."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np

from catchline.core.declaration.exhibits import Cell, Exhibit, Omission, Table
from catchline.core.declaration.paper import Animals, Lab, Paper, Result, SideBySide
from catchline.core.errors import InputError
from catchline.core.method import Example, measure_all
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.stations.shrimp.paper import figures, quoted

# Of each class: to train, and of each species to test. The paper has as many photos as strokes,
# which would take a processor hours.
_STROKES, _PHOTOS = (500, 100), (40, 10)
# More groups than this are taken for animals or lots, and not for species.
_MOST_SPECIES = 10
_WHOLE_SHEET = "all"

_BY_TOUCH, _BY_CAMERA = "default, by touch", "default, by camera"
_SENSES = {_BY_TOUCH: "touch", _BY_CAMERA: "camera"}
_TOUCH = SideBySide(tuple(quoted.ONE_SPECIES), (_BY_TOUCH,))
_PHOTO_METHODS = ("yolov3", "rcnn", _BY_CAMERA)
_TOUCH_AND_CAMERA = SideBySide(("ensv-arbm", "yolov3", "rcnn"), (_BY_TOUCH, _BY_CAMERA))
_MEASURES_NOTE = (
    "AT is the share of all shrimp answered rightly, AS that of shell-on shrimp, and AP that of "
    "peeled shrimp."
)


class _Plan(NamedTuple):
    training: Animals
    # Of the training species.
    test: Animals
    by_species: Mapping[str, Animals]


class _Run(NamedTuple):
    model: Model | None
    test: Result
    by_species: Mapping[str, Result]


_Runs = Mapping[str, Sequence[_Run]]


def _experiments(lab: Lab, sheet: Animals | None) -> Iterator[Exhibit]:
    strokes, photos = _simulated_plans(lab) if sheet is None else _sheet_plans(lab, sheet)
    runs = _run(lab, strokes, _TOUCH.methods, "By touch") | _run(
        lab, photos, _PHOTO_METHODS, "By camera"
    )
    if strokes and (model := runs["ensv-arbm"][0].model):
        drawn = figures.StrokeFigures(model.state, strokes[0].training)
        yield from (drawn.preprocessing(), drawn.segments(), drawn.features())
        yield from (drawn.boundary(strokes[0].test), drawn.samples())
    else:
        yield Omission("Figures 2 to 7", "The strokes", "They need a trained ensv-arbm model.")
    if photos:
        yield figures.species_photos(photos[0].by_species)
    yield from _touch_tables(strokes, runs)
    yield _camera_table(strokes, photos, runs)


def _simulated_plans(lab: Lab) -> tuple[list[_Plan], list[_Plan]]:
    def lot(count: int, species: str, senses: str) -> list[Example]:
        simulate = partial(lab.simulate, count, paper=True, species=species, senses=senses)
        return [*simulate(shell=True), *simulate(shell=False)]

    one = lot(_STROKES[0], quoted.TRAINING_SPECIES, "touch")
    five = {name: lot(_STROKES[1], name, "touch") for name in quoted.SPECIES}
    pictured = {name: lot(_PHOTOS[1], name, "camera") for name in quoted.SPECIES}
    return (
        [_Plan(*_split(lab, one, seed), five) for seed in lab.seeds],
        [_Plan(lot(_PHOTOS[0], quoted.TRAINING_SPECIES, "camera"), [], pictured)],
    )


def _array_names(piece: Piece) -> frozenset[str]:
    return frozenset(piece.arrays)


def _sheet_plans(lab: Lab, sheet: Animals) -> tuple[list[_Plan], list[_Plan]]:
    labelled = [each for each in sheet if "shell" in each.labels]
    held = dict(zip(labelled, measure_all(labelled, _array_names), strict=True))
    # A row that cannot be read joins the others, so that it is counted as a wrong answer.
    strokes, photos = (
        [each for each, names in held.items() if names is None or name in names]
        if any(name in (names or ()) for names in held.values())
        else []
        for name in ("stroke", "photo")
    )
    if not (strokes or photos):
        refusal = next((f" {each.id}: {each.refusal}" for each in labelled if each.refusal), "")
        raise InputError(f"No row has both a shell label and a stroke or photo to read.{refusal}")
    return (
        [_sheet_plan(lab, strokes, seed) for seed in lab.seeds if strokes],
        [_thinned(_sheet_plan(lab, photos, lab.seeds[0]))] if photos else [],
    )


def _sheet_plan(lab: Lab, shrimp: Animals, seed: int) -> _Plan:
    """A few groups that each hold both classes are species, and the largest of them trains."""
    groups = defaultdict(list)
    for each in shrimp:
        groups[each.group or _WHOLE_SHEET].append(each)
    mixed = all(len({each.labels["shell"] for each in group}) == 2 for group in groups.values())
    by_species: dict[str, Animals] = {_WHOLE_SHEET: shrimp}
    if mixed and len(groups) <= _MOST_SPECIES:
        by_species = dict(sorted(groups.items()))
    largest = max(by_species, key=lambda name: len(by_species[name]))
    training, test = _split(lab, by_species[largest], seed)
    return _Plan(training, test, by_species | {largest: test})


def _classes(shrimp: Animals) -> list[list[Example]]:
    return [[each for each in shrimp if each.labels["shell"] == shell] for shell in (True, False)]


def _split(lab: Lab, shrimp: Animals, seed: int) -> tuple[Animals, Animals]:
    """Each class by itself, so that both have their share of the test."""
    parts = [lab.split(members, seed)[0] for members in _classes(shrimp) if members]
    return [e for training, _ in parts for e in training], [e for _, test in parts for e in test]


def _thinned(plan: _Plan) -> _Plan:
    """No more photos than the simulated report has, evenly from all over the sheet."""

    def some(shrimp: Animals, count: int) -> Animals:
        return [
            members[row]
            for members in _classes(shrimp)
            for row in np.linspace(0, len(members) - 1, min(count, len(members))).astype(int)
        ]

    count = ceil(_PHOTOS[1] * len(quoted.SPECIES) / len(plan.by_species))
    by_species = {name: some(shrimp, count) for name, shrimp in plan.by_species.items()}
    return _Plan(some(plan.training, _PHOTOS[0]), [], by_species)


def _run(
    lab: Lab, plans: Sequence[_Plan], names: Sequence[str], title: str
) -> dict[str, list[_Run]]:
    runs: dict[str, list[_Run]] = {name: [] for name in names}
    jobs = [(name, *each) for name in names for each in zip(plans, lab.seeds, strict=False)]
    for name, plan, seed in lab.progress(jobs, title):
        if name in _SENSES:
            model = lab.train("default", plan.training, seed, senses=_SENSES[name])
        else:
            model = lab.train(name, plan.training, seed)
        test = lab.test(model, plan.test)
        by_species = {
            species: test if shrimp is plan.test else lab.test(model, shrimp)
            for species, shrimp in plan.by_species.items()
        }
        runs[name].append(_Run(model, test, by_species))
    return runs


def _rows(
    columns: SideBySide,
    runs: _Runs,
    results_of: Callable[[_Run], Sequence[Result]],
    paper: Mapping[str, quoted.Scores],
) -> Iterator[list[Cell]]:
    """A row for each measure, in which a run's figure is the mean of its results."""
    for index, name in enumerate((*quoted.MEASURES, "not ok")):

        def percent(run: _Run, name: str = name) -> float:
            shares = [
                each.measure("shell", name) if name in quoted.MEASURES else each.not_ok_share
                for each in results_of(run)
            ]
            return 100 * float(np.mean(shares or [np.nan]))

        theirs = {method: each[index] for method, each in paper.items() if index < len(each)}
        ours = {method: [percent(run) for run in runs[method]] for method in columns.methods}
        yield [name, *columns.cells(theirs, ours)]


def _species_rows(columns: SideBySide, runs: _Runs, names: Sequence[str]) -> list[list[Cell]]:
    blocks = {name: ([name], quoted.scores_on(name)) for name in names}
    if len(names) > 1 or not quoted.scores_on(names[0]):
        blocks["mean" if len(names) > 1 else names[0]] = (list(names), quoted.scores_on(None))
    rows: list[list[Cell]] = []
    for title, (species, paper) in blocks.items():

        def results_of(run: _Run, species: Sequence[str] = species) -> list[Result]:
            return [run.by_species[name] for name in species if name in run.by_species]

        for place, row in enumerate(_rows(columns, runs, results_of, paper)):
            rows.append(["" if place else title, *row])
    return rows


def _sizes(plan: _Plan, kind: str) -> str:
    groups = {each.group for each in plan.training}
    source = f" of {groups.pop()}" if len(groups) == 1 and None not in groups else ""
    tested = sum(map(len, plan.by_species.values()))
    return f"{len(plan.training)} {kind}{source} train, and {tested} others test."


def _touch_tables(plans: Sequence[_Plan], runs: _Runs) -> Iterator[Exhibit]:
    if not plans:
        yield Omission("Tables 2 and 3", "The methods by touch", "The sheet has no strokes.")
        return
    plan = plans[0]
    yield Table(
        "Table 2",
        "The methods by touch, on shrimp like those that trained them, in %",
        _TOUCH.header("measure"),
        list(_rows(_TOUCH, runs, lambda run: [run.test], quoted.ONE_SPECIES)),
        f"{_sizes(plan._replace(by_species={'': plan.test}), 'strokes')} Each method sets its own "
        "validation strokes aside from those that train. Each seed draws a new split. "
        f"{_MEASURES_NOTE}",
    )
    title = "The same models, by species, in %"
    if len(plan.by_species) < 2:
        note = (
            f"It needs 2 to {_MOST_SPECIES} species in the group column, each with shell-on and "
            "peeled shrimp."
        )
        yield Omission("Table 3", title, note)
        return
    rows = _species_rows(_TOUCH, runs, list(plan.by_species))
    note = f"{_sizes(plan, 'strokes')} The paper's mean is over its five species."
    yield Table("Table 3", title, _TOUCH.header("species", "measure"), rows, note)


def _camera_table(strokes: Sequence[_Plan], photos: Sequence[_Plan], runs: _Runs) -> Exhibit:
    title = "Touch against the camera, by species, in %"
    if not photos:
        return Omission("Table 4", title, "The sheet has no photos. Add a photo column.")
    names = list(dict.fromkeys(name for plan in (*photos, *strokes) for name in plan.by_species))
    note = (
        f"For the camera, {_sizes(photos[0], 'photos')} The paper has 1,000 of each. To keep the "
        "report short these methods run once, and their scores are rough. The paper's last rows "
        "are means over its five species."
    )
    if untrained := [name for name in _PHOTO_METHODS if runs[name][0].model is None]:
        note += f" Not trained, for the cause at the top of this report: {'; '.join(untrained)}."
    rows = _species_rows(_TOUCH_AND_CAMERA, runs, names)
    return Table("Table 4", title, _TOUCH_AND_CAMERA.header("species", "measure"), rows, note)


PAPER = Paper(
    title="A Real-Time Shrimp with and without Shells Recognition Method for Automatic Peeling "
    "Machines Based on Tactile Perception",
    conditions="The strokes are simulated at 0.1 m/s, and each begins at the same place, as after "
    f"the paper's laser. {2 * _STROKES[0]:,} of one species give Table 2, and {2 * _STROKES[1]} of "
    "each of five species give Table 3. Half have shell left, and most of those only a patch.",
    left_out="Table 1 lists hardware, and Figures 1 and 5 are drawings. They are left out.",
    seed_count=3,
    experiments=_experiments,
)
