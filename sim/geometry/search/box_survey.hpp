// Where a set of boxes or points is, and how large they are.
#pragma once

#include "kernels/geometry/search/survey.cl"
#include "scheduler/scan.hpp"
#include "sim/core/vectors.hpp"

namespace talus {

struct Spread {
    Box bounds;
    Vec3 mean_size;
    Vec3 mean;       // of the centres
    Vec3 deviation;  // likewise
};

class BoxSurveyor {
public:
    BoxSurveyor(Executor& executor, Place place)
        : executor_(executor), place_(place), surveys_(executor.buffer<kernels::BoxSurvey>("box surveys")) {}

    // There must be one at least.
    Spread survey(const Buffer<kernels::Aabb>& boxes) { return survey(boxes.as<kernels::Vertex>(), 2); }
    Spread survey(const Buffer<kernels::Vertex>& points, std::uint32_t corners = 1);

private:
    Executor& executor_;
    Place place_;
    Buffer<kernels::BoxSurvey> surveys_;
};

}  // namespace talus
