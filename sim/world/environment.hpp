// What every solver sees of a run beside its model: the clock, the walls, the other matter, and the machine.
#pragma once

#include "sim/model/model.hpp"
#include "sim/world/colliders.hpp"
#include "sim/world/deforming_cell.hpp"
#include "sim/world/placement.hpp"
#include "sim/world/walls.hpp"

namespace talus {

struct Environment {
    Environment(const Scene& of, const GranularSettings& settings, Ranks& shared_by)
        : scene(of), ranks(shared_by), clock{settings.step}, walls(of, clock, settings.radius_min), cell(of, clock) {}
    Environment(const Environment&) = delete;
    Environment& operator=(const Environment&) = delete;

    // Moves the clock and the walls on by a step, for the solvers to follow.
    void begin_step() {
        walls.plan_ahead(on_walls, ranks);
        executor->set_step(++clock.steps);
    }

    // The walls, exact bodies and cloths.
    Obstacles obstacles() const { return {scene, walls.poses(), colliders.obstacles(scene.world)}; }

    const Scene& scene;
    Ranks& ranks;
    Clock clock;
    Walls walls;
    DeformingCell cell;
    std::vector<WallContactSource*> on_walls;

    IdCounts ids;
    // These change only while there is no solver.
    Executor* executor = nullptr;
    Placement placement{};

    Colliders colliders{scene, placement};
};

}  // namespace talus
