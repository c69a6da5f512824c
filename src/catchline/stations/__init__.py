"""The stations: the built-in ones, and those of any installed plug-in."""

from catchline.core.plugins import Plugins
from catchline.core.station import Station
from catchline.core.station_check import station_mistakes

STATIONS = Plugins(
    "catchline.stations", Station, station_mistakes, first=("shrimp", "crab", "fish")
)
