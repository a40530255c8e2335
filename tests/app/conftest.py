"""Runs the talus program as a user would. TALUS names the binary."""

import csv
import json
import os
import subprocess
from pathlib import Path

import pytest
from vtkmodules.vtkIOXML import vtkXMLPUnstructuredGridReader, vtkXMLUnstructuredGridReader
from window import Window, virtual_display

ROOT = Path(__file__).resolve().parents[2]
TALUS = os.environ.get("TALUS", str(ROOT / "build/release/talus"))
TUMBLING = ROOT / "tests/support/tumbling.toml"
MACHINE = ROOT / "tests/support/machine.toml"
WET = ROOT / "tests/support/wet.toml"
CRUSHER = ROOT / "tests/support/crusher.toml"
CELL = ROOT / "tests/support/cell.toml"
INDUSTRIAL = ROOT / "tests/support/industrial.toml"
SOLIDS = ROOT / "tests/support/solids.toml"
CONTINUA = ROOT / "tests/support/continua.toml"
SHARED = ROOT.parent / "shared/data"


def talus(*arguments, status=0, before=(), env=None):
    command = [*map(str, before), TALUS, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}), timeout=800)
    assert done.returncode == status, done.stderr
    return done


def on_ranks(count):
    """What goes before talus to run it on that many ranks, whatever the number of cores and whoever the user."""
    return () if count == 1 else ("mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", count)


def talus_json(*arguments, **options):
    return json.loads(talus(*arguments, "--json", **options).stdout)


def rows_of(path):
    with open(path) as file:
        return list(csv.DictReader(file))


def grid_in(path):
    reader = vtkXMLPUnstructuredGridReader() if str(path).endswith(".pvtu") else vtkXMLUnstructuredGridReader()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


def contents_of(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_device(tmp_path):
    (tmp_path / "no-vendors").mkdir()
    return {"OCL_ICD_VENDORS": str(tmp_path / "no-vendors"), "OCL_ICD_FILENAMES": ""}


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache") / "talus"
    monkeypatch.setenv("TALUS_CACHE", str(folder))
    monkeypatch.setenv("XDG_STATE_HOME", str(folder.parent / "state"))
    return folder


@pytest.fixture(scope="module")
def display():
    with virtual_display() as name:
        yield name


@pytest.fixture
def view(display):
    windows = []

    def start(*arguments, env=None, command="view"):
        windows.append(Window(display, [TALUS, command, *arguments], env or {}))
        windows[-1].point((5, 690))
        return windows[-1]

    yield start
    for window in windows:
        window.process.kill()
        window.process.wait()


@pytest.fixture
def broken_device():
    """PoCL with a compiler that fails."""
    if {device["platform"] for device in talus_json("devices")["devices"]} != {"Portable Computing Language"}:
        pytest.skip("it needs PoCL to be the only driver")
    return {"POCL_EXTRA_BUILD_FLAGS": "-Dtypedef=broken"}
