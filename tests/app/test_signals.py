"""A closed terminal, a batch system's warnings, and readers that go away."""

import os
import pty
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import TALUS, TUMBLING, on_ranks, talus_json

ENDLESS = [str(TUMBLING), "--mode", "host", "--threads", "1", "--steps", "1e12", "--out", "run"]


@pytest.fixture
def start():
    jobs = []

    def started(*flags, before=(), command="run", **options):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE} | options
        jobs.append(subprocess.Popen([*map(str, before), TALUS, command, *ENDLESS, *flags], **options))
        wait_for_frame(1, jobs[-1])
        return jobs[-1]

    yield started
    for job in jobs:
        job.kill()
        job.wait()


def wait_for_frame(number, job):
    while not any(Path(f"run/grain_{number:06}.{ending}").exists() for ending in ("vtu", "pvtu")):
        assert job.poll() is None
        time.sleep(0.005)


def assert_runs_on(job):
    wait_for_frame(len(list(Path("run").glob("grain_*"))) + 2, job)


def assert_stops_with_a_checkpoint(job):
    assert job.wait(60) == 1
    (checkpoint,) = Path("run").glob("*.ckpt")
    saved = talus_json("info", checkpoint)
    assert saved["step"] > 0 and saved["time"] == talus_json("info", "run")["time_last"]


def with_hang_up(action):
    return lambda: signal.signal(signal.SIGHUP, action)


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU])
def test_a_warning_leaves_a_checkpoint_however_often_it_comes(start, number):
    job = start(preexec_fn=with_hang_up(signal.SIG_DFL))
    while job.poll() is None:
        job.send_signal(number)
        time.sleep(0.001)
    assert_stops_with_a_checkpoint(job)
    assert b"--resume" in job.stderr.read()


def test_a_limit_on_processor_time_leaves_a_checkpoint_with_a_device_too(start):
    job = start("--mode", "device")
    resource.prlimit(job.pid, resource.RLIMIT_CPU, (1, 1000))
    assert_stops_with_a_checkpoint(job)


def start_and_close_terminal(start, on_hang_up):
    master, slave = pty.openpty()
    job = start(before=["setsid", "--ctty"], stdin=slave, stderr=slave, preexec_fn=with_hang_up(on_hang_up))
    os.close(slave)
    os.close(master)
    return job


def test_a_terminal_that_closes_leaves_a_checkpoint(start):
    job = start_and_close_terminal(start, signal.SIG_DFL)
    assert_stops_with_a_checkpoint(job)


def test_under_nohup_a_run_outlives_its_terminal(start):
    job = start_and_close_terminal(start, signal.SIG_IGN)
    time.sleep(0.25)  # for the progress bar to be due
    assert_runs_on(job)


def test_a_run_outlives_the_reader_of_its_messages(start):
    reader, writer = os.pipe()
    os.close(reader)
    job = start(stderr=writer)
    os.close(writer)
    job.terminate()
    assert_stops_with_a_checkpoint(job)


@pytest.mark.alone
@pytest.mark.skipif(not shutil.which("mpirun"), reason="MPI is not installed")
def test_a_warning_to_mpirun_leaves_a_checkpoint(start):
    job = start(before=on_ranks(2))
    job.send_signal(signal.SIGUSR2)
    assert_stops_with_a_checkpoint(job)


def test_a_viewer_that_records_leaves_a_checkpoint(start, display):
    job = start("--size", "320x240", command="view", env=os.environ | {"DISPLAY": display})
    job.send_signal(signal.SIGUSR2)
    assert_stops_with_a_checkpoint(job)
