"""Hydraulics, mud and soil as users meet them."""

import pytest
from conftest import ROOT, rows_of, talus


@pytest.mark.parametrize(
    "scene",
    ["flume", "slump", "cutting", ROOT / "tests/support/flume.toml", ROOT / "tests/validation/scenes/slope.toml"],
)
def test_a_scene_runs_again_from_its_recording(scene):
    talus("run", scene, "--mode", "host", "--steps", 10, "--out", "run", "--final", "first.csv")
    talus("run", "run/scene.resolved.toml", "--steps", 10, "--final", "second.csv")
    assert rows_of("first.csv") == rows_of("second.csv") != []
