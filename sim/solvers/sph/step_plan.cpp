#include "sim/solvers/sph/step_plan.hpp"

namespace talus {
namespace {

constexpr double travel_in_open = 4;  // spacings
// No particle of an incompressible fluid goes further in a step, since it would outrun its faces.
constexpr double longest_travel = 1.2;
// Of a pair, over the density and the square of the smoothing length, and times the step.
constexpr double stable_damping = 0.4;
constexpr std::int64_t steps_of_ordering = 200;

double step_share(const FluidState& s) { return s.step.has_grains != 0 ? step_share_among_grains(s.settings) : 1; }

kernels::FluidSpeeds speeds_in(const FluidProgress& progress) {
    kernels::FluidSpeeds speeds{static_cast<float>(progress.speed * progress.speed), {}};
    for (std::size_t axis = 0; axis < 3 && !progress.velocities.is_none(); ++axis)
        speeds.range[axis] = narrowed(progress.velocities.max)[axis] - narrowed(progress.velocities.min)[axis];
    return speeds;
}

// Whether one opens or closes after the one step of the run and by the other.
bool outlets_change(const FluidState& state, std::int64_t after, std::int64_t number) {
    const auto is_between = [&](double time) {
        const std::int64_t step = steps_in(time, state.plan.tick);
        return step > after && step <= number;
    };
    return std::ranges::any_of(state.scene.outlets, [&](const Outlet& outlet) {
        return is_between(outlet.span.from) || is_between(outlet.span.until);
    });
}

}  // namespace

StepMoment begin_step(const FluidState& state, FluidProgress& progress, double left) {
    const FluidPlan& plan = state.plan;
    const bool starts_span = left == 0;
    if (starts_span) ++progress.spans;
    left = progress.pieces == 1 ? 0 : (left > 0 ? left : plan.span()) - progress.next;
    const double time = static_cast<double>(progress.spans) * plan.span() - left;
    return {left, time, steps_in(time, plan.tick), starts_span};
}

void take_gravity(const FluidState& state, kernels::FluidStep& step, double time) {
    const Vec3 gravity = state.scene.gravity_at(time);
    std::ranges::copy(narrowed(gravity), std::begin(step.gravity));
    std::ranges::copy(narrowed(settling_part(gravity, state.space.world)), std::begin(step.settling));
}

void plan_next_step(const FluidState& state, FluidProgress& progress, kernels::FluidStep& step,
                    const StepMoment& moment) {
    const FluidSettings& settings = state.settings;
    const double span = moment.left > 0 ? moment.left : state.plan.span();
    const double stable =
        settings.stable_step(std::max(progress.speed + progress.wall_speed, planned_speed(state))) * step_share(state);
    const double pieces = std::ceil(span / stable * (1 - 1e-9));
    progress.pieces = std::llround(pieces);
    const double last = std::exchange(progress.next, span / pieces);
    step.drift = static_cast<float>(last);
    step.next = static_cast<float>(progress.next);
    step.kick = static_cast<float>((last + progress.next) / 2);
    step.top_speed = settings.method == SphMethod::dfsph
                         ? static_cast<float>(longest_travel * settings.spacing / progress.next)
                         : 1e18F;
    step.most_damping =
        static_cast<float>(stable_damping * std::pow(settings.support / 2, 2) / (progress.next * state.space.quantum));
    step.ordering = progress.steps < steps_of_ordering ? 1 : 0;
    step.speeds = speeds_in(progress);
    step.fresh_share = last == 0 ? 0 : static_cast<float>(-std::expm1(-last / settings.averaging_time));
    take_gravity(state, step, moment.time);
}

std::pair<double, double> speeds_with_same_plan(const FluidState& state, const FluidProgress& progress) {
    const auto pieces = static_cast<double>(progress.pieces);
    const auto speed_for = [&](double count) {
        return state.settings.fastest_in_step(progress.next * pieces / count / step_share(state));
    };
    const double margin = 1e-3 * planned_speed(state);
    const double least = pieces > 1 ? speed_for(pieces - 1) + margin : 0;
    return {least > planned_speed(state) ? least : 0,
            std::min(speed_for(pieces), runaway_speed * planned_speed(state)) - margin};
}

double spread_of(const FluidProgress& progress) { return kernels::spread_of(speeds_in(progress)); }

double most_travel(const FluidState& state) {
    const bool open = state.scene.walls.empty() && state.scene.outlets.empty() && !state.migration;
    return (open ? travel_in_open : travel_at_walls) * state.settings.spacing;
}

bool lists_expire(const FluidState& state, std::int64_t number) {
    const std::int64_t built_at = state.progress.built_at;
    return state.settings.skin == 0 || state.walls.change_between(built_at, number) ||
           outlets_change(state, built_at, number);
}

bool are_lists_stale(const FluidState& state) {
    const FluidProgress& progress = state.progress;
    const World& world = state.space.world;
    bool stale = progress.closing > state.settings.skin || progress.travel > most_travel(state);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        stale = stale || (!world.periodic[axis] && (progress.occupied.min[axis] < world.box.min[axis] ||
                                                    progress.occupied.max[axis] > world.box.max[axis]));
    }
    return stale;
}

double time_of_layer(const Fluid& fluid, std::int64_t layer) {
    const auto& inlet = std::get<Inlet>(fluid.source);
    const double travel = (static_cast<double>(layer) + 0.5) * fluid.spacing;
    if (inlet.discharge.empty()) return inlet.span.from + travel / length(fluid.velocity);
    return inlet.discharge.time_of(inlet.discharge.amount_at(inlet.span.from) + travel * inlet.area());
}

std::optional<double> layer_due(const Fluid& fluid, std::int64_t layer) {
    const auto* inlet = std::get_if<Inlet>(&fluid.source);
    if (inlet == nullptr) return std::nullopt;
    const double due = time_of_layer(fluid, layer);
    return due <= inlet->span.until ? std::optional(due) : std::nullopt;
}

}  // namespace talus
