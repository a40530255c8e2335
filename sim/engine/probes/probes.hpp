// Takes the rows of probes.csv.
#pragma once

#include "sim/engine/probes/flow_meter.hpp"
#include "sim/engine/probes/wall_loads.hpp"

namespace talus {

// The time, the columns of each probe, and then the peaks of the loads on walls.
using ProbeRow = std::vector<double>;
std::vector<std::string> probe_columns(const Scene& scene);

class Probes {
public:
    Probes(const Environment& environment, const Model& model, const Solvers& solvers);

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
    // Takes what the probes need, and shows it to the flows.
    Seen look(double time);
    ProbeRow sample(double time);

    const Environment& environment_;
    const Model& model_;
    const Scene& scene_;
    const Solvers& solvers_;
    std::array<FlowMeter, 3> flows_;  // by Matter
    std::vector<ProbeRow> rows_;
    // At the last sample, for the rates of flow and the means of joints.
    std::vector<double> totals_;
    // The impulse on pins or a joint, or what a body showed, which stays once that has left.
    std::vector<Vec3> vectors_;
    double time_ = 0;
};

}  // namespace talus
