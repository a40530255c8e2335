// Where a set of boxes or points is, and how large they are.
#pragma once

#include "kernels/geometry/search/reduce.cl"
#include "scheduler/scan.hpp"
#include "sim/core/vectors.hpp"

namespace talus {

struct BoxStatistics {
    Box bounds;
    Vec3 mean_size;
    Vec3 mean;       // of the centres
    Vec3 deviation;  // likewise
};

class BoxReducer {
public:
    BoxReducer(Executor& executor, Place place)
        : executor_(executor), place_(place), reductions_(executor.buffer<kernels::BoxStatistics>("box surveys")) {}

    // There must be one at least.
    BoxStatistics reduction(const Buffer<kernels::Aabb>& boxes) { return reduction(boxes.as<kernels::Vertex>(), 2); }
    BoxStatistics reduction(const Buffer<kernels::Vertex>& points, std::uint32_t corners = 1);

private:
    Executor& executor_;
    Place place_;
    Buffer<kernels::BoxStatistics> reductions_;
};

}  // namespace talus
