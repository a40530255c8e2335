#include "sim/solvers/sph/hydraulics.hpp"

#include "sim/model/fill/fluid_fill.hpp"
#include "sim/solvers/sph/step_plan.hpp"

namespace talus {
namespace {

// Over the time that a long wave takes through an absorber. Less lets it come back from the far end, and more turns it
// back at the ramp.
constexpr double absorbing_rate = 10;

// It has no faces along a periodic axis that it spans.
kernels::FluidBox fluid_box(const Box& box, const World& world) {
    kernels::FluidBox placed{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        placed.centre[axis] = static_cast<float>(world.wrap(box.centre())[axis] - world.box.min[axis]);
        placed.extent[axis] = spans_period(world, box, axis) ? 1e18F : static_cast<float>(box.size()[axis] / 2);
    }
    return placed;
}

// Waves come through the upright faces that have fluid before them.
kernels::FluidAbsorber absorber_of(const Absorber& absorber, const Scene& scene) {
    const World& world = scene.world;
    Box wet = Box::none();
    for (const Fluid& fluid : scene.fluids) {
        const Box own = bounds_of(fluid, scene);
        for (const Vec3& corner : {own.min, own.max}) wet.include(own.is_none() ? absorber.region.centre() : corner);
    }
    const Box box = part_in_world(absorber.region, world);
    const Vec3 gravity = settling_part(world.gravity, world);
    kernels::FluidAbsorber placed{fluid_box(box, world), {}, {}, 0};
    double ramp = length(box.size());
    double squared_speed = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        squared_speed += std::abs(gravity[axis]) * wet.size()[axis];
        if (std::abs(gravity[axis]) > 0.7 * length(gravity) || spans_period(world, box, axis)) continue;
        const double spacing = scene.fluids[0].spacing;
        const bool low = world.periodic[axis] || wet.min[axis] < box.min[axis] - spacing;
        const bool high = world.periodic[axis] || wet.max[axis] > box.max[axis] + spacing;
        const double own = box.size()[axis] / (low && high ? 2 : 1);
        placed.from_low[axis] = low ? static_cast<float>(1 / own) : 0;
        placed.from_high[axis] = high ? static_cast<float>(1 / own) : 0;
        if (low || high) ramp = std::min(ramp, own);
    }
    const double speed = squared_speed > 0 ? std::sqrt(squared_speed) : scene.sph.sound_speed.value_or(0) / 10;
    placed.rate = static_cast<float>(absorbing_rate * speed / ramp);
    return placed;
}

}  // namespace

Hydraulics::Hydraulics(Executor& executor, const Scene& scene)
    : absorbers_(executor.buffer<kernels::FluidAbsorber>("absorbers")),
      tailwaters_(executor.buffer<kernels::Tailwater>("tailwaters")) {
    std::vector<kernels::FluidAbsorber> all(scene.absorbers.size());
    for (std::size_t k = 0; k < all.size(); ++k) all[k] = absorber_of(scene.absorbers[k], scene);
    if (!all.empty()) executor.assign(absorbers_, all);
}

std::vector<Task> Hydraulics::tasks(const FluidState& s) const {
    std::vector<Task> all;
    if (absorbers_.size() > 0)
        all.push_back(kernel_task(s.cloud.place, "absorb waves", TALUS_KERNEL(absorb_waves),
                                  s.cloud.lanes(particle_grain), std::cref(s.step),
                                  static_cast<std::uint32_t>(absorbers_.size()), absorbers_, s.liquid_table,
                                  s.cloud.positions, s.flows, s.sums));
    const auto levels =
        std::ranges::count_if(s.scene.outlets, [](const Outlet& outlet) { return outlet.level.has_value(); });
    if (levels > 0)
        all.push_back(kernel_task(s.cloud.place, "tailwater", TALUS_KERNEL(press_with_tailwater),
                                  s.cloud.lanes(particle_grain), std::cref(s.step), static_cast<std::uint32_t>(levels),
                                  tailwaters_, s.liquid_table, s.cloud.positions, s.shifts, FACES_OF(s), s.sums));
    return all;
}

void Hydraulics::open_outlets(const FluidState& s, std::int64_t number) {
    const World& world = s.space.world;
    std::vector<kernels::Tailwater> all;
    std::vector<float> levels;
    for (const Outlet& outlet : s.scene.outlets) {
        if (!outlet.level) continue;
        const bool is_open =
            number >= steps_in(outlet.span.from, s.plan.tick) && number < steps_in(outlet.span.until, s.plan.tick);
        levels.push_back(is_open ? static_cast<float>(*outlet.level - world.box.min[2]) : -1e18F);
        all.push_back({fluid_box(bounds_of(outlet.region), world), levels.back()});
    }
    if (levels != std::exchange(levels_, levels)) s.executor.assign(tailwaters_, all);
}

// Each layer goes one spacing until the next is due, so the volume is exact.
void set_inlet_speed(FluidState& s, std::uint32_t fluid) {
    const Fluid& own = s.scene.fluids[fluid];
    if (own.hydrograph() == nullptr) return;
    const std::int64_t last = std::max<std::int64_t>(s.layers[fluid] - 1, 0);
    const double due = time_of_layer(own, last);
    const double next = time_of_layer(own, last + 1);
    const double speed = std::isfinite(next) ? own.spacing / (next - due)
                                             : own.hydrograph()->rate_at(due) / std::get<Inlet>(own.source).area();
    std::ranges::copy(narrowed(unit(own.velocity) * std::max(speed, 1e-6 * own.top_speed())),
                      std::begin(s.liquids[fluid].velocity));
    s.executor.assign(s.liquid_table, s.liquids);
}

void follow_hydrograph(FluidState& s, std::uint32_t fluid) {
    if (s.scene.fluids[fluid].hydrograph() == nullptr) return;
    const double before = length(vec_at(s.liquids[fluid].velocity));
    set_inlet_speed(s, fluid);
    s.executor.launch(
        s.cloud.place, "change inflow", TALUS_KERNEL(change_inflow), {s.cloud.places(), 4 * particle_grain}, fluid,
        static_cast<float>(length(vec_at(s.liquids[fluid].velocity)) / before), s.cloud.positions, s.flows);
}

}  // namespace talus
