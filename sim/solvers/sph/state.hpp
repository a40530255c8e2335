// Everything that the fluid solver holds, for the files that make it up and for what is coupled to it.
#pragma once

#include "kernels/solvers/sph/incompressible.cl"
#include "scheduler/batch.hpp"
#include "sim/solvers/sph/hydraulics.hpp"
#include "sim/solvers/sph/migration.hpp"
#include "sim/solvers/sph/pores.hpp"
#include "sim/solvers/sph/rheology.hpp"
#include "sim/solvers/sph/run_lists.hpp"
#include "sim/solvers/sph/solver.hpp"

namespace talus {

// In spacings. Faces are planes, so near a curved wall they hold for only a short way.
inline constexpr double travel_at_walls = 0.3;

// Of the whole run, and the same on every rank.
struct FluidProgress {
    std::int64_t spans = 0;  // that have been completed
    std::int64_t steps = 0;
    std::int64_t iterations = 0;  // of pressure solves
    std::int64_t rebuilds = 0;
    std::int64_t built_at = 0;  // the step of the run
    std::int64_t ids = 0;       // that have been given
    std::int64_t pieces = 1;    // that the rest of the span was planned in
    std::int64_t warned = 0;
    double next = 0;  // the step that the velocities are ready for
    // Since the lists were built, no two particles have come nearer by more than the one, and none has moved more
    // against a wall than the other.
    double closing = 0;
    double travel = 0;
    double wall_speed = 0;
    double speed = 0;  // of the fastest particle
    double density_error = 0;
    double worst_density_error = 0;
    // Since the eddies were advanced: the time, and the way of the fastest particle against a wall.
    double unstirred_time = 0;
    double unstirred_travel = 0;
    Box occupied = Box::none();
    Box velocities = Box::none();
};

// Of all particles.
struct FluidErrors {
    double positive = 0;  // the mean, with 0 for a negative one
    double net = 0;       // the plain mean
    double least = 0;
    double sum = 0;  // of the positive ones
};

inline std::vector<Halo::Field> halo_fields(const std::vector<Quads>& arrays) {
    std::vector<Halo::Field> fields;
    fields.reserve(arrays.size());
    for (const Quads& each : arrays) fields.push_back({each.as<float>(), 4, 1});
    return fields;
}

struct FluidState {
    // With no particles yet.
    FluidState(Executor& executor, const Scene& scene, const FluidPlan& plan);

    // Collective. Of the numbers below `made`, each is on one rank.
    void add_particles(std::span<const FluidParticle> particles, std::size_t made, bool driven);
    // What goes with the particles in only some scenes, each with its name in a checkpoint.
    std::vector<std::pair<const char*, Quads>> further_states() const;
    // Gives the ghosts their owners' values. It has no tasks on one rank.
    std::vector<Task> share_tasks(const std::vector<Quads>& values) const;
    bool is_ghost(std::size_t place) const {
        return place / CLUSTER < ghost_lanes.size() && (ghost_lanes[place / CLUSTER] >> place % CLUSTER & 1U) != 0;
    }

    // A kernel that sums over neighbours into `results`. With several ranks it takes the borders first, whose results
    // go to their ghosts while it takes the interior.
    template <class Summer, class... Arguments>
    std::vector<Task> sum_tasks(const std::string& name, Summer kernel, const std::vector<Quads>& results,
                                const Arguments&... arguments) const {
        const Work all = cloud.lanes(neighbour_grain);
        const auto task = [&](const ChosenItems& items, const char* part) {
            return std::vector{
                kernel_task(cloud.place, name + part, kernel, items.work, items.listed, items.items, arguments...)};
        };
        if (!migration) return task(ChosenItems::all(executor, all), "");
        const Halo& halo = migration->halo;
        const std::vector<Halo::Field> fields = halo_fields(results);
        return task(halo.border(all.grain()), " at borders") + halo.send(fields) +
               task(halo.interior(all.grain()), "") + halo.receive(fields);
    }

    // Moves the particles with DRIFTS, and weighs the faces of walls with WEIGHS, by the sweeps of that turn of a
    // batch.
    void start_step(std::uint32_t parts, std::uint32_t turn = 0) const;
    // The sums of a step's forces; the kick by them, unless the step's end is to make it; and that end.
    std::vector<Task> force_tasks() const;
    Task kick_task() const;
    Task end_task(bool kicks) const;
    // After that end, and after other matter has pushed back.
    void report_step() const;
    // With the lists of the last step, once the flow has gone far enough.
    void advance_eddies();
    // A report with no loads, of the errors in the sums.
    std::vector<Task> report_tasks() const;
    // Before the tasks of a batch of that many turns, or of one that is in no batch. Returns what the host will read.
    std::vector<Access> expect_reports(std::size_t turns);
    // Collective. Takes in the report of that turn.
    FluidErrors read_report(std::size_t turn);
    // Collective. For velocities that have been changed by up to that much since.
    void allow_for_push(double most);
    double densest() const { return std::ranges::max(liquids, {}, &kernels::FluidMaterial::density).density; }
    bool has_tension() const {
        return std::ranges::any_of(liquids, [](const kernels::FluidMaterial& liquid) { return liquid.tension > 0; });
    }

    Executor& executor;
    Ranks& ranks;
    const Scene& scene;
    FluidPlan plan;
    FluidSettings settings;
    FluidSpace space;
    FluidProgress progress;
    Box sorted_within = Box::none();  // what was occupied at the last sort
    kernels::FluidStep step{};
    kernels::StepEnd step_end{};
    kernels::FluidGuard guard{};
    BatchRunner batches;
    std::vector<kernels::FluidMaterial> liquids;
    Buffer<kernels::FluidMaterial> liquid_table;
    Samples liquid_samples;  // one of each
    Buffer<kernels::Outlet> outlets;

    Cloud cloud;
    Buffer<kernels::FluidMotion> flows;
    Quads accelerations;  // see kernels/solvers/sph/motion.cl
    Quads eddies;         // see kernels/solvers/sph/turbulence.cl
    Quads mixes;          // empty without grains
    Quads shifts;         // velocities that only move
    Quads sums;           // of the last pass over the neighbours
    Quads normals;
    Quads tensions;
    Quads terms;
    Buffer<kernels::FluidReduction> reductions;
    Quads gauge_parts;
    Words push;                            // see report_fluid
    Buffer<kernels::FluidReport> reports;  // by turn
    Quads gauge_loads;                     // likewise
    FluidWalls walls;
    FaceLists bodies;
    ContinuumFaceLists continua;
    FaceLists no_faces;
    ContinuumFaceLists no_continua;
    RunLists neighbours;
    Hydraulics hydraulics;
    std::optional<ThickStresses> stresses;  // if a fluid has a rheology
    std::optional<Pores> pores;             // if a continuum has any
    std::vector<std::int64_t> layers;       // that each fluid's inlet has brought
    std::size_t present = 0;                // on all ranks
    std::int64_t crushed_steps = 0;         // in which the density error was far past its bound, less those since

    // With several ranks.
    std::optional<FluidMigration> migration;
    std::vector<std::uint32_t> ghost_lanes;  // a bit for each place of each cluster
    Words ghost_table;                       // the same, for kernels
};

// A kernel's FACE_PARAMETERS.
#define FACES_OF(state)                                                                                    \
    (state).walls.lists.ranges, (state).bodies.ranges, (state).continua.ranges, (state).walls.lists.faces, \
        (state).bodies.faces, (state).continua.faces

inline Vec3 lane_of(const float (&rows)[3][CLUSTER], std::size_t lane) {
    return {rows[0][lane], rows[1][lane], rows[2][lane]};
}

// Calls `visit` with the normal and the distance of each face of the particle at that place.
template <class Visit>
void for_each_face(FluidState& s, std::size_t place, const Visit& visit) {
    for (const FaceLists* lists : {&s.walls.lists, &s.bodies}) {
        if (lists->ranges.size() == 0) continue;
        const auto [first, count] = s.executor.read(lists->ranges)[place / CLUSTER];
        for (const kernels::Faces& faces : s.executor.read(lists->faces).subspan(first, count))
            visit(lane_of(faces.normal, place % CLUSTER), faces.distance[place % CLUSTER] * s.settings.spacing);
    }
}

// After each step of a fluid with surface tension. It is collective.
void balance_surface_tension(FluidState& state);

// How the pressure is found and applied.
class PressureMethod {
public:
    PressureMethod() = default;
    virtual ~PressureMethod() = default;
    PressureMethod(const PressureMethod&) = delete;
    PressureMethod& operator=(const PressureMethod&) = delete;

    // From new positions to the velocities of the next step.
    virtual void run() = 0;
    // The mean one.
    virtual double compression(const FluidErrors& reported) const = 0;
    // Of that run, the error that sph.density_error bounds.
    virtual double bounded_error() const = 0;
};

// `before` may run beside the first sum over neighbours.
std::unique_ptr<PressureMethod> weakly_compressible(FluidState& state, const std::vector<Task>& before);
std::unique_ptr<PressureMethod> divergence_free(FluidState& state, const std::vector<Task>& before);

// Returns false where the particles were restored without their lists and faces.
bool serialize_fluid(FluidState& state, const Archive& archive);

}  // namespace talus
