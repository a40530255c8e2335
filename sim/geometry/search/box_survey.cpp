#include "sim/geometry/search/box_survey.hpp"

namespace talus {

Spread BoxSurveyor::survey(const Buffer<kernels::Vertex>& points, std::uint32_t corners) {
    const auto count = static_cast<std::uint32_t>(points.size() / corners);
    surveys_.renew(divide_up(count, BOXES_IN_SURVEY));
    executor_.launch(place_, "survey boxes", TALUS_KERNEL(survey_boxes), {surveys_.size(), 8}, points, corners, count,
                     surveys_);
    Spread spread{Box::none(), {}, {}, {}};
    const auto surveys = executor_.read(surveys_);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        double squares = 0;
        for (std::size_t run = 0; run < surveys.size(); ++run) {
            const kernels::BoxSurvey& survey = surveys[run];
            const auto boxes =
                static_cast<double>(std::min<std::size_t>(BOXES_IN_SURVEY, count - run * BOXES_IN_SURVEY));
            const double origin = survey.origin.at[axis];
            spread.bounds.min[axis] = std::min<double>(spread.bounds.min[axis], survey.low.at[axis]);
            spread.bounds.max[axis] = std::max<double>(spread.bounds.max[axis], survey.high.at[axis]);
            spread.mean_size[axis] += static_cast<double>(survey.sizes.at[axis]) / count;
            spread.mean[axis] += (survey.centres.at[axis] + origin * boxes) / count;
            squares += (survey.squares.at[axis] + origin * (2 * survey.centres.at[axis] + origin * boxes)) / count;
        }
        spread.deviation[axis] = std::sqrt(std::max(squares - spread.mean[axis] * spread.mean[axis], 0.0));
    }
    return spread;
}

}  // namespace talus
