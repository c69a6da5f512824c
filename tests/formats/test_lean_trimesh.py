import subprocess
import sys

import trimesh

SCRIPT = """
import sys
from pathlib import Path
from catchline.formats.surfaces import read_surface

for path in Path(sys.argv[1]).iterdir():
    assert len(read_surface(path).faces) == 12
assert not {"scipy", "networkx", "trimesh"} & set(sys.modules)

import trimesh

assert trimesh.creation.box().kdtree.n == 8
"""


def test_meshes_are_read_without_scipy_and_the_users_trimesh_keeps_it(tmp_path):
    for suffix in ("ply", "stl", "obj", "off", "glb"):
        trimesh.creation.box([100, 50, 20]).export(tmp_path / f"box.{suffix}")
    subprocess.run([sys.executable, "-c", SCRIPT, tmp_path], check=True)
