import re
from pathlib import Path

import catchline

SOURCE = Path(catchline.__file__).parent
SQL = re.compile(
    r"\bsqlite3\b|\w\.db\.|\bIN_PAGE\b"
    r"""|["'](SELECT|INSERT|UPDATE|DELETE|PRAGMA|BEGIN) """
)


def test_only_the_record_package_speaks_sql():
    speakers = {
        path.relative_to(SOURCE)
        for path in SOURCE.rglob("*.py")
        if SQL.search(path.read_text(encoding="utf-8"))
    }
    assert Path("line/record/store.py") in speakers
    assert [path for path in speakers if not path.is_relative_to("line/record")] == []
