import pytest
from hypothesis import given
from hypothesis import strategies as st

import catchline
from catchline.core.errors import InputError
from catchline.stations.crab.measure.traits import Measured
from catchline.stations.crab.methods.grade.recipe import Recipe

OWN = """
otherwise = "lean"
[[grades]]
name = "prime"
male = { min_weight_g = 200, min_fatness = 72 }
female = { min_weight_g = 150, min_fatness = 60, max_fatness = 70 }
[[grades]]
name = 2
male = { min_weight_g = 150 }
"""


def inspect(model=None, **cells):
    return (model or catchline.untrained("crab")).inspect(catchline.read("crab", **cells))


@pytest.mark.parametrize(
    ("sex", "limits_g"), [("male", (200, 150, 125)), ("female", (150, 125, 100))]
)
def test_trade_limits_are_inclusive(sex, limits_g):
    names = ["special", "first", "second", "ungraded"]
    for rank, limit_g in enumerate(limits_g):
        assert inspect(sex=sex, weight_g=limit_g).values["grade"] == names[rank]
        assert inspect(sex=sex, weight_g=limit_g - 0.1).values["grade"] == names[rank + 1]


def test_the_deciding_limit_is_named():
    model = catchline.untrained("crab", recipe=OWN)
    values = inspect(model, sex="M", weight_g=240.1, carapace_length_mm=70).values
    assert values["fatness"] == pytest.approx(70)
    assert values["grade"] == "2"
    assert values["grade_limit"] == "prime, male: fatness 70 is below 72"
    best = inspect(sex="F", weight_g=180).values
    assert best["grade_limit"] == "special, female: weight_g 180 is at least 150"


def test_a_sex_left_out_cannot_get_the_grade():
    model = catchline.untrained("crab", recipe=OWN)
    assert inspect(model, sex="母", weight_g=300, carapace_length_mm=72).values["grade"] == "lean"


def test_measuring_error_across_a_limit_is_unsure():
    near = inspect(sex="male", weight_g=200.2)
    assert (near.status, near.values["grade"]) == ("unsure", "special")
    assert "special or first" in near.reason
    assert inspect(sex="male", weight_g=201).status == "ok"
    rough_scale = catchline.untrained("crab", weight_error_g=3)
    assert inspect(rough_scale, sex="male", weight_g=201).status == "unsure"


def test_an_unknown_sex_matters_only_if_it_changes_the_grade():
    verdict = inspect(weight_g=160)
    assert (verdict.status, verdict.values["grade"]) == ("unsure", "first")
    assert "first if male but special if female" in verdict.reason
    assert inspect(weight_g=260).status == "ok"


def test_a_missing_measure_matters_only_if_it_changes_the_grade():
    model = catchline.untrained("crab", recipe=OWN)
    verdict = inspect(model, sex="male", weight_g=250)
    assert verdict.status == "unsure"
    assert "fatness" in verdict.reason
    assert "shell_grey" not in verdict.reason
    assert inspect(model, sex="male", weight_g=170).status == "ok"


@given(st.floats(100, 300), st.floats(50, 80), st.floats(0, 15), st.floats(-1, 1))
def test_every_grade_in_range_is_reachable(weight_g, fatness, error, share):
    recipe = Recipe.model_validate(OWN)
    ranges = {"weight_g": Measured.within(weight_g, 0), "fatness": Measured.within(fatness, error)}
    inside = {"weight_g": weight_g, "fatness": fatness + share * error}
    assert recipe.grade("female", inside).values["grade"] in recipe.reachable("female", ranges)


def test_a_recipe_file_is_kept_as_content(tmp_path):
    file = tmp_path / "等级.toml"
    file.write_text(OWN, encoding="utf-8-sig")
    catchline.untrained("crab", recipe=str(file)).save(tmp_path / "own.model")
    file.unlink()
    dumped = catchline.load(tmp_path / "own.model").options.model_dump(mode="json")["recipe"]
    assert dumped["grades"][1] == {"name": "2", "male": {"min_weight_g": 150}}


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("absent.toml", "absent.toml"),
        (OWN.replace("min_fatness = 72", "min_fat = 72"), "min_fat"),
        (OWN.replace("max_fatness = 70", "max_fatness = 50"), "above max_fatness"),
        (OWN.replace("}", "", 1), "line"),
        ({"grades": []}, "grades"),
    ],
)
def test_a_bad_recipe_names_its_fault(recipe, cause):
    with pytest.raises(InputError, match=cause):
        catchline.untrained("crab", recipe=recipe)
