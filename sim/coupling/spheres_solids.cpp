#include "sim/coupling/spheres_solids.hpp"

#include "sim/coupling/cloth_nearness.hpp"

namespace talus {

TALUS_RECORD(SteadyLoad, id, load);

SpheresOnSolids::SpheresOnSolids(const Environment& environment, const SolidSteps& steps, SphereSystem& spheres,
                                 RigidSolver* rigid, const ClothSolver* cloth)
    : environment_(environment), steps_(steps), spheres_(spheres), rigid_(rigid), cloth_(cloth) {
    const double step = environment.clock.step;
    if (rigid != nullptr)
        on_bodies_.emplace(*environment.executor, environment.ranks, environment.scene, step, steps.substep(step));
}

bool SpheresOnSolids::has_strayed(std::span<const BodyView> bodies) const {
    if (listed_at_ != spheres_.rebuilds() || bodies.size() != listed_bodies_.size()) return true;
    for (std::size_t k = 0; k < bodies.size(); ++k) {
        const Pose& then = listed_bodies_[k].pose;
        const Vec3 turned = (bodies[k].pose.rotation * then.rotation.inverse()).v;
        if (length(environment_.scene.world.separation(bodies[k].pose.shift, then.shift)) +
                2 * length(turned) * bodies[k].reach() >
            steps_.skin)
            return true;
    }
    const bool cloth_has_moved = (environment_.clock.steps - 1) % steps_.period == 0;
    for (std::size_t k = 0; cloth_has_moved && k < listed_vertices_.size(); ++k) {
        const Vec3 way = cloth_->positions()[k] - listed_vertices_[k];
        if (dot(way, way) > steps_.skin * steps_.skin / 4) return true;
    }
    return false;
}

void SpheresOnSolids::relist(std::span<const BodyView> bodies) {
    const World& world = environment_.scene.world;
    // With room for a distance field, whose distances are not exact.
    const double margin = spheres_.max_travel() + 1.2 * steps_.skin;
    const BodyGrid grid(world, bodies);
    std::optional<ClothNearness> nearness;
    if (cloth_ != nullptr) nearness.emplace(*cloth_, world, margin + steps_.skin);
    spheres_.watch([&](const Vec3& centre, double radius) {
        bool near = nearness && nearness->is_within(centre, radius + margin);
        grid.for_each_near(centre, radius + margin, [&](std::uint32_t k) {
            near = near || bodies[k].is_within(world.separation(centre, bodies[k].pose.shift), radius + margin);
        });
        return near;
    });
    if (on_bodies_) on_bodies_->relist(spheres_.watched(), bodies, margin);
    listed_at_ = spheres_.rebuilds();
    listed_bodies_.assign(bodies.begin(), bodies.end());
    if (cloth_ != nullptr) listed_vertices_.assign(cloth_->positions().begin(), cloth_->positions().end());
}

bool SpheresOnSolids::meet(std::span<const BodyView> bodies) {
    const Clock& clock = environment_.clock;
    const bool is_stale = has_strayed(bodies);
    if (is_stale) relist(bodies);
    if (!is_stale && !on_bodies_ && !clock.ends_span(steps_.period)) return false;
    const std::vector<Wrench> reactions = find_loads(bodies, false);
    if (!on_bodies_) return true;
    // In the order of ranks, so that each gets the same bits.
    std::vector<SteadyLoad> own;
    for (std::size_t k = 0; k < bodies.size(); ++k) {
        if (reactions[k].force != Vec3{} || reactions[k].torque != Vec3{}) own.push_back({bodies[k].id, reactions[k]});
    }
    for (const auto& [id, load] : environment_.ranks.gather(own))
        rigid_->push(static_cast<std::uint32_t>(id), load * clock.step);
    return true;
}

std::vector<Wrench> SpheresOnSolids::find_loads(std::span<const BodyView> bodies, bool is_repeated) {
    near_ = spheres_.watched();
    loads_.assign(near_.size(), {});
    std::vector<Wrench> reactions(bodies.size());
    if (on_bodies_) on_bodies_->exchange(near_, bodies, spheres_.resolution(), is_repeated, loads_, reactions);
    return reactions;
}

void SpheresOnSolids::push_again(std::span<const BodyView> bodies) {
    relist(bodies);
    find_loads(bodies, true);
    push_spheres();
}

std::vector<ClothBall> SpheresOnSolids::balls() const {
    std::vector<ClothBall> all;
    all.reserve(near_.size());
    for (const WatchedSphere& sphere : near_) {
        // Each sphere of a clump counts with its own mass, since many of them may touch at once.
        const double density = environment_.scene.materials[sphere.material].density.value_or(HUGE_VAL);
        const double own = sphere_mass({.radius = sphere.radius, .density = density});
        all.push_back({sphere.id, sphere.position, sphere.velocity, sphere.spin, sphere.radius,
                       sphere.inverse_mass > 0 ? std::max(sphere.inverse_mass, 1 / own) : 0,
                       environment_.clock.seconds_at(steps_.period), sphere.material});
    }
    return balls_of_all(environment_.ranks, std::move(all));
}

void SpheresOnSolids::take_impulses(std::span<const ClothBall> balls) {
    cloth_loads_.clear();
    for (const ClothBall& ball : balls) {
        if (ball.impulse.force != Vec3{}) cloth_loads_.push_back({ball.key, ball.impulse * (1 / ball.period)});
    }
}

void SpheresOnSolids::push_spheres() {
    std::size_t k = 0;
    for (const auto& [id, load] : cloth_loads_) {
        while (k < near_.size() && near_[k].id < id) ++k;
        if (k < near_.size() && near_[k].id == id) loads_[k] = loads_[k] + load;
    }
    spheres_.push_watched(loads_);
}

void SpheresOnSolids::set_constants() {
    if (on_bodies_) on_bodies_->set_constants();
}

void SpheresOnSolids::serialize(const Archive& archive) {
    archive.list("cloth_loads", cloth_loads_);
    if (on_bodies_) on_bodies_->serialize(archive);
}

}  // namespace talus
