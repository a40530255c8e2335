"""Runs on several ranks, and how they are compared with those on one."""

import shutil

import numpy as np
import pytest
from conftest import on_ranks, rows_of, talus_json

ON_RANKS = [pytest.mark.alone, pytest.mark.skipif(not shutil.which("mpirun"), reason="MPI is not installed")]


def run(ranks, scene, *flags, out=None):
    """The summary, and the last state as columns of id, position and velocity."""
    flags = [*flags, "--out", out or f"run{ranks}", "--final", "final.csv"]
    summary = talus_json(
        "run", scene, *([] if "--mode" in flags else ["--mode", "host"]), *flags, before=on_ranks(ranks)
    )
    keys = ("id", "x", "y", "z", "vx", "vy", "vz")
    return summary, np.array([[float(row[key]) for key in keys] for row in rows_of("final.csv")])


def assert_same_state(ours, theirs, metres, metres_a_second):
    assert ours[:, 0].tolist() == theirs[:, 0].tolist()
    assert np.abs(ours - theirs)[:, 1:4].max() < metres
    assert np.abs(ours - theirs)[:, 4:].max() < metres_a_second


def assert_same_probes(ours, theirs, share):
    ours, theirs = (rows_of(f"{folder}/probes.csv") for folder in (ours, theirs))
    assert len(ours) == len(theirs) > 2
    for key in theirs[0]:
        parts = [other for other in theirs[0] if other == key or (key[-2] == "." and other[:-1] == key[:-1])]
        scale = max(abs(float(row[part])) for row in theirs for part in parts)
        assert [float(row[key]) for row in ours] == pytest.approx(
            [float(row[key]) for row in theirs], abs=share * scale
        ), key


def errors_in(done):
    return [line for line in done.stderr.splitlines() if line.startswith("talus: error")]
