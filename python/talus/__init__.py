"""talus simulates sand, boulders, water, rigid bodies, cloth and soft matter. docs/python.md is the manual."""

from talus._arguments import TalusWarning
from talus._core import BadInput, SavedRun
from talus._parts import Feed, Joint, Wall
from talus._picture import Picture
from talus._queries import collide, plan
from talus._recording import Frame, Recording
from talus._scene import Scene
from talus._simulation import Simulation

__all__ = [
    "BadInput",
    "Feed",
    "Frame",
    "Joint",
    "Picture",
    "Recording",
    "SavedRun",
    "Scene",
    "Simulation",
    "TalusWarning",
    "Wall",
    "collide",
    "plan",
]
