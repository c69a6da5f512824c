"""Measures the carapace in a photo of a crab's back."""

from catchline.stations.crab.shell.locating import QuickSearch
from catchline.stations.crab.shell.measuring import Shell, glance_at_shell, measure_shell

__all__ = ["QuickSearch", "Shell", "glance_at_shell", "measure_shell"]
