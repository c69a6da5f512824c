"""The stations. A new one costs a folder and an entry here."""

from catchline.core.station import Station
from catchline.stations.crab import CRAB
from catchline.stations.fish import FISH
from catchline.stations.shrimp import SHRIMP

STATIONS: dict[str, Station] = {"shrimp": SHRIMP, "crab": CRAB, "fish": FISH}
