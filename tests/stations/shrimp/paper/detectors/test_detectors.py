"""Both detectors, small and quickly trained. The benchmark scores them on real shrimp."""

import json
from functools import cache

import cv2
import numpy as np
import pytest

import catchline
from catchline.core.errors import InputError
from catchline.core.method import Example
from catchline.core.model import Model
from catchline.core.piece import Piece
from catchline.evaluation.training import fit
from catchline.stations.shrimp import SHRIMP
from tests.stations.shrimp.photos import BELT, codes, passes, photo_of, piece_of, with_second

SMALL = {"yolov3": {"side_px": 128, "epochs": 20}, "rcnn": {"side_px": 64, "proposals": 6}}
each_detector = pytest.mark.parametrize("method", SMALL)


@cache
def lot(count, first_seed=0):
    """Every other shrimp keeps all its shell."""
    seeds = range(first_seed, first_seed + count)
    pieces = {seed: piece_of(photo_of(seed, (0, 90) if seed % 2 else None)) for seed in seeds}
    return [Example(str(n), lambda p=p: p, {"shell": n % 2 == 1}) for n, p in pieces.items()]


@cache
def trained(method):
    return fit(SHRIMP, lot(16), method, SMALL[method], 0)


@each_detector
def test_finds_unseen_shrimp_and_tells_their_class(method):
    verdicts = [trained(method).inspect(example.load()) for example in lot(10, 100)]
    assert sum(v.values["shell"] == n % 2 for n, v in enumerate(verdicts)) >= 8
    assert sum("detector_box_misses_shrimp" in codes(verdict) for verdict in verdicts) <= 2
    assert any(map(passes, verdicts))
    for verdict in verdicts:
        (mark,) = verdict.panels[0].marks
        assert [min(mark.x), min(mark.y), max(mark.x), max(mark.y)] == verdict.values["box_px"]


@each_detector
@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda photo: np.full_like(photo, BELT), "no_shrimp_in_photo"),
        (lambda photo: np.hstack([photo, photo[:, ::-1]]), "several_shrimp_in_photo"),
        (lambda photo: photo[:, : photo.shape[1] // 2], "shrimp_cut_off"),
        (lambda photo: cv2.GaussianBlur(photo, (0, 0), 6), "shrimp_photo_blurred"),
        (lambda photo: photo // 2, "shrimp_photo_light"),
        (lambda photo: photo[..., [1, 0, 2]], "detector_shrimp_unfamiliar"),
    ],
)
def test_a_bad_photo_never_passes(method, spoil, code):
    verdict = trained(method).inspect(piece_of(spoil(photo_of(100))))
    assert verdict.status != "ok"
    assert code in codes(verdict)


@each_detector
def test_shrimp_that_lie_together_do_not_pass(method):
    pairs = [with_second(photo_of(seed), (25, 20)) for seed in (100, 102, 104)]
    verdicts = [trained(method).inspect(piece_of(photo)) for photo in pairs]
    assert not any(map(passes, verdicts))
    assert any("detector_shrimp_unfamiliar" in codes(verdict) for verdict in verdicts)


@each_detector
def test_a_stroke_alone_is_refused(method):
    verdict = trained(method).inspect(Piece({"stroke": np.ones((99, 2))}))
    assert codes(verdict) == ["shrimp_photo_absent"]


def test_a_box_beside_the_shrimp_is_doubted():
    state = trained("rcnn").state
    regression = state["detector"]["regression"].copy()
    regression[-1, 0] += 0.8
    moved = {**state, "detector": {**state["detector"], "regression": regression}}
    verdict = Model(SHRIMP, "rcnn", SMALL["rcnn"], moved).inspect(lot(16)[0].load())
    assert codes(verdict) == ["detector_box_misses_shrimp"]


@each_detector
def test_the_same_seed_gives_the_same_model(method):
    assert fit(SHRIMP, lot(16), method, SMALL[method], 0).to_bytes() == trained(method).to_bytes()


@each_detector
def test_needs_both_classes(method):
    with pytest.raises(InputError, match="has 0 and 8"):
        fit(SHRIMP, lot(16)[::2], method, {}, 0)


@each_detector
def test_from_a_saved_model_to_a_picture(command, tmp_path, method):
    trained(method).save(model := tmp_path / "a.model")
    cv2.imwrite(str(photo := tmp_path / "a.jpg"), photo_of(100)[..., ::-1])
    result = command("inspect", "shrimp", photo, "--model", model, "--json", "--pictures", tmp_path)
    assert json.loads(result.out)["values"].keys() == {"shell", "confidence", "box_px"}
    assert len(list(tmp_path.glob("*.png"))) == 1


def test_all_methods_on_strokes_leaves_the_detectors_out(tmp_path):
    sheet = catchline.simulate("shrimp", tmp_path, count=24)
    comparison = catchline.evaluate("shrimp", sheet, methods="all", folds=2)
    assert {t.name for t in comparison.trials} == {*SHRIMP.methods, "majority"} - SMALL.keys()
    notes = [note.split()[0] for note in comparison.warnings if "needs photos" in note]
    assert sorted(notes) == sorted(SMALL)
