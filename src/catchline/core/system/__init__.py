"""Files, processes and cores."""
