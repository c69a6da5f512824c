import csv

import openpyxl
import pytest

from catchline.core.columns import Column, Row
from catchline.core.errors import InputError
from catchline.formats.sheets import read_sheet

COLUMNS = (
    Column("back", "file", "", ("背面",)),
    Column("weight_g", "number", "", ("重量",)),
    Column(
        "sex", "choice", "", ("性别",), spellings={"male": ("m", "公"), "female": ("f", "母", "雌")}
    ),
    Column("grade", "text", "", ("等级",)),
    Column("edible_share", "number", "", bounds=(0, 1)),
    Column("belt_mm_s", "number", ""),
)
CLEAN = "back,weight_g,sex,grade\na.jpg,184.5,female,1\nb.jpg,268,male,2\n"
CHINESE = "背面,重量（克）,性别,等级,记录人\na.jpg,184.5,母,1,王伟\nb.jpg,268,公,2,李\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", name="sheet.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_sheet(tmp_path / name, COLUMNS)

    return read


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_a_clean_sheet(read, tmp_path):
    cells = {"back": tmp_path / "a.jpg", "weight_g": 184.5, "sex": "female", "grade": "1"}
    assert read(CLEAN)[0] == Row("a.jpg", cells)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace(",", ";").replace("184.5", "184,5"), "utf-8"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "utf-8"),
        (CLEAN.replace("184.5", '"184,5"'), "utf-8"),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        (CLEAN.replace(",", " , "), "utf-8-sig"),
        (CLEAN.replace(",", " "), "utf-8"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace("\n", "\r\r\n"), "utf-8"),
        (CLEAN.replace("\n", ",,\n,,,,,\n\n"), "utf-8"),
        ("Crab weight and sex, March\nweight,in grams\n\n" + CLEAN, "utf-8"),
        (CLEAN.replace("\nb.jpg", "\nback,weight_g,sex,grade\nb.jpg"), "utf-8"),
        (CLEAN.replace("back,weight_g,sex", " BACK,Weight (g),Sex (M/F)"), "utf-8"),
        (CLEAN.replace("_g", "_kg").replace("184.5", "0.1845").replace("268", "0.268"), "utf-8"),
        (
            CLEAN.replace("grade", "grade,weight (kg),belt,edible_g,Weight (px)"),
            "utf-8",
        ),
        (CLEAN.replace("back", "Back photo"), "utf-8"),
        (CLEAN + "Total,452.5,,\n", "utf-8"),
        ("back,weight,sex,grade\n,(kg),-,\na.jpg,0.1845,f,1\nb.jpg,0.268,m,2\n", "utf-8"),
        (CHINESE, "gbk"),
        (CHINESE.replace("伟", "喆"), "gbk"),
        (CHINESE + "\x1a", "gbk"),
        (CHINESE, "utf-16"),
        (CHINESE, "utf-8"),
        (CLEAN.replace("female", "母").replace("male", "公"), "gbk"),
    ],
)
def test_variants_read_as_the_clean_sheet(read, text, encoding):
    assert read(text, encoding, "表 1.CSV") == read(CLEAN)


def test_one_chinese_cell_deep_in_a_long_sheet(read):
    rows = read("sex,notes\n" + "male,the usual kind of crab\n" * 30_000 + "雌,\n", "gbk")
    assert rows[-1].cells == {"sex": "female"}


@pytest.mark.parametrize(
    "word", ["été", "müller", "Tromsø", "São João", "5 µm", "µV", "Länge", "Größe1", "Conceição"]
)
def test_western_windows_text(read, word):
    assert read(f"back,group\na.jpg,{word}\n", "cp1252")[0].group == word


@pytest.mark.parametrize("word", ["王喆", "蘇州", "阳澄湖", "一级", "張堃", "公", "池塘2"])
def test_chinese_windows_text(read, word):
    for count in (1, 40):
        assert read("back,group\n" + f"a.jpg,{word}\n" * count, "gbk")[0].group == word


SUMMARIES = [
    "Average,,175,61\nSD,,7.1,1.4",
    "n,,2,2\nMean ± SD,,175 ± 7.1,61 ± 1.4\nCV,,4%,2%",
    "Min,,170,60\nMax,,180,62\nMedian,,175,61\nStd. Dev.,,7.1,1.4",
    ",Mean (n=2),175,61",
    "Average males,M,175,61",
    "Lot 7 Total,,350,122\nGrand Total,,350,122",
    "平均,,175,61\n标准差,,7.1,1.4\n小计：,,350,",
    "Mittelwert,,175,61",
]


@pytest.mark.parametrize("summary", SUMMARIES)
@pytest.mark.parametrize("first", ["id", "group", "Crab"])
def test_summary_rows_are_no_animals(read, first, summary):
    animals = f"{first},sex,weight_g,length\nc1,M,180,62\nc2,M,170,60\n"
    assert read(f"{animals}\n{summary}\n") == read(animals)


@pytest.mark.parametrize("label", ["", "Keskiarvo"])
def test_a_summary_under_no_known_word_is_refused(read, label):
    rows = read(f"id,sex,weight_g\nc1,M,180\nc2,M,171\n{label},,175.5\n,,6.4\n")
    codes = [{fault.code for fault in row.faults.values()} for row in rows]
    assert codes == [set(), set(), {"row_is_summary"}, {"row_is_summary"}]


@pytest.mark.parametrize(
    "text",
    [
        "id,weight_g\nM,170\nN,180\nSD,175\n",
        "id,sex,grade,by\nmax 1,m,average,Max\nsum_3,f,average,Max\nMinerva,f,,\n",
        "group,sex\nTotal Seafood,m\nTotal Seafood,f\nTotal Seafood,f\n",
        "back,sex,weight_g\na.jpg,m,170\nb.jpg,m,180\nc.jpg,,175\n",
        "id,back\nmin,min.jpg\nmean,mean.jpg\nmax,max.jpg\n",
    ],
)
def test_animals_with_names_like_a_summary_stay(read, text):
    assert [row.faults for row in read(text)] == [{}] * 3


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#REF!", "#NAME?"])
def test_a_spreadsheet_error_is_a_fault_in_csv_and_excel_alike(read, tmp_path, error):
    workbook(tmp_path / "s.xlsx", crabs=[["sex", "weight_g", "grade"], ["m", error, error]])
    [row] = read_sheet(tmp_path / "s.xlsx", COLUMNS)
    assert [row] == read(f"sex,weight_g,grade\nm,{error},{error}\n")
    assert [fault.code for fault in row.faults.values()] == ["cell_formula_error"] * 2


def test_text_that_is_valid_in_another_encoding_is_refused_with_the_remedy(read):
    assert "CSV UTF-8" in read("sex\n母\n", "gbk")[0].faults["sex"]
    with pytest.raises(InputError, match="UTF-16 without a byte-order mark"):
        read(CLEAN, "utf-16-le")


def test_a_workbook_equals_the_csv(read, tmp_path):
    rows = [["Lot 7"], [], ["Back", "Weight/g", "sex", "grade"]]
    rows += [["a.jpg", 184.5, "F", 1], [], ["b.jpg", 268, "Male", 2.0]]
    workbook(tmp_path / "s.XLSX", notes=[["Measured in March"]], crabs=rows)
    assert read_sheet(tmp_path / "s.XLSX", COLUMNS) == read(CLEAN)


def test_merged_groups_and_percent_cells(tmp_path):
    rows = [["id", "group", "edible share (%)"], [7, "east", 0.45], [8, None, 45]]
    book = workbook(tmp_path / "s.xlsx", crabs=rows)
    book["crabs"].merge_cells("B2:B3")
    book.save(tmp_path / "s.xlsx")
    expected = [Row(name, {"edible_share": 0.45}, "east") for name in "78"]
    assert read_sheet(tmp_path / "s.xlsx", COLUMNS) == expected


def test_rows_on_two_worksheets_are_not_half_read(tmp_path):
    workbook(tmp_path / "s.xlsx", monday=[["sex"], ["m"]], tuesday=[["sex"], ["f"]])
    with pytest.raises(InputError, match="monday, tuesday"):
        read_sheet(tmp_path / "s.xlsx", COLUMNS)


def test_lengths_and_scales_as_people_head_them(tmp_path):
    columns = [Column(name, "number", "") for name in ("head_mm", "mm_per_px", "belt_mm_s")]
    (tmp_path / "s.csv").write_text("Head length (cm),mm/px,Belt speed (m/min)\n5.2,0.2,12\n")
    [row] = read_sheet(tmp_path / "s.csv", columns)
    assert row.cells == {"head_mm": 52, "mm_per_px": 0.2, "belt_mm_s": 200}


def test_common_columns(read):
    first, second = read("ID,sex,group,fold,simulated\n007,m,NA,2.0,yes\n,f,,,\n")
    assert first == Row("007", {"sex": "male"}, "NA", "2", simulated=True)
    assert second == Row("2", {"sex": "female"})


def test_one_group_typed_in_several_ways_stays_one(read):
    typed = ["LOT É", "lot\xa0e\u0301.", "Lot é", "Lot é", "Lot 1-2", "Lot 12"]
    rows = read("sex,group\n" + "".join(f"m,{group}\n" for group in typed))
    assert [row.group for row in rows] == ["Lot é"] * 4 + typed[4:]


def test_a_unit_that_repeats_the_end_of_the_name(read):
    assert read("belt_mm_s,weight_g\ns,g\n140,5\n")[0].cells == {"belt_mm_s": 140, "weight_g": 5}


def test_a_bad_cell_spoils_only_its_row(read):
    rows = read('weight_g,sex,notes\nheavy,m,\n184,5,m,x\nN/A,f,"open\n200,m,\n')
    assert (rows[0].cells, list(rows[0].faults)) == ({"sex": "male"}, ["weight_g"])
    assert not rows[1].cells
    assert "4 cells" in rows[1].faults["weight_g"]
    assert rows[2] == Row("3", {"sex": "female"})
    assert rows[3] == Row("4", {"weight_g": 200, "sex": "male"})


def test_a_lone_column_keeps_its_decimal_commas(read):
    assert [row.cells["weight_g"] for row in read("weight_g\n184,5\n1,125\n")] == [184.5, 1.125]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.jpg,184.5,female\n", "No header names any of the columns back, weight_g"),
        ("id,group,file\n1,a,b\n", "No header"),
        ("back,weight (stone)\na,1\n", r"unit of the column 'weight \(stone\)'"),
        ("back,weight_g (mm)\na,1\n", "unit of the column"),
        ("back,weight_g (kg)\na,1\n", "unit of the column"),
        ("back,Weight (kg),Weight (lb)\na,1,2\n", "both stand for weight_g"),
        ("back,sex\n\n", "no rows"),
        ("", "empty"),
    ],
)
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "typed",
    [r"照片\a.jpg", r".\照片\A.JPG", r"D:\crabs\照片\a.jpg", r"\\nas\crabs\照片\a.jpg"],
)
def test_windows_paths(read, tmp_path, typed):
    (tmp_path / "照片").mkdir()
    (tmp_path / "照片/a.jpg").touch()
    (tmp_path / "a.jpg").touch()
    [row] = read(f"back\n{typed}\n")
    assert row.id == typed
    assert row.cells["back"].samefile(tmp_path / "照片/a.jpg")


def test_two_windows_files_never_become_one(read, tmp_path):
    (tmp_path / "a.jpg").touch()
    assert "would both be" in read("back\nD:\\mon\\a.jpg\nD:\\tue\\a.jpg\n")[1].faults["back"]


def test_the_real_sheet(shared):
    path = shared / "crab/contest.csv"
    with path.open() as file:
        typed = [(r["group"], r["sex"], float(r["weight_g"])) for r in csv.DictReader(file)]
    rows = read_sheet(path, COLUMNS)
    assert [(row.group, row.cells["sex"], row.cells["weight_g"]) for row in rows] == typed
