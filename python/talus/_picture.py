"""Pictures, which the talus command draws in a process of its own. So a graphics driver cannot harm the interpreter."""

import io
import os
import shutil
import subprocess
import sysconfig
import tempfile

import numpy as np

from talus import _core

FIELDS = ["velocity", "spin", "material", "fixed", "large", "force", "entry_time", "pressure", "wear"]
FIELDS += ["bonds", "temperature", "porosity"]


class Picture(np.ndarray[tuple[int, int, int], np.dtype[np.uint8]]):
    """An array of rows of red, green and blue, from the top down. A notebook shows it inline."""

    def _repr_png_(self) -> bytes | None:
        from PIL import Image

        if self.ndim != 3 or self.shape[2] != 3 or self.dtype != np.uint8:
            return None
        file = io.BytesIO()
        Image.fromarray(np.asarray(self)).save(file, "PNG")
        return file.getvalue()


def viewer_command() -> list[str]:
    command = shutil.which("talus", path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))
    if command is None:
        raise RuntimeError("the talus command, which draws pictures, was not found; put it on the PATH")
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return [command] if has_display or shutil.which("xvfb-run") is None else ["xvfb-run", "-a", command]


def take_picture(core: _core.Simulator, flags: list[str]) -> Picture:
    from PIL import Image

    with tempfile.TemporaryDirectory() as folder:
        core.record_moment(f"{folder}/moment", FIELDS)
        arguments = ["view", f"{folder}/moment", "--no-panels", "--screenshot", f"{folder}/picture.png", *flags]
        done = subprocess.run([*viewer_command(), *arguments], capture_output=True, text=True, errors="replace")
        if done.returncode != 0:
            message = (done.stdout + done.stderr).strip().removeprefix("talus: error: ")
            raise (_core.BadInput if done.returncode == 2 else RuntimeError)(message)
        with Image.open(f"{folder}/picture.png") as image:
            return np.array(image.convert("RGB")).view(Picture)
