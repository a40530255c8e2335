#include "sim/coupling/solids.hpp"

#include <fmt/core.h>

#include "sim/coupling/cloth_nearness.hpp"
#include "sim/model/continuum_settings.hpp"
#include "sim/model/fluid_settings.hpp"
#include "sim/model/rigid_settings.hpp"
#include "sim/model/time_step.hpp"

namespace talus {
namespace {

constexpr double longest_default_step = 2e-3;
// An impact of spheres lasts 30 steps or more.
constexpr double most_ticks = 8;

std::vector<BodyView> moved_on(std::vector<BodyView> bodies, double seconds) {
    if (seconds > 0)
        std::ranges::transform(bodies, bodies.begin(), [&](const BodyView& body) { return body.after(seconds); });
    return bodies;
}

StateSink under(const char* prefix, const StateSink& put) {
    return [prefix, &put](const std::string& name, std::span<const std::uint32_t> words) { put(prefix + name, words); };
}

StateSource under(const char* prefix, const StateSource& get) {
    return [prefix, &get](const std::string& name) { return get(prefix + name); };
}

}  // namespace

void plan_for_solids(const Scene& scene, GranularSettings& settings, Notes& notes) {
    if (!scene.has_solids()) return;
    double longest = std::min(longest_default_step, usual_rigid_step(scene));
    if (!scene.cloths.empty()) {
        const Fabric fabric(scene);
        const double substep = fabric.longest_substep();
        longest = std::min(longest, longest_span_on_cloth(scene, substep));
        if (substep < 1e-6)
            notes.push_back(
                fmt::format("{}: the cloths need substeps of {:.2g} s, which is slow; lower stretch or bending, or use "
                            "larger triangles of even size",
                            scene.cloths[0].origin.text(), substep));
    }
    if (!scene.time.step) settings.step = std::min(settings.step, rounded_down(longest));
}

Solids::Solids(const Setting& setting, const GranularSettings& settings, Notes& notes) : setting_(setting) {
    const Scene& scene = setting.scene;
    double longest = HUGE_VAL;
    if (!scene.cloths.empty()) {
        cloth_ = std::make_unique<ClothSolver>(setting.executor, scene, cloth_plan());
        longest = longest_span_on_cloth(scene, cloth_->fabric().longest_substep());
    }
    pace_.slack = settings.typical_radius;
    pace_.parts = std::llround(std::max(std::ceil(tick() / longest), 1.0));
    longest = std::min(longest, usual_rigid_step(scene));
    if (!scene.fluids.empty()) longest = std::min(longest, fluid_settings(scene).planned_step());
    if (!scene.continua.empty()) longest = std::min(longest, usual_continuum_step(scene));
    // A sphere that falls through the world sinks into a cloth by a small part of its radius.
    const double speed = 1 + std::sqrt(2 * length(scene.world.gravity) * length(scene.world.box.size()));
    if (cloth_) longest = std::min(longest, 0.1 * settings.radius_min / speed);
    if (scene.has_spheres()) pace_.ticks = static_cast<std::int64_t>(std::clamp(longest / tick(), 1.0, most_ticks));
    if (!scene.has_exact_bodies()) return;
    rigid_ = std::make_unique<RigidSolver>(setting.executor, scene, rigid_plan(), notes);
    if (scene.has_spheres()) grains_.emplace(setting.executor, scene, tick(), span());
    see_bodies();
}

Solids::Solids(const Setting& setting, const StateSource& saved)
    : setting_(setting),
      pace_(get_records<Pace>(saved, "pace", 1)[0]),
      wet_balls_(get_records<ClothBall>(saved, "wet_balls")),
      cloth_loads_(get_records<HeldLoad>(saved, "cloth_loads")) {
    const Scene& scene = setting.scene;
    require(
        pace_.ticks > 0 && pace_.ticks <= INT32_MAX && pace_.parts > 0 && pace_.parts <= INT32_MAX && pace_.slack >= 0,
        "solids.pace");
    for (const ClothBall& ball : wet_balls_)
        require(ball.is_fluid() && ball.period > 0 && are_sane(ball.position, ball.velocity) && !scene.fluids.empty() &&
                    is_within(ball.radius, 0, scene.fluids[0].spacing),
                "solids.wet_balls");
    if (!scene.cloths.empty())
        cloth_ = std::make_unique<ClothSolver>(setting.executor, scene, cloth_plan(), under("cloth.", saved));
    on_cloth_.restore(saved);
    if (!scene.has_exact_bodies()) return;
    rigid_ = std::make_unique<RigidSolver>(setting.executor, scene, rigid_plan(), under("rigid.", saved));
    if (scene.has_spheres()) grains_.emplace(setting.executor, scene, tick(), span()).restore(saved);
    see_bodies();
}

void Solids::save(const StateSink& put) {
    put_records(put, "pace", std::array{pace_});
    put_records(put, "wet_balls", wet_balls_);
    put_records(put, "cloth_loads", cloth_loads_);
    if (cloth_) on_cloth_.save(put);
    if (cloth_) cloth_->save(under("cloth.", put));
    if (rigid_) rigid_->save(under("rigid.", put));
    if (grains_) grains_->save(put);
}

RigidPlan Solids::rigid_plan() const {
    return {setting_.place, span(), setting_.first_id, wall_poses_of(setting_.spheres)};
}

ClothPlan Solids::cloth_plan() const {
    return {setting_.place, setting_.first_id + static_cast<std::uint32_t>(setting_.scene.body_count()),
            wall_poses_of(setting_.spheres)};
}

void Solids::see_bodies() {
    if (grains_ || cloth_) bodies_ = rigid_->views();
}

std::vector<BodyView> Solids::bodies() const {
    const double lag = static_cast<double>(setting_.spheres->steps() % pace_.ticks) * tick();
    return moved_on(grains_ || cloth_ || !rigid_ ? bodies_ : rigid_->views(), lag);
}

bool Solids::has_strayed(std::span<const BodyView> bodies) const {
    if (listed_at_ != setting_.spheres->rebuilds() || bodies.size() != listed_bodies_.size()) return true;
    for (std::size_t k = 0; k < bodies.size(); ++k) {
        const Pose& then = listed_bodies_[k].pose;
        const Vec3 turned = (bodies[k].pose.rotation * then.rotation.inverse()).v;
        if (length(setting_.scene.world.separation(bodies[k].pose.shift, then.shift)) +
                2 * length(turned) * bodies[k].reach() >
            pace_.slack)
            return true;
    }
    const bool cloth_has_moved = (setting_.spheres->steps() - 1) % pace_.ticks == 0;
    for (std::size_t k = 0; cloth_has_moved && k < listed_vertices_.size(); ++k) {
        const Vec3 way = cloth_->positions()[k] - listed_vertices_[k];
        if (dot(way, way) > pace_.slack * pace_.slack / 4) return true;
    }
    return false;
}

bool Solids::watch_spheres(std::span<const BodyView> bodies) {
    if (!has_strayed(bodies)) return false;
    GranularSolver& spheres = *setting_.spheres;
    const World& world = setting_.scene.world;
    // With room for a distance field, whose distances are not exact.
    const double margin = spheres.max_travel() + 1.2 * pace_.slack;
    const BodyGrid grid(world, bodies);
    std::optional<ClothNearness> nearness;
    if (cloth_) nearness.emplace(*cloth_, world, margin + pace_.slack);
    spheres.watch([&](const Vec3& centre, double radius) {
        bool near = nearness && nearness->is_within(centre, radius + margin);
        grid.for_each_near(centre, radius + margin, [&](std::uint32_t k) {
            near = near || bodies[k].is_within(world.separation(centre, bodies[k].pose.shift), radius + margin);
        });
        return near;
    });
    if (grains_) grains_->relist(spheres.watched(), bodies, margin);
    listed_at_ = spheres.rebuilds();
    listed_bodies_.assign(bodies.begin(), bodies.end());
    if (cloth_) listed_vertices_.assign(cloth_->positions().begin(), cloth_->positions().end());
    return true;
}

std::vector<ClothBall> Solids::balls_of(std::span<const WatchedSphere> spheres) const {
    std::vector<ClothBall> balls;
    balls.reserve(spheres.size() + wet_balls_.size());
    for (const WatchedSphere& sphere : spheres) {
        // Each sphere of a clump counts with its own mass, since many of them may touch at once.
        const double own = sphere_mass(
            {.radius = sphere.radius, .density = setting_.scene.materials[sphere.material].density.value_or(HUGE_VAL)});
        balls.push_back({sphere.id, sphere.position, sphere.velocity, sphere.spin, sphere.radius,
                         sphere.inverse_mass > 0 ? std::max(sphere.inverse_mass, 1 / own) : 0,
                         static_cast<double>(pace_.ticks) * tick(), sphere.material});
    }
    balls.insert(balls.end(), wet_balls_.begin(), wet_balls_.end());
    return balls;
}

std::optional<std::uint32_t> Solids::catch_up(std::span<const WatchedSphere> spheres) {
    std::vector<ClothBall> balls = cloth_ ? balls_of(spheres) : std::vector<ClothBall>{};
    for (std::int64_t part = 0; part < pace_.parts; ++part) {
        const double time =
            static_cast<double>(setting_.spheres->steps() - pace_.ticks) * tick() + static_cast<double>(part) * span();
        const Vec3 gravity = setting_.scene.gravity_at(time + span() / 2);
        if (cloth_) {
            if (const auto wild = cloth_->advance(time, span(), {on_cloth_.lend(bodies_, gravity), balls})) return wild;
        }
        if (!rigid_) continue;
        if (cloth_) on_cloth_.give_back(bodies_, span(), *rigid_);
        for (const auto& [id, load] : outside_loads_) rigid_->push(static_cast<std::uint32_t>(id), load * span());
        if (const auto wild = rigid_->step(time)) return wild;
        const std::vector<BodyView> before = std::exchange(bodies_, {});
        see_bodies();
        if (cloth_) on_cloth_.learn(before, bodies_, span(), gravity);
    }
    if (!cloth_) return std::nullopt;
    cloth_loads_.clear();
    for (const ClothBall& ball : std::span(balls).first(spheres.size())) {
        if (ball.impulse.force != Vec3{}) cloth_loads_.push_back({ball.key, ball.impulse * (1 / ball.period)});
    }
    std::ranges::copy(std::span(balls).subspan(spheres.size()), wet_balls_.begin());
    return std::nullopt;
}

std::optional<std::uint32_t> Solids::follow() {
    if (!setting_.scene.has_spheres()) return catch_up({});
    GranularSolver& spheres = *setting_.spheres;
    const std::int64_t behind = (spheres.steps() - 1) % pace_.ticks + 1;
    const std::vector<BodyView> now = moved_on(bodies_, static_cast<double>(behind) * tick());
    if (!watch_spheres(now) && !grains_ && behind < pace_.ticks) return std::nullopt;
    const std::span<const WatchedSphere> watched = spheres.watched();
    std::vector<Wrench> on_spheres(watched.size());
    if (grains_) {
        std::vector<Wrench> on_bodies(now.size());
        grains_->exchange(watched, now, spheres.resolution(), on_spheres, on_bodies);
        for (std::size_t k = 0; k < now.size(); ++k) rigid_->push(now[k].id, on_bodies[k] * tick());
    }
    if (const auto wild = behind == pace_.ticks ? catch_up(watched) : std::nullopt) return wild;
    std::size_t k = 0;
    for (const auto& [id, load] : cloth_loads_) {
        while (k < watched.size() && watched[k].id < id) ++k;
        if (k < watched.size() && watched[k].id == id) on_spheres[k] = on_spheres[k] + load;
    }
    spheres.push_watched(on_spheres);
    return std::nullopt;
}

void Solids::pull(std::uint32_t id, const Vec3& target) {
    if (cloth_) cloth_->pull(id, target);
    if (rigid_ && setting_.spheres->steps() % pace_.ticks == 0) rigid_->pull(id, target);
}

void Solids::set_outside_loads(std::span<const OutsideLoad> loads) {
    outside_loads_.clear();
    for (const OutsideLoad& load : loads) {
        if (load.id - setting_.first_id < setting_.scene.body_count())
            outside_loads_.push_back({load.id, {vec_at(load.force.data()), vec_at(load.torque.data())}});
    }
}

SolidObstacles Solids::obstacles() const {
    std::vector<SolidObstacles::Surface> cloths;
    if (cloth_ && cloth_->vertices_present() > 0) {
        Frame frame = cloth_->frame({.fields = {}});
        Mesh mesh{std::move(frame.positions), std::move(frame.triangles)};
        cloths.push_back({std::make_shared<const TriangleGrid>(std::move(mesh)), cloth_->fabric().thickest});
    }
    return {setting_.scene.world, bodies(), std::move(cloths)};
}

void Solids::set_constants() {
    if (cloth_) cloth_->set_constants();
    if (rigid_) rigid_->set_constants();
    if (grains_) grains_->set_constants();
}

void Solids::for_each_wall_force(const WallForceVisit& visit) {
    if (cloth_) cloth_->for_each_wall_force(visit);
    if (rigid_) rigid_->for_each_wall_force(visit);
}

std::int64_t ticks_within(double seconds, const Scene& scene, const Solids* solids) {
    if (!scene.has_spheres() && solids == nullptr) return 1;
    const std::int64_t unit = solids != nullptr ? solids->ticks() : 1;
    const double ticks = seconds / scene.time.step.value_or(0) * (1 + 1e-9);
    return unit * std::max<std::int64_t>(static_cast<std::int64_t>(std::min(ticks, 1e9)) / unit, 1);
}

std::vector<BodyView> all_bodies(GranularSolver& spheres, const Solids* solids) {
    std::vector<BodyView> all = spheres.clumps();
    if (solids == nullptr) return all;
    const std::vector<BodyView> exact = solids->bodies();
    const auto middle = all.insert(all.end(), exact.begin(), exact.end());
    std::ranges::inplace_merge(all, middle, {}, &BodyView::id);
    return all;
}

}  // namespace talus
