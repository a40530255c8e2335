"""Bonds, heat and air through the command and through Python, and velocity fields that VTK wrote."""

from pathlib import Path

import numpy as np
import pytest
import talus
from conftest import INDUSTRIAL, grid_in, rows_of
from conftest import talus as command
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkAppendFilter
from vtkmodules.vtkFiltersGeneral import vtkDataSetTriangleFilter
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridWriter

GRADIENT = np.array([[0, 2, 0], [-1, 0, 3], [1, 1, 0]]) * 1e-3
PLACES = [[0.31, 0.42, 0.53], [0.7, 0.3, 0.35], [1.5, 0.5, 0.5]]


def write_flow(names=("U",), on_cells=False, tetrahedra=False, scale=1):
    """A linear field in the unit cube, whose cells are eight times as long as they are thin."""
    counts = np.array([4, 8, 32])
    image = vtkImageData()
    image.SetDimensions(*counts + 1)
    image.SetSpacing(*scale / counts)
    places = (np.indices((counts + (not on_cells))[::-1]).reshape(3, -1).T[:, ::-1] + on_cells / 2) / counts
    for name in names:
        array = numpy_to_vtk(places @ GRADIENT.T, deep=True)
        array.SetName(name)
        (image.GetCellData() if on_cells else image.GetPointData()).AddArray(array)
    cells = vtkDataSetTriangleFilter() if tetrahedra else vtkAppendFilter()
    cells.SetInputData(image)
    writer = vtkXMLUnstructuredGridWriter()
    writer.SetInputConnection(cells.GetOutputPort())
    writer.SetFileName("flow.vtu")
    writer.Write()


def dust_in(mode="host", **air):
    keys = {
        "world": {"min": [-1, -1, -1], "max": [2, 2, 2], "gravity": [0, 0, 0]},
        "air": {"field": "flow.vtu", "velocity": [0, 0, 0.002], "viscosity": 1} | air,
        "materials": {"dust": {"density": 2500, "young": 1e4}},
        "particles": [{"material": "dust", "spheres": {"position": PLACES, "radius": 0.001}}],
    }
    return talus.Simulation(talus.Scene(keys), mode=mode)


@pytest.mark.parametrize(
    ("mode", "form"), [("host", {}), ("host", {"on_cells": True}), ("device", {"tetrahedra": True})]
)
def test_dust_follows_a_field_and_the_wind_beyond_it(mode, form):
    write_flow(**form)
    sim = dust_in(mode)
    sim.run(until=0.006)
    right = [*(PLACES[:2] @ GRADIENT.T), [0, 0, 0.002]]
    np.testing.assert_allclose(sim.state()["velocity"], right, atol=2e-6)


def test_a_field_that_is_in_doubt_in_millimetres_or_damaged_is_refused():
    write_flow(names=("mean", "vorticity"))
    with pytest.raises(talus.BadInput, match="flow.vtu.*field_name to .*mean"):
        dust_in()
    dust_in(field_name="mean")
    write_flow(scale=1000)
    with pytest.raises(talus.BadInput, match="flow.vtu.*metres"):
        dust_in()
    write_flow()
    Path("flow.vtu").write_bytes(Path("flow.vtu").read_bytes()[:-900])
    with pytest.raises(talus.BadInput, match="flow.vtu"):
        dust_in()


def test_bonds_and_temperatures_are_recorded_and_go_on_in_another_scene():
    command("run", INDUSTRIAL, "--mode", "host", "--set", "time.end=0.004", "--out", "run", "--final", "end.csv")
    last = talus.Recording("run")[-1]
    assert len(last["bond"]["id"]) == float(rows_of("run/probes.csv")[-1]["bonds"]) > 100
    stresses = vtk_to_numpy(grid_in(sorted(Path("run").glob("bond_*.vtu"))[-1]).GetCellData().GetArray("stress"))
    assert 0 < np.median(stresses) < 3e4
    warmth = [np.float32(row["temperature"]) for row in rows_of("end.csv")]
    assert last["grain"]["temperature"].tolist() == warmth

    scene = talus.Scene.load(INDUSTRIAL)
    scene.set("particles", [{"checkpoint": Path("run").resolve(), "bonds": {"young": 1e6}}])
    later = talus.Simulation(scene, mode="host")
    assert later.state()["temperature"].tolist() == warmth
    np.testing.assert_allclose(later.state("bond")["stress"], last["bond"]["stress"], atol=5)
    scene.set("probes", [])
    for file in ("end.csv", sorted(Path("run").glob("grain_*.vtu"))[-1]):
        scene.set("particles", [{"file": Path(file).resolve(), "material": "rock"}])
        assert talus.Simulation(scene, mode="host").state()["temperature"].tolist() == warmth
    scene.set("particles", [{"checkpoint": Path("run").resolve()}])
    with pytest.raises(talus.BadInput, match="bonds.*grains_only"):
        talus.Simulation(scene)


def test_steering_keeps_bonds_and_temperatures():
    sim = talus.Simulation(INDUSTRIAL, mode="host")
    sim.step(50)
    grains, bonds = sim.state(), sim.state("bond")
    sim.remove("grain", [bonds["id"][0]])
    kept = (bonds["id"] != bonds["id"][0]) & (bonds["partner"] != bonds["id"][0])
    assert sim.state("bond")["id"].tolist() == bonds["id"][kept].tolist()
    np.testing.assert_array_equal(sim.state()["temperature"], grains["temperature"][grains["id"] != bonds["id"][0]])


@pytest.mark.parametrize("name", ["rock-core", "damp-heap", "kiln", "classifier"])
def test_a_shipped_scene_runs_by_name_and_from_its_recording(name):
    command("run", name, "--mode", "host", "--steps", 1000, "--out", "run", "--final", "first.csv")
    command("run", "run/scene.resolved.toml", "--steps", 1000, "--final", "second.csv")
    assert rows_of("first.csv") == rows_of("second.csv") != []
