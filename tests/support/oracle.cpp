#include "tests/support/oracle.hpp"

#include <numbers>

namespace talus {
namespace {

Vec3 capped(const Vec3& a, double limit) { return length(a) > limit ? unit(a) * limit : a; }

Vec3 rotated_into(const Vec3& spring, const Vec3& normal) {
    const Vec3 flat = spring - normal * dot(spring, normal);
    return length(flat) > 0 ? unit(flat) * length(spring) : flat;
}

double mass_of(const Sphere& sphere) { return sphere.density * 4 / 3 * std::numbers::pi * std::pow(sphere.radius, 3); }

std::vector<std::pair<Plane, std::size_t>> planes_of(const Scene& scene) {
    std::vector<std::pair<Plane, std::size_t>> planes;
    for (const Wall& wall : scene.walls) {
        const auto* tank = std::get_if<Tank>(&wall.shape);
        if (tank == nullptr) planes.emplace_back(std::get<Plane>(wall.shape), wall.material);
        for (std::size_t axis = 0; tank != nullptr && axis < 3; ++axis) {
            if (scene.world.periodic[axis]) continue;
            Vec3 inward{};
            inward[axis] = 1;
            planes.emplace_back(Plane{tank->box.min, inward}, wall.material);
            if (axis < 2) planes.emplace_back(Plane{tank->box.max, inward * -1}, wall.material);
        }
    }
    return planes;
}

struct Law {
    double elastic;
    double tangential_stiffness;
    double normal_damping;
    double tangential_damping;
    double friction;
    double pull_off = 0;
    double tearing_gap = 0;
};

// By bisection between where the contact tears and the radius itself. 0 if it has torn.
double jkr_patch(double radius, double young, double work, double overlap) {
    const auto overlap_at = [&](double a) {
        return a * a / radius - std::sqrt(2 * std::numbers::pi * work * a / young);
    };
    double low = std::cbrt(std::numbers::pi * work * radius * radius / (8 * young));
    if (overlap < overlap_at(low)) return 0;
    double high = radius;
    for (int round = 0; round < 50; ++round) (overlap_at((low + high) / 2) < overlap ? low : high) = (low + high) / 2;
    return low;
}

double between(std::optional<double> a, std::optional<double> b, double unstated) {
    return std::sqrt(a.value_or(b.value_or(unstated)) * b.value_or(a.value_or(unstated)));
}

Law law_of(const Scene& scene, const Material& a, const Material& b, double radius, double mass, double overlap) {
    const double decrement = std::log(between(a.restitution, b.restitution, 0.5));
    const double beta = decrement / std::sqrt(decrement * decrement + std::numbers::pi * std::numbers::pi);
    const double friction = between(a.friction, b.friction, 0.5);
    if (!scene.contact.is_hertzian()) {
        const double k = scene.contact.stiffness.value_or(0);
        return {k * overlap, 2 * k / 7, -2 * beta * std::sqrt(k * mass), -2 * beta * std::sqrt(2 * k / 7 * mass),
                friction};
    }
    const auto soft = [](const Material& m) { return m.rigid ? 0 : 1 / m.young.value_or(0); };
    const double young = 1 / ((1 - a.poisson * a.poisson) * soft(a) + (1 - b.poisson * b.poisson) * soft(b));
    const double shear =
        0.5 / ((2 - a.poisson) * (1 + a.poisson) * soft(a) + (2 - b.poisson) * (1 + b.poisson) * soft(b));
    const double work = 2 * between(a.surface_energy, b.surface_energy, 0);
    const double patch =
        work > 0 ? jkr_patch(radius, young, work, overlap) : std::sqrt(radius * std::max(overlap, 0.0));
    const double cube = patch * patch * patch;
    const double factor = -2 * std::sqrt(5.0 / 6) * beta;
    return {4 * young * cube / (3 * radius) - std::sqrt(8 * std::numbers::pi * work * young * cube),
            8 * shear * patch,
            factor * std::sqrt(2 * young * patch * mass),
            factor * std::sqrt(8 * shear * patch * mass),
            friction,
            1.5 * std::numbers::pi * work * radius,
            0.75 * std::cbrt(std::pow(std::numbers::pi * work / young, 2) * radius)};
}

// On the dashpots, that many steps from where a contact begins or ends.
double end_weight(bool hertzian, double steps) {
    const double peak = hertzian ? 1.328 : 1.5;
    if (steps < 1) return peak * steps + (hertzian ? 0.4 * steps * (1 - steps) : 0);
    return steps < 2 ? std::lerp(peak, 1, steps - 1) : 1;
}

// Further than any cohesion holds, which spares most pairs the rest.
bool are_far_apart(const World& world, const Sphere& a, const Sphere& b) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double way = std::abs(a.position[axis] - b.position[axis]);
        const double reach = 2 * (a.radius + b.radius);
        if (way > reach && (!world.periodic[axis] || world.box.max[axis] - world.box.min[axis] - way > reach))
            return true;
    }
    return false;
}

}  // namespace

Census count_contacts(const Scene& scene, const std::vector<Sphere>& spheres, double large_radius, double margin) {
    Census census;
    for (std::size_t i = 0; i < spheres.size(); ++i) {
        const Sphere& a = spheres[i];
        for (std::size_t j = 0; j < i; ++j) {
            const Sphere& b = spheres[j];
            if ((a.fixed && b.fixed) || are_far_apart(scene.world, a, b)) continue;
            if (a.radius + b.radius - length(scene.world.separation(a.position, b.position)) <= margin) continue;
            const int large = (a.radius > large_radius ? 1 : 0) + (b.radius > large_radius ? 1 : 0);
            ++(large == 0 ? census.small_small : large == 1 ? census.large_small : census.large_large);
        }
        for (const auto& [plane, material] : planes_of(scene)) {
            if (!a.fixed && a.radius - dot(a.position - plane.point, plane.normal) > margin) ++census.wall;
        }
    }
    return census;
}

Oracle::Oracle(Scene scene) : scene_(std::move(scene)), step_(scene_.time.step.value_or(0)) {
    Notes notes;
    spheres_ = populate(scene_, notes).spheres;
    compute_forces(0);
}

// `other` is a wall if it has no radius. `apart` runs from its centre, or its nearest point, to sphere i.
void Oracle::push(std::size_t i, std::size_t j, const Sphere& other, const Vec3& apart, double advance, Springs& kept) {
    const Sphere& self = spheres_[i];
    const double overlap = self.radius + other.radius - length(apart);
    if (overlap <= 0 && (!scene_.contact.is_hertzian() || !springs_.contains({i, j}))) return;
    const bool wall = other.radius == 0;
    const double radius = wall ? self.radius : 1 / (1 / self.radius + 1 / other.radius);
    const double mass = other.fixed ? mass_of(self) : 1 / (1 / mass_of(self) + 1 / mass_of(other));
    const Law law =
        law_of(scene_, scene_.materials[self.material], scene_.materials[other.material], radius, mass, overlap);

    if (law.tangential_stiffness == 0) return;
    const Vec3 normal = unit(apart);
    const Vec3 velocity = self.velocity - other.velocity;
    const Vec3 half_normal = wall ? normal : unit(apart - velocity * (step_ / 2));
    const double arm = self.radius - overlap / 2;
    const Vec3 sliding = velocity - half_normal * dot(velocity, half_normal) -
                         cross(self.spin * arm + other.spin * (other.radius - overlap / 2), half_normal);
    const double travel = dot(velocity, half_normal) * step_;
    const double depth = travel > 0 ? overlap + law.tearing_gap : overlap > 0 ? overlap : HUGE_VAL;
    const double steps = depth / std::abs(travel);
    const double weight = end_weight(scene_.contact.is_hertzian(), steps);
    const double lag = 1 - weight * law.normal_damping * step_ / (4 * mass);
    const double pressing = law.elastic - weight * law.normal_damping * lag * dot(velocity, half_normal);
    const double in_contact = travel < 0 ? std::min(steps, 1.0) * advance : advance;
    const double load = std::max(pressing + 2 * law.pull_off, 0.0);
    const double limit = law.friction * load;
    Memory& memory = kept[{i, j}] = springs_[{i, j}];
    const Vec3 stretched = rotated_into(rotated_into(memory.slide, half_normal) + sliding * in_contact, normal);
    const bool has_history = contact_law_names()[scene_.contact.model] != "hooke";
    const Vec3 spring = memory.slide = has_history ? capped(stretched, limit / law.tangential_stiffness) : Vec3{};
    const Vec3 friction =
        capped(spring * -law.tangential_stiffness - sliding * (weight * law.tangential_damping), limit);
    forces_[i] = forces_[i] + normal * pressing + friction;
    torques_[i] = torques_[i] + cross(normal * -arm, friction);

    const double most = between(scene_.materials[self.material].rolling_friction,
                                scene_.materials[other.material].rolling_friction, 0) *
                        radius * load;
    const double stiffness = law.tangential_stiffness * radius * radius;
    const double damping = law.tangential_damping * radius * radius;
    const double twisting = dot(self.spin - other.spin, normal);
    const Vec3 rolling = self.spin - other.spin - normal * twisting;
    memory.roll = capped(rotated_into(memory.roll, normal) + rolling * advance, most / stiffness);
    memory.twist = std::clamp(memory.twist + twisting * advance, -most / stiffness, most / stiffness);
    torques_[i] = torques_[i] - capped(memory.roll * stiffness + rolling * damping, most) -
                  normal * std::clamp(memory.twist * stiffness + twisting * damping, -most, most);
}

void Oracle::compute_forces(double advance) {
    forces_.assign(spheres_.size(), {});
    torques_.assign(spheres_.size(), {});
    Springs kept;
    const auto planes = planes_of(scene_);
    for (std::size_t i = 0; i < spheres_.size(); ++i) {
        if (spheres_[i].fixed) continue;
        std::size_t j = 0;
        for (; j < spheres_.size(); ++j) {
            if (j != i && !are_far_apart(scene_.world, spheres_[i], spheres_[j]))
                push(i, j, spheres_[j], scene_.world.separation(spheres_[i].position, spheres_[j].position), advance,
                     kept);
        }
        for (const auto& [plane, material] : planes) {
            const Sphere wall{.material = static_cast<std::uint16_t>(material), .fixed = true};
            push(i, j++, wall, plane.normal * dot(spheres_[i].position - plane.point, plane.normal), advance, kept);
        }
    }
    springs_ = std::move(kept);
}

void Oracle::kick() {
    for (std::size_t i = 0; i < spheres_.size(); ++i) {
        Sphere& sphere = spheres_[i];
        if (sphere.fixed) continue;
        sphere.velocity = sphere.velocity + (forces_[i] * (1 / mass_of(sphere)) + scene_.world.gravity) * (step_ / 2);
        sphere.spin = sphere.spin + torques_[i] * (step_ / 2 / (0.4 * mass_of(sphere) * sphere.radius * sphere.radius));
    }
}

void Oracle::step() {
    kick();
    for (Sphere& sphere : spheres_) sphere.position = scene_.world.wrap(sphere.position + sphere.velocity * step_);
    compute_forces(step_);
    kick();
}

}  // namespace talus
