// Takes the rows of probes.csv.
#pragma once

#include "sim/engine/probes/flow_meter.hpp"
#include "sim/engine/probes/wall_loads.hpp"
#include "sim/solvers/sph/gauges.hpp"

namespace talus {

// The time, the columns of each probe, and then the peaks of the loads on walls.
using ProbeRow = std::vector<double>;
std::vector<std::string> probe_columns(const Scene& scene);

class Probes {
public:
    Probes(const Environment& environment, const Model& model, const Solvers& solvers);

    // Whenever the solvers have been built, and before they are built anew.
    void connect();
    void disconnect();

    std::int64_t steps_between_rows() const;
    void count_flows(Matter matter, const Events& events);
    // The first step after the clock's whose end_step() looks at the solvers.
    std::int64_t next_look() const;
    // Last in each step, and at the start. It takes a row when one is due.
    void end_step();
    std::vector<ProbeRow> take_rows() { return std::exchange(rows_, {}); }
    std::vector<OutletTotal> outlet_totals(Matter matter) const;

    // All but the loads on walls, which need the solvers.
    void serialize(const Archive& archive);

    WallLoads walls;

private:
    struct Seen;

    FlowMeter& flows_of(Matter matter) { return flows_.at(static_cast<std::size_t>(matter)); }
    // The spheres that have left, and that their next rebuild will drop.
    std::vector<Departure> pending_departures(Matter matter) const;
    // Between two rows that are far apart, so that nothing goes round a periodic world unseen.
    bool looks_between_rows() const;
    // Of the bodies and the vertices of cloths.
    std::vector<kernels::ParticleSample> solid_samples(const Seen& seen, const Space& space) const;
    // Starts all that kernels measure, and shows the particles to the flows.
    Seen look();
    // With its one wait.
    void finish_look();
    // Those that are no sums need whole frames.
    void take_frames(Seen& seen) const;
    double energy(const Seen& seen, Matter matter, EnergyProbe::Form form, const Sums& sums) const;
    void count_collisions();
    ProbeRow sample(double time);

    const Environment& environment_;
    const Model& model_;
    const Scene& scene_;
    const Solvers& solvers_;
    // By Matter.
    std::array<std::unique_ptr<SampleSums>, 3> sums_;  // null where no probe needs any
    std::array<FlowMeter, 3> flows_;
    std::vector<std::unique_ptr<FluidProbe>> gauges_;  // by probe
    std::vector<ProbeRow> rows_;
    // At the last sample, for the rates of flow and the means of joints.
    std::vector<double> totals_;
    // The impulse on pins or a joint, or what a body showed, which stays once that has left.
    std::vector<Vec3> vectors_;
    double time_ = 0;
    std::vector<double> collisions_;  // so far: probe by probe, and band by band
};

}  // namespace talus
