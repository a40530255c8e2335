#include "sim/coupling/light_bodies.hpp"

namespace talus {
namespace {

using Six = LightBody::Six;

Six joined(const Vec3& a, const Vec3& b) { return {a[0], a[1], a[2], b[0], b[1], b[2]}; }

void add_outer_product(std::array<Six, 6>& matrix, const Six& six, double weight) {
    for (std::size_t row = 0; row < 6; ++row) {
        for (std::size_t column = 0; column < 6; ++column) matrix[row][column] += weight * six[row] * six[column];
    }
}

// The matrix is positive definite, so it needs no pivots.
Six solved(std::array<Six, 6> matrix, Six right) {
    for (std::size_t k = 0; k < 6; ++k) {
        for (std::size_t row = 0; row < 6; ++row) {
            const double factor = row == k ? 0 : matrix[row][k] / matrix[k][k];
            for (std::size_t column = 0; column < 6; ++column) matrix[row][column] -= factor * matrix[k][column];
            right[row] -= factor * right[k];
        }
    }
    for (std::size_t k = 0; k < 6; ++k) right[k] /= matrix[k][k];
    return right;
}

// For each area. A compressible fluid answers with what sound crosses in a span. An incompressible one answers at once,
// with what lies within the size of the wet surface. Both have room to spare, since too much only softens the coupling.
double pressed_layer(const FluidState& fluid, double area) {
    const FluidSettings& settings = fluid.settings;
    return fluid.densest() * (settings.method == SphMethod::wcsph ? 1.8 * settings.sound_speed * fluid.plan.span()
                                                                  : 0.6 * std::sqrt(area) + settings.spacing);
}

// Likewise by shear: the viscous stress across half a spacing, and more than the law of the wall ever gives.
double stuck_layer(const FluidState& fluid) {
    const double viscosity =
        std::max<double>(std::ranges::max(fluid.liquids, {}, &kernels::FluidMaterial::viscosity).viscosity,
                         fluid.densest() * fluid.settings.least_viscosity);
    return 3 * viscosity * fluid.plan.span() / fluid.settings.spacing + 0.02 * fluid.densest() * fluid.settings.spacing;
}

}  // namespace

void LightBody::Sums::operator+=(const Sums& more) {
    load = load + more.load;
    last_load = last_load + more.last_load;
    area += more.area;
    facing = facing + more.facing;
    for (std::size_t k = 0; k < 36; ++k) {
        pressed[k / 6][k % 6] += more.pressed[k / 6][k % 6];
        stuck[k / 6][k % 6] += more.stuck[k / 6][k % 6];
    }
}

double LightBody::answering_mass(const FluidState& fluid, double area) {
    return (pressed_layer(fluid, area) + 2 * stuck_layer(fluid)) * area;
}

LightBody::LightBody(const BodyView& body, const Vec3& moments)
    : axes_(body.pose.rotation),
      inertia_(joined({body.mass, body.mass, body.mass}, moments)),
      speeds_(in_own_axes({body.velocity, body.spin})),
      is_particles_(body.is_particles) {
    own.id = body.id;
}

Six LightBody::in_own_axes(const Wrench& wrench) const {
    return joined(axes_.inverse()(wrench.force), axes_.inverse()(wrench.torque));
}

Wrench LightBody::in_world(const Six& six) const {
    return {axes_({six[0], six[1], six[2]}), axes_({six[3], six[4], six[5]})};
}

void LightBody::add(const WetPatch& patch) {
    const Vec3 arm = axes_.inverse()(patch.arm);
    const Vec3 normal = axes_.inverse()(patch.normal);
    own.area += patch.area;
    own.facing = own.facing + patch.normal * patch.area;
    add_outer_product(own.pressed, joined(normal, cross(arm, normal)), patch.area);
    for (const Vec3& axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}})
        add_outer_product(own.stuck, joined(axis, cross(arm, axis)), patch.area);
}

double LightBody::added(const Sums& sums, std::size_t row, std::size_t column) const {
    return pressed_layer_ * sums.pressed[row][column] + stuck_layer_ * sums.stuck[row][column];
}

// From how much of the expected net load there was. The fluid at a body that is held gets nothing back.
double LightBody::freedom(const Wrench& net, const Wrench& expected) const {
    const Six found = in_own_axes(net);
    const Six wanted = in_own_axes(expected);
    double common = 1e-300;
    double whole = 1e-300;
    for (std::size_t k = 0; k < 6; ++k) {
        common += found[k] * wanted[k] / inertia_[k];
        whole += wanted[k] * wanted[k] / inertia_[k];
    }
    return std::clamp(2 * common / whole, 0.0, 1.0);
}

BodyHistory LightBody::solve(const FluidState& fluid, const Sums& all, const BodyHistory* last) {
    pressed_layer_ = pressed_layer(fluid, all.area);
    stuck_layer_ = stuck_layer(fluid);
    Six momentum{};
    std::ranges::transform(speeds_, inertia_, momentum.begin(), std::multiplies());
    // The speeds of spheres are those of the half step before, carried on by the last load.
    const Wrench now = in_world(momentum) + all.last_load * (is_particles_ ? -fluid.plan.tick / 2 : 0);
    // Gravity, contacts and joints are taken to go on with their part of the last span's net load.
    const Wrench net = last != nullptr
                           ? (now + Wrench{last->momentum, last->angular_momentum} * -1) * (1 / fluid.plan.span())
                           : all.last_load + Wrench{vec_at(fluid.step.gravity) * inertia_[0], {}};
    Wrench others = all.last_load * -1;
    if (fluid.settings.method == SphMethod::dfsph) {
        // An incompressible fluid would hand a rebate straight back with its next load. It comes to the same to take
        // the body for held, so that the load is approached over several spans. But a body that lies on the surface
        // would then keep the acceleration from each particle that bumps it, and be thrown off. It keeps only half.
        const double lying = all.area > 0 ? length(all.facing) / all.area : 0;
        others = others + net * (0.5 * std::pow(lying, 4));
    } else {
        others = others + net;
        rebated_ = last != nullptr ? freedom(net, {last->force, last->torque}) : 1;
        // The body's own inertia bears as much of the answer as it can.
        double outweighed = 1;
        for (std::size_t k = 0; k < 6; ++k) outweighed = std::max(outweighed, added(all, k, k) / inertia_[k]);
        pressed_layer_ *= 1 - 1 / outweighed;
        stuck_layer_ *= 1 - 1 / outweighed;
    }
    std::array<Six, 6> mass{};
    for (std::size_t k = 0; k < 36; ++k)
        mass[k / 6][k % 6] = added(all, k / 6, k % 6) + (k % 7 == 0 ? inertia_[k / 6] : 0);
    acceleration_ = solved(mass, in_own_axes(all.load + others));
    std::ranges::transform(acceleration_, inertia_, momentum.begin(), std::multiplies());
    const Wrench expected = in_world(momentum);
    return {own.id, now.force, now.torque, expected.force, expected.torque};
}

Wrench LightBody::load() const {
    Six answer{};
    for (std::size_t k = 0; k < 36; ++k) answer[k / 6] -= added(own, k / 6, k % 6) * acceleration_[k % 6];
    return own.load + in_world(answer);
}

Vec3 LightBody::rebate(const WetPatch& patch) const {
    const auto [linear, angular] = in_world(acceleration_);
    const Vec3 there = linear + cross(angular, patch.arm);
    return (patch.normal * (pressed_layer_ * dot(there, patch.normal)) + there * stuck_layer_) *
           (patch.area * rebated_);
}

}  // namespace talus
