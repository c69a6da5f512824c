"""A sheet is a CSV or Excel table (.xlsx, .xlsm, .xls), with a header and one animal a row.

- **Layout:** commas, semicolons, tabs or bars. Titles above the header, a row of units below
  it, blank rows, and cells that are merged downward are all read. In a workbook, the visible
  worksheet that names most columns is read, and two that tie are refused. A sheet with no
  header is refused, since nothing tells a label from a fold or a setting.
- **Summary rows** such as `Total`, `Mean ± SD` or `平均值` are left out. A row that names a file
  is always an animal. A last row with no such word is `invalid` if it lacks a cell and holds
  the sums or means of the others.
- **Headers** may have any case and spacing, or be Chinese: `weight_g`, `Weight (g)`, `重量`.
- **Units** in a header or a cell are converted, as in `weight_kg`, `0.18 kg`, `4两` or `45%`. An
  unknown unit is refused. No unit means the column's own.
- **Numbers:** `184.5`, `184,5` and `1,234.5`. `1,300` is 1.3 where the sheet has semicolons or
  other decimal commas, and is otherwise refused.
- **Labels:** `M`, `Male`, `公`; `yes`, `1`, `TRUE`, `是`.
- **No value:** an empty cell, `NA`, `N/A`, `NaN`, `-` or `?`. A spreadsheet error, such as
  `#DIV/0!`, is refused.
- **File names** are absolute, or relative to the sheet, with either slash and in any case.
  `D:/lot7/photos/a.jpg` is also looked for as `lot7/photos/a.jpg`, `photos/a.jpg` and `a.jpg`
  beside the sheet.

Text may be UTF-8, UTF-16 with a byte-order mark, GB18030 or Windows-1252. Save any other
encoding as "CSV UTF-8" or .xlsx. Do so too for GB18030 whose only Chinese is `母` or `蟹`, and
for Western text whose only accents are a pair of capitals. Their encoding is guessed wrongly,
so labels are refused and names are garbled.

In a CSV file that Catchline writes, text that begins with `=`, `+`, `-` or `@` gets an
apostrophe, so that it never becomes a formula. Reading removes the apostrophe.
"""

from catchline.formats.sheets.rows import read_sheet
from catchline.formats.sheets.writing import write_table

__all__ = ["read_sheet", "write_table"]
