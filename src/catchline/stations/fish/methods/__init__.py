"""The default method, the baselines, and the cut that every method plans."""
