#include "sim/engine/probes/probes.hpp"

#include "sim/engine/probes/measures.hpp"
#include "sim/solvers/cloth/solver.hpp"
#include "sim/solvers/dem/sphere_system.hpp"
#include "sim/solvers/mpm/solver.hpp"
#include "sim/solvers/rigid/solver.hpp"
#include "sim/solvers/sph/solver.hpp"

namespace talus {
namespace {

std::vector<double> values_of(const Vec3& vector) { return {vector.begin(), vector.end()}; }

Vec3 measure_shift(const WallProbe& probe, const Environment& environment) {
    const Vec3 start = pivot_of(environment.scene.walls[probe.wall]);
    return environment.walls.pose_of(probe.wall, environment.clock.steps)(start) - start;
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
        if (SphereSystem* spheres = solvers.spheres())
            spheres->for_each_contact(Partners::all, [&](const Contact& contact) { elastic += contact.energy; });
        if (solvers.cloth != nullptr) elastic += solvers.cloth->elastic_energy();
    }
    const auto [kinetic, rotational, potential] = of_motion;
    return std::array{kinetic, rotational, potential, elastic, kinetic + rotational + potential + elastic}.at(
        static_cast<std::size_t>(form));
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

std::int64_t usual_steps_between_rows(const Model& model) {
    if (!model.scene.fluids.empty()) return std::int64_t{10} * model.fluid.period;
    if (!model.scene.continua.empty()) return 10 * model.continuum_period;
    return model.scene.has_spheres() ? 100 : 10;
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

Probes::Probes(const Environment& environment, const Model& model, const Solvers& solvers)
    : walls(environment, solvers),
      environment_(environment),
      model_(model),
      scene_(model.scene),
      solvers_(solvers),
      flows_{{{scene_, Matter::spheres, environment.ranks},
              {scene_, Matter::fluids, environment.ranks},
              {scene_, Matter::continua, environment.ranks}}},
      totals_(scene_.probes.size()),
      vectors_(scene_.probes.size()) {}

std::int64_t Probes::steps_between_rows() const {
    const std::optional<double> every = scene_.time.probe_every;
    return every ? std::max<std::int64_t>(environment_.clock.steps_in(*every), 1) : usual_steps_between_rows(model_);
}

void Probes::count_flows(Matter matter, const Events& events) {
    flows_of(matter).arrive(events.arrivals, events.first_arrival);
    flows_of(matter).depart(events.departures);
}

std::vector<Departure> Probes::pending_departures(Matter matter) const {
    SphereSystem* spheres = matter == Matter::spheres ? solvers_.spheres() : nullptr;
    return spheres != nullptr ? spheres->pending_departures() : std::vector<Departure>{};
}

std::vector<OutletTotal> Probes::outlet_totals(Matter matter) const {
    return flows_.at(static_cast<std::size_t>(matter)).outlets(pending_departures(matter));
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

Probes::Seen Probes::look(double time) {
    const FrameRequest request{{FieldId::velocity, FieldId::spin, FieldId::material, FieldId::mass}};
    const auto has = [&]<class Kind>() {
        return std::ranges::any_of(scene_.probes,
                                   [](const Probe& probe) { return std::holds_alternative<Kind>(probe.kind); });
    };
    const bool needs_spheres = needs_frame(scene_, Matter::spheres);
    const Vec3 gravity = scene_.gravity_at(time);
    Seen seen{};
    if (needs_spheres || has.operator()<BodyProbe>()) seen.bodies = environment_.colliders.bodies();
    if (needs_spheres) seen.spheres = environment_.colliders.spheres(request);
    if (has.operator()<EnergyProbe>())
        seen.solid_energies = energies_of(seen.spheres, gravity) + energies_of(seen.bodies, gravity);
    if (needs_spheres) add_as_spheres(seen.spheres, seen.bodies);
    if (const ClothSolver* cloth = needs_spheres ? solvers_.cloth : nullptr) {
        const Frame vertices = cloth->frame(request);
        seen.solid_energies = seen.solid_energies + energies_of(vertices, gravity);
        seen.with_cloth = with_vertices(seen.spheres, vertices, scene_);
    }
    if (needs_frame(scene_, Matter::fluids)) seen.fluids = solvers_.fluid->frame(request);
    if (flows_of(Matter::fluids).has_surfaces())
        flows_of(Matter::fluids).see(with_volumes_for_masses(seen.fluids, scene_), {});
    if (needs_frame(scene_, Matter::continua)) seen.points = solvers_.continua->frame(request);
    flows_of(Matter::continua).see(seen.points, {});
    seen.pending = pending_departures(Matter::spheres);
    flows_of(Matter::spheres).see(seen.solids(), seen.pending);
    return seen;
}

bool Probes::looks_between_rows() const {
    return scene_.world.periodic != std::array{false, false, false} &&
           std::ranges::any_of(flows_, &FlowMeter::has_surfaces);
}

std::int64_t Probes::next_look() const {
    if (scene_.probes.empty()) return INT64_MAX;
    const std::int64_t now = environment_.clock.steps;
    const std::int64_t since_row = now % steps_between_rows();
    const std::int64_t between =
        looks_between_rows() ? Clock::span_end_from(since_row + 1, usual_steps_between_rows(model_)) : INT64_MAX;
    return now + std::min(std::min(steps_between_rows(), between) - since_row, walls.steps_until_collecting());
}

void Probes::end_step() {
    if (scene_.probes.empty()) return;
    walls.end_step();
    const std::int64_t since_row = environment_.clock.steps % steps_between_rows();
    if (since_row == 0) return rows_.push_back(sample(environment_.clock.time()));
    if (since_row % usual_steps_between_rows(model_) == 0 && looks_between_rows()) look(environment_.clock.time());
}

ProbeRow Probes::sample(double time) {
    Ranks& ranks = environment_.ranks;
    FluidSolver* fluid = solvers_.fluid;
    const Seen seen = look(time);
    const std::vector<BodyView>& bodies = seen.bodies;
    const std::vector<WallLoads::Reading> loads = walls.take();
    auto load = loads.begin();
    ProbeRow row{time};
    const auto add = [&](const std::vector<double>& values) { row.insert(row.end(), values.begin(), values.end()); };
    for (std::size_t index = 0; index < scene_.probes.size(); ++index) {
        const Probe& probe = scene_.probes[index];
        const auto matter = static_cast<std::size_t>(probe.matter);
        const Frame& frame = *std::array<const Frame*, 3>{&seen.spheres, &seen.fluids, &seen.points}.at(matter);
        const FlowMeter& own = flows_of(probe.matter);
        const bool of_spheres = probe.matter == Matter::spheres;
        const bool of_fluids = probe.matter == Matter::fluids;
        const auto add_flow = [&](double total) {
            const double before = std::exchange(totals_[index], total);
            add({time > time_ ? (total - before) / (time - time_) : 0, total});
        };
        if (const auto* wall = std::get_if<WallProbe>(&probe.kind))
            add(values_of(wall_load_of(probe) != nullptr ? load++->mean : measure_shift(*wall, environment_)));
        if (const auto* of_body = std::get_if<BodyProbe>(&probe.kind)) {
            const std::size_t id = model_.first_body() + scene_.bodies[of_body->body].first;
            const auto body = std::ranges::lower_bound(bodies, id, {}, &BodyView::id);
            if (body != bodies.end() && body->id == id) vectors_[index] = measure_body(of_body->quantity, *body);
            add(values_of(vectors_[index]));
        }
        if (const auto* joint = std::get_if<JointProbe>(&probe.kind))
            add(measure_joint(*joint, *solvers_.rigid, vectors_[index], totals_[index]));
        if (const auto* pins = std::get_if<PinProbe>(&probe.kind)) {
            const Vec3 before = std::exchange(vectors_[index], solvers_.cloth->pin_impulse(pins->cloth));
            add(values_of(time > time_ ? (vectors_[index] - before) * (1 / (time - time_)) : Vec3{}));
        }
        if (const auto* gauge = std::get_if<PressureProbe>(&probe.kind))
            add({of_fluids ? fluid->pressure_at(gauge->point) : pressure_among(frame, scene_.world, gauge->point)});
        if (const auto* gauge = std::get_if<LevelProbe>(&probe.kind))
            add({of_fluids ? fluid->level_at(gauge->point) : level_among(frame, scene_.world, gauge->point)});
        if (const auto* reach = std::get_if<RunOutProbe>(&probe.kind))
            add({run_out_of(*reach, frame, scene_.world, ranks)});
        if (const auto* region = std::get_if<RegionProbe>(&probe.kind))
            add(measure_region(*region, probe.material, of_spheres ? seen.solids() : frame, scene_.world, ranks));
        if (std::holds_alternative<FlowProbe>(probe.kind)) add_flow(own.crossed(index));
        if (const auto* outlet = std::get_if<OutletProbe>(&probe.kind))
            add_flow((of_spheres ? own.outlets(seen.pending) : own.outlets({}))[outlet->outlet].mass);
        if (const auto* mixing = std::get_if<MixingProbe>(&probe.kind)) add({mixing_index(*mixing, frame, ranks)});
        if (const auto* energy = std::get_if<EnergyProbe>(&probe.kind))
            add({ranks.sum(measure_energy(
                energy->form, frame, of_spheres ? seen.solid_energies : energies_of(frame, scene_.gravity_at(time)),
                scene_, solvers_))});
    }
    for (const WallLoads::Reading& each : loads) row.push_back(each.peak);
    time_ = time;
    return row;
}

void Probes::serialize(const Archive& archive) {
    flows_of(Matter::spheres).serialize(archive);
    if (!scene_.fluids.empty()) flows_of(Matter::fluids).serialize(archive);
    if (!scene_.continua.empty()) flows_of(Matter::continua).serialize(archive);
    archive.values("probes.totals", totals_);
    if (!scene_.bodies.empty() || !scene_.cloths.empty()) archive.values("probes.vectors", vectors_);
    archive.value("probes.time", time_);
}

}  // namespace talus
