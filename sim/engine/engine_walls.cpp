// What a simulation's bodies, cloths, fluids and continua do to its walls: for servos, for probes, and as pressure and
// wear.
#include "sim/engine/engine.hpp"
#include "sim/solvers/dem/cell_frames.hpp"

namespace talus {

// After any solver has been made.
void Engine::watch_walls() {
    const auto listener = [this](bool wears) -> WallImpulseVisit {
        wears = wears && has_mesh_walls(scene_);
        if (!wears && !probes_.wall_loads.is_wanted()) return nullptr;
        return [this, wears](const WallForce& force, double duration) {
            probes_.wall_loads.add_impulse(*solver_, force, duration);
            if (const double work = force.pressing * force.slip * duration; wears && work > 0)
                outside_wear_.add(force.wall, solver_->wall_pose(force.wall), force.point, work);
        };
    };
    // Continua have so many contacts that finding each one's triangle would show in their speed.
    const bool records_wear = std::ranges::count(scene_.recorded_fields, FieldId::wear) > 0;
    if (RigidSolver* bodies = rigid()) bodies->on_wall_impulse = listener(true);
    if (cloth() != nullptr) solids_->cloth()->on_wall_impulse = listener(true);
    if (continua_) continua()->on_wall_impulse = listener(records_wear);
    if (fluid_) fluid_->solver().on_wall_impulse = listener(false);
    solver_->set_outside_wall_forces([this](const WallForceVisit& visit) { for_each_outside_wall_force(visit); });
    load_servos();
}

// Until each solver has ended a span.
void Engine::hold_present_wall_loads() {
    WallLoads& loads = probes_.wall_loads;
    if (!loads.is_wanted()) return;
    const auto add = [&](const WallForce& force) { loads.add_impulse(*solver_, force, 1); };
    if (solids_) solids_->for_each_wall_force(add);
    loads.end_span(WallLoads::Source::solids, 1);
    if (fluid_) fluid_->solver().for_each_wall_force(add);
    loads.end_span(WallLoads::Source::fluid, 1);
    if (continua_) continua()->for_each_wall_force(add);
    loads.end_span(WallLoads::Source::continua, 1);
}

void Engine::load_servos() {
    if (!solver_->has_servos() || (!fluid_ && !solids_ && !continua_)) return;
    std::vector<WallLoad> loads = fluid_ ? fluid_->wall_loads() : std::vector<WallLoad>(scene_.walls.size());
    const auto add = [&](const WallForce& each) {
        loads[each.wall].force = loads[each.wall].force + each.force;
        loads[each.wall].stiffness += each.stiffness;
    };
    if (solids_) solids_->for_each_wall_force(add);
    for (std::size_t wall = 0; rigid() != nullptr && wall < loads.size(); ++wall)
        loads[wall].bodies = rigid()->ahead_of(wall);
    if (continua_) continua()->add_wall_loads(loads);
    solver_->set_outside_wall_loads(std::move(loads));
}

void Engine::for_each_outside_wall_force(const WallForceVisit& visit) {
    if (solids_) solids_->for_each_wall_force(visit);
    if (fluid_) fluid_->solver().for_each_wall_force(visit);
    if (continua_) continua()->for_each_wall_force(visit);
}

Frame Engine::frame_of_walls(std::span<const FieldId> fields) {
    TriangleSums pressing(scene_);
    if (has_mesh_walls(scene_) && std::ranges::count(fields, FieldId::pressure) > 0) {
        const WallPoses poses = wall_poses();
        for_each_outside_wall_force([&](const WallForce& each) {
            if (const auto& pose = poses[each.wall]) pressing.add(each.wall, *pose, each.point, each.pressing);
        });
    }
    return wall_frame(*solver_, scene_, settings_.step, fields, std::move(pressing.values), outside_wear_.values);
}

}  // namespace talus
