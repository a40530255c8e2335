#include "sim/solvers/cloth/drag.hpp"

#include "kernels/world/wall_law.h"
#include "sim/geometry/collide/common.hpp"

namespace talus {
namespace {

// The stress on a smooth wall for each speed at that height.
double shear_for_speed(const Fluid& fluid, double height, double speed) {
    const auto lanes = [](double value) { return kernels::splat(static_cast<float>(value)); };
    return fluid.density / height *
           kernels::wall_viscosity(lanes(fluid.viscosity / fluid.density), lanes(speed), lanes(height), lanes(0))[0];
}

}  // namespace

ClothDrag::ClothDrag(const ClothRound& round, std::span<const ClothBall> balls, std::vector<Wetting> wettings)
    : duration_(round.duration), wettings_(std::move(wettings)) {
    if (wettings_.empty()) return;
    places_.assign(round.fabric.count(), NONE);
    std::vector<std::pair<double, Vec3>> sums;
    for (const Wetting& wetting : wettings_) {
        const ClothBall& ball = balls[wetting.ball];
        const Fluid& fluid = round.scene.fluids[ball.material - first_fluid_material];
        const double spacing = 2 * ball.radius;
        const double share =
            std::clamp((no_drag_beyond - wetting.height / spacing) / (no_drag_beyond - full_drag_within), 0.0, 1.0) *
            std::max(1 - wetting.aside / ball.radius, 0.0);
        const double speed = length(ball.velocity - wetting.point.of(round.velocities));
        const double area = 1 / (ball.inverse_mass * fluid.density * spacing);
        // The fluid takes it explicitly, with a step that has room for this much.
        drags_.push_back(
            std::min(share * area * shear_for_speed(fluid, std::max(wetting.height, 0.35 * spacing), speed),
                     0.5 / (ball.inverse_mass * ball.period)));
        flows_.push_back(ball.velocity);
        for (std::size_t k = 0; k < 3; ++k) {
            const double drag = drags_.back() * wetting.point.weights[k];
            if (static_cast<float>(drag) < 1e-30F) continue;
            std::uint32_t& place = places_[wetting.point.vertices[k]];
            if (place == NONE) {
                place = static_cast<std::uint32_t>(vertices.size());
                vertices.push_back({{}, 0, {}, wetting.point.vertices[k]});
                sums.emplace_back();
            }
            sums[place] = {sums[place].first + drag, sums[place].second + ball.velocity * drag};
        }
    }
    for (std::size_t k = 0; k < sums.size(); ++k) {
        vertices[k].drag = static_cast<float>(sums[k].first);
        collide::store(sums[k].second * (1 / sums[k].first), vertices[k].flow);
    }
}

void ClothDrag::hand_out(std::span<ClothBall> balls) const {
    for (std::size_t index = 0; index < wettings_.size(); ++index) {
        const ClothPoint& point = wettings_[index].point;
        Vec3 impulse{};
        for (std::size_t k = 0; k < 3; ++k) {
            if (places_[point.vertices[k]] == NONE) continue;
            const kernels::WetVertex& wet = vertices[places_[point.vertices[k]]];
            const Vec3 slid = (vec_at(wet.flow) - flows_[index]) * duration_ - vec_at(wet.impulse) * (1.0 / wet.drag);
            impulse = impulse + slid * (drags_[index] * point.weights[k]);
        }
        ClothBall& ball = balls[wettings_[index].ball];
        ball.impulse.force = ball.impulse.force + impulse;
        ball.velocity = ball.velocity + impulse * ball.inverse_mass;
    }
}

}  // namespace talus
