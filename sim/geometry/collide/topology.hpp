// What the kernels of a deforming mesh need to know of how its triangles are joined.
#pragma once

#include "kernels/geometry/collide/deforming.cl"
#include "sim/geometry/shape/mesh.hpp"

namespace talus::collide {

struct Topology {
    std::vector<std::uint32_t> owned;  // see features_to_test
    std::vector<kernels::Patch> patches;
    std::vector<std::uint32_t> words;
    std::vector<kernels::Patches> of_faces;
};

Topology topology_of(const Mesh& mesh);

}  // namespace talus::collide
