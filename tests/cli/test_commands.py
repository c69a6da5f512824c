import json
import subprocess
import sys

import pytest

import catchline
from catchline.cli.main import COMMANDS


@pytest.fixture
def model(command, oysters, tmp_path):
    assert command("train", "oyster", oysters, "--out", tmp_path / "oyster.model").status == 0
    return tmp_path / "oyster.model"


def test_a_bad_row_stops_no_other(command, oysters, model):
    (oysters.parent / "oyster-00002.npy").write_text("junk")
    result = command("inspect", "oyster", "--sheet", oysters, "--model", model, "--json")
    lines = [json.loads(line) for line in result.out.splitlines()]
    assert result.status == 1
    assert [line["id"] for line in lines] == [f"oyster-{n:05d}" for n in range(1, 61)]
    assert [n for n, line in enumerate(lines) if line["status"] == "invalid"] == [1]
    assert all(line["simulated_model"] for line in lines)
    assert "simulated" in result.err


def test_python_and_the_command_agree(command, oysters, model):
    knock = oysters.parent / "oyster-00001.npy"
    verdict = catchline.load(model).inspect(catchline.read("oyster", file=knock, note="ignored"))
    line = json.loads(command("inspect", "oyster", "--model", model, "--json", knock).out)
    assert (line["id"], line["values"]) == (str(knock), verdict.values)
    assert next(catchline.inspect_sheet(catchline.load(model), oysters))[1] == verdict


def test_the_summary_matches_the_rows(command, oysters, model):
    words = ("inspect", "oyster", "--sheet", oysters, "--model", model, "--json")
    rows = [json.loads(line) for line in command(*words).out.splitlines()]
    plump = [r["values"]["meat_g"] for r in rows if r["status"] == "ok" and r["values"]["plump"]]
    lines = [json.loads(line) for line in command(*words, "--summary").out.splitlines()]
    assert sum(line["count"] for line in lines) == 60
    total_g = sum(line["count"] * line["meat_g_mean"] for line in lines if line["plump"])
    assert total_g == pytest.approx(sum(plump))


def test_pictures_stay_in_their_folder(command, oysters, model, tmp_path):
    oysters.write_text("id,file\n../../$\\x$,oyster-00001.npy\n../../$\\x$,$\\none$.npy\n")
    result = command(
        "inspect", "oyster", "--sheet", oysters, "--model", model, "--pictures", tmp_path / "p"
    )
    assert result.status == 1
    assert sorted(path.name for path in (tmp_path / "p").iterdir()) == ["0001-x.png", "0002-x.png"]


def test_a_failed_training_leaves_the_model_and_names_the_cause(command, oysters, model):
    before = model.read_bytes()
    for knock in oysters.parent.glob("*.npy"):
        knock.unlink()
    result = command("train", "oyster", oysters, "--out", model)
    assert (result.status, model.read_bytes()) == (2, before)
    assert "60 of 60 rows were refused" in result.err


def test_the_same_seed_gives_the_same_file(command, oysters, model, tmp_path):
    command("train", "oyster", oysters, "--out", tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == model.read_bytes()
    assert "held-out" in command("show", model).out


def test_a_users_sheet_is_never_overwritten(command, oysters):
    oysters.write_text("file,meat_g\na.npy,3\n")
    assert "not a model" in command("train", "oyster", oysters, "--out", oysters).err
    assert "another folder" in command("simulate", "oyster", oysters.parent).err
    assert oysters.read_text() == "file,meat_g\na.npy,3\n"


def test_evaluate_counts_refusals_and_beats_the_baseline(command, oysters):
    (oysters.parent / "oyster-00002.npy").unlink()
    result = json.loads(command("evaluate", "oyster", oysters, "--json").out)
    ours, naive = (result["methods"][name]["labels"]["meat_g"] for name in ("default", "mean"))
    assert (result["data"], ours["count"], ours["unanswered"]) == ("simulated", 60, 1)
    assert ours["measures"]["RMSE"]["high"] < naive["measures"]["RMSE"]["low"]
    assert "mean (baseline)" in command("evaluate", "oyster", oysters).out


def test_the_report_is_whole_and_keeps_names_as_text(command, oysters, tmp_path):
    oysters.write_text(
        oysters.read_text("utf-8-sig").replace("bed", "<b>").replace("\noy", "\n<i>")
    )
    assert command("evaluate", "oyster", oysters, "--report", tmp_path / "r.html").status == 0
    page = (tmp_path / "r.html").read_text()
    assert page.index("Simulated data.") < page.index("<h1>")
    assert "&lt;b&gt;" in page
    assert "&lt;i&gt;" in page
    assert not any(text in page for text in ("<b>", "<i>", 'src="http', "too few animals"))
    assert page.count("Stated against observed") == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["inspect", "squid", "a"], "invalid choice"),
        (["inspect", "fish"], "nothing to inspect"),
        (["inspect", "shrimp", "a.csv"], "needs a trained model"),
        (["inspect", "fish", "a", "--rate-hz", "3"], "fish has no rate_hz"),
        (["inspect", "fish", "a", "--step-mm", "-1"], "step_mm should be"),
        (["inspect", "fish", "a", "--set", "risk"], "OPTION=VALUE"),
        (["inspect", "crab", "a", "b", "--belly", "c"], "one animal"),
        (["inspect", "fish", "--sheet", "absent.csv"], "absent.csv"),
        (["simulate", "fish", "x", "--count", "0"], "count"),
    ],
)
def test_a_wrong_call_exits_with_2(command, words, message):
    result = command(*words)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples(command, name):
    result = command(name, "--help")
    assert result.status == 0
    assert result.out.count(f"catchline {name}") > 1


def test_help_imports_nothing_heavy():
    script = "import sys, catchline.cli.main as m; m.build_parser(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pydantic", "cv2"} & set(modules)


def test_a_sheet_given_as_a_recording_is_pointed_out(command, oysters):
    command("train", "oyster", oysters, "--out", oysters.with_name("a.model"))
    result = command("inspect", "oyster", oysters, "--model", oysters.with_name("a.model"))
    assert result.status == 1
    assert "Give it as --sheet" in result.err
