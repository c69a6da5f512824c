import shutil
from dataclasses import replace

import pandas as pd
import pytest

import catchline
from catchline import InputError
from catchline.core.columns import Row
from catchline.core.method import Example
from catchline.evaluation import splits, training
from catchline.evaluation.examples import from_row, from_sheet
from catchline.stations import STATIONS
from tests.toy import TOY


def examples(**columns):
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    return [Example(str(number), None, {}, **row) for number, row in enumerate(rows)]


def test_no_model_is_tested_on_a_group_that_trained_it(oysters):
    comparison = catchline.evaluate("oyster", oysters)
    trial, baseline = comparison.trials
    assert sorted(e.id for e in trial.examples) == [e.id for e in comparison.examples]
    assert [e.id for e in trial.examples] == [e.id for e in baseline.examples]
    for example, model in zip(trial.examples, trial.models, strict=True):
        trained = {e.group for e in comparison.examples if e.fingerprint in model.card.fingerprints}
        assert trained
        assert example.group not in trained


def test_a_model_shown_its_training_animals_says_so(oysters, tmp_path):
    model = catchline.train("oyster", oysters)
    assert (
        "trained on 60 of these 60"
        in catchline.evaluate("oyster", oysters, model=model).warnings[1]
    )
    fresh = catchline.simulate("oyster", tmp_path / "fresh", count=9, seed=1)
    warnings = catchline.evaluate("oyster", fresh, model=model).warnings
    assert warnings == ["The model was trained on simulated data."]


def test_the_sheets_folds_fix_the_split():
    split = splits.cross_validation(TOY, examples(fold="abab", group="xxyz"), 5, 0)
    assert [test.tolist() for _, test in split.folds] == [[0, 2], [1, 3]]
    assert "such as x" in split.warnings[0]
    split = splits.cross_validation(TOY, examples(fold=["train", "Test", "train"]), 5, 0)
    assert [test.tolist() for _, test in split.folds] == [[1]]
    with pytest.raises(InputError, match="1 rows have no fold"):
        splits.cross_validation(TOY, examples(fold=["a", None, "b"]), 5, 0)


@pytest.mark.parametrize(
    ("station", "count", "tested", "draws"),
    [("shrimp", 1000, 150, 1), ("crab", 80, 24, 4), ("fish", 204, 50, 1)],
)
def test_the_papers_splits(station, count, tested, draws):
    folds = splits.paper_split(STATIONS[station], examples(group=[None] * count), 0).folds
    assert [len(test) for _, test in folds] == [tested] * draws
    assert all(sorted([*training, *test]) == list(range(count)) for training, test in folds)


def test_a_label_reaches_the_piece_only_in_place_of_a_missing_photo(tmp_path):
    row = Row("1", {"sex": "male", "carapace_length_mm": 60.0, "weight_g": 150.0})
    assert from_row(STATIONS["crab"], row).load().facts["sex"] == "male"
    photo = next(catchline.simulate("crab", tmp_path, count=1).parent.rglob("*belly*"))
    example = from_row(STATIONS["crab"], replace(row, cells={**row.cells, "belly": photo}))
    assert example.load().facts.keys() == {"carapace_length_mm", "weight_g"}
    assert example.given == {"carapace_length_mm"}


def test_sharing_the_work_changes_no_byte_of_the_model(tmp_path, request):
    sheet = catchline.simulate("fish", tmp_path, count=24)
    (tmp_path / "fish-00003.npy").write_bytes(b"damaged")
    alone = catchline.train("fish", sheet)
    request.getfixturevalue("eager_workers")
    assert catchline.train("fish", sheet).to_bytes() == alone.to_bytes()
    assert "fish-00003" in dict(alone.card.refused)
    assert len(alone.card.fingerprints) == alone.card.animal_count


def test_a_recording_is_never_tested_on_unnoticed_after_training(oysters):
    rows = pd.read_csv(oysters).drop(columns="group", errors="ignore")[:20]
    pd.concat([rows, rows]).to_csv(oysters, index=False)
    listed_twice = catchline.evaluate("oyster", oysters)
    assert listed_twice.trials[0].seen_count() == 0
    assert all(len(test) % 2 == 0 for _, test in listed_twice.split.folds)

    for name in rows["file"]:
        shutil.copy(oysters.parent / name, oysters.parent / f"copy-{name}")
    pd.concat([rows, rows.assign(file="copy-" + rows["file"])]).to_csv(oysters, index=False)
    assert "have a copy" in catchline.evaluate("oyster", oysters).warnings[-1]


def test_a_repeated_row_does_not_make_a_test_on_other_lots(oysters):
    rows = pd.read_csv(oysters).drop(columns="group", errors="ignore")
    pd.concat([rows, rows[:1]]).to_csv(oysters, index=False)
    comparison = catchline.evaluate("oyster", oysters)
    assert comparison.split.description == "5 folds of random animals"
    assert any("no groups" in warning for warning in comparison.warnings)
    assert all((0 in test) == (len(rows) in test) for _, test in comparison.split.folds)


@pytest.mark.parametrize("grouped", [False, True])
def test_the_usual_inputs_come_from_held_out_animals_unless_those_are_one_group(
    oysters, monkeypatch, grouped
):
    monkeypatch.setattr(training, "_REFERENCE_ANIMALS", 10)
    animals = [replace(e, group=e.group if grouped else None) for e in from_sheet(TOY, oysters)]
    counts = {}

    def progress(items, title, count):
        counts[title] = count
        return items

    model = training.train(TOY, animals, progress=progress)
    assert len(model.card.reference["meat_g"]) == 10
    assert (counts["Noting the usual inputs"] > 0) == grouped
