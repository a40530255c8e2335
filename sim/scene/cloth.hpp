// A cloth, as a scene gives it.
#pragma once

#include <optional>
#include <string>

#include "sim/core/bad_input.hpp"
#include "sim/geometry/shape/region.hpp"

namespace talus {

// A parallelogram. Its vertices count along u first.
struct Sheet {
    Vec3 corner{};
    Vec3 u{};
    Vec3 v{};
    std::array<std::int64_t, 2> cells{};
};

struct Cloth {
    std::string name;
    std::variant<Sheet, PlacedMesh> source;
    std::shared_ptr<const TriangleGrid> surface = nullptr;  // at rest; null in a scene read without its files
    double area_density = 0.2;
    double stretch = 1e4;
    double bending = 1e-5;
    double damping = 4;         // 1/s
    double thickness = 0;       // by default from its triangles
    double self_thickness = 0;  // against cloth, which is less where the triangles are too fine for the other
    std::optional<std::size_t> material;
    std::vector<Box> pinned;
    Vec3 velocity{};
    Origin origin;

    bool pins(const Vec3& point) const {
        // A vertex that is meant to lie on a box's side may be a rounding outside it.
        return std::ranges::any_of(
            pinned, [&](const Box& box) { return length(box.clamp(point) - point) <= 1e-6 * thickness; });
    }
};

}  // namespace talus
