"""Hydraulics, mud and soil as users meet them."""

from pathlib import Path

import pytest
from conftest import ROOT, rows_of, talus


@pytest.mark.parametrize(
    "scene",
    ["flume", "slump", "cutting", "gate", "landslide"]
    + [ROOT / f"tests/{name}.toml" for name in ("support/flume", "support/mixed", "validation/scenes/slope")],
)
def test_a_scene_runs_again_from_its_recording(scene):
    talus("run", scene, "--mode", "host", "--steps", 30, "--out", "run", "--final", "first.csv")
    talus("run", "run/scene.resolved.toml", "--steps", 30, "--final", "second.csv")
    assert rows_of("first.csv") == rows_of("second.csv") != []


def test_the_levee_of_the_manual_runs_without_a_note():
    Path("levee.toml").write_text((ROOT / "docs/seepage.md").read_text().split("```toml\n")[1].split("```")[0])
    assert "note" not in talus("run", "levee.toml", "--steps", 10).stderr
