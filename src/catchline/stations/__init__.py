"""The stations: the built-in ones, and those of any installed plug-in."""

from catchline.core.declaration.station import Station
from catchline.core.declaration.station_check import station_mistakes
from catchline.core.loading.plugins import Plugins

STATIONS = Plugins(
    "catchline.stations", Station, station_mistakes, first=("shrimp", "crab", "fish")
)
