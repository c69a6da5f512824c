import pickle
from dataclasses import replace
from importlib.metadata import EntryPoint

import pytest

from catchline.core.columns import Column
from catchline.core.declaration.plc_mapping import Demo, PlcMapping
from catchline.core.declaration.station import Station
from catchline.core.declaration.station_check import station_mistakes
from catchline.core.errors import InputError
from catchline.core.loading import plugins
from catchline.core.loading.lazy import Lazy
from catchline.stations import STATIONS
from tests.toy import LINE, TOY

DEMO = Demo(per_minute=30, delays_s={"file": 0.1}, deadline_s=1, training_count=5)
HALF_CODED = PlcMapping({"file": "photo"}, {"plump": 1}, DEMO, {"plump": {"true": 1}})
FED_WRONGLY = PlcMapping({"sound": "photo"}, {"plump": 1}, replace(DEMO, delays_s={"sound": 0.1}))
ELEVEN = PlcMapping({"file": "photo"}, {f"value_{index}": 1 for index in range(11)}, DEMO)


@pytest.fixture
def install(monkeypatch):
    def install(group, *pairs):
        added = [EntryPoint(name, target, group) for name, target in pairs]
        everything = [*plugins.installed(), *added]
        monkeypatch.setattr(plugins, "installed", lambda: everything)
        return plugins.Plugins("catchline.stations", Station, station_mistakes)

    return install


def test_the_built_in_stations_are_entry_points_and_pickle():
    assert list(STATIONS.usable())[:3] == ["shrimp", "crab", "fish"]
    assert pickle.loads(pickle.dumps(STATIONS))["fish"] == STATIONS["fish"]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("tests.nowhere:TOY", "failed to load: ModuleNotFoundError"),
        ("tests.toy:LINE", "must be a Station, and is a Method"),
        ("tests.toy:TOY", "registered as 'clam', but its name is 'oyster'"),
    ],
)
def test_a_broken_plug_in_is_named_and_stops_no_other(install, target, message):
    stations = install("catchline.stations", ("clam", target))
    with pytest.raises(InputError, match=message):
        stations["clam"]
    assert set(stations.usable()) == set(STATIONS)


def test_no_package_can_take_another_ones_name(install):
    with pytest.raises(InputError, match="Uninstall one"):
        install("catchline.stations", ("fish", "tests.toy:TOY"))["fish"]


def test_a_package_adds_a_method_to_another_ones_station(install):
    install("catchline.methods", ("oyster.also", "tests.toy:LINE"), ("oyster.no", "tests.toy:TOY"))
    station = replace(TOY)
    assert list(station.methods) == ["default", "also", "no"]
    assert station.method("also") is LINE
    with pytest.raises(InputError, match="must be a Method"):
        station.method("no")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": {}}, "no default method"),
        ({"settings": (Column("meat_g", "number", ""),)}, "2 columns named meat_g"),
        ({"sensor_health": ("gain",)}, "gain, which must be in watched"),
        ({"main_label": "age"}, "not a label"),
        ({"decode": Lazy("tests.nowhere:decode")}, "decode is in the module tests.nowhere"),
        ({"plc_mapping": Lazy(f"{__name__}:NOTHING")}, "PLC mapping failed to load"),
        ({"plc_mapping": Lazy(f"{__name__}:HALF_CODED")}, "plump 'false' has no code"),
        ({"plc_mapping": Lazy(f"{__name__}:ELEVEN")}, "has 11 values"),
        ({"plc_mapping": Lazy(f"{__name__}:FED_WRONGLY")}, "sound, which is not an input"),
    ],
)
def test_a_wrong_declaration_is_refused_when_it_loads(changes, message):
    with pytest.raises(InputError, match=message):
        STATIONS["oyster"] = replace(TOY, **changes)
    assert "oyster" not in STATIONS
