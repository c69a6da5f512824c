"""Sheets: CSV and Excel tables with one animal a row."""

from catchline.formats.sheets.rows import read_sheet
from catchline.formats.sheets.writing import write_table

__all__ = ["read_sheet", "write_table"]
