// What a user may change during a run, but for the particles themselves.
#include <fmt/core.h>

#include "sim/engine/engine.hpp"
#include "sim/engine/touch/hand.hpp"
#include "sim/engine/tuning/tuning.hpp"
#include "sim/model/rigid_settings.hpp"
#include "sim/solvers/dem/solver.hpp"

namespace talus {

Scene& Engine::scene_to_revise() {
    if (!first_scene_) first_scene_ = model_.scene;
    return model_.scene;
}

void Engine::set_gravity(const Vec3& gravity) {
    const double substep = longest_substep(scene());
    scene_to_revise().world.gravity = gravity;
    model_.scene.gravity_table = {};
    apply(ConstantsChanged{});
    if (longest_substep(scene()) != substep) rebuild_solvers([](Population&) {});
}

void Engine::set_friction(std::size_t material, double friction) {
    scene_to_revise().materials.at(material).friction = friction;
    apply(ConstantsChanged{});
}

void Engine::rebuild_solvers(const std::function<void(Population&)>& change) {
    probes_.disconnect();
    solvers_.rebuild(change);
    connect_solvers();
}

void Engine::set_execution(const ExecutionRequest& request, Notes& notes) {
    const ParticleCounts counts = particle_counts();
    const Execution chosen =
        choose_execution(request, scene(), counts, may_gain_on_device(scene(), request, counts), notes);
    auto executor = std::make_unique<Executor>(chosen.executor, Solvers::first_program(scene()));
    execution_ = chosen;
    rebuild_solvers([&](Population&) { adopt(std::move(executor)); });
}

// Their lengths are chosen from the speeds that gravity and the scene's walls can bring.
void Engine::stop_strides() {
    if (model_.settings.stride_speeds[0] == 0) return;
    model_.settings.stride_speeds = {};
    scene_to_revise().time.longest_step = 0;
    if (solvers_.spheres()->stride() > 1) rebuild_solvers([](Population&) {});
}

void Engine::hold_loads(std::vector<OutsideLoad> loads) {
    stop_strides();
    std::ranges::sort(loads, {}, &OutsideLoad::id);
    std::vector<OutsideLoad> all;
    std::set_union(loads.begin(), loads.end(), held_loads_.begin(), held_loads_.end(), std::back_inserter(all),
                   [](const OutsideLoad& a, const OutsideLoad& b) { return a.id < b.id; });
    std::erase_if(
        all, [](const OutsideLoad& load) { return load.force == load.torque && load.force == std::array<float, 3>{}; });
    held_loads_ = std::move(all);
    apply(HeldLoads{held_loads_});
}

void Engine::take_hold(const Grip& grip) {
    auto hand = std::make_unique<Hand>(*this, grip);
    let_go();
    stop_strides();
    hand_ = std::move(hand);
}

void Engine::move_hand(const Vec3& target) {
    if (hand_) hand_->move_to(target, scene().world);
}

void Engine::let_go() {
    if (hand_ && hand_->gives_loads()) apply(HeldLoads{held_loads_});
    hand_.reset();
}

void Engine::drive_wall(std::size_t index, const WallVelocity& velocity) {
    Wall& wall = scene_to_revise().walls.at(index);
    if (std::ranges::any_of(wall.motions,
                            [](const WallMotion& each) { return std::holds_alternative<Servo>(each.kind); }))
        throw BadInput(wall.origin, "a servo moves this wall", "leave the servo out of the scene, to set its velocity");
    if (const auto* plane = std::get_if<Plane>(&wall.shape);
        plane != nullptr &&
        period_broken_by(velocity.spin, pose_at(wall, time()).rotation(plane->normal), scene().world))
        throw BadInput(wall.origin, "that spin would turn the plane towards a periodic axis",
                       "turn it about that axis, or turn gravity");
    const Box bounds = bounds_of(wall, scene().world);
    const double reach = length(bounds.centre() - shaft_at(wall, time())) + length(bounds.size()) / 2;
    const double fastest = settings().radius_min / settings().step;
    if (const double speed = length(velocity.velocity) + length(velocity.spin) * reach; !(speed <= fastest))
        throw BadInput(wall.origin,
                       fmt::format("at {:g} m/s the wall would pass a particle's radius in one step", speed),
                       fmt::format("keep it well under {:.3g} m/s, or state a shorter time.step", fastest));
    stop_strides();
    const auto change = [&] {
        drive(wall, velocity, time(), environment_.clock.seconds_at(steps() - longest_period() - 1));
        environment_.walls.start_moving();
    };
    // The solvers keep a wall that stands still in a form of its own.
    wall.motions.empty() ? rebuild_solvers([&](Population&) { change(); }) : change();
    apply(WallsChanged{});
}

void Engine::set_motor_speed(std::size_t index, double speed) {
    Joint& joint = scene_to_revise().joints.at(index);
    if (joint.is_of_robot)
        throw BadInput(joint.origin, "the speed of a robot's joint is that of its URDF", "set its target");
    if (!joint.motor_speed)
        throw BadInput(joint.origin, "this joint has no motor", "give it a motor_speed in the scene, such as 0");
    joint.motor_speed = speed;
}

void Engine::set_joint_target(std::size_t index, double target) {
    const Joint& joint = scene().joints.at(index);
    if (joint.target.empty())
        throw BadInput(joint.origin, "this joint has no position motor", "give it a target in the scene, such as 0");
    scene_to_revise().set_target(index, target);
}

double Engine::feed_rate(std::size_t feed) const { return solvers_.grains->feeder().rate_of(feed); }

void Engine::set_feed_rate(std::size_t feed, double rate) {
    scene_to_revise();  // so that the run counts as steered
    solvers_.grains->feeder().set_rate(feed, rate, steps());
}

}  // namespace talus
