// The shapes of walls and regions.
#pragma once

#include <filesystem>
#include <memory>

#include "sim/core/pose.hpp"
#include "sim/core/world_box.hpp"
#include "sim/geometry/shape/edge_collapse.hpp"
#include "sim/geometry/shape/triangle_grid.hpp"

namespace talus {

// Solid behind the normal, which has unit length.
struct Plane {
    Vec3 point{};
    Vec3 normal{};
};

// A box with thin faces, open at the top.
struct Tank {
    Box box;
};

struct Cylinder {
    std::array<Vec3, 2> ends{};  // of its axis
    double radius = 0;
    std::array<bool, 2> caps{true, true};  // of a wall: whether a disc closes each end

    Vec3 centre() const { return (ends[0] + ends[1]) * 0.5; }
    Vec3 axis() const { return unit(ends[1] - ends[0]); }
    double half_length() const { return length(ends[1] - ends[0]) / 2; }
};

// A wall's mesh before its short edges were collapsed.
struct StatedMesh {
    std::shared_ptr<const TriangleGrid> surface;
    Heirs heirs;
};

// The file's coordinates are scaled, and then given the pose.
struct PlacedMesh {
    std::filesystem::path file;
    double scale = 1;
    Pose pose{};
    std::shared_ptr<const TriangleGrid> surface = nullptr;  // in place; null in a scene read without its files
    double volume = 0;                                      // of a region
    std::shared_ptr<const StatedMesh> stated = nullptr;     // where the surface is no longer that of the file
    std::shared_ptr<const Mesh> listed =
        nullptr;              // where the scene has it in place of a file, whose name stands for it
    bool is_terrain = false;  // the file is an elevation grid

    const std::shared_ptr<const TriangleGrid>& stated_surface() const { return stated ? stated->surface : surface; }
};

// A box has no faces along a periodic axis that it spans.
inline bool spans_period(const World& world, const Box& box, std::size_t axis) {
    return world.periodic[axis] && box.size()[axis] >= world.box.size()[axis] * (1 - 1e-9);
}

// Nor has a cylinder ends, if it lies along one.
inline bool is_endless(const World& world, const Cylinder& cylinder) {
    Box line = Box::none();
    for (const Vec3& end : cylinder.ends) line.include(end);
    const Vec3 size = line.size();
    const auto axis = static_cast<std::size_t>(std::ranges::max_element(size) - size.begin());
    return size[(axis + 1) % 3] == 0 && size[(axis + 2) % 3] == 0 && spans_period(world, line, axis);
}

// A unit vector at right angles to another.
inline Vec3 across(const Vec3& axis) { return Rotation::from_z_to(axis)({1, 0, 0}); }

}  // namespace talus
