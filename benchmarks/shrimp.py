"""The shrimp default beside aeon's MiniRocket and the paper's method. No real set is shrimp."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier
from sklearn.metrics import balanced_accuracy_score

from benchmarks.harness import SHARED_DATA, Figure
from catchline.core.method import Example
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.core.verdict import Status
from catchline.evaluation.compare import Trial, cross_validate
from catchline.evaluation.examples import from_sheet
from catchline.evaluation.splits import cross_validation
from catchline.evaluation.training import fit
from catchline.stations.shrimp import SHRIMP, text
from catchline.stations.shrimp.measure.stream.splitter import ContactSplitter
from catchline.stations.shrimp.simulator import SPECIES, simulate, stream

TASKS = ("slides/hard", "slides/rough", "pvdf/forged", "holds/hard")
CROPS = {
    "whole slides": np.s_[:],
    "first 260 samples": np.s_[:260],
    "260 mid-slide": np.s_[1200:1460],
    "128 of one channel": np.s_[900:1028, :1],
}


def run(quick: bool) -> Iterator[Figure]:
    sheets = {task: real(task, 10 if quick and "slides" in task else 1) for task in TASKS}
    yield from _real_errors(sheets)
    yield from _shifted(sheets[TASKS[0]])
    yield from _sixty_strokes(sheets[TASKS[0]], 1 if quick else 12)
    rng = np.random.default_rng(0)
    specimens = [simulate(rng) for _ in range(300 if quick else 2000)]
    simulated = [example_of(each.piece, each.labels, each.group) for each in specimens]
    yield from _other_species(simulated)
    yield from _small_lots(simulated, 2 if quick else 8)
    model = fit(SHRIMP, simulated[:1000], "default", {}, 0)
    yield from _stream(model, 100 if quick else 2000)


def example_of(piece: Piece, labels: Any, group: str | None = None) -> Example:
    return Example(piece.id, lambda: piece, labels, group)


def real(task: str, stride: int) -> list[Example]:
    """Read once and not yet measured, so that both sides start from the same arrays."""
    rows = from_sheet(SHRIMP, SHARED_DATA / "touch" / f"{task}.csv")[::stride]
    return [replace(example_of(row.load(), row.labels, row.group), fold=row.fold) for row in rows]


def arrays(examples: Sequence[Example]) -> tuple[Any, Any]:
    strokes = np.array([example.load().arrays["stroke"].T for example in examples], np.float32)
    return strokes, np.array([example.labels["shell"] for example in examples])


def _error_percent(trial: Trial) -> float:
    measures = trial.scores["labels"]["shell"]["measures"]
    return float(100 * (1 - measures["balanced_accuracy"]["value"]))


def _line_figures(name: str, trial: Trial, data: Any) -> Iterator[Figure]:
    scores = trial.scores
    shares = {
        "unsure": scores["status"]["unsure"],
        "invalid": scores["status"]["invalid"],
        "error among ok": scores["labels"]["shell"]["measures"]["error_among_ok"],
        **scores["extra"],
    }
    for measure, share in shares.items():
        if share["value"] is not None:
            yield Figure(f"{name}: {measure}", 100 * share["value"], "%", data)
    unfamiliar = np.mean([text.UNFAMILIAR() in verdict.reasons for verdict in trial.verdicts])
    yield Figure(f"{name}: unlike training", 100 * unfamiliar, "%", data)
    confidence = np.mean([verdict.values.get("confidence", 0) for verdict in trial.verdicts])
    accuracy = scores["labels"]["shell"]["measures"]["AT"]["value"]
    yield Figure(f"{name}: confidence", 100 * confidence, "%", data, "accuracy", 100 * accuracy)


def _real_errors(sheets: dict[str, list[Example]]) -> Iterator[Figure]:
    errors = []
    for task, examples in sheets.items():
        split = cross_validation(SHRIMP, examples, 5, 0)
        trial = cross_validate(SHRIMP, examples, split, "default", {}, 0)
        strokes, shell = arrays(examples)
        answers = np.zeros_like(shell)
        for training, test in split.folds:
            peer = MiniRocketClassifier(random_state=0).fit(strokes[training], shell[training])
            answers[test] = peer.predict(strokes[test])
        ours, peers = _error_percent(trial), 100 * (1 - balanced_accuracy_score(shell, answers))
        errors.append((ours, peers))
        yield Figure(f"{task}: balanced error", ours, "%", "real", "MiniRocket", peers)
        yield from _line_figures(task, trial, "real")
    ours, peers = np.mean(errors, axis=0)
    yield Figure("Mean balanced error", ours, "%", "real", "MiniRocket", peers)


def _changed(example: Example, change: Callable[[Any], Any], **facts: Any) -> Piece:
    piece = example.load()
    return Piece({"stroke": change(piece.arrays["stroke"])}, {**piece.facts, **facts})


def _guess_error_percent(model: Model, pieces: Sequence[Piece], shell: Any) -> float:
    """A refused stroke counts as wrong."""
    guesses = [model.inspect(piece).values.get("shell") for piece in pieces]
    guesses = [
        not true if guess is None else guess for guess, true in zip(guesses, shell, strict=True)
    ]
    return float(100 * (1 - balanced_accuracy_score(shell, guesses)))


def passes(model: Model, piece: Piece) -> bool:
    verdict = model.inspect(piece)
    return verdict.status is Status.OK and not verdict.values["shell"]


def passed_percent(model: Model, examples: Sequence[Example]) -> Any:
    """Of the shell-on, and of the peeled."""
    passed = np.array([passes(model, example.load()) for example in examples])
    shell = np.array([example.labels["shell"] for example in examples])
    return 100 * np.array([passed[shell].mean(), passed[~shell].mean()])


def _shifted(examples: Sequence[Example]) -> Iterator[Figure]:
    home = sorted({example.group or "" for example in examples})[::2]
    model = fit(SHRIMP, [each for each in examples if each.group in home], "default", {}, 0)
    tested = [each for each in examples if each.group not in home]
    plain, shifted = (
        _guess_error_percent(model, [_changed(e, change) for e in tested], arrays(tested)[1])
        for change in (np.copy, lambda stroke: np.roll(stroke, 900, axis=0))
    )
    yield Figure("Slides shifted round: balanced error", shifted, "%", "real", "unshifted", plain)


def _sixty_strokes(examples: Sequence[Example], repeats: int) -> Iterator[Figure]:
    """Four materials against four others, trained on 60 strokes and tested on 100 more."""
    groups = np.array([example.group for example in examples])
    for name, crop in CROPS.items():
        rng, errors, sent_back = np.random.default_rng(0), [], []
        for _ in range(repeats):
            materials = rng.permutation(np.unique(groups))[:8]
            rows = rng.permutation(np.flatnonzero(np.isin(groups, materials)))[:160]
            shell, count = np.isin(groups[rows], materials[:4]), min(60, len(rows) // 2)
            pieces = [_changed(examples[row], itemgetter(crop), channel_names=[]) for row in rows]
            lot = [example_of(p, {"shell": bool(s)}) for p, s in zip(pieces, shell, strict=True)]
            model, strokes = fit(SHRIMP, lot[:count], "default", {}, 0), arrays(lot)[0]
            peer = MiniRocketClassifier(random_state=0).fit(strokes[:count], shell[:count])
            peers = 1 - balanced_accuracy_score(shell[count:], peer.predict(strokes[count:]))
            errors.append((_guess_error_percent(model, pieces[count:], shell[count:]), 100 * peers))
            sent_back.append(100 - passed_percent(model, lot[count:])[1])
        ours, peers = np.mean(errors, axis=0)
        yield Figure(f"60 strokes, {name}: good sent back", np.mean(sent_back), "%", "real")
        yield Figure(f"60 strokes, {name}: balanced error", ours, "%", "real", "MiniRocket", peers)


def _small_lots(examples: Sequence[Example], repeats: int) -> Iterator[Figure]:
    """How the catch share and its price vary from one training set to the next."""
    shares, count = [], min(350, len(examples) // 2)
    for seed in range(repeats):
        lot = [examples[row] for row in np.random.default_rng(seed).permutation(len(examples))]
        model, tested = fit(SHRIMP, lot[:count], "default", {}, 0), lot[count : count + 800]
        shares.append(100 - passed_percent(model, tested))
    for name, values in zip(
        ("shell-on caught", "good sent back"), np.transpose(shares), strict=True
    ):
        for which, pick in (("least", np.min), ("mean", np.mean), ("most", np.max)):
            yield Figure(f"Trained on {count}: {name}, {which}", pick(values), "%", "simulated")


def _other_species(examples: Sequence[Example]) -> Iterator[Figure]:
    home = [example for example in examples if example.group == SPECIES[0].name]
    trials = [Trial(SHRIMP, name) for name in ("default", "ensv-arbm")]
    for trial in trials:
        model = fit(SHRIMP, home, trial.name, {}, 0)
        trial.test(model, [example for example in examples if example.group != SPECIES[0].name])
    ours, papers = map(_error_percent, trials)
    name = "Trained on one species, tested on four"
    yield Figure(f"{name}: balanced error", ours, "%", "simulated", "ensv-arbm", papers)
    yield from _line_figures(name, trials[0], "simulated")


def _stream(model: Model, count: int) -> Iterator[Figure]:
    passages = list(islice(stream(np.random.default_rng(1), per_minute=60), count))
    bodies = np.array([(passage.first_index, passage.end_index) for passage in passages])
    trial = Trial(SHRIMP, "default")
    for name in ("with", "without"):
        splitter = ContactSplitter(passages[0].facts)
        blocks = [p.block if name == "with" else replace(p.block, trigger=None) for p in passages]
        pieces = [piece for block in blocks for piece in splitter.push(block)] + splitter.finish()
        spans = np.array([(each.facts["first_index"], each.facts["end_index"]) for each in pieces])
        overlaps = (spans[:, :1] < bodies[:, 1]) & (spans[:, 1:] > bodies[:, 0])
        found = 0
        for piece, met in zip(pieces, map(np.flatnonzero, overlaps), strict=True):
            if len(met) == 1 and overlaps[:, met[0]].sum() == 1 and not piece.fault:
                found += 1
                if name == "without":
                    trial.test(model, [example_of(piece, passages[met[0]].labels)])
        title = f"Stream of {count}, {name} trigger: found exactly once"
        yield Figure(title, 100 * found / count, "%", "simulated")
    yield Figure("Stream pieces: balanced error", _error_percent(trial), "%", "simulated")
    yield from _line_figures("Stream pieces", trial, "simulated")
