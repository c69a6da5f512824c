from pathlib import Path

import pytest

import catchline.stations
from catchline.stations import STATIONS


@pytest.mark.parametrize("name", STATIONS)
def test_a_station_has_chinese_for_all_that_the_page_shows_of_it(name):
    station = STATIONS[name]
    needed = {
        *(name, *station.shown, *station.watched, *station.lot_keys, *station.lot_measures),
        *(label.name for label in station.labels),
        *station.method("default").adjustable,
    }
    assert needed - {"confidence"} <= station.translations.get().titles.keys()


@pytest.mark.parametrize("name", STATIONS)
def test_each_translated_reason_is_still_given(name):
    paths = Path(catchline.stations.__file__).with_name(name).rglob("*.py")
    source = "".join(path.read_text(encoding="utf-8") for path in paths if path.stem != "text")
    assert [
        phrase for phrase in STATIONS[name].translations.get().reasons if phrase not in source
    ] == []
