#include "sim/coupling/solids.hpp"

#include <fmt/core.h>

#include <bit>

#include "sim/model/fabric.hpp"
#include "sim/model/rigid_settings.hpp"

namespace talus {
namespace {

// With fewer bodies and vertices, a pass on threads is over before a launch on the device has returned.
constexpr std::size_t fewest_solids_for_device = 20000;

}  // namespace

Solids::Solids(const Environment& environment, const Model& model, SphereSystem* spheres)
    : environment_(environment), model_(model) {
    const Scene& scene = model.scene;
    Executor& executor = *environment.executor;
    // The copies on several ranks have to round alike, which their devices may not.
    const Place place = environment.ranks.are_several()                   ? Place::threads
                        : model.solid_count() >= fewest_solids_for_device ? environment.placement.small
                                                                          : environment.placement.large;
    // The host solves linkages in every pass.
    const Place rigid_place =
        model.solid_count() < fewest_solids_for_device && has_linkages(scene) ? Place::threads : place;
    if (!scene.cloths.empty())
        cloth_ =
            std::make_unique<ClothSolver>(executor, scene, ClothPlan{place, model.first_vertex(), environment.walls});
    if (scene.has_exact_bodies())
        rigid_ = std::make_unique<RigidSolver>(
            executor, scene,
            RigidPlan{rigid_place, model.solids.substep(model.step()), model.first_body(), environment.walls});
    if (spheres != nullptr)
        spheres_ = std::make_unique<SpheresOnSolids>(environment, model.solids, *spheres, rigid(), cloth());
}

void Solids::start(InitialState&) {
    if (cloth_) cloth_->start();
    if (rigid_) rigid_->start(notes_);
    see_bodies();
}

void Solids::serialize(const Archive& whole) {
    const Archive archive = whole.under("solids");
    archive.list("wet_balls", wet_balls_);
    if (!model_.scene.continua.empty()) archive.list("point_balls", point_balls_);
    if (cloth_) cloth_->serialize(archive.under("cloth"));
    if (rigid_) rigid_->serialize(archive.under("rigid"));
    if (spheres_) spheres_->serialize(archive);
    on_cloth_.serialize(archive);
    if (!archive.is_loading()) return;
    const std::vector<Fluid>& fluids = model_.scene.fluids;
    for (const ClothBall& ball : wet_balls_)
        require(ball.is_fluid() && ball.period > 0 && are_sane(ball.position, ball.velocity) && !fluids.empty() &&
                    is_within(ball.radius, 0, fluids[0].spacing),
                "solids.wet_balls");
    see_bodies();
    // Several ranks find the spheres' forces anew.
    if (spheres_ && environment_.ranks.are_several()) spheres_->push_again(bodies());
}

void Solids::advance(const Horizon& /*horizon*/) {
    if (spheres_) spheres_->meet(bodies_after(period()));
    std::vector<ClothBall> balls = spheres_ && cloth_ ? spheres_->balls() : std::vector<ClothBall>{};
    const std::size_t dry = balls.size();
    balls.insert(balls.end(), wet_balls_.begin(), wet_balls_.end());
    balls.insert(balls.end(), point_balls_.begin(), point_balls_.end());

    const double start = environment_.clock.seconds_at(environment_.clock.steps - period());
    const double duration = model_.solids.substep(model_.step());
    for (std::int64_t k = 0; k < model_.solids.substeps; ++k)
        take_substep(start + static_cast<double>(k) * duration, duration, balls);

    std::ranges::copy(std::span(balls).subspan(dry, wet_balls_.size()), wet_balls_.begin());
    std::ranges::copy(std::span(balls).last(point_balls_.size()), point_balls_.begin());
    if (!spheres_) return;
    spheres_->take_impulses(std::span(balls).first(dry));
    spheres_->push_spheres();
}

void Solids::interact() {
    if (spheres_->meet(bodies_after(environment_.clock.steps % period()))) spheres_->push_spheres();
}

void Solids::take_substep(double time, double duration, std::span<ClothBall> balls) {
    const Vec3 gravity = model_.scene.gravity_at(time + duration / 2);
    if (cloth_) stop_if(cloth_->advance(time, duration, {on_cloth_.lend(bodies_, gravity), balls}));
    if (!rigid_) return;
    if (cloth_) on_cloth_.give_back(bodies_, duration, *rigid_);
    for (const auto* loads : {&outside_loads_, &held_loads_}) {
        for (const auto& [id, load] : *loads) rigid_->push(static_cast<std::uint32_t>(id), load * duration);
    }
    stop_if(rigid_->step(time));
    const std::vector<BodyView> before = std::exchange(bodies_, {});
    see_bodies();
    if (cloth_) on_cloth_.learn(before, bodies_, duration, gravity);
}

void Solids::stop_if(std::optional<std::uint32_t> runaway) const {
    if (!runaway) return;
    throw BlowUp(fmt::format(
        "the simulation blew up at step {} (time {:g} s): {} has a runaway speed, or one that is not a number. Likely "
        "cause: something squeezes or strikes it too hard for time.step, {:g} s; shorten that, and check the "
        "velocities, gravity and units",
        environment_.clock.steps, environment_.clock.time(), model_.describe(*runaway), model_.step()));
}

void Solids::see_bodies() {
    if (rigid_ && (spheres_ || cloth_)) bodies_ = rigid_->views();
}

std::vector<BodyView> Solids::bodies_after(std::int64_t steps) const {
    std::vector<BodyView> all = rigid_ && !spheres_ && !cloth_ ? rigid_->views() : bodies_;
    for (std::size_t k = 0; steps > 0 && k < all.size(); ++k)
        all[k] = all[k].after(environment_.clock.seconds_at(steps));
    return all;
}

std::vector<BodyView> Solids::bodies() { return bodies_after(environment_.clock.steps % period()); }

std::optional<SolidObstacles> Solids::obstacles() {
    std::vector<SolidObstacles::Surface> cloths;
    if (cloth_ && cloth_->vertices_present() > 0) {
        Frame frame = cloth_->frame({.fields = {}});
        Mesh mesh{std::move(frame.positions), std::move(frame.triangles)};
        cloths.push_back({std::make_shared<const TriangleGrid>(std::move(mesh)), cloth_->fabric().thickest});
    }
    return SolidObstacles(model_.scene.world, bodies(), std::move(cloths));
}

std::vector<SteadyLoad> Solids::on_bodies(std::span<const OutsideLoad> loads) const {
    std::vector<SteadyLoad> own;
    for (const OutsideLoad& load : loads) {
        if (load.id >= model_.first_body() && load.id < model_.first_vertex())
            own.push_back({load.id, {vec_at(load.force.data()), vec_at(load.torque.data())}});
    }
    return own;
}

void Solids::take_loads(std::span<const OutsideLoad> loads) { outside_loads_ = on_bodies(loads); }

void Solids::apply(const Control& control) {
    // Only in the step that uses it up, since no checkpoint has it.
    const bool ends_span = (environment_.clock.steps + 1) % period() == 0;
    if (const auto* pull = std::get_if<Pull>(&control); pull != nullptr && cloth_ && ends_span)
        cloth_->pull(pull->id, pull->target);
    if (const auto* held = std::get_if<HeldLoads>(&control)) held_loads_ = on_bodies(held->loads);
    if (const auto* changed = std::get_if<BodiesChanged>(&control); changed != nullptr && rigid_) {
        const double behind = environment_.clock.seconds_at(environment_.clock.steps % period());
        for (const BodyView& body : changed->bodies) rigid_->replace(body.after(-behind), changed->are_removed);
    }
    if (!std::holds_alternative<ConstantsChanged>(control)) return;
    if (cloth_) cloth_->set_constants();
    if (rigid_) rigid_->set_constants();
    if (spheres_) spheres_->set_constants();
}

void Solids::check(RunStage /*stage*/) {
    constexpr std::int64_t steps_between_checks = 256;
    Ranks& ranks = environment_.ranks;
    if (!ranks.are_several() || environment_.clock.steps % steps_between_checks != 0) return;
    Vec3 sum{};
    for (const BodyView& body : bodies()) sum = sum + body.pose.shift + body.velocity;
    for (const Vec3& position : cloth_ ? cloth_->positions() : std::span<const Vec3>()) sum = sum + position;
    const auto all = ranks.gather(std::vector{std::bit_cast<std::array<std::uint64_t, 3>>(sum)});
    if (std::ranges::min(all) == std::ranges::max(all)) return;
    throw std::runtime_error(
        fmt::format("by step {} the ranks' copies of the bodies and cloths have come apart, since they round "
                    "differently; run every "
                    "rank with the same build, --lanes and kind of processor",
                    environment_.clock.steps));
}

void Solids::report_to(const WallListeners& listeners) {
    if (!environment_.ranks.is_first()) return;
    if (cloth_) cloth_->on_wall_impulse = listeners.loads_and_wear;
    if (rigid_) rigid_->on_wall_impulse = listeners.loads_and_wear;
}

Events Solids::take_events() {
    Events events{.notes = std::exchange(notes_, {})};
    if (rigid_) events.departures = rigid_->take_departures();
    if (cloth_) std::ranges::copy(cloth_->take_departures(), std::back_inserter(events.departures));
    return events;
}

void Solids::observe(const FrameRequest& request, std::vector<Frame>& frames) {
    if (cloth_) frames.push_back(cloth_->frame(request));
}

void Solids::count(ParticleCounts& counts) { counts.cloth_vertices = cloth_ ? cloth_->vertices_present() : 0; }

void Solids::for_each_wall_force(const WallForceVisit& visit) {
    if (!environment_.ranks.is_first()) return;
    if (cloth_) cloth_->for_each_wall_force(visit);
    if (rigid_) rigid_->for_each_wall_force(visit);
}

void Solids::add_wall_loads(std::span<WallLoad> loads) {
    for_each_wall_force([&](const WallForce& each) {
        loads[each.wall].force = loads[each.wall].force + each.force;
        loads[each.wall].stiffness += each.stiffness;
    });
    for (std::size_t wall = 0; rigid_ && wall < loads.size(); ++wall) loads[wall].bodies = rigid_->ahead_of(wall);
}

}  // namespace talus
