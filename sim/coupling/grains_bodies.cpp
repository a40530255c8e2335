#include "sim/coupling/grains_bodies.hpp"

#include "kernels/solvers/dem/rolling_cohesion.h"
#include "scheduler/parallel.hpp"
#include "sim/solvers/dem/pair_table.hpp"

namespace talus {
namespace {

// A body's contacts together have no more stiffness and damping than these shares of its mass, with its span as the
// unit of time. A body that turns about them answers several times as readily as its mass would.
constexpr double stiffest_for_body = 0.25;
constexpr double most_damping_for_body = 0.4;
// A face that is new to a sphere starts afresh, unless it looks more nearly the way of an old one than this.
constexpr double fresh_cosine = 0.98;

void set_lane(kernels::Vec& lanes, std::size_t lane, const Vec3& v) {
    const auto [x, y, z] = narrowed(v);
    lanes.x[lane] = x;
    lanes.y[lane] = y;
    lanes.z[lane] = z;
}

Vec3 vec_in_lane(const kernels::Vec& lanes, std::size_t lane) { return {lanes.x[lane], lanes.y[lane], lanes.z[lane]}; }

// The contact radius of a cohesive sphere under no load, which sets how wide a gap it holds across.
double adhesive_patch(const kernels::PairConstants& constants, double radius) {
    return constants.adhesion > 0 ? std::cbrt(std::pow(1.5 * constants.adhesion * radius, 2)) : 0;
}

// Those of the materials, or of softer ones where the contact's `share` of the body is too light for the body's step.
// The force that pulls it off stays the same.
kernels::PairConstants softened(kernels::PairConstants constants, bool hertzian, const WatchedSphere& sphere,
                                double overlap, double share, double span) {
    const double pressed = hertzian ? std::sqrt(sphere.radius * std::max(overlap, 0.0)) : 1;
    const double stiffest = stiffest_for_body * share / (span * span) / (1 + constants.unloading_excess);
    // Softening widens the patch that clings by its cube root.
    const double adhering =
        std::pow(stiffest / (constants.normal_stiffness * adhesive_patch(constants, sphere.radius)), 1.5);
    const double softening = std::min({1.0, stiffest / (constants.normal_stiffness * pressed), adhering});
    const auto scale = [](float& constant, double by) { constant *= static_cast<float>(by); };
    scale(constants.normal_stiffness, softening);
    scale(constants.adhesion, 1 / std::sqrt(softening));
    // A body turns about a contact more readily than it moves away from it.
    const double sideways = softening < 1 ? 2.0 / 7 * constants.normal_stiffness / constants.tangential_stiffness : 1;
    scale(constants.tangential_stiffness, sideways);
    const double patch = std::max(pressed, adhesive_patch(constants, sphere.radius));
    const double damping = constants.normal_damping * std::sqrt(softening * patch / (sphere.inverse_mass + 1 / share));
    const double easing = std::min(1.0, most_damping_for_body * share / (span * damping));
    scale(constants.normal_damping, easing * std::sqrt(softening));
    scale(constants.tangential_damping, easing * std::sqrt(sideways));
    return constants;
}

}  // namespace

struct SavedBodyContact {
    std::array<std::uint32_t, 2> ids;
    Vec3 spring;
    Vec3 turn;
    double memory;
    Vec3 normal;
};
TALUS_RECORD(SavedBodyContact, ids, spring, turn, memory, normal);

struct GrainsOnBodies::Law {
    std::vector<kernels::PairConstants> table;
    kernels::Step step;
    double widest_bridge;  // of a sphere of no radius
    double bridge_per_radius;

    bool clings() const { return step.cohesive != 0 || step.wet != 0; }
    double longest_bridge(double radius) const { return widest_bridge + bridge_per_radius * radius; }
};

GrainsOnBodies::GrainsOnBodies(Executor& executor, Ranks& ranks, const Scene& scene, double step, double span)
    : executor_(executor), ranks_(ranks), scene_(scene), step_(step), span_(span) {
    set_constants();
}

void GrainsOnBodies::set_constants() {
    Law law{pair_table(scene_), {}, 0, 0};
    choose_laws(scene_, law.step);
    for (const kernels::PairConstants& each : law.table) {
        law.widest_bridge = std::max<double>(law.widest_bridge, each.bridge_edge * each.bridge_length);
        law.bridge_per_radius =
            std::max<double>(law.bridge_per_radius, each.bridge_edge_per_radius * each.bridge_length);
    }
    law_ = std::make_shared<const Law>(std::move(law));
}

void GrainsOnBodies::relist(std::span<const WatchedSphere> spheres, std::span<const BodyView> bodies, double margin) {
    if (ranks_.are_several())
        adopt(ranks_.claim(histories(), [&](const SavedBodyContact& contact) {
            return std::ranges::binary_search(spheres, contact.ids[0], {}, &WatchedSphere::id);
        }));
    const BodyGrid grid(scene_.world, bodies);
    pairs_ = collect<Pair>(executor_, "list grain-body", spheres.size(), 512,
                           [&](std::uint32_t index, std::vector<Pair>& found) {
                               const WatchedSphere& sphere = spheres[index];
                               const std::size_t first = found.size();
                               const double reach = sphere.radius + margin + law_->longest_bridge(sphere.radius);
                               grid.for_each_near(sphere.position, reach, [&](std::uint32_t k) {
                                   const BodyView& body = bodies[k];
                                   const Vec3 arm = scene_.world.separation(sphere.position, body.pose.shift);
                                   if ((sphere.inverse_mass == 0 && body.mass == 0) ||
                                       std::ranges::count(std::span(found).subspan(first), k, &Pair::body) > 0 ||
                                       !body.is_within(arm, reach))
                                       return;
                                   Pair& pair = found.emplace_back(Pair{{sphere.id, body.id}, index, k});
                                   if (body.form->facets)
                                       pair.facets = {*body.form->facets, body.pose.rotation.inverse()(arm), reach};
                                   const auto old = std::ranges::lower_bound(pairs_, pair.ids, {}, &Pair::ids);
                                   if (old != pairs_.end() && old->ids == pair.ids)
                                       pair.contacts = std::move(old->contacts);
                               });
                               std::ranges::sort(std::span(found).subspan(first), {}, &Pair::body);
                           });
}

void GrainsOnBodies::measure(Pair& pair, const WatchedSphere& sphere, const BodyView& body, double resolution) const {
    std::vector<Contact>& contacts = pair.contacts;
    if (sphere.radius <= 0) return contacts.clear();
    double reach = sphere.radius + 3 * resolution;
    // The law tells when a contact that clings tears.
    if (law_->clings() && std::ranges::any_of(contacts, [](const Contact& each) { return each.memory != 0; }))
        reach += sphere.radius / 5 + law_->longest_bridge(sphere.radius);
    const Vec3 point = body.pose.rotation.inverse()(scene_.world.separation(sphere.position, body.pose.shift));
    thread_local std::vector<Boundary> faces;
    pair.facets.find_faces(point, reach, faces);
    // Of a mesh, that leaves only what has gone deep into it.
    if (faces.empty() && (pair.facets.empty() || !contacts.empty())) {
        const double most = body.form->facets ? 0 : reach;
        const Boundary surface = body.form->exact_boundary_at(point, most);
        if (surface.distance < most) faces.push_back(surface);
    }
    // Each face goes on with the contact that looked most nearly its way.
    contacts.resize(std::max(contacts.size(), faces.size()), {{pair.ids}});
    for (std::size_t k = 0; k < faces.size(); ++k) {
        const Vec3 normal = body.pose.rotation(faces[k].normal);
        const auto rest = std::span(contacts).subspan(k);
        const auto nearest = std::ranges::max_element(rest, {}, [&](const Contact& each) {
            return each.surface.normal == Vec3{} ? fresh_cosine : dot(each.surface.normal, normal);
        });
        std::swap(contacts[k], *nearest);
        contacts[k].surface = {faces[k].distance, normal};
    }
    contacts.resize(faces.size());
}

// The body is a wall with a mass. Each lane has constants of its own, so its number stands for the body's material.
void GrainsOnBodies::find_forces(std::span<const NearContact> batch, std::span<const WatchedSphere> spheres,
                                 std::span<const BodyView> bodies, std::span<const double> contacts, double resolution,
                                 bool is_repeated) const {
    using namespace kernels;
    Step step = law_->step;
    step.duration = static_cast<float>(step_);
    step.advance = is_repeated ? 0 : step.duration;
    step.materials = LANES;
    step.contact_range = HUGE_VALF;
    step.resolution = static_cast<float>(resolution);
    std::array<PairConstants, LANES> table{};
    kernels::ContactGeometry touch{};
    Motions self{{}, splat(1), {}, {}};
    Motions wall{{}, {}, {}, LANE_NUMBERS};
    real radius{};
    Vec spring{};
    RollingHistory rolled{};
    for (std::size_t lane = 0; lane < batch.size(); ++lane) {
        const Pair& pair = *batch[lane].pair;
        const Contact& contact = *batch[lane].contact;
        const WatchedSphere& sphere = spheres[pair.sphere];
        const double overlap = sphere.radius - contact.surface.distance;
        const BodyView& body = bodies[pair.body];
        const double share = body.mass > 0 ? body.mass / std::max(contacts[pair.body], 1.0) : HUGE_VAL;
        const double arm = sphere.radius - overlap / 2;
        const Vec3 at = scene_.world.separation(sphere.position, body.pose.shift) - contact.surface.normal * arm;
        table[lane] = law_->table[sphere.material * scene_.materials.size() + body.material];
        if (body.mass > 0) table[lane] = softened(table[lane], step.hertzian != 0, sphere, overlap, share, span_);
        touch.touching[lane] = law_->clings() || resolution > 0 || overlap > 0 ? -1 : 0;
        set_lane(touch.normal, lane, contact.surface.normal);
        touch.overlap[lane] = static_cast<float>(overlap);
        touch.arm[lane] = static_cast<float>(arm);
        radius[lane] = static_cast<float>(sphere.radius);
        set_lane(self.velocity, lane, sphere.velocity - body.velocity_at(at));
        set_lane(self.spin, lane, sphere.spin);
        set_lane(wall.spin, lane, body.spin);
        self.inverse_mass[lane] = static_cast<float>(sphere.inverse_mass + 1 / share);
        set_lane(spring, lane, contact.history.spring);
        set_lane(rolled.turn, lane, contact.history.turn);
        rolled.memory[lane] = contact.memory;
    }
    touch.radius = contact_radius(&step, touch.touching & (touch.overlap > 0.0F), radius, touch.overlap);
    const FullContact full = full_trial_forces(&step, table.data(), touch, radius, self, wall, spring, rolled);
    const ContactForce push = apply_friction(full.trial, touch.normal);
    const Loads loads = add_contact_force({zero_vec(), full.couple}, push, touch.arm);
    for (std::size_t lane = 0; lane < batch.size(); ++lane) {
        Contact& contact = *batch[lane].contact;
        contact.history.spring = vec_in_lane(push.spring, lane);
        contact.history.turn = vec_in_lane(full.rolled.turn, lane);
        contact.memory = full.rolled.memory[lane];
        contact.on_sphere = {vec_in_lane(loads.force, lane), vec_in_lane(loads.torque, lane)};
    }
}

void GrainsOnBodies::exchange(std::span<const WatchedSphere> spheres, std::span<const BodyView> bodies,
                              double resolution, bool is_repeated, std::span<Wrench> on_spheres,
                              std::span<Wrench> on_bodies) {
    // The distance to a body is rounded in proportion to its size.
    double widest = 0;
    for (const BodyView& body : resolution > 0 ? bodies : bodies.first(0)) widest = std::max(widest, body.reach());
    resolution += DISTANCE_ROUNDING * widest;
    for_items(executor_, "grain-body", pairs_.size(), 256, [&](std::uint32_t k) {
        Pair& pair = pairs_[k];
        measure(pair, spheres[pair.sphere], bodies[pair.body], resolution);
    });
    std::vector<double> contacts(bodies.size());
    std::vector<NearContact> near;
    for (Pair& pair : pairs_) {
        for (Contact& contact : pair.contacts) {
            near.push_back({&pair, &contact});
            if (contact.surface.distance < spheres[pair.sphere].radius ||
                (law_->step.cohesive != 0 && contact.memory != 0))
                ++contacts[pair.body];
        }
    }
    ranks_.reduce(contacts, Reduction::sum);
    for_items(executor_, "grain-body", (near.size() + LANES - 1) / LANES, 64, [&](std::size_t batch) {
        const auto rest = std::span(near).subspan(batch * LANES);
        find_forces(rest.first(std::min<std::size_t>(rest.size(), LANES)), spheres, bodies, contacts, resolution,
                    is_repeated);
    });
    for (const auto& [pair, contact] : near) {
        on_spheres[pair->sphere] = on_spheres[pair->sphere] + contact->on_sphere;
        Wrench& reaction = on_bodies[pair->body];
        reaction.add(contact->on_sphere.force * -1,
                     scene_.world.separation(spheres[pair->sphere].position, bodies[pair->body].pose.shift));
        reaction.torque = reaction.torque - contact->on_sphere.torque;
    }
}

std::vector<SavedBodyContact> GrainsOnBodies::histories() const {
    std::vector<SavedBodyContact> saved;
    for (const Pair& pair : pairs_) {
        for (const auto& [history, memory, surface, load] : pair.contacts)
            saved.push_back({history.ids, history.spring, history.turn, memory, surface.normal});
    }
    return saved;
}

void GrainsOnBodies::adopt(std::vector<SavedBodyContact> histories) {
    std::ranges::stable_sort(histories, {}, &SavedBodyContact::ids);
    pairs_.clear();
    for (const auto& [ids, spring, turn, memory, normal] : histories) {
        if (pairs_.empty() || pairs_.back().ids != ids) pairs_.push_back({ids});
        pairs_.back().contacts.push_back({{ids, spring, turn}, static_cast<float>(memory), {0, normal}});
    }
}

// The next list takes each to its sphere's rank.
void GrainsOnBodies::serialize(const Archive& archive) {
    if (!archive.is_loading()) return archive.from_each_rank([&] { archive.put("springs", histories()); });
    if (ranks_.is_first()) adopt(archive.all<SavedBodyContact>("springs"));
}

}  // namespace talus
