"""The walls, joints and feeds of a running simulation."""

import numpy as np
from numpy.typing import ArrayLike

from talus import _arguments as check
from talus import _core


def constant(values: list[float]) -> check.Array:
    """A change to one of its components would otherwise be lost without a word."""
    array = np.array(values)
    array.flags.writeable = False
    return array


class Part:
    __slots__ = ("_core", "_index")

    def __init__(self, core: _core.Simulator, index: int) -> None:
        self._core, self._index = core, index


class Wall(Part):
    """Setting its velocity or its spin ends the motions that the scene gives it. It goes on from where it is."""

    __slots__ = ()

    @property
    def velocity(self) -> check.Array:
        """In m/s."""
        return constant(self._core.wall_motion(self._index)[0])

    @velocity.setter
    def velocity(self, value: ArrayLike) -> None:
        self._core.set_wall_motion(self._index, check.vector("velocity", value), self.spin.tolist())

    @property
    def spin(self) -> check.Array:
        """In rad/s, about the centre that the scene turns it about, or else its pivot."""
        return constant(self._core.wall_motion(self._index)[1])

    @spin.setter
    def spin(self, value: ArrayLike) -> None:
        self._core.set_wall_motion(self._index, self.velocity.tolist(), check.vector("spin", value))


class Joint(Part):
    """A joint between bodies."""

    __slots__ = ()

    @property
    def motor_speed(self) -> float | None:
        """In rad/s or m/s. It can be set where the scene gives the joint one."""
        return self._core.motor_speed(self._index)

    @motor_speed.setter
    def motor_speed(self, value: float) -> None:
        self._core.set_motor_speed(self._index, check.number("motor_speed", value))

    @property
    def target(self) -> float | None:
        """Of its position motor, in rad or m. It can be set where the scene gives the joint one."""
        return self._core.joint_target(self._index)

    @target.setter
    def target(self, value: float) -> None:
        self._core.set_joint_target(self._index, check.number("target", value))


class Feed(Part):
    """A feed of grains."""

    __slots__ = ()

    @property
    def rate(self) -> float:
        """In kg/s or in spheres a second, as the scene gives it. 0 stops the feed."""
        return self._core.feed_rate(self._index)

    @rate.setter
    def rate(self, value: float) -> None:
        self._core.set_feed_rate(self._index, check.number("rate", value))
