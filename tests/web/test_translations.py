import pytest

from catchline.stations import STATIONS
from catchline.web.forms import form_schema


@pytest.mark.parametrize("name", STATIONS)
def test_a_station_has_chinese_for_all_that_the_page_shows_of_it(name):
    station = STATIONS[name]
    needed = {
        *(name, *station.shown, *station.watched, *station.lot_keys, *station.lot_measures),
        *(label.name for label in station.labels),
        *station.method("default").adjustable,
    }
    method = station.method("default")
    options = form_schema(method, method.options.model_fields)["properties"].keys()
    assert options <= station.translations.get().advice.keys()
    assert (needed | options) - {"confidence"} <= station.translations.get().titles.keys()
