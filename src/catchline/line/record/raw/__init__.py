"""Pieces' raw data: its files, its disk budget, and the thread that writes it."""
