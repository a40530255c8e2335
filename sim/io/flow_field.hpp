// A velocity field that a CFD program wrote, resampled on a regular grid.
#pragma once

#include <filesystem>
#include <vector>

#include "sim/core/world_box.hpp"

namespace talus {

struct FlowField {
    Box box;
    std::array<std::uint32_t, 3> nodes;
    std::vector<std::array<float, 3>> velocities;  // x runs fastest
};

// Of the part of an unstructured grid that lies in the world. Nodes that are in none of its cells get `outside`. With
// no `name`, the file must leave no doubt which array is the velocity. Throws BadInput.
FlowField read_flow_field(const std::filesystem::path& path, const std::string& name, const Box& world,
                          const Vec3& outside);

}  // namespace talus
