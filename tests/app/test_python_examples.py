"""The examples of the Python package, and those of its page in the manual."""

import re
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT
from PIL import Image
from python_scenes import python


def numbers_from(example, *arguments):
    """Of each line that it prints."""
    lines = python(ROOT / "python/examples" / example, *arguments).stdout.decode().splitlines()
    return [[float(each) for each in re.findall(r"(?<![\w^])-?\d[\d.]*(?:e-?\d+)?", line)] for line in lines]


def test_the_manuals_examples_run_in_order():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    printed = python("-W", "error", "-c", "".join(blocks)).stdout.decode().splitlines()
    assert float(printed[1]) == pytest.approx(-1.31, abs=0.005)
    assert printed[-2] == "[0. 1. 2.]" and Path("run.usdc").exists()


def test_the_sweep_follows_beverloos_law():
    widths, flows = np.array(numbers_from("sweep.py")).T
    # Myers and Sellers' coefficient for a slot, a packing of 0.58, and an empty margin of 1.5 diameters.
    np.testing.assert_allclose(flows, 1.03 * 0.58 * 2500 * 9.81**0.5 * (widths - 0.006) ** 1.5, rtol=0.15)
    assert (np.diff(flows) > 0).all() and Image.open("sweep.png").size == (640, 480)


def test_the_controller_holds_the_load_and_follows_the_floor():
    (mean, least, most), (speed,) = numbers_from("lid.py")
    assert mean == pytest.approx(20, rel=0.01) and 19 < least < most < 21
    assert speed == pytest.approx(0.005, rel=0.1)


def test_beads_reach_the_terminal_speeds_of_the_drag_law():
    radii, speeds = np.array(numbers_from("drag.py")).T
    drag = 6 * np.pi * 1e-3 * radii * speeds * (1 + 0.15 * (2e6 * radii * speeds) ** 0.687)
    assert len(radii) == 4
    np.testing.assert_allclose(drag, 1500 * 9.81 * 4 / 3 * np.pi * radii**3, rtol=0.005)


def test_the_calibration_meets_its_measurements():
    _, (angle, density) = numbers_from("calibrate.py", 30, 1520)
    assert angle == pytest.approx(30, abs=2) and density == pytest.approx(1520, abs=20)
