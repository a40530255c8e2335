#include "sim/engine/probes/probes.hpp"

#include "sim/engine/probes/grain_measures.hpp"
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
    const bool is_effort = probe.quantity == JointProbe::Quantity::effort;
    const auto part =
        (is_effort ? reading.slides : probe.quantity == JointProbe::Quantity::force) ? &Wrench::force : &Wrench::torque;
    const Vec3 gained = reading.impulse.*part - std::exchange(impulse, reading.impulse.*part);
    const double span = reading.duration - std::exchange(duration, reading.duration);
    const Vec3 mean = span > 0 ? gained * (1 / span) : reading.load.*part;
    // The axis as it was in the middle of that time.
    return is_effort ? std::vector{dot(mean, Rotation::about(reading.spin * (-span / 2))(reading.axis))}
                     : values_of(mean);
}

std::vector<double> measure_region(const RegionProbe& probe, Sums sums, const World& world, Ranks& ranks) {
    ranks.reduce(sums, Reduction::sum);
    const double mass = sums[TOTAL_MASS];
    switch (probe.quantity) {
        case RegionProbe::Quantity::count: return {sums[TOTAL_COUNT]};
        case RegionProbe::Quantity::mass: return {mass};
        case RegionProbe::Quantity::packing_fraction: return {sums[TOTAL_VOLUME] / volume_of(probe.region, world)};
        default:
            return values_of(mass > 0 ? Vec3{sums[TOTAL_MOMENTUM], sums[TOTAL_MOMENTUM + 1], sums[TOTAL_MOMENTUM + 2]} *
                                            (1 / mass)
                                      : Vec3{});
    }
}

double elastic_energy(Matter matter, const Scene& scene, const Solvers& solvers, const Ranks& ranks) {
    if (matter == Matter::fluids) return energy_of_compression(solvers.fluid->frame({}), scene);
    if (matter == Matter::continua) return solvers.continua->elastic_energy();
    double sum = solvers.cloth != nullptr && ranks.is_first() ? solvers.cloth->elastic_energy() : 0;
    if (SphereSystem* spheres = solvers.spheres())
        spheres->for_each_contact(Partners::all_and_bonded, [&](const Contact& contact) { sum += contact.energy; });
    return sum;
}

template <class... Kinds>
bool has_probe(const Scene& scene, Matter matter) {
    return std::ranges::any_of(scene.probes, [&](const Probe& probe) {
        return probe.matter == matter && (std::holds_alternative<Kinds>(probe.kind) || ...);
    });
}

// A cell that deforms has probes only of the whole of it.
template <class OfRegion>
OfRegion following_cell(OfRegion probe, const Environment& environment) {
    if (environment.scene.cell) probe.region = environment.cell.world().box;
    return probe;
}

// A pressure probe takes its own mean.
FrameRequest probed_fields() {
    return {.fields = {FieldId::velocity, FieldId::material, FieldId::mass}, .smoothed = false};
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
      vectors_(scene_.probes.size()) {
    for (const Probe& probe : scene_.probes) {
        if (const auto* spectrum = std::get_if<CollisionProbe>(&probe.kind))
            collisions_.resize(collisions_.size() + spectrum->bands());
    }
}

void Probes::count_collisions() {
    if (!collisions_.empty())
        std::ranges::transform(solvers_.spheres()->take_collisions(), collisions_, collisions_.begin(), std::plus());
}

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

void Probes::connect() {
    const std::array<SampleSource*, 3> sources{solvers_.spheres(), solvers_.fluid, solvers_.continua};
    for (std::size_t k = 0; k < sources.size(); ++k) {
        const auto matter = static_cast<Matter>(k);
        if (!has_probe<RegionProbe, FlowProbe, EnergyProbe>(scene_, matter)) continue;
        const Place place = sources.at(k) != nullptr ? environment_.placement.small : Place::threads;
        sums_.at(k) = std::make_unique<SampleSums>(*environment_.executor, place, scene_.world, matter, sources.at(k));
        flows_of(matter).connect(*sums_.at(k));
    }
    for (const Probe& probe : scene_.probes)
        gauges_.push_back(probe.matter == Matter::fluids ? gauge_for(probe, *solvers_.fluid) : nullptr);
    walls.listen();
}

void Probes::disconnect() {
    count_collisions();
    walls.collect();
    for (FlowMeter& flows : flows_) flows.disconnect();
    sums_ = {};
    gauges_.clear();
}

struct Probes::Seen {
    std::vector<BodyView> bodies;
    Frame vertices;
    std::vector<Departure> pending;
    std::array<Frame, 3> frames;  // by Matter

    const Frame& frame_of(Matter matter) const { return frames.at(static_cast<std::size_t>(matter)); }
};

// Each as the sphere with its volume.
std::vector<kernels::ParticleSample> Probes::solid_samples(const Seen& seen, const Space& space) const {
    std::vector<kernels::ParticleSample> samples;
    const World& world = scene_.world;
    for (const BodyView& body : seen.bodies)
        samples.push_back(sample_of(space, body.id, world.wrap(body.pose.shift), body.velocity, body.mass,
                                    body.radius(), body.material));
    const Frame& vertices = seen.vertices;
    for (std::size_t row = 0; row < vertices.ids.size(); ++row) {
        const Cloth& cloth = scene_.cloths[static_cast<std::size_t>(vertices.find(FieldId::material)[row])];
        const double mass = vertices.find(FieldId::mass)[row];
        samples.push_back(sample_of(space, vertices.ids[row], world.wrap(vertices.positions[row]),
                                    vertices.vector(FieldId::velocity, row), mass,
                                    std::cbrt(0.75 / std::numbers::pi * mass / cloth.area_density * cloth.thickness),
                                    cloth.material.value_or(scene_.materials.size())));
    }
    return samples;
}

Probes::Seen Probes::look() {
    Seen seen{};
    const bool sums_solids = sums_[0] != nullptr;
    if (sums_solids || has_probe<BodyProbe, MixingProbe, RunOutProbe, GrainProbe>(scene_, Matter::spheres))
        seen.bodies = environment_.colliders.bodies();
    if (sums_solids && solvers_.cloth != nullptr && environment_.ranks.is_first())
        seen.vertices = solvers_.cloth->frame(probed_fields());
    if (has_probe<FlowProbe, OutletProbe>(scene_, Matter::spheres)) seen.pending = pending_departures(Matter::spheres);
    for (std::size_t k = 0; k < sums_.size(); ++k) {
        const bool of_spheres = static_cast<Matter>(k) == Matter::spheres;
        if (sums_.at(k) == nullptr) continue;
        sums_.at(k)->look(of_spheres ? solid_samples(seen, sums_[0]->space) : std::vector<kernels::ParticleSample>{});
        flows_.at(k).start_crossings(of_spheres ? seen.pending : std::span<const Departure>());
    }
    return seen;
}

void Probes::finish_look() {
    std::vector<Access> results;
    for (const auto& sums : sums_) results = results + (sums ? sums->results() : std::vector<Access>{});
    for (const auto& gauge : gauges_) results = results + (gauge ? gauge->results() : std::vector<Access>{});
    environment_.executor->fetch(results);
    for (FlowMeter& flows : flows_) flows.finish_crossings();
}

void Probes::take_frames(Seen& seen) const {
    auto& [spheres, fluids, points] = seen.frames;
    if (has_probe<MixingProbe, RunOutProbe, GrainProbe>(scene_, Matter::spheres)) {
        FrameRequest request = probed_fields();
        if (scene_.has_heat()) request.fields.push_back(FieldId::temperature);
        spheres = environment_.colliders.spheres(request);
        add_as_spheres(spheres, seen.bodies);
    }
    if (has_probe<MixingProbe, RunOutProbe>(scene_, Matter::fluids)) fluids = solvers_.fluid->frame(probed_fields());
    if (has_probe<MixingProbe, RunOutProbe, PressureProbe, LevelProbe>(scene_, Matter::continua))
        points = solvers_.continua->frame(probed_fields());
}

// Of this rank.
double Probes::energy(const Seen& seen, Matter matter, EnergyProbe::Form form, const Sums& sums) const {
    const Vec3 gravity = scene_.gravity_at(environment_.clock.time());
    const Space& space = sums_.at(static_cast<std::size_t>(matter))->space;
    Energies energies{sums[TOTAL_KINETIC], sums[TOTAL_ROTATIONAL],
                      -sums[TOTAL_MASS] * dot(gravity, scene_.world.box.min)};
    for (std::size_t axis = 0; axis < 3; ++axis)
        energies.potential -= gravity[axis] * sums.at(TOTAL_MOMENT + axis) * space.quantum(axis);
    if (matter == Matter::spheres)
        energies = energies + energies_of(seen.bodies, gravity) + energies_of(seen.vertices, gravity);
    const bool needs_elastic = form == EnergyProbe::Form::elastic || form == EnergyProbe::Form::total;
    const double elastic = needs_elastic ? elastic_energy(matter, scene_, solvers_, environment_.ranks) : 0;
    const auto [kinetic, rotational, potential] = energies;
    return std::array{kinetic, rotational, potential, elastic, kinetic + rotational + potential + elastic}.at(
        static_cast<std::size_t>(form));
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
    if (since_row % usual_steps_between_rows(model_) != 0 || !looks_between_rows()) return;
    look();
    finish_look();
}

ProbeRow Probes::sample(double time) {
    Ranks& ranks = environment_.ranks;
    Seen seen = look();
    std::vector<SampleSums::Pending> pending(scene_.probes.size());
    for (std::size_t index = 0; index < pending.size(); ++index) {
        const Probe& probe = scene_.probes[index];
        const auto& sums = sums_.at(static_cast<std::size_t>(probe.matter));
        if (const auto* region = std::get_if<RegionProbe>(&probe.kind))
            pending[index] = sums->in_region(*region, probe.material);
        if (std::holds_alternative<EnergyProbe>(probe.kind)) pending[index] = sums->of_whole_source();
        if (gauges_[index]) gauges_[index]->start();
    }
    finish_look();
    take_frames(seen);
    const std::vector<BodyView>& bodies = seen.bodies;
    const std::vector<WallLoads::Reading> loads = walls.take();
    auto load = loads.begin();
    count_collisions();
    auto collisions = collisions_.cbegin();
    const World world = environment_.cell.world();
    ProbeRow row{time};
    std::vector<double> peaks;
    const auto add = [&](const std::vector<double>& values) { row.insert(row.end(), values.begin(), values.end()); };
    for (std::size_t index = 0; index < scene_.probes.size(); ++index) {
        const Probe& probe = scene_.probes[index];
        const Frame& frame = seen.frame_of(probe.matter);
        const FlowMeter& own = flows_of(probe.matter);
        const bool of_spheres = probe.matter == Matter::spheres;
        const bool of_fluids = probe.matter == Matter::fluids;
        const auto add_flow = [&](double total) {
            const double before = std::exchange(totals_[index], total);
            add({time > time_ ? (total - before) / (time - time_) : 0, total});
        };
        const auto* wall = std::get_if<WallProbe>(&probe.kind);
        if (wall != nullptr && wall->quantity == WallProbe::Quantity::power) {
            add({load[0].mean[0] + load[1].mean[0]});
            load += 2;
        } else if (wall != nullptr) {
            if (wall_load_of(probe) != nullptr) peaks.push_back(load->peak);
            add(values_of(wall_load_of(probe) != nullptr ? load++->mean : measure_shift(*wall, environment_)));
        }
        if (const auto* grains = std::get_if<GrainProbe>(&probe.kind))
            add(measure_grains(following_cell(*grains, environment_), probe.material, scene_, world,
                               *solvers_.spheres(), frame));
        if (const auto* of_body = std::get_if<BodyProbe>(&probe.kind)) {
            const std::size_t id = model_.first_body() + scene_.bodies[of_body->body].first;
            const auto body = std::ranges::lower_bound(bodies, id, {}, &BodyView::id);
            std::vector<Vec3> own;
            if (body != bodies.end() && body->id == id) own = {measure_body(of_body->quantity, *body)};
            for (const Vec3& value : ranks.gather(own)) vectors_[index] = value;
            if (scene_.bodies[of_body->body].form->is_bare)
                vectors_[index] =
                    measure_body(of_body->quantity, solvers_.rigid->view_of(static_cast<std::uint32_t>(id)));
            add(values_of(vectors_[index]));
        }
        if (const auto* joint = std::get_if<JointProbe>(&probe.kind))
            add(measure_joint(*joint, *solvers_.rigid, vectors_[index], totals_[index]));
        if (const auto* pins = std::get_if<PinProbe>(&probe.kind)) {
            const Vec3 before = std::exchange(vectors_[index], solvers_.cloth->pin_impulse(pins->cloth));
            add(values_of(time > time_ ? (vectors_[index] - before) * (1 / (time - time_)) : Vec3{}));
        }
        if (const auto* gauge = std::get_if<PressureProbe>(&probe.kind))
            add({of_fluids ? gauges_[index]->read() : pressure_among(frame, scene_.world, gauge->point, ranks)});
        if (const auto* gauge = std::get_if<LevelProbe>(&probe.kind))
            add({of_fluids ? gauges_[index]->read() : ranks.most(level_among(frame, scene_.world, gauge->point))});
        if (const auto* reach = std::get_if<RunOutProbe>(&probe.kind))
            add({run_out_of(*reach, frame, scene_.world, ranks)});
        if (const auto* region = std::get_if<RegionProbe>(&probe.kind))
            add(measure_region(following_cell(*region, environment_), pending[index](), world, ranks));
        if (const auto* spectrum = std::get_if<CollisionProbe>(&probe.kind)) {
            add({collisions, collisions + static_cast<std::ptrdiff_t>(spectrum->bands())});
            collisions += static_cast<std::ptrdiff_t>(spectrum->bands());
        }
        if (const auto* cell = std::get_if<CellProbe>(&probe.kind))
            add(values_of(cell->quantity == CellProbe::Quantity::size
                              ? world.box.size()
                              : environment_.cell.strain_at(environment_.clock.steps)));
        if (std::holds_alternative<FlowProbe>(probe.kind)) add_flow(own.crossed(index));
        if (const auto* outlet = std::get_if<OutletProbe>(&probe.kind))
            add_flow((of_spheres ? own.outlets(seen.pending) : own.outlets({}))[outlet->outlet].mass);
        if (const auto* mixing = std::get_if<MixingProbe>(&probe.kind)) add({mixing_index(*mixing, frame, ranks)});
        if (const auto* kind = std::get_if<EnergyProbe>(&probe.kind))
            add({ranks.sum(energy(seen, probe.matter, kind->form, pending[index]()))});
    }
    add(peaks);
    time_ = time;
    return row;
}

void Probes::serialize(const Archive& archive) {
    flows_of(Matter::spheres).serialize(archive);
    if (!scene_.fluids.empty()) flows_of(Matter::fluids).serialize(archive);
    if (!scene_.continua.empty()) flows_of(Matter::continua).serialize(archive);
    archive.values("probes.totals", totals_);
    if (!scene_.bodies.empty() || !scene_.cloths.empty()) archive.values("probes.vectors", vectors_);
    if (!archive.is_loading()) count_collisions();
    if (!collisions_.empty()) archive.values("probes.collisions", collisions_);
    archive.value("probes.time", time_);
}

}  // namespace talus
