import csv

import pytest


def column(folder, name):
    with (folder / "sheet.csv").open(encoding="utf-8-sig") as sheet:
        return {row[name] for row in csv.DictReader(sheet)}


@pytest.mark.parametrize(
    ("station", "options", "name", "value"),
    [
        ("fish", ["species=trout"], "group", "trout"),
        ("fish", ["paper=true"], "group", "carp"),
        ("crab", ["sex=female", "paper=true", "size_px=[400,272]"], "sex", "female"),
        ("shrimp", ["species=Penaeus chinensis"], "group", "Penaeus chinensis"),
        ("shrimp", ["paper=true"], "belt_mm_s", "100.0"),
    ],
)
def test_options_reach_every_animal(command, tmp_path, station, options, name, value):
    words = [word for option in options for word in ("--set", option)]
    assert command("simulate", station, tmp_path, "--count", 4, *words).status == 0
    assert column(tmp_path, name) == {value}


@pytest.mark.parametrize(
    ("option", "message"),
    [("species=cod", "'carp'"), ("colour=red", "drift, species"), ("drift=2", "drift")],
)
def test_a_bad_option_writes_nothing(command, tmp_path, option, message):
    done = command("simulate", "fish", tmp_path / "new", "--set", option)
    assert (done.status, message in done.err, (tmp_path / "new").exists()) == (2, True, False)


def test_show_lists_the_options(command):
    assert "head_spread" in command("show", "fish").out
