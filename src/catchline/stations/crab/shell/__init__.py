"""Measures the carapace in a photo of a crab's back."""

from catchline.stations.crab.shell.locating import lone_shell, quick_search
from catchline.stations.crab.shell.measuring import Shell, glance_at_shell, measure_shell

__all__ = ["Shell", "glance_at_shell", "lone_shell", "measure_shell", "quick_search"]
