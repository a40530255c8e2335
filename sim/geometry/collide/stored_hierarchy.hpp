// A mesh's hierarchy in the buffers that kernels read.
#pragma once

#include "scheduler/executor.hpp"
#include "sim/geometry/collide/hierarchy.hpp"

namespace talus::collide {

struct StoredHierarchy {
    Buffer<kernels::VolumeNode> nodes;
    Buffer<kernels::StoredTri> triangles;

    StoredHierarchy(Executor& executor, const Hierarchy& hierarchy)
        : nodes(executor.buffer<kernels::VolumeNode>("volumes")),
          triangles(executor.buffer<kernels::StoredTri>("triangles")) {
        // A driver's memory need not be aligned as the hierarchy's is.
        nodes.renew(hierarchy.nodes.size());
        std::ranges::copy(hierarchy.nodes, executor.write(nodes).begin());
        executor.assign(triangles, hierarchy.triangles);
    }
};

}  // namespace talus::collide
