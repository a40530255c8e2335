"""Recordings, checked with VTK's own reader."""

import signal
import subprocess
import time
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy
import pytest
from conftest import ROOT, TALUS, TUMBLING, contents_of, rows_of, talus, talus_json
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader, vtkXMLUnstructuredGridWriter


def read_with_vtk(folder):
    frames = []
    for entry in ElementTree.parse(Path(folder) / "recording.pvd").iter("DataSet"):
        reader = vtkXMLUnstructuredGridReader()
        faults = []
        for event in ("ErrorEvent", "WarningEvent"):
            reader.AddObserver(event, lambda *_, faults=faults: faults.append(1))
        reader.SetFileName(str(Path(folder) / entry.get("file")))
        reader.Update()
        assert not faults, entry.get("file")
        frames.append((float(entry.get("timestep")), reader.GetOutput()))
    return frames


def field_names(grid):
    return [grid.GetPointData().GetArrayName(k) for k in range(grid.GetPointData().GetNumberOfArrays())]


def test_vtk_reads_every_frame_and_the_last_is_the_final_state():
    talus("run", TUMBLING, "--out", "run", "--final", "run/end.csv")
    frames = read_with_vtk("run")
    assert [moment for moment, _ in frames] == [0, 0.001, 0.002, 0.003, 0.004, 0.005]
    assert talus_json("info", "run")["frames"] == 6
    grid, rows = frames[-1][1], rows_of("run/end.csv")
    assert grid.GetNumberOfCells() == len(rows) and grid.GetCell(7).GetPointId(0) == 7
    assert vtk_to_numpy(grid.GetPoints().GetData()).tolist() == [[float(row[k]) for k in "xyz"] for row in rows]
    for name, columns in {
        "velocity": ["vx", "vy", "vz"],
        "spin": ["wx", "wy", "wz"],
        "radius": ["radius"],
        "id": ["id"],
    }.items():
        expected = numpy.array([[float(row[k]) for k in columns] for row in rows], numpy.float32).ravel()
        assert (vtk_to_numpy(grid.GetPointData().GetArray(name)).ravel() == expected).all()


def test_vtk_reads_frames_of_many_blocks_and_of_no_spheres():
    talus("run", "boulders", "--steps", 0, "--out", "many")
    assert vtk_to_numpy(read_with_vtk("many")[0][1].GetPointData().GetArray("id")).tolist() == list(range(120036))
    lone = 'particles=[{material="sand", spheres=[{position=[0.01,0.01,0.059], radius=0.001, velocity=[0,0,5]}]}]'
    assert talus_json("run", TUMBLING, "--set", lone, "--out", "none", "--final", "none.csv")["removed"] == 1
    assert read_with_vtk("none")[-1][1].GetNumberOfPoints() == 0
    assert rows_of("none.csv") == [] and talus_json("info", "none")["count"] == 0


def test_the_fields_are_a_choice_and_any_frame_exports_as_csv():
    talus("run", TUMBLING, "--out", "run", "--fields", "force,velocity,spin")
    assert field_names(read_with_vtk("run")[0][1]) == ["id", "velocity", "spin", "radius", "force"]
    talus("export", "run", "--frame", 2, "--out", "frame.csv")
    talus("run", TUMBLING, "--steps", 400, "--final", "end.csv")
    assert [row.rsplit(",", 3)[0] for row in Path("frame.csv").read_text().split()] == Path(
        "end.csv"
    ).read_text().split()
    assert talus("export", "run").stdout == talus("export", "run/recording.pvd", "--frame", 5).stdout
    assert "0 to 5" in talus("export", "run", "--frame", 6, status=2).stderr
    talus("export", "run", "--out", "run/grain_000001.vtu", status=2)


def test_the_resolved_scene_repeats_the_run():
    talus(
        "run",
        TUMBLING,
        "--mode",
        "device",
        "--steps",
        123,
        "--set",
        "materials.sand.friction=0.2",
        "--out",
        "run",
        "--final",
        "a.csv",
    )
    assert talus_json("run", "run/scene.resolved.toml", "--final", "b.csv")["mode"] == "device"
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()


@pytest.mark.parametrize("encoding", ["Ascii", "Binary", "Appended"])
@pytest.mark.parametrize("compressor", ["None", "ZLib"])
def test_a_frame_that_vtk_saved_again_is_a_particle_file(encoding, compressor):
    talus("run", TUMBLING, "--steps", 0, "--out", "run")
    writer = vtkXMLUnstructuredGridWriter()
    writer.SetInputData(read_with_vtk("run")[0][1])
    writer.SetFileName("again.vtu")
    getattr(writer, "SetDataModeTo" + encoding)()
    getattr(writer, "SetCompressorTypeTo" + compressor)()
    writer.Write()
    assert talus_json("info", "again.vtu") == talus_json("info", "run/grain_000000.vtu")


def test_a_recording_is_never_overwritten():
    talus("run", TUMBLING, "--steps", 10, "--out", "run")
    before = contents_of("run")
    assert "already holds a recording" in talus("run", TUMBLING, "--out", "run", status=2).stderr
    assert contents_of("run") == before


@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, 1), (signal.SIGTERM, 1), (signal.SIGKILL, -9)])
def test_a_stopped_run_leaves_a_readable_recording(how, status):
    command = [TALUS, "run", "avalanche", "--set", "time.record_every=1e-5", "--out", "run"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not Path("run/grain_000004.vtu").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(how)
    assert process.returncode == status
    frames = read_with_vtk("run")
    assert len(frames) == talus_json("info", "run")["frames"] >= 4
    assert all(grid.GetNumberOfPoints() == 30492 for _, grid in frames)


def test_a_blow_up_is_reported_and_leaves_a_readable_recording():
    wild = ["--set", "walls=[]", "--set", "world.periodic=['x','y','z']", "--set", "world.gravity=[0,0,-1e5]"]
    done = talus(
        "run", TUMBLING, *wild, "--set", "time.record_every=1e-4", "--out", "run", "--final", "end.csv", status=1
    )
    assert "blew up at step" in done.stderr and "Likely cause" in done.stderr
    assert not Path("end.csv").exists()
    assert numpy.isfinite(vtk_to_numpy(read_with_vtk("run")[-1][1].GetPointData().GetArray("velocity"))).all()


def test_a_failed_write_is_reported_and_leaves_no_half_frame():
    done = talus("run", TUMBLING, "--mode", "host", "--out", "run", before=["prlimit", "--fsize=8000"], status=1)
    assert "grain_000000.vtu: cannot be written" in done.stderr
    assert sorted(path.name for path in Path("run").iterdir()) == ["recording.pvd", "scene.resolved.toml"]


def test_a_damaged_frame_is_named():
    talus("run", TUMBLING, "--out", "run")
    frame = Path("run/grain_000003.vtu")
    frame.write_bytes(frame.read_bytes()[:5000])
    assert "grain_000003.vtu" in talus("info", "run", status=2).stderr
    assert len(talus("export", "run", "--frame", 4).stdout.split()) == 385


def test_a_recording_of_format_1_opens_whole():
    stored = ROOT / "tests/formats/recording-1"
    assert talus_json("info", stored)["frames"] == 2
    assert talus("export", stored).stdout == (ROOT / "tests/formats/recording-1.csv").read_text()
    assert talus_json("run", stored / "scene.resolved.toml")["steps"] == 1000
