// A plane problem is a thin periodic slice, which would be drawn as a sheet of paper. Its surfaces are swept back along
// the periodic axis to give it depth. The face towards the first view stays where it is.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

struct Sweep {
    std::size_t axis = 1;
    double front = 0;
    double stretch = 1;

    Vec3 operator()(Vec3 point) const {
        if (stretch != 1) point[axis] = front + stretch * (point[axis] - front);
        return point;
    }
    Box operator()(Box box) const {
        if (!box.is_none()) box = {(*this)(box.min), (*this)(box.max)};
        return box;
    }
    bool operator==(const Sweep&) const = default;
};

// None for a scene with spheres, bodies or cloth, whose shapes it would distort.
inline Sweep sweep_of(const Scene& scene) {
    const Box& box = scene.world.box;
    if (scene.has_spheres() || scene.has_solids() || box.is_none()) return {};
    for (const std::size_t axis : {0U, 1U}) {
        const double stretch = 0.12 * length(box.size()) / box.size()[axis];
        if (scene.world.periodic[axis] && stretch > 4) return {axis, axis == 0 ? box.max[0] : box.min[1], stretch};
    }
    return {};
}

}  // namespace talus
