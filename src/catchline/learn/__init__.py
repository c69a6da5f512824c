"""Estimators that the stations share."""
