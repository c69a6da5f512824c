"""Training, honest scores and the report."""
