#include "sim/world/deforming_cell.hpp"

namespace talus {
namespace {

// A measurement of the stress costs some ten steps.
constexpr std::int64_t steps_between_steerings = 96;
// Of the strain that would remove an error if every grain moved with the cell. That is the stiffest that it can be, so
// these never overshoot.
constexpr double proportional_gain = 0.8;
constexpr double integral_gain = 0.1;
// Under this, a test is quasi-static.
constexpr double inertial_number = 1e-3;

}  // namespace

TALUS_RECORD(DeformingCell::Course, since, strain, rate, steady_rate);

World DeformingCell::world() const {
    World world = scene_.world;
    if (scene_.cell) world.box = stretched(world.box, strain_at(clock_.steps));
    return world;
}

bool DeformingCell::is_steered_at(std::int64_t step) const {
    if (!scene_.cell) return false;
    const auto turns = [&](const CellStage& stage) {
        return clock_.steps_in(stage.span.from) == step || clock_.steps_in(stage.span.until) == step;
    };
    return step % steps_between_steerings == 0 || std::ranges::any_of(scene_.cell->axes, [&](const auto& stages) {
               return std::ranges::any_of(stages, turns);
           });
}

const CellStage* DeformingCell::stage_of(std::size_t axis) const {
    if (!scene_.cell) return nullptr;
    for (const CellStage& stage : scene_.cell->axes.at(axis)) {
        if (clock_.steps_in(stage.span.from) <= clock_.steps && clock_.steps < clock_.steps_in(stage.span.until))
            return &stage;
    }
    return nullptr;
}

void DeformingCell::steer(const std::function<CellLoad()>& measure) {
    course_.strain = strain_at(clock_.steps);
    course_.since = clock_.steps;
    const std::array stages{stage_of(0), stage_of(1), stage_of(2)};
    for (std::size_t axis = 0; axis < 3; ++axis)
        course_.rate[axis] = stages.at(axis) != nullptr ? stages.at(axis)->strain_rate.value_or(0) : 0;
    const double driven = length(course_.rate);
    std::optional<CellLoad> load;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const CellStage* stage = stages.at(axis);
        double& steady = course_.steady_rate[axis];
        if (stage == nullptr || !stage->stress) {
            steady = 0;
            continue;
        }
        if (!load) load = measure();
        const double most = stage->max_strain_rate.value_or(
            std::max(inertial_number * std::sqrt(*stage->stress) / load->grain_time, 2 * driven));
        const double removing = (load->stress[axis] - *stage->stress) /
                                (std::max(load->stiffness[axis], 1e-30) * clock_.seconds_at(steps_between_steerings));
        const double wanted = steady + proportional_gain * removing;
        steady = std::abs(wanted) < most ? steady + integral_gain * removing : 0;
        course_.rate[axis] = std::clamp(wanted, -most, most);
    }
}

void DeformingCell::serialize(const Archive& archive) {
    if (!scene_.cell) return;
    archive.value("cell.course", course_);
    require(are_sane(course_.since, course_.strain, course_.rate, course_.steady_rate) &&
                length(strain_at(clock_.steps)) < 2 * std::log(most_cell_stretch),
            "cell.course");
}

}  // namespace talus
