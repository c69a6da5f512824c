"""Methods side by side, on the same splits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import Any

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.core.method import Example
from catchline.core.model import Model
from catchline.core.reasons import TRAINING_FAILED
from catchline.core.verdict import Status, Verdict
from catchline.evaluation.batch import verdict_row
from catchline.evaluation.estimators import Estimator
from catchline.evaluation.examples import kind_of_data
from catchline.evaluation.progress import Progress, silent
from catchline.evaluation.scores import Scores, score
from catchline.evaluation.splits import Split
from catchline.evaluation.tables import score_tables
from catchline.evaluation.training import fit, inspect_all, with_derived_labels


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
    # The same models under the method's variants, such as with one of two sensors.
    variants: dict[str, "Trial"] = field(default_factory=dict)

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
        self.verdicts += progress(inspect_all(model, examples), self.name, len(examples))
        self.examples += [with_derived_labels(model, example) for example in examples]
        self.models += [model] * len(examples)
        variants = (
            model.method.variants(model.state, model.options) if model.method.variants else {}
        )
        for name, changes in variants.items():
            variant = self.variants.setdefault(name, Trial(self.station, name))
            variant.test(model.with_options(**changes), examples, progress)

    def add(self, examples: Sequence[Example], verdicts: Sequence[Verdict]) -> None:
        """Verdicts that no model gave."""
        self.examples += examples
        self.verdicts += verdicts
        self.models += [None] * len(examples)

    def __repr__(self) -> str:
        return f"<Trial of {self.name}: {len(self.verdicts)} verdicts>"

    def seen_count(self) -> int:
        """How many of the tested recordings had also trained the model that judged them."""
        trained_on = {model: set(model.card.fingerprints) for model in set(self.models) if model}
        pairs = zip(self.examples, self.models, strict=True)
        return sum(each.fingerprint in trained_on[model] for each, model in pairs if model)

    def fail(self, examples: Sequence[Example], reason: str) -> None:
        self.failures.append(reason)
        verdict = Verdict(Status.INVALID, (TRAINING_FAILED(cause=str(reason)),))
        self.add(examples, [verdict] * len(examples))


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
        return kind_of_data(self.examples)

    @property
    def headline(self) -> str:
        split = f"; training uses {self.split.description}" if self.split else ""
        return f"{len(self.examples)} {self.data} animals from {self.source}{split}."

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each method and measure, and its 95% interval."""
        import pandas as pd

        rows = [
            (trial.name, trial.baseline, subject, name, each["value"], each["low"], each["high"])
            for trial in self.trials
            for subject, measures in (
                *((label, own["measures"]) for label, own in trial.scores["labels"].items()),
                ("on the line", trial.scores["extra"]),
                ("status", trial.scores["status"]),
            )
            for name, each in measures.items()
        ]
        columns = ["method", "baseline", "subject", "measure", "value", "low", "high"]
        return pd.DataFrame(rows, columns=columns)

    def verdicts_frame(self) -> Any:
        """A pandas DataFrame of every tested row: its method, verdict, and labels as `true_*`."""
        import pandas as pd

        return pd.DataFrame(
            {
                "method": trial.name,
                **verdict_row(example.id, verdict),
                "group": example.group,
                **{f"true_{name}": label for name, label in example.labels.items()},
            }
            for trial in self.trials
            for example, verdict in zip(trial.examples, trial.verdicts, strict=True)
        )

    def __repr__(self) -> str:
        return "\n\n".join([self.headline, *self._tables("simple"), *self.warnings])

    def _repr_html_(self) -> str:
        notes = (f"<p>{escape(text)}</p>" for text in (self.headline, *self.warnings))
        return "".join([*notes, *self._tables("html")])

    def _tables(self, style: str) -> list[str]:
        from tabulate import tabulate

        return [
            tabulate(table.rows, [table.title, *table.header[1:]], style, disable_numparse=True)
            for table in score_tables({trial.title: trial.scores for trial in self.trials})
        ]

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


def compare(
    station: Station,
    examples: Sequence[Example],
    split: Split | None,
    methods: Sequence[Any],
    model: Model | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    source: str = "",
    progress: Progress = silent,
    label: str | None = None,
) -> Comparison:
    """Scores `model` as it is, and cross-validates the methods and the station's baselines.

    A method is a name, or a scikit-learn estimator, which learns `label`. `all` is every method,
    less those that cannot train on these animals, such as one for a sensor that the sheet lacks.
    Each option goes to every method that has it. Baselines follow the model's adjustable options,
    so that all are compared at one risk.
    """
    listed = [each for m in methods for each in (station.methods if m == "all" else [m])]
    names = [method for method in listed if isinstance(method, str)]
    baselines = [name for name in station.baselines if split and name not in names]
    options = dict(options or {})
    trials, warnings = [], list(split.warnings if split and methods else ())
    if model:
        model = model.with_options(**options)
        options = model.options.model_dump(mode="json", include=set(model.method.adjustable))
        trial = _try_model(model, examples, warnings, progress)
        trials += [trial, *trial.variants.values()]
    own_options = _share_options(station, [*names, *baselines], options, strict=model is None)
    contenders = dict.fromkeys(
        each if isinstance(each, str) else Estimator(station, examples, each, label)
        for each in (*listed, *baselines)
    )
    if split:
        # Baselines go first. They make every check of a piece in one reading, for all to share.
        done = {
            each: cross_validate(station, examples, split, each, own_options[each], seed, progress)
            if isinstance(each, str)
            else _try_estimator(station, examples, split, each, progress)
            for each in dict.fromkeys([*baselines, *contenders])
        }
        for each in contenders:
            trial, is_optional = done[each], each in names and each not in ("default", *methods)
            if each in baselines and not trial.scores["labels"]:
                continue  # It answers for labels that this sheet lacks.
            if is_optional and len(trial.failures) == len(split.folds):
                warnings.append(f"{each} is left out, since it cannot train: {trial.failures[0]}")
                continue
            _name_apart(trial, trials)
            warnings += _fold_warnings(trial, split)
            trials += [trial, *trial.variants.values()]
    if not any(trial.scores["labels"] for trial in trials if not trial.baseline or not model):
        raise InputError(_why_nothing_scored(station, trials))
    return Comparison(station, source, examples, split, seed, trials, warnings)


def _name_apart(trial: Trial, earlier: Sequence[Trial]) -> None:
    if twins := sum(each.name.partition(" #")[0] == trial.name for each in earlier):
        trial.name += f" #{twins + 1}"
    # A saved model's variants have the plain names already.
    for variant in trial.variants.values():
        if any(each.name == variant.name for each in earlier):
            variant.name = f"{trial.name}: {variant.name}"


def _fold_warnings(trial: Trial, split: Split) -> Iterator[str]:
    if trial.failures:
        yield (
            f"{trial.name} could not train in {len(trial.failures)} of {len(split.folds)} folds, "
            f"whose rows count as invalid: {trial.failures[0]}"
        )
    if not trial.baseline and (seen := trial.seen_count()):
        yield (
            f"{seen} recordings that {trial.name} was tested on have a copy in its training folds, "
            "which flatters its scores. Remove the copies, or give them one group and fold."
        )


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
    warnings += model.notes()
    if model.card.simulated:
        warnings.append("The model was trained on simulated data.")
    if seen := trial.seen_count():
        warnings.append(
            f"The model was trained on {seen} of these {len(examples)} animals, which flatters its "
            "scores. Test it on others, or cross-validate with --method."
        )
    return trial


def _try_estimator(
    station: Station,
    examples: Sequence[Example],
    split: Split,
    estimator: Estimator,
    progress: Progress,
) -> Trial:
    trial = Trial(station, estimator.name)
    for training, test in progress(split.folds, estimator.name, len(split.folds)):
        tested = [examples[row] for row in test]
        try:
            trial.add(tested, estimator.verdicts(training, test))
        except InputError as error:
            trial.fail(tested, str(error))
    return trial


def _why_nothing_scored(station: Station, trials: Sequence[Trial]) -> str:
    verdicts = trials[0].verdicts if trials else []
    if verdicts and all(verdict.status == Status.INVALID for verdict in verdicts):
        return f"Every row was refused. {trials[0].examples[0].id}: {verdicts[0].reason}"
    names = " or ".join(label.name for label in station.labels)
    return f"Nothing can be scored. Rows need a label ({names}) and the input it is measured from."
