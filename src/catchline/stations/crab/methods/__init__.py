"""The default method, with its parts, and the baselines."""
