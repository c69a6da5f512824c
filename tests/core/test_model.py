import contextlib
import json
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import catchline
from catchline import InputError, Piece
from catchline.core import model_file
from catchline.core.model import Model
from catchline.core.reasons import as_reasons
from tests.toy import TOY

MODEL = Model(TOY, state={"line": np.array([1.0, 0.0])})
PACKED = MODEL.to_bytes()
KNOCK = Piece({"knock": np.full(32, 10.5)})


def test_a_model_is_arrays_and_json(tmp_path):
    MODEL.save(tmp_path / "a.model")
    with zipfile.ZipFile(tmp_path / "a.model") as archive:
        assert archive.namelist() == ["model.json", "0.npy"]
        assert json.loads(archive.read("model.json"))["format_version"] == 3
    assert Model.load(tmp_path / "a.model", {"oyster": TOY}).inspect(KNOCK) == MODEL.inspect(KNOCK)
    assert pickle.loads(pickle.dumps(MODEL)).inspect(KNOCK).values["meat_g"] == 10.5


def test_only_adjustable_options_change_after_training():
    assert MODEL.with_options(margin=1).inspect(KNOCK).status == "unsure"
    with pytest.raises(InputError, match="window was fixed in training"):
        MODEL.with_options(window=3)
    with pytest.raises(InputError, match="margn"):
        MODEL.with_options(margn=3)


@pytest.mark.parametrize(
    ("piece", "reason"),
    [
        (Piece(faults=as_reasons("Unplugged.")), "Unplugged."),
        (Piece({"knock": np.zeros(3)}), "silent"),
        (Piece({"knock": np.full(3, np.nan)}), "Internal fault"),
        (Piece(), "Internal fault"),
    ],
)
def test_no_fault_escapes_or_passes(piece, reason):
    verdict = MODEL.inspect(piece)
    assert (verdict.status, verdict.values) == ("invalid", {})
    assert reason in verdict.reason


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(InputError, match=r"format 4.*Upgrade"):
        Model.load(model_file.pack({"format_version": 4}), {})


def test_a_missing_file_and_another_stations_model_are_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot open the model .*none"):
        catchline.load(tmp_path / "none")
    MODEL.save(tmp_path / "a.model")
    with pytest.raises(InputError, match="model for oyster"):
        catchline.load(tmp_path / "a.model")


def test_an_oversized_model_is_refused_before_unpacking(monkeypatch):
    monkeypatch.setattr(model_file, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        Model.load(PACKED, {"oyster": TOY})


def test_pickled_arrays_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.model", "w") as archive:
        archive.writestr("model.json", '{"format_version": 1, "state": {"__array__": "0.npy"}}')
        with archive.open("0.npy", "w") as member:
            np.save(member, np.array([{}]), allow_pickle=True)
    with pytest.raises(InputError, match="damaged"):
        catchline.load(tmp_path / "a.model")


@given(st.integers(0, len(PACKED) - 1))
def test_a_cut_file_is_called_damaged(length):
    with pytest.raises(InputError, match="damaged"):
        Model.load(PACKED[:length], {"oyster": TOY})


def test_a_changed_byte_gives_a_clear_error_or_the_same_model():
    rng, refused = np.random.default_rng(0), len(PACKED)
    for position in range(len(PACKED)):
        changed = bytearray(PACKED)
        changed[position] ^= int(rng.integers(1, 256))
        with contextlib.suppress(InputError):
            assert Model.load(bytes(changed), {"oyster": TOY}).to_bytes() == PACKED
            refused -= 1
    assert refused > len(PACKED) / 2
