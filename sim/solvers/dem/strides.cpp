#include "sim/solvers/dem/strides.hpp"

namespace talus {
namespace {

// Every stride divides this, so a choice falls on the end of a step.
constexpr std::int64_t steps_between_choices = 96;
// A choice costs a wait, which fast spheres are mostly spared.
constexpr std::int64_t steps_between_tries = 4 * steps_between_choices;

// Whether a wall or an outlet comes or goes before the next choice.
bool has_change_ahead(const Scene& scene, const Clock& clock, std::int64_t step) {
    const auto is_ahead = [&](double time) {
        return clock.steps_in(time) >= step && clock.steps_in(time) <= step + steps_between_choices;
    };
    const auto changes_wall = [&](const Wall& wall) {
        return is_ahead(wall.from) || is_ahead(wall.until.value_or(HUGE_VAL));
    };
    const auto changes_outlet = [&](const Outlet& outlet) {
        return is_ahead(outlet.span.from) || is_ahead(outlet.span.until);
    };
    return std::ranges::any_of(scene.walls, changes_wall) || std::ranges::any_of(scene.outlets, changes_outlet);
}

double strongest_gravity(const Scene& scene) {
    double most = length(scene.world.gravity);
    for (const Vec3& gravity : scene.gravity_table.values) most = std::max(most, length(gravity));
    return most;
}

}  // namespace

bool is_allowed_stride(const GranularSettings& settings, const Walls& walls, std::uint32_t stride) {
    if (stride < 2 || stride > longest_stride) return stride == 1;
    return settings.stride_speeds.at(stride - 2) > 0 && steps_between_choices % stride == 0 &&
           (!walls.move() || walls.steps_in_plan() % stride == 0);
}

bool chooses_stride_at(const GranularSettings& settings, std::int64_t step, std::uint32_t stride) {
    return settings.stride_speeds[0] > 0 && step > 0 &&
           step % (stride > 1 ? steps_between_choices : steps_between_tries) == 0;
}

std::uint32_t choose_stride(const GranularSettings& settings, const Environment& environment, const Feeder& feeder,
                            SphereSystem& spheres) {
    const Clock& clock = environment.clock;
    if (!feeder.is_idle_until(spheres.steps() + steps_between_choices) ||
        has_change_ahead(environment.scene, clock, spheres.steps()))
        return 1;
    // The limits are for two spheres that meet head on, of which gravity speeds up only one.
    const double gained = strongest_gravity(environment.scene) * clock.seconds_at(steps_between_choices) / 2;
    double speed = spheres.top_speed();
    if (!(speed + gained <= settings.stride_speeds[0])) return 1;
    speed += spheres.top_wall_speed(steps_between_choices);
    // A bed under load is as stiff as an impact that goes as deep.
    const double overlap = spheres.deepest_overlap();
    for (std::uint32_t stride = longest_stride; stride > 1; --stride) {
        if (is_allowed_stride(settings, environment.walls, stride) &&
            speed + gained <= settings.stride_speeds.at(stride - 2) &&
            overlap <= settings.stride_overlaps.at(stride - 2))
            return stride;
    }
    return 1;
}

}  // namespace talus
