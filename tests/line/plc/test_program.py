"""What `catchline plc` writes."""

import csv
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import blark
import pytest

from catchline.line.plc.program import program_files
from catchline.line.plc.registers import READ_END, At
from catchline.line.plc.transport import TRANSPORTS, LaneLayout
from catchline.line.simulation.plc import KnifeSetting, PlcProgram
from tests.line.plc.bench import FISH, LANES
from tests.line.plc.structured_text import FunctionBlock

EXAMPLES = Path(__file__).parents[3] / "examples"
NAME = '=蟹 *) END_TYPE (* ]]> <a b="c"/> & {x} //\n$N'


def files(kind, lanes=LANES):
    written = program_files(TRANSPORTS[kind](), lanes)
    return {name: content.decode("utf-8-sig") for name, content in written.items()}


def without_comments(text):
    return re.sub(r"\(\*.*?\*\)|<Description>.*?</Description>", "", text, flags=re.S)


def test_the_command_writes_every_file_from_the_config(tmp_path, command):
    config = (EXAMPLES / "shrimp.toml").read_text("utf-8").replace('"right"', '"=右"')
    (tmp_path / "line.toml").write_text(config, "utf-8")
    assert command("plc", tmp_path / "line.toml", "--out", tmp_path / "plc").status == 0
    assert {path.suffix for path in (tmp_path / "plc").iterdir()} == {".csv", ".st", ".scl", ".L5X"}
    with (tmp_path / "plc" / "tags.csv").open(encoding="utf-8-sig") as table:
        rows = {row["address"]: row for row in csv.DictReader(table)}
    assert [rows["231"][key] for key in ("lane", "name", "multiplier")] == [
        "'=右",
        "value_confidence",
        "10000",
    ]


@pytest.mark.parametrize("kind", ["modbus", "opcua", "s7", "logix"])
def test_names_stay_text(kind):
    def written(name):
        mapping = replace(FISH, registers={f"{name}?": 1, "蟹": 1}, codes={"蟹": {name: 1}})
        return files(kind, [LaneLayout(name, mapping)])

    odd, plain = written(NAME), written("a")
    assert all("蟹" in text for text in odd.values())
    assert list(map(without_comments, odd.values())) == list(map(without_comments, plain.values()))
    ElementTree.fromstring(odd["catchline-Lane1.L5X"])


def test_the_structured_text_parses():
    parsed = blark.parse_source_code(files("modbus", LANES[1:])["catchline.st"].replace("\r", ""))
    assert parsed.exception is None
    assert len(parsed.transform().items) == 5


def test_the_siemens_data_block_has_the_offsets_of_the_tag_list():
    source = without_comments(files("s7")["catchline.scl"])
    assert "DATA_BLOCK \"Catchline\"\r\n{ S7_Optimized_Access := 'FALSE' }" in source
    types = dict(re.findall(r'(?:TYPE|DATA_BLOCK) "(\w+)"(.*?)END_STRUCT', source, re.S))

    def members(name):
        for member, last, kind in re.findall(
            r'(\w+) : (?:ARRAY\[0..(\d+)\] OF )?"?([A-Z]\w+)', types[name]
        ):
            yield from members(kind) if kind in types else [(member, kind, int(last or 0) + 1)]

    offset = 0
    for member, row in zip(members("Catchline"), TRANSPORTS["s7"]().tag_list(LANES), strict=True):
        assert (*member, f"DB100.DBD{offset}") == (
            row["name"],
            row["type"],
            row["count"],
            row["address"],
        )
        offset += 4 * row["count"]


def test_the_rockwell_types_lie_over_the_arrays_of_the_tag_list():
    root = ElementTree.fromstring(files("logix")["catchline-Lane2.L5X"])
    arrays = {tag.get("Name") for tag in root.findall("Controller/Tags/Tag")}
    own = {tag.get("Name") for tag in root.findall(".//Program/Tags/Tag")}
    placed = {}
    for name in arrays:
        index = 0
        for member in root.findall(f".//DataType[@Name='{name}']/Members/*"):
            placed[f"{name}[{index}]"] = member.get("Name"), member.get("DataType")
            index += int(member.get("Dimension")) or 1
        assert root.find(f".//Tag[@Name='{name}']").get("Dimensions") == str(index)
    rows = [row for row in TRANSPORTS["logix"]().tag_list(LANES) if row["lane"] == "header"]
    assert placed == {row["address"]: (row["name"], row["type"]) for row in rows}
    logic = without_comments("\n".join(line.text or "" for line in root.iter("Line")))
    used = set(re.findall(r"(?<![.\w])[A-Z][a-z]\w*", logic))
    assert used == own | arrays


# The times in ms during which a crab's leg, its body, and then the next crab block the beam.
BLOCKED_MS = [range(500, 520), range(620, 900), range(1100, 1400)]


def test_a_leg_and_its_body_are_one_piece_in_both_programs():
    text, python = (
        FunctionBlock(files("s7")["catchline.st"], "Catchline_Lane1_Logic"),
        PlcProgram(1),
    )
    numbers = []
    for now_ms in range(0, 2000, 10):
        blocked = any(now_ms in each for each in BLOCKED_MS)
        text(PhotoEye=blocked)
        python.photo_eye(blocked, now_ms / 1000)
        assert text.Piece == python.number
        numbers.append(text.Piece)
    assert [10 * numbers.index(number) for number in set(numbers)] == [0, 500, 1100]


@pytest.mark.parametrize("outcome", [1, 2])
def test_the_knife_follows_the_belt_in_both_programs(outcome):
    text, python = (
        FunctionBlock(files("modbus")["catchline.st"], "Catchline_Lane2_Logic"),
        PlcProgram(1),
    )
    inputs = [0] * READ_END
    python.scan(inputs, 0)
    piece = python.see(0)
    text(ScanMs=200)
    text(PhotoEye=True)
    inputs[At.RESULT_VALID : At.CODE + 1] = [1, 1, 0, outcome, 1]
    inputs[At.RESULT_ENCODER_HIGH : At.RECORD_ID_HIGH] = [0xFFFF, 0xFFF6]
    inputs[At.CUT_POSITION : At.CUT_POINTS] = [65536 - 8500, 250, 2]
    inputs[At.TAIL_CUT_POSITION] = 0x8000
    python.scan(inputs, 0.5)
    text(
        Reads=[(n + 32768) % 65536 - 32768 for n in inputs], AtGate=1, Encoder=1990, MmPerCount=0.25
    )
    assert (text.MayCut, text.MayCutTail) == (outcome == 1, False)
    cut = KnifeSetting(text.KnifeXMm, text.KnifeSlantDeg, None) if text.MayCut else None
    assert (
        cut == piece.knife(1990, 0.25) == (KnifeSetting(-350, 2.5, None) if outcome == 1 else None)
    )
