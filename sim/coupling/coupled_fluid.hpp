// A scene's fluid beside its granular solver, which keeps the clock and moves the walls.
//
// Every few of its steps the fluid catches up by one span, against the spheres as they are then. What it gives them
// acts evenly over their next steps, so each gets the impulse that the other lost.
#pragma once

#include "sim/coupling/solids.hpp"
#include "sim/solvers/sph/solver.hpp"

namespace talus {

class ImmersedSpheres;
class LentSpheres;

// Chooses what the scene leaves open for its fluids, and shortens a default step of the spheres to theirs.
void plan_for_fluids(Scene& scene, const Population& spheres, GranularSettings& settings);

class CoupledFluid {
public:
    struct Setting {
        Executor& executor;
        const Scene& scene;
        Placement placement;
        GranularHandle spheres;
        const std::unique_ptr<Solids>& solids;  // null in a scene without any
    };

    // Each is followed by couple(), once the spheres' solver is there. The fluid's ids follow the `sphere_count` first.
    CoupledFluid(const Setting& setting, const GranularSettings& spheres, std::vector<FluidParticle> particles,
                 std::size_t sphere_count);
    CoupledFluid(const Setting& setting, const StateSource& saved);
    // For several ranks, or from them.
    CoupledFluid(const Setting& setting, const StateSource& saved, const Checkpoint& checkpoint);
    ~CoupledFluid();
    CoupledFluid(const CoupledFluid&) = delete;
    CoupledFluid& operator=(const CoupledFluid&) = delete;

    // Also after that solver has been replaced.
    void couple(const GranularSettings& settings);
    bool is_due() const { return setting_.spheres->steps() % plan_.ticks == 0; }
    // After each step of the spheres. False if the fluid has blown up.
    [[nodiscard]] bool follow();

    void save(const StateSink& put);
    // With several ranks.
    void save_loose(const StateSink& put, CheckpointWriter& out);
    FluidSolver& solver() { return *solver_; }
    // On spheres and bodies, by id.
    const std::vector<OutsideLoad>& loads() const { return loads_; }
    // For a scene with servos.
    const std::vector<WallLoad>& wall_loads() const { return wall_loads_; }
    const FluidPlan& plan() const { return plan_; }

private:
    void see_spheres();
    void save_plan(const StateSink& put) const;
    void meet_cloths();
    void sum_wall_loads();

    Setting setting_;
    FluidPlan plan_;
    std::unique_ptr<FluidSolver> solver_;
    std::unique_ptr<ImmersedSpheres> immersed_;
    std::unique_ptr<LentSpheres> lent_;  // with spheres, on several ranks
    std::vector<OutsideLoad> loads_;     // by id
    bool started_;
    std::vector<WallLoad> wall_loads_;
};

}  // namespace talus
