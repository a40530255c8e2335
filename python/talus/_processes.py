"""An OpenCL driver's threads do not follow a fork, so a child that used its parent's driver would wait for ever."""

import os

from talus._core import BadInput

_user_of_opencl: int | None = None


def mode_in_this_process(mode: str) -> str:
    global _user_of_opencl
    if mode == "host":
        return mode
    if _user_of_opencl in (None, os.getpid()):
        _user_of_opencl = os.getpid()
        return mode
    if mode == "auto":
        return "host"
    raise BadInput(f'mode: {mode!r} needs OpenCL, which a forked process cannot use; start processes with "spawn"')
