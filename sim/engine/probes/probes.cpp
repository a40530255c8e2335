#include "sim/engine/probes/probes.hpp"

#include "sim/engine/probes/measures.hpp"

namespace talus {
namespace {

std::vector<double> values_of(const Vec3& vector) { return {vector.begin(), vector.end()}; }

Vec3 measure_shift(const WallProbe& probe, const Scene& scene, const GranularSolver& solver) {
    const Vec3 start = pivot_of(scene.walls[probe.wall]);
    return solver.wall_pose(probe.wall)(start) - start;
}

Vec3 measure_body(BodyProbe::Quantity quantity, const BodyView& body) {
    return std::array{body.pose.shift, body.velocity, body.spin, body.orientation().turn(), body.angular_momentum()}.at(
        static_cast<std::size_t>(quantity));
}

// The bodies may take longer steps than the rows, so the mean is over their own. `impulse` and `duration` are those of
// the last row.
std::vector<double> measure_joint(const JointProbe& probe, const RigidSolver& solver, Vec3& impulse, double& duration) {
    const JointReading reading = solver.joint(probe.joint);
    if (probe.quantity == JointProbe::Quantity::travel) return {reading.travel};
    const auto part = probe.quantity == JointProbe::Quantity::force ? &Wrench::force : &Wrench::torque;
    const Vec3 gained = reading.impulse.*part - std::exchange(impulse, reading.impulse.*part);
    const double span = reading.duration - std::exchange(duration, reading.duration);
    return values_of(span > 0 ? gained * (1 / span) : reading.load.*part);
}

const ClothSolver* cloth_among(const Solvers& solvers) {
    return solvers.solids != nullptr ? solvers.solids->cloth() : nullptr;
}

// Each vertex as the sphere with its volume, and with the material of its cloth.
Frame with_vertices(Frame spheres, const Frame& vertices, const Scene& scene) {
    for (std::size_t row = 0; row < vertices.ids.size(); ++row) {
        const Cloth& cloth = scene.cloths[static_cast<std::size_t>(vertices.find(FieldId::material)[row])];
        const double mass = vertices.find(FieldId::mass)[row];
        spheres.ids.push_back(vertices.ids[row]);
        spheres.positions.push_back(vertices.positions[row]);
        for (auto& [id, values] : spheres.fields) {
            Vec3 value{};
            if (id == FieldId::velocity) value = vertices.vector(id, row);
            if (id == FieldId::mass) value[0] = mass;
            if (id == FieldId::material)
                value[0] = static_cast<double>(cloth.material.value_or(scene.materials.size()));
            if (id == FieldId::radius)
                value[0] = std::cbrt(0.75 / std::numbers::pi * mass / cloth.area_density * cloth.thickness);
            for (std::size_t k = 0; k < kind_of(id).components(); ++k) values.push_back(static_cast<float>(value[k]));
        }
    }
    order_by_id(spheres);
    return spheres;
}

double measure_energy(EnergyProbe::Form form, const Frame& frame, const Energies& of_motion, const Scene& scene,
                      const Solvers& solvers) {
    double elastic = 0;
    if (frame.kind == "fluid") {
        elastic = energy_of_compression(frame, scene);
    } else if (frame.kind == "continuum") {
        elastic = solvers.continua->elastic_energy();
    } else if (form == EnergyProbe::Form::elastic || form == EnergyProbe::Form::total) {
        solvers.spheres.for_each_contact(Partners::all, [&](const Contact& contact) { elastic += contact.energy; });
        if (const ClothSolver* cloth = cloth_among(solvers)) elastic += cloth->elastic_energy();
    }
    const auto [kinetic, rotational, potential] = of_motion;
    return solvers.spheres.ranks().sum(
        std::array{kinetic, rotational, potential, elastic, kinetic + rotational + potential + elastic}.at(
            static_cast<std::size_t>(form)));
}

bool needs_frame(const Scene& scene, Matter matter) {
    return std::ranges::any_of(scene.probes, [&](const Probe& probe) {
        const auto& kind = probe.kind;
        const bool gauge = std::holds_alternative<PressureProbe>(kind) || std::holds_alternative<LevelProbe>(kind);
        return probe.matter == matter &&
               ((gauge && matter == Matter::continua) || std::holds_alternative<RunOutProbe>(kind) ||
                std::holds_alternative<RegionProbe>(kind) || std::holds_alternative<FlowProbe>(kind) ||
                std::holds_alternative<MixingProbe>(kind) || std::holds_alternative<EnergyProbe>(kind));
    });
}

Frame with_volumes_for_masses(Frame frame, const Scene& scene) {
    const float* fluids = frame.find(FieldId::material);
    std::vector<float>& masses = std::ranges::find(frame.fields, FieldId::mass, &Field::id)->values;
    for (std::size_t i = 0; i < masses.size(); ++i)
        masses[i] /= static_cast<float>(scene.fluids[static_cast<std::size_t>(fluids[i])].density);
    return frame;
}

}  // namespace

std::vector<std::string> probe_columns(const Scene& scene) {
    std::vector<std::string> columns{"time"};
    for (const Probe& probe : scene.probes) std::ranges::copy(columns_of(probe), std::back_inserter(columns));
    for (const Probe& probe : scene.probes) {
        if (wall_load_of(probe) != nullptr) columns.push_back(peak_column_of(probe));
    }
    return columns;
}

struct Probes::Seen {
    std::vector<BodyView> bodies;
    Frame spheres;                    // with the bodies
    std::optional<Frame> with_cloth;  // and its vertices, for regions and flows
    Energies solid_energies;
    Frame fluids;
    Frame points;
    std::vector<Departure> pending;

    const Frame& solids() const { return with_cloth ? *with_cloth : spheres; }
};

Probes::Seen Probes::look(const Solvers& solvers, double time) {
    const FrameRequest request{{FieldId::velocity, FieldId::spin, FieldId::material, FieldId::mass}};
    const auto has = [&]<class Kind>() {
        return std::ranges::any_of(scene_.probes,
                                   [](const Probe& probe) { return std::holds_alternative<Kind>(probe.kind); });
    };
    const bool needs_spheres = needs_frame(scene_, Matter::spheres);
    const Vec3 gravity = scene_.gravity_at(time);
    Seen seen{};
    if (needs_spheres || has.operator()<BodyProbe>()) seen.bodies = all_bodies(solvers.spheres, solvers.solids);
    if (needs_spheres) seen.spheres = solvers.spheres.frame(request);
    if (has.operator()<EnergyProbe>())
        seen.solid_energies = energies_of(seen.spheres, gravity) + energies_of(seen.bodies, gravity);
    if (needs_spheres) add_as_spheres(seen.spheres, seen.bodies);
    if (const ClothSolver* cloth = needs_spheres ? cloth_among(solvers) : nullptr) {
        const Frame vertices = cloth->frame(request);
        seen.solid_energies = seen.solid_energies + energies_of(vertices, gravity);
        seen.with_cloth = with_vertices(seen.spheres, vertices, scene_);
    }
    if (needs_frame(scene_, Matter::fluids)) seen.fluids = solvers.fluid->frame(request);
    if (fluid_flow_meter.has_surfaces()) fluid_flow_meter.see(with_volumes_for_masses(seen.fluids, scene_), {});
    if (needs_frame(scene_, Matter::continua)) seen.points = solvers.continua->frame(request);
    continuum_flow_meter.see(seen.points, {});
    seen.pending = solvers.spheres.pending_departures();
    flow_meter.see(seen.solids(), seen.pending);
    return seen;
}

void Probes::follow_flows(const Solvers& solvers, double time) {
    if (scene_.world.periodic != std::array{false, false, false} &&
        (flow_meter.has_surfaces() || fluid_flow_meter.has_surfaces() || continuum_flow_meter.has_surfaces()))
        look(solvers, time);
}

ProbeRow Probes::sample(const Solvers& solvers, double time) {
    GranularSolver& solver = solvers.spheres;
    FluidSolver* fluid = solvers.fluid;
    const Seen seen = look(solvers, time);
    const std::vector<BodyView>& bodies = seen.bodies;
    const std::vector<WallLoads::Reading> loads = wall_loads.take(solver);
    auto load = loads.begin();
    ProbeRow row{time};
    const auto add = [&](const std::vector<double>& values) { row.insert(row.end(), values.begin(), values.end()); };
    for (std::size_t index = 0; index < scene_.probes.size(); ++index) {
        const Probe& probe = scene_.probes[index];
        const auto matter = static_cast<std::size_t>(probe.matter);
        const Frame& frame = *std::array<const Frame*, 3>{&seen.spheres, &seen.fluids, &seen.points}.at(matter);
        const FlowMeter& own = *std::array{&flow_meter, &fluid_flow_meter, &continuum_flow_meter}.at(matter);
        const bool of_spheres = probe.matter == Matter::spheres;
        const bool of_fluids = probe.matter == Matter::fluids;
        const auto add_flow = [&](double total) {
            const double before = std::exchange(totals_[index], total);
            add({time > time_ ? (total - before) / (time - time_) : 0, total});
        };
        if (const auto* wall = std::get_if<WallProbe>(&probe.kind))
            add(values_of(wall_load_of(probe) != nullptr ? load++->mean : measure_shift(*wall, scene_, solver)));
        if (const auto* of_body = std::get_if<BodyProbe>(&probe.kind)) {
            const std::size_t id = solvers.first_body + scene_.bodies[of_body->body].first;
            const auto body = std::ranges::lower_bound(bodies, id, {}, &BodyView::id);
            if (body != bodies.end() && body->id == id) vectors_[index] = measure_body(of_body->quantity, *body);
            add(values_of(vectors_[index]));
        }
        if (const auto* joint = std::get_if<JointProbe>(&probe.kind))
            add(measure_joint(*joint, *solvers.solids->rigid(), vectors_[index], totals_[index]));
        if (const auto* pins = std::get_if<PinProbe>(&probe.kind)) {
            const Vec3 before = std::exchange(vectors_[index], solvers.solids->cloth()->pin_impulse(pins->cloth));
            add(values_of(time > time_ ? (vectors_[index] - before) * (1 / (time - time_)) : Vec3{}));
        }
        if (const auto* gauge = std::get_if<PressureProbe>(&probe.kind))
            add({of_fluids ? fluid->pressure_at(gauge->point) : pressure_among(frame, scene_.world, gauge->point)});
        if (const auto* gauge = std::get_if<LevelProbe>(&probe.kind))
            add({of_fluids ? fluid->level_at(gauge->point) : level_among(frame, scene_.world, gauge->point)});
        if (const auto* reach = std::get_if<RunOutProbe>(&probe.kind))
            add({run_out_of(*reach, frame, scene_.world, solver.ranks())});
        if (const auto* region = std::get_if<RegionProbe>(&probe.kind))
            add(measure_region(*region, probe.material, of_spheres ? seen.solids() : frame, scene_.world,
                               solver.ranks()));
        if (std::holds_alternative<FlowProbe>(probe.kind)) add_flow(own.crossed(index));
        if (const auto* outlet = std::get_if<OutletProbe>(&probe.kind))
            add_flow((of_spheres ? own.outlets(seen.pending) : own.outlets({}))[outlet->outlet].mass);
        if (const auto* mixing = std::get_if<MixingProbe>(&probe.kind))
            add({mixing_index(*mixing, frame, solver.ranks())});
        if (const auto* energy = std::get_if<EnergyProbe>(&probe.kind))
            add({measure_energy(energy->form, frame,
                                of_spheres ? seen.solid_energies : energies_of(frame, scene_.gravity_at(time)), scene_,
                                solvers)});
    }
    for (const WallLoads::Reading& each : loads) row.push_back(each.peak);
    time_ = time;
    return row;
}

void Probes::save(CheckpointWriter& out) const {
    flow_meter.save(out);
    if (!scene_.fluids.empty()) fluid_flow_meter.save(out);
    if (!scene_.continua.empty()) continuum_flow_meter.save(out);
    out.add_all("probes.totals", totals_);
    out.add_all("probes.vectors", vectors_);
    out.add("probes.time", time_);
}

void Probes::restore(const Checkpoint& in) {
    flow_meter.restore(in);
    if (!scene_.fluids.empty()) fluid_flow_meter.restore(in);
    if (!scene_.continua.empty()) continuum_flow_meter.restore(in);
    totals_ = in.all<double>("probes.totals", totals_.size());
    if (!scene_.bodies.empty() || !scene_.cloths.empty()) vectors_ = in.all<Vec3>("probes.vectors", vectors_.size());
    time_ = in.one<double>("probes.time");
}

}  // namespace talus
