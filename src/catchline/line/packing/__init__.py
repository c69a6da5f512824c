"""Filling boxes by count or by weight. It knows no species."""
