import importlib

import pytest

from catchline import InputError
from catchline.core.extras import needs_extra


def test_a_missing_part_names_its_extra():
    message = r'MQTT needs the package absent_part.*pip install "catchline\[line\]"'
    with pytest.raises(InputError, match=message), needs_extra("line", "MQTT"):
        importlib.import_module("absent_part")
