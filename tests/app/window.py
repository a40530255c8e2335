"""Drives the real viewer under Xvfb with xdotool, and reads back its picture and its state."""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy
import pytest
from PIL import ImageGrab
from Xlib import X
from Xlib.display import Display
from Xlib.protocol.event import ClientMessage, SelectionNotify

SIZE = (1000, 700)
needs_window = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="scripts/test installs Xvfb and xdotool"
)


@contextmanager
def virtual_display(*flags):
    ours, theirs = os.pipe()
    command = [
        "Xvfb",
        "-displayfd",
        str(theirs),
        "-screen",
        "0",
        "{}x{}x24".format(*SIZE),
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen([*command, *flags], pass_fds=[theirs], stderr=subprocess.DEVNULL) as server:
        os.close(theirs)
        with os.fdopen(ours) as number:
            name = ":" + number.readline().strip()
        try:
            yield name
        finally:
            server.terminate()


def changed_share(before, after):
    return (abs(before.astype(int) - after).max(axis=2) > 12).mean()


class Window:
    def __init__(self, display, arguments, env):
        self.display = display
        self.file = Path("status.json").resolve()
        self.file.unlink(missing_ok=True)
        self.env = os.environ | {"DISPLAY": display, "TALUS_VIEW_STATUS": str(self.file)} | env
        command = [*map(str, arguments), "--size", "{}x{}".format(*SIZE)]
        self.process = subprocess.Popen(command, env=self.env)

    def until(self, condition, seconds=90):
        """The first state that meets the condition."""
        deadline, state = time.monotonic() + seconds, None
        while time.monotonic() < deadline:
            assert self.process.poll() is None, "the viewer has ended"
            try:
                state = json.loads(self.file.read_text())
                if condition(state):
                    return state
            except (FileNotFoundError, KeyError):
                pass
            time.sleep(0.01)
        raise AssertionError(f"the state never came; the last was {state}")

    def frames_later(self, count=3):
        drawn = self.until(lambda state: True)["frames_drawn"]
        return self.until(lambda state: state["frames_drawn"] >= drawn + count)

    def state(self):
        """Once the input so far has been taken, and all that it asked for is on the screen."""
        self.frames_later()
        self.until(lambda state: state["settled"])
        return self.frames_later(1)

    def picture(self):
        (left, top), (right, bottom) = self.state()["picture"]
        return numpy.array(ImageGrab.grab((int(left), int(top), int(right), int(bottom)), xdisplay=self.display))

    def centre(self):
        return numpy.mean(self.until(lambda state: True)["picture"], axis=0)

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.env, check=True)

    def point(self, place):
        self.xdotool("mousemove", int(place[0]), int(place[1]))
        self.frames_later(2)

    def keys(self, *keys):
        self.xdotool("key", *keys)

    def click(self, target, shift=(0, 0)):
        """A place, or a control by its name."""
        if isinstance(target, str):
            name = target
            self.until(lambda state: name in state["controls"])
            # A dialog finds its place in its first frame.
            target = self.frames_later(2)["controls"][name]
        self.point(numpy.add(target, shift))
        self.xdotool("click", 1)
        self.frames_later()

    def type(self, control, text):
        """Into a field, in place of what it holds."""
        self.click(control)
        self.keys("ctrl+a", "BackSpace")
        self.xdotool("type", "--delay", 1, "--", text)
        self.keys("Return")
        self.state()

    def drag(self, start, by, button=1):
        self.point(start)
        self.xdotool("mousedown", button)
        self.frames_later(2)
        self.point(numpy.add(start, by))
        self.xdotool("mouseup", button)

    def drop(self, *paths):
        """As a file manager does, by the XDND protocol."""
        self.frames_later()
        server = Display(self.display)
        atom, root = server.intern_atom, server.screen().root
        target = next(child for child in root.query_tree().children if (child.get_wm_name() or "").startswith("talus"))
        source = root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        source.set_selection_owner(atom("XdndSelection"), X.CurrentTime)
        for kind, data in (("XdndEnter", [5 << 24, atom("text/uri-list"), 0, 0]), ("XdndDrop", [0, 0, 0, 0])):
            target.send_event(ClientMessage(window=target, client_type=atom(kind), data=(32, [source.id, *data])))
        while (request := server.next_event()).type != X.SelectionRequest:
            pass
        uris = "".join(Path(path).resolve().as_uri() + "\r\n" for path in paths)
        target.change_property(request.property, request.target, 8, uris.encode())
        fields = ("time", "requestor", "selection", "target", "property")
        target.send_event(SelectionNotify(**{name: getattr(request, name) for name in fields}))
        server.sync()
        self.frames_later()
        server.close()

    def quit(self):
        self.keys("q")
        assert self.process.wait(60) == 0
