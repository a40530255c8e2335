// Takes the rows of probes.csv.
#pragma once

#include "sim/coupling/solids.hpp"
#include "sim/engine/probes/flow_meter.hpp"
#include "sim/engine/probes/wall_loads.hpp"
#include "sim/solvers/mpm/solver.hpp"
#include "sim/solvers/sph/solver.hpp"

namespace talus {

// The time, the columns of each probe, and then the peaks of the loads on walls.
using ProbeRow = std::vector<double>;
std::vector<std::string> probe_columns(const Scene& scene);

// The pointers are null in a scene without their matter.
struct Solvers {
    GranularSolver& spheres;
    FluidSolver* fluid;
    Solids* solids;
    ContinuumSolver* continua;
    std::uint32_t first_body;  // the id of the scene's
};

class Probes {
public:
    Probes(const Scene& scene, Ranks& ranks)
        : flow_meter(scene, Matter::spheres, ranks),
          fluid_flow_meter(scene, Matter::fluids, ranks),
          continuum_flow_meter(scene, Matter::continua, ranks),
          wall_loads(scene),
          scene_(scene),
          totals_(scene.probes.size()),
          vectors_(scene.probes.size()) {}

    ProbeRow sample(const Solvers& solvers, double time);
    // Between two samples that are far apart, so that nothing goes round a periodic world unseen.
    void follow_flows(const Solvers& solvers, double time);

    void save(CheckpointWriter& out) const;
    void restore(const Checkpoint& in);

    FlowMeter flow_meter;
    FlowMeter fluid_flow_meter;
    FlowMeter continuum_flow_meter;
    WallLoads wall_loads;

private:
    struct Seen;

    // Takes what the probes need, and shows it to the flows.
    Seen look(const Solvers& solvers, double time);

    const Scene& scene_;
    // At the last sample, for the rates of flow and the means of joints.
    std::vector<double> totals_;
    std::vector<Vec3>
        vectors_;  // the impulse on pins or a joint, or what a body showed, which stays once that has left
    double time_ = 0;
};

}  // namespace talus
