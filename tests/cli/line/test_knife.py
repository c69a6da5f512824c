import tomllib

import numpy as np
import pytest

from catchline.cli.main import main
from catchline.line.engine.knife import Knife

SENSOR_MM = np.array([[20, 10], [200, 12], [25, 90], [210, 95], [110, 50.0]])
TURN = np.radians(2)
KNIFE_MM = SENSOR_MM @ [[np.cos(TURN), np.sin(TURN)], [-np.sin(TURN), np.cos(TURN)]] + [800, -50]


def fit(folder, sensor_mm, knife_mm):
    header = "along_mm,across_mm,knife_x_mm,knife_y_mm"
    table = np.hstack([sensor_mm, knife_mm])
    np.savetxt(folder / "points.csv", table, "%.3f", ",", header=header, comments="")
    return main(["knife", str(folder / "points.csv")])


def test_it_prints_a_table_for_the_config(tmp_path, capsys):
    assert fit(tmp_path, SENSOR_MM, KNIFE_MM) == 0
    knife = Knife(**tomllib.loads(capsys.readouterr().out)["lane"]["knife"])
    assert knife.to_knife_frame(SENSOR_MM) == pytest.approx(KNIFE_MM, abs=0.01)


@pytest.mark.parametrize(
    ("sensor_mm", "knife_mm", "message"),
    [
        (SENSOR_MM[:3], KNIFE_MM[:3], "4 points or more"),
        (SENSOR_MM * [1, 0], KNIFE_MM, "one line"),
        (SENSOR_MM, KNIFE_MM / 10, "both frames are in mm"),
        (SENSOR_MM, KNIFE_MM + np.outer([0, 0, 0, 0, 1], [5, 0]), "Measure it again"),
    ],
)
def test_bad_points_are_refused(tmp_path, capsys, sensor_mm, knife_mm, message):
    assert fit(tmp_path, sensor_mm, knife_mm) == 2
    assert message in capsys.readouterr().err
