import csv
import io
import itertools
import json
import statistics
import zipfile

import pytest

import catchline
from catchline.core.reasons import as_reason
from catchline.core.verdict import Status, Verdict
from catchline.line.record import monitoring
from catchline.stations import STATIONS
from tests.line.recorded import START_S, oyster_model


def test_a_lots_figures_are_those_of_its_pieces(floor, client):
    floor.lane("left", model=oyster_model())
    floor.add("left", 3)
    lot_id = client.change("lots/start", name="Monday", lanes=["left"])["id"]
    ids = [floor.add("left", time_s=START_S + 200 * step)[0] for step in range(40)]
    floor.add("left", verdict=Verdict(Status.INVALID, (as_reason("Silent."),)), time_s=START_S)
    client.change("take-over", lanes=["left"], who="Night shift")
    assert floor.cell("SELECT operator FROM lanes") == "Night shift"
    client.change("lots/end", id=lot_id)
    floor.add("left", 2)

    rows = [floor.record.row(piece_id) for piece_id in ids]
    values = [json.loads(row["results"]) for row in rows if row["outcome"] == "ok"]
    meats_g = [value["meat_g"] for value in values]
    (part,) = client.read("lot", id=lot_id)["stations"]
    assert (part["outcomes"]["ok"], part["outcomes"]["invalid"]) == (len(values), 1)
    plump = {"keys": {"plump": True}, "count": sum(value["plump"] for value in values)}
    assert any(plump.items() <= each.items() for each in part["classes"])
    expected = sum(meats_g), statistics.mean(meats_g), statistics.stdev(meats_g)
    assert tuple(part["measures"]["meat_g"].values())[:3] == pytest.approx(expected)
    assert part["step_s"] == 300
    assert sum(sum(step["outcomes"].values()) for step in part["trend"]) == 41
    listing = client.read("lots", search="mond")
    assert ([lot["count"] for lot in listing["lots"]], listing["outside_count"]) == ([41], 5)
    assert not client.read("lots", search="%")["lots"]


def test_an_ok_that_the_plc_did_not_take_counts_as_a_recheck(floor, client):
    floor.lane("left", crab := STATIONS["crab"])
    special = Verdict(Status.OK, (), {"grade": "special", "weight_g": 200.0})
    first, second = floor.add("left", 2, verdict=special, raw=False)
    for _ in range(2):
        monitoring.mark_undelivered(floor.record, crab, first)
    (part,) = client.read("lot", id=0)["stations"]
    assert part["fates"] == {"pass": 1, "recheck": 1}
    assert [(each["cause"], each["count"]) for each in part["causes"]] == [
        ("plc_result_expired", 1)
    ]
    weight_g = part["measures"]["weight_g"]
    assert (weight_g["total"], weight_g["total_all"]) == (200, 400)
    monitoring.mark_undelivered(floor.record, crab, second)
    assert not client.read("lot", id=0)["stations"][0]["classes"]
    assert len(client.read("pieces", outcome="ok")["pieces"]) == 2


def test_a_crab_that_meets_no_grade_is_rejected_under_any_name(floor, client):
    grades = [{"name": "prime", "male": {"min_weight_g": 200}}]
    model = catchline.untrained("crab", recipe={"otherwise": "lean", "grades": grades})
    floor.lane("left", STATIONS["crab"])
    for weight_g in (100, 120, 250):
        verdict = model.inspect(catchline.read("crab", sex="male", weight_g=weight_g))
        floor.add("left", verdict=verdict, raw=False)
    floor.publish()
    fates = {"reject": 2, "pass": 1}
    assert client.read("live")["lanes"][0]["fates"] == fates
    assert client.read("lot", id=0)["stations"][0]["fates"] == fates


@pytest.mark.parametrize(("since", "until"), [(0, 240), (10, 50), (50, 70), (50, 190), (60, 120)])
def test_a_shift_counts_its_own_minutes(floor, client, since, until):
    floor.lane("left")
    start_s, minutes = START_S // 3600 * 3600, range(0, 240, 10)
    for minute in minutes:
        floor.add("left", raw=False, time_s=start_s + 60 * minute + 30)
    report = client.read("report", since_s=start_s + 60 * since, until_s=start_s + 60 * until)
    (part,), count = report["stations"], sum(since <= minute < until for minute in minutes)
    assert part["outcomes"]["collect"] == part["causes"][0]["count"] == count
    assert report["lots"][0]["count"] == count


def test_every_search_finds_what_a_plain_filter_does(floor, client):
    for lane in ("left", "right"):
        floor.lane(lane, model=oyster_model())
    for step in range(90):
        if step % 40 == 10:
            floor.control.start_lot(f"lot {step}", ["left"])
        floor.add(
            ("left", "left", "right")[step % 3],
            verdict=Verdict(Status.UNSURE) if step % 4 == 0 else None,
            labelled=step % 5 == 0,
            number=step % 7,
            time_s=START_S + step + 3 * (step % 2),
        )
    rows = floor.record.db.execute("SELECT * FROM pieces ORDER BY id DESC").fetchall()
    filters = [
        ({"lane": "left"}, lambda row: row["lane"] == "left"),
        ({"lot": 0}, lambda row: row["lot_id"] == 0),
        ({"lot": 1}, lambda row: row["lot_id"] == 1),
        ({"outcome": "ok"}, lambda row: row["outcome"] == "ok"),
        ({"outcome": "unsure"}, lambda row: row["outcome"] == "unsure"),
        ({"labelled": True}, lambda row: row["labels"]),
        ({"number": 3}, lambda row: row["number"] == 3),
        ({"id": 31}, lambda row: row["id"] == 31),
        ({"until_s": START_S + 50}, lambda row: row["time_s"] <= START_S + 50),
    ]
    for (first, passes), (second, also) in itertools.combinations_with_replacement(filters, 2):
        if first != second and first.keys() == second.keys():
            continue
        found, page = [], {"more": True}
        while page["more"]:
            page = client.read("pieces", **first | second, before=min(found, default=999))
            found += [piece["id"] for piece in page["pieces"]]
        assert found == [row["id"] for row in rows if passes(row) and also(row)], first | second


def test_exports_hold_the_lot_and_keep_its_name_text(floor, client):
    name = '=1+1 "早班"; ../x'
    floor.lane("left", model=oyster_model())
    floor.add("left", labelled=True)
    lot_id = client.change("lots/start", name=name, lanes=["left"])["id"]
    ids = floor.add("left", 2, labelled=True) + floor.add("left")

    url = client.post("/api/export", json={"format": "csv", "lot": lot_id}).json()["url"]
    table = client.get(url)
    disposition = "attachment; filename*=utf-8''catchline-1-1-%E6%97%A9%E7%8F%AD-x.csv"
    assert table.headers["Content-Disposition"] == disposition
    rows = list(csv.DictReader(io.StringIO(table.content.decode("utf-8-sig"))))
    assert [(int(row["id"]), row["lot"]) for row in rows] == [(i, f"'{name}") for i in ids]
    assert client.get(url).status_code == 404

    url = client.post("/api/export", json={"format": "zip", "lot": lot_id}).json()["url"]
    names = zipfile.ZipFile(io.BytesIO(client.get(url).content)).namelist()
    assert sorted(names) == [f"piece-{ids[0]}.npy", f"piece-{ids[1]}.npy", "sheet.csv"]


def test_a_zip_of_two_stations_has_a_sheet_for_each(floor, client):
    floor.lane("left")
    floor.lane("right", STATIONS["shrimp"])
    lot_id = floor.control.start_lot("mixed", ["left", "right"])
    for lane in ("left", "right"):
        floor.add(lane, labelled=True)
    url = client.post("/api/export", json={"format": "zip", "lot": lot_id}).json()["url"]
    names = zipfile.ZipFile(io.BytesIO(client.get(url).content)).namelist()
    assert {"oyster/sheet.csv", "oyster/piece-1.npy", "shrimp/sheet.csv"} <= set(names)


@pytest.mark.parametrize("name", ["", "  ", "two\nlines", "x" * 101])
def test_a_lots_name_is_one_line_of_text(floor, client, name):
    floor.lane("left")
    assert "name" in client.refusal("lots/start", name=name, lanes=["left"])
