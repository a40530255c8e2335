"""collide and plan from Python."""

import numpy as np
import pytest
import talus
from conftest import ROOT, rows_of, talus_json
from python_scenes import CUBE

CROSS = ROOT / "scenes/meshes/cross.obj"


def without_times(facts):
    return {name: value for name, value in facts.items() if "seconds" not in name and name != "path"}


def test_collide_gives_the_commands_fields():
    pose = [0.3, 0.1, 0.2, 1, 0, 0, 0]
    facts = talus.collide(CROSS, CROSS, pose, mode="host")
    printed = talus_json("collide", CROSS, CROSS, "--pose", ",".join(map(str, pose)), "--mode", "host")
    assert without_times(facts) == without_times(printed) and facts["intersecting"]


def test_a_batch_of_poses_gives_the_distances_of_cubes():
    shifts = np.random.default_rng(1).uniform(-2.5, 2.5, (200, 3))
    poses = np.hstack([shifts, np.tile([1, 0, 0, 0], (200, 1))])
    distances = np.linalg.norm(np.maximum(abs(shifts) - 1, 0), axis=1)
    np.testing.assert_allclose(
        talus.collide(CUBE, CUBE, poses=poses, query="distance")["results"], distances, atol=1e-9
    )
    assert talus.collide(CUBE, CUBE, poses=poses)["results"].tolist() == (distances == 0).tolist()
    assert len(talus.collide(CUBE, CUBE, poses=poses[:0])["results"]) == 0


def test_plan_gives_the_commands_fields_and_path():
    facts = talus.plan("piano", seed=2, mode="host")
    printed = talus_json("plan", "piano", "--seed", 2, "--mode", "host", "--out", "path.csv")
    assert facts["solved"] and without_times(facts).keys() == without_times(printed).keys()
    written = np.array([list(map(float, row.values())) for row in rows_of("path.csv")])
    assert facts["path"] == pytest.approx(written)
