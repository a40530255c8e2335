#include "sim/probes/probes.hpp"

#include "sim/probes/measures.hpp"

namespace talus {
namespace {

std::vector<double> measure_wall(const WallProbe& probe, const Scene& scene, GranularSolver& solver) {
    const Vec3 start = pivot_of(scene.walls[probe.wall]);
    const Vec3 pivot = solver.wall_pose(probe.wall)(start);
    Vec3 sum = probe.quantity == WallProbe::Quantity::shift ? pivot - start : Vec3{};
    const auto add = [&](const Contact& contact) {
        if (contact.partner != probe.wall) return;
        const Vec3 arm = scene.world.separation(contact.centre, probe.centre.value_or(pivot));
        sum = sum - (probe.quantity == WallProbe::Quantity::force ? contact.force
                                                                  : cross(arm, contact.force) + contact.torque);
    };
    if (probe.quantity != WallProbe::Quantity::shift) solver.for_each_contact(Partners::walls, add);
    return {sum.begin(), sum.end()};
}

double measure_energy(EnergyProbe::Form form, const Frame& frame, const Vec3& gravity, GranularSolver& solver) {
    double elastic = 0;
    if (form == EnergyProbe::Form::elastic || form == EnergyProbe::Form::total)
        solver.for_each_contact(Partners::all, [&](const Contact& contact) { elastic += contact.energy; });
    const auto [kinetic, rotational, potential] = energies_of(frame, gravity);
    return std::array{kinetic, rotational, potential, elastic, kinetic + rotational + potential + elastic}.at(
        static_cast<std::size_t>(form));
}

bool needs_frame(const Probe& probe) {
    return !std::holds_alternative<WallProbe>(probe.kind) && !std::holds_alternative<OutletProbe>(probe.kind);
}

}  // namespace

std::vector<std::string> probe_columns(const Scene& scene) {
    std::vector<std::string> columns{"time"};
    for (const Probe& probe : scene.probes) std::ranges::copy(columns_of(probe), std::back_inserter(columns));
    return columns;
}

ProbeRow Probes::sample(GranularSolver& solver, double time) {
    const Frame frame = std::ranges::any_of(scene_.probes, needs_frame)
                            ? solver.frame({{FieldId::velocity, FieldId::spin, FieldId::material, FieldId::mass}})
                            : Frame{};
    const std::vector<Departure> pending = solver.pending_departures();
    traffic.see(frame, pending);
    ProbeRow row{time};
    const auto add = [&](const std::vector<double>& values) { row.insert(row.end(), values.begin(), values.end()); };
    for (std::size_t index = 0; index < scene_.probes.size(); ++index) {
        const Probe& probe = scene_.probes[index];
        const auto add_flow = [&](double total) {
            const double before = std::exchange(totals_[index], total);
            add({time > time_ ? (total - before) / (time - time_) : 0, total});
        };
        if (const auto* wall = std::get_if<WallProbe>(&probe.kind)) add(measure_wall(*wall, scene_, solver));
        if (const auto* region = std::get_if<RegionProbe>(&probe.kind))
            add(measure_region(*region, probe.material, frame, scene_.world));
        if (std::holds_alternative<FlowProbe>(probe.kind)) add_flow(traffic.crossed(index));
        if (const auto* outlet = std::get_if<OutletProbe>(&probe.kind))
            add_flow(traffic.outlets(pending)[outlet->outlet].mass);
        if (const auto* mixing = std::get_if<MixingProbe>(&probe.kind)) add({mixing_index(*mixing, frame)});
        if (const auto* energy = std::get_if<EnergyProbe>(&probe.kind))
            add({measure_energy(energy->form, frame, scene_.gravity_at(time), solver)});
    }
    time_ = time;
    return row;
}

void Probes::save(CheckpointWriter& out) const {
    traffic.save(out);
    out.add_all("probes.totals", totals_);
    out.add("probes.time", time_);
}

void Probes::restore(const Checkpoint& in) {
    traffic.restore(in);
    totals_ = in.all<double>("probes.totals", totals_.size());
    time_ = in.one<double>("probes.time");
}

}  // namespace talus
