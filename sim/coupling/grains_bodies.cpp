#include "sim/coupling/grains_bodies.hpp"

#include "kernels/dem/grip.h"
#include "scheduler/parallel.hpp"

namespace talus {
namespace {

// A body's contacts together have no more stiffness and damping than these shares of its mass, with its span as the
// unit of time. A body that turns about them answers several times as readily as its mass would.
constexpr double stiffest_for_body = 0.25;
constexpr double most_damping_for_body = 0.4;

Vec3 at_most(const Vec3& v, double most) { return dot(v, v) > most * most ? v * (most / length(v)) : v; }

}  // namespace

GrainsOnBodies::GrainsOnBodies(Executor& executor, const Scene& scene, double step, double span)
    : executor_(executor), scene_(scene), step_(step), span_(span) {
    set_constants();
}

void GrainsOnBodies::set_constants() {
    const std::size_t count = scene_.materials.size();
    table_.resize(count * count);
    damping_ratios_.resize(table_.size());
    for (std::size_t k = 0; k < table_.size(); ++k) {
        table_[k] = pair_properties(scene_, k / count, k % count);
        damping_ratios_[k] = damping_ratio(table_[k].restitution);
    }
}

void GrainsOnBodies::relist(std::span<const WatchedSphere> spheres, std::span<const BodyView> bodies, double margin) {
    const BodyGrid grid(scene_.world, bodies);
    const auto ids_of = [](const Pair& pair) { return pair.rub.ids; };
    pairs_ = collect<Pair>(
        executor_, "list grain-body", spheres.size(), 512, [&](std::uint32_t index, std::vector<Pair>& found) {
            const WatchedSphere& sphere = spheres[index];
            const std::size_t first = found.size();
            const double reach = sphere.radius + margin;
            grid.for_each_near(sphere.position, reach, [&](std::uint32_t k) {
                const BodyView& body = bodies[k];
                if ((sphere.inverse_mass == 0 && body.mass == 0) ||
                    std::ranges::count(std::span(found).subspan(first), k, &Pair::body) > 0 ||
                    body.boundary_at(scene_.world.separation(sphere.position, body.pose.shift), reach).distance >=
                        reach)
                    return;
                const Rub fresh{{sphere.id, body.id}};
                const auto old = std::ranges::lower_bound(pairs_, fresh.ids, {}, ids_of);
                const bool known = old != pairs_.end() && old->rub.ids == fresh.ids;
                found.push_back({known ? old->rub : fresh, index, k, known ? old->overlap : 0});
            });
            std::ranges::sort(std::span(found).subspan(first), {}, &Pair::body);
        });
}

void GrainsOnBodies::measure(Pair& pair, const WatchedSphere& sphere, const BodyView& body, double resolution) const {
    const double last = std::exchange(pair.overlap, 0);
    if (sphere.radius <= 0) return;
    if (resolution > 0) resolution += DISTANCE_ROUNDING * (sphere.radius + body.reach());
    const Vec3 arm = scene_.world.separation(sphere.position, body.pose.shift);
    pair.surface = body.boundary_at(arm, sphere.radius + 3 * resolution);
    if (pair.surface.distance >= sphere.radius + 3 * resolution) return;
    pair.overlap = sphere.radius - pair.surface.distance;
    if (resolution == 0) return;
    const auto in_lanes = [](double value) { return kernels::splat(static_cast<float>(value)); };
    const double closing = dot(body.velocity_at(arm) - sphere.velocity, pair.surface.normal) * step_;
    pair.overlap =
        kernels::integrated_overlap(in_lanes(pair.overlap), in_lanes(resolution), in_lanes(last), in_lanes(closing))[0];
}

void GrainsOnBodies::press(Pair& pair, const WatchedSphere& sphere, const BodyView& body, double contacts) const {
    const Vec3 arm = scene_.world.separation(sphere.position, body.pose.shift);
    const Boundary& surface = pair.surface;
    const double overlap = pair.overlap;
    Rub& rub = pair.rub;
    const Vec3& normal = surface.normal;
    const std::size_t materials = sphere.material * scene_.materials.size() + body.material;
    const PairProperties& properties = table_[materials];
    const bool hertzian = scene_.contact.model == ContactModel::hertz_mindlin;
    const double patch = std::sqrt(sphere.radius * overlap);
    const double own = hertzian ? 4.0 / 3 * properties.young * patch : scene_.contact.stiffness.value_or(0);
    const double share = body.mass > 0 ? body.mass / contacts : HUGE_VAL;
    const double stiffness = std::min(own, stiffest_for_body * share / (span_ * span_));
    const double sideways =
        stiffness * (hertzian && stiffness == own ? 6 * properties.shear / properties.young : 2.0 / 7);
    const double mass = 1 / (sphere.inverse_mass + 1 / share);
    const double damping = std::min(2 * damping_ratios_[materials] * std::sqrt(mass * (hertzian ? 5.0 / 6 : 1)),
                                    most_damping_for_body * share / (span_ * std::sqrt(stiffness)));

    const Vec3 lever = normal * -surface.distance;
    const Vec3 velocity = sphere.velocity + cross(sphere.spin, lever) - body.velocity_at(arm + lever);
    const Vec3 sliding = velocity - normal * dot(velocity, normal);
    const double pressing =
        stiffness * overlap - damping * std::sqrt(stiffness * (hertzian ? 1.5 : 1)) * dot(velocity, normal);
    const double limit = properties.friction * std::max(pressing, 0.0);
    rub.spring = at_most(rub.spring - normal * dot(rub.spring, normal) + sliding * step_, limit / sideways);
    const Vec3 friction = at_most(rub.spring * -sideways - sliding * (damping * std::sqrt(sideways)), limit);
    const Vec3 turning = sphere.spin - body.spin;
    rub.rolling = at_most(rub.rolling - turning * (0.25 * sideways * sphere.radius * sphere.radius * step_),
                          properties.rolling_friction * sphere.radius * std::max(pressing, 0.0));
    pair.on_sphere = {normal * pressing + friction, cross(lever, friction) + rub.rolling};
}

void GrainsOnBodies::exchange(std::span<const WatchedSphere> spheres, std::span<const BodyView> bodies,
                              double resolution, std::span<Wrench> on_spheres, std::span<Wrench> on_bodies) {
    for_items(executor_, "grain-body", pairs_.size(), 256, [&](std::uint32_t k) {
        Pair& pair = pairs_[k];
        measure(pair, spheres[pair.sphere], bodies[pair.body], resolution);
        if (pair.overlap <= 0) pair.rub.spring = pair.rub.rolling = {};
    });
    std::vector<double> contacts(bodies.size());
    for (const Pair& pair : pairs_) contacts[pair.body] += pair.overlap > 0 ? 1 : 0;
    for_items(executor_, "grain-body", pairs_.size(), 512, [&](std::uint32_t k) {
        Pair& pair = pairs_[k];
        if (pair.overlap > 0) press(pair, spheres[pair.sphere], bodies[pair.body], contacts[pair.body]);
    });
    for (const Pair& pair : pairs_) {
        if (pair.overlap <= 0) continue;
        on_spheres[pair.sphere] = on_spheres[pair.sphere] + pair.on_sphere;
        Wrench& reaction = on_bodies[pair.body];
        reaction.add(pair.on_sphere.force * -1,
                     scene_.world.separation(spheres[pair.sphere].position, bodies[pair.body].pose.shift));
        reaction.torque = reaction.torque - pair.on_sphere.torque;
    }
}

void GrainsOnBodies::save(const StateSink& put) const {
    std::vector<Rub> rubs;
    std::vector<double> overlaps;
    for (const Pair& pair : pairs_) {
        if (pair.overlap == 0) continue;
        rubs.push_back(pair.rub);
        overlaps.push_back(pair.overlap);
    }
    put_records(put, "springs", rubs);
    put_records(put, "overlaps", overlaps);
}

void GrainsOnBodies::restore(const StateSource& saved) {
    for (const Rub& rub : get_records<Rub>(saved, "springs")) pairs_.push_back({rub});
    const std::vector<double> overlaps = get_records<double>(saved, "overlaps");
    for (std::size_t k = 0; k < std::min(overlaps.size(), pairs_.size()); ++k) pairs_[k].overlap = overlaps[k];
}

}  // namespace talus
