"""Every built-in reason has a code, and every code has both languages."""

import ast
import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from string import Formatter

import numpy as np
import pytest

import catchline
from catchline.core.columns import Row
from catchline.core.model import Model
from catchline.core.reasons import declared_codes
from catchline.stations import STATIONS
from catchline.web.reasons import load_every_code

SOURCE = Path(catchline.__file__).parent
MODELS = Path(__file__).parent / "fixtures" / "0.2.0"
CHINESE = re.compile("[\u4e00-\u9fff]")
# Calls whose text always becomes a reason.
TAKE_REASONS = {"as_reason", "as_reasons", "judged", "Verdict", "DeviceError", "Fault", "OTHER"}
# Where an InputError is raised about one piece, and so becomes its verdict.
ON_THE_WAY_TO_A_VERDICT = re.compile(
    r"stations/\w+/(io|splitter|measure)|formats/(surfaces|waveforms)"
)
# There, errors about a training set or a calibration photo are for the command's user.
OF_NO_PIECE = re.compile("Training needs|No row|A reference")


def calls():
    for path in sorted(SOURCE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call):
                name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
                yield path.relative_to(SOURCE).as_posix(), name, node


def is_plain_text(node):
    """Text written in place, alone or in a collection. Another call's arguments are not."""
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", "") == "str"
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str) and " " in node.value
    children = () if isinstance(node, ast.Dict | ast.Subscript) else ast.iter_child_nodes(node)
    return isinstance(node, ast.JoinedStr) or any(map(is_plain_text, children))


def test_the_page_finds_every_code_by_itself():
    script = (
        "import json; from catchline.core.reasons import declared_codes;"
        "from catchline.web.reasons import load_every_code;"
        "load_every_code(); print(json.dumps(list(declared_codes())))"
    )
    found = set(json.loads(subprocess.check_output([sys.executable, "-c", script])))
    written = {node.args[0].value for _, name, node in calls() if name == "ReasonCode"}
    assert len(written) > 50
    assert written <= found


def test_every_code_has_english_and_chinese():
    load_every_code()
    for code in declared_codes().values():
        english, chinese = (
            "".join(words for words, *_ in Formatter().parse(text))
            for text in (code.english, code.chinese)
        )
        if re.search("[a-z]", english):
            assert CHINESE.search(chinese), code.code
            assert not re.search(r"([A-Za-z]+ ){4}", re.sub("`.*?`", "", chinese)), code.code
        assert re.fullmatch("[a-z][a-z0-9_]*", code.code)


def test_no_reason_is_written_as_plain_text():
    plain = []
    for path, name, node in calls():
        given = [each.value for each in node.keywords if each.arg in ("fault", "faults", "reasons")]
        owner = getattr(getattr(node.func, "value", None), "id", "")
        if (
            name in TAKE_REASONS
            or (name == "InputError" and ON_THE_WAY_TO_A_VERDICT.match(path))
            or (name == "append" and owner in ("doubts", "faults", "reasons"))
        ):
            given += node.args
        if any(map(is_plain_text, given)) and not OF_NO_PIECE.search(ast.unparse(node)):
            plain.append(f"{path}:{node.lineno}")
    assert plain == []


def spoiled(piece):
    rng = np.random.default_rng(0)
    for spoil in (
        np.zeros_like,
        lambda array: array[:0],
        lambda array: array[:3],
        lambda array: array[: len(array) // 2],
        lambda array: array[:, :1],
        lambda array: array // 8,
        lambda array: np.concatenate([array, array]),
        rng.permutation,
    ):
        yield replace(piece, arrays={name: spoil(each) for name, each in piece.arrays.items()})
    yield replace(piece, arrays={})
    for name, fact in piece.facts.items():
        yield replace(piece, facts={key: piece.facts[key] for key in piece.facts.keys() - {name}})
        if isinstance(fact, float):
            yield replace(piece, facts={**piece.facts, name: 3 * fact})


@pytest.mark.parametrize("name", ["shrimp", "crab", "fish"])
def test_spoiled_pieces_and_files_get_coded_reasons(name, tmp_path):
    station, model = STATIONS[name], Model.load(MODELS / f"{name}.model", STATIONS)
    good = station.simulator.get()(np.random.default_rng(0)).piece
    pieces, cells = list(spoiled(good)), station.encode.get()(good, tmp_path, "piece")
    first = station.inputs[0].name
    whole = (tmp_path / cells[first]).read_bytes()
    for suffix in (".csv", ".npy", ".png", ".mat", ".ply", ".xyz", ".doc"):
        for content in (b"", b"one,two\n", whole[: len(whole) // 2]):
            (path := tmp_path / f"bad{suffix}").write_bytes(content)
            pieces.append(station.read(Row("", {**good.facts, first: path})))
    pieces += [station.read(Row("", given)) for given in ({}, {first: tmp_path / "absent.csv"})]
    reasons = [reason for piece in pieces for reason in model.inspect(piece).reasons]
    assert len({reason.code for reason in reasons}) > 4
    assert {reason for reason in reasons if reason.code == "other"} == set()
