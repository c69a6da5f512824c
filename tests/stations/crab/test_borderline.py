import pytest

from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.stations.crab import CRAB
from catchline.stations.crab.measure.traits import Measured, Traits
from catchline.stations.crab.methods.grade.decision import decide
from catchline.stations.crab.methods.grade.ordinal import OrdinalGrader


@pytest.mark.parametrize(
    ("facts", "borderline", "status", "grade"),
    [
        ({"sex": "male", "weight_g": 200.2}, "recheck", "unsure", "special"),
        ({"sex": "male", "weight_g": 200.2}, "lower", "ok", "first"),
        ({"sex": "male", "weight_g": 199.8}, "lower", "ok", "first"),
        ({"sex": "male", "weight_g": 230}, "lower", "ok", "special"),
        ({"weight_g": 170}, "lower", "unsure", "first"),
    ],
)
def test_only_a_crab_near_a_limit_takes_the_lower_grade(facts, borderline, status, grade):
    verdict = Model(CRAB, options={"borderline": borderline}).inspect(Piece(facts=facts))
    assert (verdict.status, verdict.values["grade"]) == (status, grade)


def test_an_uncertain_learned_grade_takes_the_lower_one():
    state = {
        "names": ["A", "B"],
        "measures": {"weight_g": ({"male": 5.3}, 0.2)},
        "score": {"curved": False, "weights": [0, 1], "bias": 0, "noise": 1},
        "score_name": "quality",
        "limits": [0],
        "share": None,
        "sexes": ["male"],
    }
    grader, crab = OrdinalGrader(state, 0.6), Traits("male", {"weight_g": Measured.within(205, 1)})
    assert decide(grader, crab).values["grade"] == "A"
    assert decide(grader, crab).doubts
    lowered = decide(grader, crab, borderline_takes_lower=True)
    assert (lowered.values["grade"], lowered.doubts) == ("B", ())
