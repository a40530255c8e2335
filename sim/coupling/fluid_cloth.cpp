#include "sim/coupling/fluid_cloth.hpp"

#include "scheduler/parallel.hpp"
#include "sim/coupling/cloth_nearness.hpp"
#include "sim/solvers/cloth/drag.hpp"
#include "sim/solvers/sph/state.hpp"

namespace talus {
namespace {

// Where each ball's particle is, or NONE. Ranks hold only some, and a checkpoint of theirs keeps no places.
std::vector<std::uint32_t> places_of(FluidState& s, std::span<const ClothBall> balls) {
    const auto ids = s.executor.read(s.cloud.ids);
    std::vector<std::uint32_t> places(balls.size());
    std::ranges::transform(balls, places.begin(), &ClothBall::place);
    const auto is_placed = [&](const ClothBall& ball) {
        return ball.place < ids.size() && first_fluid_key + ids[ball.place] == ball.key;
    };
    if (std::ranges::all_of(balls, is_placed)) return places;
    std::ranges::fill(places, NONE);
    for (std::uint32_t i = 0; i < ids.size(); ++i) {
        const auto ball = std::ranges::lower_bound(balls, first_fluid_key + ids[i], {}, &ClothBall::key);
        if (ids[i] != NONE && ball != balls.end() && ball->key == first_fluid_key + ids[i])
            places[static_cast<std::size_t>(ball - balls.begin())] = i;
    }
    return places;
}

void push_fluid(FluidState& s, std::span<const ClothBall> balls) {
    if (balls.empty()) return;
    const std::vector<std::uint32_t> places = places_of(s, balls);
    const auto flows = s.executor.write(s.flows);
    for (std::size_t k = 0; k < balls.size(); ++k) {
        if (places[k] == NONE) continue;
        Vec3 velocity{};
        for (std::size_t axis = 0; axis < 3; ++axis)
            velocity[axis] = flows[places[k]].velocity[axis] +=
                static_cast<float>(balls[k].impulse.force[axis] * balls[k].inverse_mass);
        s.progress.velocities.include(velocity);
        s.progress.speed = std::max(s.progress.speed, length(velocity));
    }
    s.progress.velocities = s.ranks.around(s.progress.velocities);
    s.progress.speed = s.ranks.most(s.progress.speed);
}

// By key.
std::vector<ClothBall> fluid_near_cloth(FluidState& s, const ClothSolver& cloth) {
    const double spacing = s.settings.spacing;
    const double span = s.plan.span();
    const double reach = no_drag_beyond * spacing + 2 * s.progress.speed * span;
    // Its contacts do not spin it, so they can be stiffer than a grain's, unless their push comes a drift late.
    const double period = (s.settings.method == SphMethod::dfsph ? 1.3 : 0.7) * span;
    const ClothNearness nearness(cloth, s.space.world, reach);
    const auto ids = s.executor.read(s.cloud.ids);
    const auto positions = s.executor.read(s.cloud.positions);
    const auto flows = s.executor.read(s.flows);
    std::vector<ClothBall> balls = collect<ClothBall>(
        s.executor, "fluid-cloth", ids.size(), 512, [&](std::uint32_t i, std::vector<ClothBall>& found) {
            const Vec3 position = s.space.world.wrap(s.space.position_of(positions[i].at));
            const std::uint32_t tag = kernels::tag_of(&positions[i]);
            if (ids[i] == NONE || s.is_ghost(i) || (tag & DRIVEN_BIT) != 0 || !nearness.is_within(position, reach))
                return;
            const kernels::FluidMaterial& liquid = s.liquids[tag & FLUID_BITS];
            const Vec3 velocity{flows[i].velocity[0], flows[i].velocity[1], flows[i].velocity[2]};
            found.push_back({first_fluid_key + ids[i],
                             position,
                             velocity,
                             {},
                             spacing / 2,
                             1 / (liquid.density * liquid.volume * spacing * spacing * spacing),
                             period,
                             first_fluid_material + (tag & FLUID_BITS),
                             i});
        });
    std::ranges::sort(balls, {}, &ClothBall::key);
    return balls_of_all(s.ranks, std::move(balls));
}

class ImmersedCloth final : public Immersed {
public:
    ImmersedCloth(FluidState& fluid, const ClothSolver& cloth, std::vector<ClothBall>& balls)
        : fluid_(fluid), cloth_(cloth), balls_(balls) {}

    // An incompressible fluid must not move by a push that its pressure has not answered, or it is crushed bit by bit.
    void begin_span() override {
        if (fluid_.settings.method != SphMethod::dfsph) push_fluid(fluid_, balls_);
    }
    void after_first_drift() override {
        if (fluid_.settings.method == SphMethod::dfsph) push_fluid(fluid_, balls_);
    }
    void end_span() override { balls_ = fluid_near_cloth(fluid_, cloth_); }

    void serialize(const Archive&) override {}

private:
    FluidState& fluid_;
    const ClothSolver& cloth_;
    std::vector<ClothBall>& balls_;
};

}  // namespace

std::unique_ptr<Immersed> immersed_cloth(FluidSolver& fluid, const ClothSolver& cloth, std::vector<ClothBall>& balls) {
    return std::make_unique<ImmersedCloth>(fluid.state(), cloth, balls);
}

}  // namespace talus
