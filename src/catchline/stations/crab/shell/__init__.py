"""Measures the carapace in a photo of a crab's back."""

from catchline.stations.crab.shell.locating import lone_shell, quick_search
from catchline.stations.crab.shell.measuring import Shell, measure_shell

__all__ = ["Shell", "lone_shell", "measure_shell", "quick_search"]
