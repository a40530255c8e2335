#include "sim/geometry/search/box_reducer.hpp"

namespace talus {

BoxStatistics BoxReducer::reduction(const Buffer<kernels::Vertex>& points, std::uint32_t corners) {
    const auto count = static_cast<std::uint32_t>(points.size() / corners);
    reductions_.renew(divide_up(count, BOXES_IN_REDUCTION));
    executor_.launch(place_, "survey boxes", TALUS_KERNEL(reduce_boxes), {reductions_.size(), 8}, points, corners,
                     count, reductions_);
    BoxStatistics spread{Box::none(), {}, {}, {}};
    const auto reductions = executor_.read(reductions_);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        double squares = 0;
        for (std::size_t run = 0; run < reductions.size(); ++run) {
            const kernels::BoxStatistics& reduction = reductions[run];
            const auto boxes =
                static_cast<double>(std::min<std::size_t>(BOXES_IN_REDUCTION, count - run * BOXES_IN_REDUCTION));
            const double origin = reduction.origin.at[axis];
            spread.bounds.min[axis] = std::min<double>(spread.bounds.min[axis], reduction.low.at[axis]);
            spread.bounds.max[axis] = std::max<double>(spread.bounds.max[axis], reduction.high.at[axis]);
            spread.mean_size[axis] += static_cast<double>(reduction.sizes.at[axis]) / count;
            spread.mean[axis] += (reduction.centres.at[axis] + origin * boxes) / count;
            squares +=
                (reduction.squares.at[axis] + origin * (2 * reduction.centres.at[axis] + origin * boxes)) / count;
        }
        spread.deviation[axis] = std::sqrt(std::max(squares - spread.mean[axis] * spread.mean[axis], 0.0));
    }
    return spread;
}

}  // namespace talus
