from dataclasses import replace
from math import nan

import numpy as np
import pytest

import catchline
from catchline.core.declaration.exhibits import Figure, Omission, Plot, Series, Spread, Table
from catchline.core.declaration.paper import Paper, SideBySide
from catchline.core.loading.lazy import Lazy
from catchline.evaluation.reproduction.report import describe
from catchline.stations import STATIONS
from tests.reports import cell
from tests.toy import TOY


def experiments(lab, sheet):
    animals = sheet or lab.simulate(20)
    columns = SideBySide(("mean", "lost"))
    errors = {method: [] for method in columns.methods}
    for seed in lab.progress(lab.seeds, "Seeds"):
        ((training, test),) = lab.split(animals, seed)
        assert not set(training) & set(test)
        for method, runs in errors.items():
            runs.append(lab.test(lab.train(method, training, seed), test).measure("meat_g", "RMSE"))
    row = ["<b>RMSE", *columns.cells({"mean": 1.25}, errors)]
    yield Table("Table 1", "Errors", columns.header("score"), [row])
    yield Figure("Figure 1", "Knocks", [Plot("$\\frac$", series=[Series("line", "a", [0], [1])])])
    yield Omission("Figure 2", "Pearls", "There are none.")


PAPER = Paper("On oysters", "Twenty are simulated.", "", 3, experiments)


@pytest.fixture
def sheet(oysters, monkeypatch):
    monkeypatch.setitem(STATIONS, "oyster", replace(TOY, paper=Lazy(f"{__name__}:PAPER")))
    return oysters


def test_the_report_says_simulated_on_each_table_and_names_what_did_not_run(
    sheet, command, tmp_path
):
    done = command("reproduce", "oyster", "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert done.status == 0
    assert "Seeds: 3 of 3" in done.err
    assert page.count("<table>") == page.count("Our numbers are from simulated data") == 1
    for text in ("lost could not be trained", "no result", "1.25", "&lt;b&gt;", "There are none."):
        assert text in page
    assert page.count("<img") == 1


def test_a_sheet_of_real_animals_is_called_real_and_its_groups_draw_a_warning(sheet):
    sheet.write_text(sheet.read_text("utf-8-sig").replace("simulated", "remark"))
    reproduction = catchline.reproduce("oyster", sheet, seeds=2)
    (table, *_) = reproduction.exhibits
    assert reproduction.data == "real"
    assert any("ignores group" in warning for warning in reproduction.warnings)
    assert cell(table, 0, "default", "") < cell(table, 0, "mean", "ours")
    assert len(set(table.rows[0][2].values)) == 2


def test_the_same_seed_gives_the_same_figures(sheet):
    first, again, other = (
        cell(catchline.reproduce("oyster", seed=seed, seeds=1).exhibits[0], 0, "default", "")
        for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--report", "sheet.csv"], "should end in .html"),
        (["--report", "r.html", "--seeds", "0"], "1 to 100"),
        (["--report", "r.html", "--rate-hz", "9"], "Give a sheet"),
        (["absent.csv", "--report", "r.html"], "absent.csv"),
        (["--report", "oysters/sheet.csv/r.html"], "Cannot write"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(sheet, command, monkeypatch, words, message):
    monkeypatch.chdir(sheet.parents[1])
    done = command("reproduce", "oyster", *words)
    assert (done.status, message in done.err, "Seeds" in done.err) == (2, True, False)


def test_a_station_with_no_paper_says_so(oysters):
    with pytest.raises(catchline.InputError, match="no paper"):
        catchline.reproduce("oyster")


def test_a_sheet_that_trains_nothing_is_an_error(sheet):
    sheet.write_text(sheet.read_text("utf-8-sig").replace("meat_g", "a").replace("plump", "b"))
    with pytest.raises(catchline.InputError, match="No row has a label"):
        catchline.reproduce("oyster", sheet)


def test_a_spread_never_hides_a_run_that_gave_nothing():
    assert describe(Spread([1, 2, 6])) == ("3.0", "1.0 to 6.0")
    assert describe(Spread([1, nan], 2)) == ("1.00", "1 of 2 runs")
    assert describe(Spread(np.array([]))) == ("no result", "")
