"""Methods side by side, on the same splits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from catchline.core.errors import InputError
from catchline.core.method import Example
from catchline.core.model import Model
from catchline.core.reasons import as_reason
from catchline.core.station import Station
from catchline.core.verdict import Status, Verdict
from catchline.core.workers import kept_workers
from catchline.evaluation.progress import Progress, silent
from catchline.evaluation.scores import Scores, score
from catchline.evaluation.splits import Split
from catchline.evaluation.training import fit, judge_all, with_derived_labels


@dataclass
class Trial:
    """One method's verdict on each tested animal, and the model that gave it."""

    station: Station
    name: str
    examples: list[Example] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    models: list[Model | None] = field(default_factory=list)
    # Set where the method was trained fold by fold.
    options: Mapping[str, Any] | None = None
    failures: list[str] = field(default_factory=list)

    @property
    def baseline(self) -> bool:
        return self.name in self.station.baselines

    @property
    def title(self) -> str:
        return f"{self.name} (baseline)" if self.baseline else self.name

    @cached_property
    def scores(self) -> Scores:
        return score(self.station, self.examples, self.verdicts)

    def test(self, model: Model, examples: Sequence[Example], progress: Progress = silent) -> None:
        self.verdicts += progress(judge_all(model, examples), self.name, len(examples))
        self.examples += [with_derived_labels(model, example) for example in examples]
        self.models += [model] * len(examples)

    def seen_count(self) -> int:
        """How many of the tested recordings had also trained the model that judged them."""
        trained_on = {model: set(model.card.fingerprints) for model in set(self.models) if model}
        pairs = zip(self.examples, self.models, strict=True)
        return sum(each.fingerprint in trained_on[model] for each, model in pairs if model)

    def fail(self, examples: Sequence[Example], reason: str) -> None:
        self.failures.append(reason)
        self.examples += examples
        self.verdicts += [
            Verdict(Status.INVALID, (as_reason(f"Training failed: {reason}"),))
        ] * len(examples)
        self.models += [None] * len(examples)


@dataclass
class Comparison:
    station: Station
    source: str
    examples: Sequence[Example]
    split: Split | None
    seed: int
    trials: list[Trial]
    warnings: list[str]

    @property
    def data(self) -> str:
        kinds = {"simulated" if example.simulated else "real" for example in self.examples}
        return " and ".join(sorted(kinds))

    @property
    def headline(self) -> str:
        split = f"; training uses {self.split.description}" if self.split else ""
        return f"{len(self.examples)} {self.data} animals from {self.source}{split}."

    def to_json(self) -> dict[str, Any]:
        return {
            "station": self.station.name,
            "sheet": self.source,
            "data": self.data,
            "rows": len(self.examples),
            "split": self.split.description if self.split else None,
            "seed": self.seed,
            "warnings": self.warnings,
            "methods": {
                trial.name: {"baseline": trial.baseline, **trial.scores} for trial in self.trials
            },
        }


def cross_validate(
    station: Station,
    examples: Sequence[Example],
    split: Split,
    method_name: str,
    options: Mapping[str, Any],
    seed: int,
    progress: Progress = silent,
) -> Trial:
    """A fold that cannot be trained counts as refused."""
    trial = Trial(station, method_name, options=options)
    for training, test in progress(split.folds, method_name, len(split.folds)):
        try:
            model = fit(station, [examples[row] for row in training], method_name, options, seed)
        except InputError as error:
            trial.fail([examples[row] for row in test], str(error))
            continue
        trial.test(model, [examples[row] for row in test])
    return trial


@kept_workers()
def compare(
    station: Station,
    examples: Sequence[Example],
    split: Split | None,
    method_names: Sequence[str],
    model: Model | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    source: str = "",
    progress: Progress = silent,
) -> Comparison:
    """Scores `model` as it is, and cross-validates the methods and the station's baselines.

    Each option goes to every method that has it. Baselines follow the model's adjustable options,
    so that all are compared at one risk.
    """
    names = list(dict.fromkeys([*method_names, *station.baselines])) if split else []
    options = dict(options or {})
    trials, warnings = [], list(split.warnings if split and method_names else ())
    if model:
        model = model.with_options(**options)
        options = model.options.model_dump(mode="json", include=set(model.method.adjustable))
        trials.append(_try_model(model, examples, warnings, progress))
    own_options = _share_options(station, names, options, strict=model is None)
    for name in names:
        assert split is not None
        trial = cross_validate(station, examples, split, name, own_options[name], seed, progress)
        if trial.baseline and name not in method_names and not trial.scores["labels"]:
            continue  # It answers for labels that this sheet lacks.
        if trial.failures:
            warnings.append(
                f"{name} could not train in {len(trial.failures)} of {len(split.folds)} folds, "
                f"whose rows count as invalid: {trial.failures[0]}"
            )
        if not trial.baseline and (seen := trial.seen_count()):
            warnings.append(
                f"{seen} recordings that {name} was tested on have a copy in its training folds, "
                "which flatters its scores. Remove the copies, or give them one group and fold."
            )
        trials.append(trial)
    if not any(trial.scores["labels"] for trial in trials if not trial.baseline or not model):
        raise InputError(_why_nothing_scored(station, trials))
    return Comparison(station, source, examples, split, seed, trials, warnings)


def _share_options(
    station: Station, names: Sequence[str], options: Mapping[str, Any], strict: bool
) -> dict[str, dict[str, Any]]:
    own = {
        name: {k: v for k, v in options.items() if k in station.method(name).options.model_fields}
        for name in names
    }
    unclaimed = {k: v for k, v in options.items() if not any(k in each for each in own.values())}
    for name in names:  # Before any long work, so that a mistake shows at once.
        station.method(name).parse_options(own[name] | (unclaimed if strict else {}))
    return own


def _try_model(
    model: Model, examples: Sequence[Example], warnings: list[str], progress: Progress
) -> Trial:
    kind = "model" if model.state else "untrained"
    trial = Trial(model.station, f"{model.method_name} ({kind})")
    trial.test(model, examples, progress)
    if model.card.simulated:
        warnings.append("The model was trained on simulated data.")
    if seen := trial.seen_count():
        warnings.append(
            f"The model was trained on {seen} of these {len(examples)} animals, which flatters its "
            "scores. Test it on others, or cross-validate with --method."
        )
    return trial


def _why_nothing_scored(station: Station, trials: Sequence[Trial]) -> str:
    verdicts = trials[0].verdicts if trials else []
    if verdicts and all(verdict.status == Status.INVALID for verdict in verdicts):
        return f"Every row was refused. {trials[0].examples[0].id}: {verdicts[0].reason}"
    names = " or ".join(label.name for label in station.labels)
    return f"Nothing can be scored. Rows need a label ({names}) and the input it is measured from."
