// A scene's continua beside its granular solver, which keeps the clock and moves the walls.
//
// Every few of its steps the continua catch up by one span, against the boulders and bodies as they are then. What they
// give those acts evenly over their next steps.
#pragma once

#include "sim/coupling/solids.hpp"
#include "sim/solvers/mpm/solver.hpp"

namespace talus {

// Shortens a default step to the continua's, and notes what they do not touch. Throws BadInput.
void plan_for_continua(const Scene& scene, GranularSettings& settings, Notes& notes);

class CoupledContinua {
public:
    struct Setting {
        Executor& executor;
        const Scene& scene;
        Place place;
        GranularHandle spheres;
        const std::unique_ptr<Solids>& solids;  // null in a scene without any
    };

    CoupledContinua(const Setting& setting, std::vector<ContinuumFill> fills, std::uint32_t first_id);
    CoupledContinua(const Setting& setting, const StateSource& saved);

    bool is_due() const { return setting_.spheres->steps() % ticks_ == 0; }
    // After each step of the spheres. False if the continua have blown up.
    [[nodiscard]] bool follow();
    void save(const StateSink& put);

    ContinuumSolver& solver() { return solver_; }
    // Steps of the spheres in a span.
    std::int64_t ticks() const { return ticks_; }
    // On boulders and bodies, by id.
    const std::vector<OutsideLoad>& loads() const { return loads_; }

private:
    Setting setting_;
    std::int64_t ticks_;
    ContinuumSolver solver_;
    std::vector<OutsideLoad> loads_;
};

}  // namespace talus
