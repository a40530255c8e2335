// Spheres with friction, split by size between two places.
//
//   device   merge, integrate small --- map --- small-small, small-wall ---------> into the next step
//                                        | the one wait
//   threads  large-large, integrate large --- large-small
//
// A step ends with the forces at its new positions under way. They are computed before the host knows
// whether the lists still hold, so that the device never idles; when they do not, the lists are rebuilt
// and that pass is repeated. Where all spheres are on the device, steps go in batches with one wait.
// docs/architecture.md has the whole design.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "scheduler/batch.hpp"
#include "scheduler/scan.hpp"
#include "scheduler/task_graph.hpp"
#include "sim/solvers/dem/census.hpp"
#include "sim/world/environment.hpp"
#include "sim/world/samples.hpp"
#include "sim/world/task_load.hpp"

namespace talus {

struct Contact {
    std::uint32_t sphere;   // its id
    std::uint32_t partner;  // an id, or a place among the walls
    bool with_wall;
    std::uint32_t triangle;  // of a mesh, counting on through the scene's meshes
    Vec3 centre;
    Vec3 partner_centre;  // its nearest image, or the wall's nearest point
    Vec3 normal;
    Vec3 force;   // on the sphere
    Vec3 torque;  // about its centre; given for walls
    double energy;
    double overlap;                                    // over the sphere's diameter
    double stiffness;                                  // along the normal, roughly
    std::optional<double> bond_stress = std::nullopt;  // of a bond, the greatest tensile one
};

// A sphere that another solver touches. Its speeds are half a step old, and one that has left has a negative radius.
struct WatchedSphere {
    std::uint32_t id = 0;
    std::uint32_t material = 0;
    Vec3 position{};
    Vec3 velocity{};
    Vec3 spin{};
    double radius = 0;
    double inverse_mass = 0;  // of a member, that which its contacts are damped for
};

// What a rebuild is to add and to take out.
struct Arrivals {
    std::vector<Sphere> spheres = {};
    std::uint32_t first_id = 0;  // of those
    std::vector<Clump> clumps = {};
    AttributeValues attributes = {};           // where they are not those of newcomers, or of the spheres themselves
    std::vector<std::uint32_t> replaced = {};  // the ids of loose spheres, ascending
};

// A sphere that has been loaded beyond its fracture energy. Its speeds are half a step old.
struct BrokenSphere {
    std::uint32_t id;
    float energy;  // J/kg
    float entry_time;
    Sphere sphere;
};

// It is called from several threads.
using SphereChoice = std::function<bool(const Vec3& centre, double radius)>;

enum class Partners { all, walls, bonded, all_and_bonded };

struct GranularState;

// With several ranks every call is collective. Frames, contacts and loads are then this rank's, and all else is of the
// whole run.
class SphereSystem final : public WallContactSource, public SampleSource {
public:
    // At the clock's step. Takes the spheres by value, to free them before the lists take their memory.
    SphereSystem(Environment& environment, const GranularSettings& settings, Population population);
    // Bitwise deterministic from there on, on the device and the one rank that wrote it. The settings are those that it
    // was written with.
    SphereSystem(Environment& environment, const GranularSettings& settings, const Archive& checkpoint);
    ~SphereSystem() override;
    SphereSystem(const SphereSystem&) = delete;
    SphereSystem& operator=(const SphereSystem&) = delete;

    // By a step, or by a batch that ends at a rebuild, at the horizon, or at a step that `needs_host`. Returns the id
    // of a sphere that has blown up, if one has, and then it cannot go on.
    [[nodiscard]] std::optional<std::uint32_t> advance(const Horizon& horizon,
                                                       const std::function<bool(std::int64_t)>& needs_host = {});
    // For a batch that another solver leads. This plans the steps towards `last` that need nothing of the host, and
    // returns the one that they end at. The leader enqueues each as a turn, and then says how far they got.
    bool can_batch() const;
    std::int64_t plan_turns(std::int64_t last, const std::function<bool(std::int64_t)>& needs_host);
    void enqueue_turn(std::int64_t step);
    std::vector<Access> turn_results() const;
    // `was_sampled` is whether a later turn has done that. It returns what advance() does.
    [[nodiscard]] std::optional<std::uint32_t> end_turns(std::int64_t step, bool was_sampled);

    // How many steps of the clock it takes as one. The first of those has to be a multiple of that.
    std::uint32_t stride() const;
    void set_stride(std::uint32_t stride);
    // Of any sphere now, and at which a wall comes nearer to anything `within` so many steps.
    double top_speed();
    double top_wall_speed(std::int64_t within) const;
    // As a share of a diameter.
    double deepest_overlap();

    // In the next step, for a new partition.
    void rebuild_soon();

    // Steps do this when the lists go stale. It is here to be timed: it changes the order of sums, and must
    // not come straight after a frame.
    void rebuild();
    // Straight after a step. It rebuilds.
    void insert(Arrivals&& arrivals);
    // Likewise straight after a step: by id, those that are ready to fall apart.
    std::vector<BrokenSphere> broken();
    // Once in the settings' steps_of_heat.
    void exchange_heat();
    // Where the spheres are, as insert() needs to know straight after a step.
    Frame positions();

    // Takes the gravity and the materials from the scene, for the steps to come.
    void set_constants();
    // Likewise the motions of the walls.
    void replan_walls();
    // These act from the present step on, until they are set again, and no checkpoint holds them. The loads are in
    // the order of ids, and need a scene with fluids or continua.
    void set_outside_loads(std::span<const OutsideLoad> loads);

    // Further ones, in any scene.
    void hold_loads(std::span<const OutsideLoad> loads);
    // In place of the first, for loose spheres, with no wait. It is called again whenever a kernel has changed them.
    void follow_outside_loads(const Buffer<OutsideLoad>& loads);
    // For a scene with exact bodies or cloths, straight after a step. The choice lasts until the next rebuild, before
    // which no sphere moves further than max_travel().
    void watch(const SphereChoice& wanted);
    double max_travel() const;
    // By id.
    std::span<const WatchedSphere> watched();
    // One for each of those, in the present step. It has to come before anything else looks at that step.
    void push_watched(std::span<const Wrench> loads);
    // The state for another solver to go on from, friction springs included.
    Population hand_over();

    // Those that rebuilds have dropped since the last call, and those that the next will drop. Each batch is in
    // the order of ids.
    std::vector<Departure> take_departures() { return std::exchange(departures_, {}); }
    std::vector<Departure> pending_departures();

    // None of these changes what the later steps give.
    void save(const Archive& out);
    void for_each_contact(Partners partners, const std::function<void(const Contact&)>& visit);
    void for_each_wall_force(const WallForceVisit& visit) override;
    void add_wall_loads(std::span<WallLoad> loads) override;
    // Adds what this rank's spheres did to the walls in the last steps, up to most_steps_of_loads of them: step by
    // step, for each of wall_loads_among() the scene's probes.
    void add_probed_loads(std::span<Vec3> loads);
    static constexpr std::size_t most_steps_of_loads = 127;
    // Since the last call: for each probe of collisions, those in each band.
    std::vector<double> take_collisions();
    // Of each triangle of the scene's meshes: the normal force times the way slid, summed over time, J. If the scene
    // records impact wear, the energies of the impacts on each follow.
    std::vector<double> wear();
    Frame frame(const FrameRequest& request);
    std::vector<Bond> bonds();
    const Space& sample_space() const override;
    void sample(const Samples& into) override;
    // Ascending, with those that have left and are yet to be dropped. They stay the same while turnover() does.
    std::vector<std::uint32_t> held_ids() const;
    std::uint64_t turnover() const { return turnover_; }
    // In the order of those ids.
    void sample_by_id(const Words& ids, const Samples& into);
    // By id.
    std::vector<BodyView> clumps();
    // The id of the clump that has the sphere, or else its own.
    std::uint32_t owner_of(std::uint32_t id) const;
    Census census();
    SphereExtremes extremes();
    // One that a sphere has passed through.
    std::optional<std::size_t> breached_wall();
    // No two spheres differed by more in their velocities at the last rebuild.
    double top_relative_speed() const;
    // Of the tasks that take most of a step.
    std::vector<TaskLoad> task_loads();
    // The clock's step at which its last one ends, and the one within that which frames and probes show.
    std::int64_t steps() const;
    std::int64_t shown_step() const;
    // That of its settings.
    double resolution() const;
    Ranks& ranks() const;
    // With several ranks.
    const RankCounts& holdings() const;
    Holding holding_of(std::uint32_t id);
    // How far the centre of a sphere or a clump can be from the region of its owner.
    double max_stray() const;
    std::uint64_t rebuilds() const { return rebuilds_; }

private:
    std::vector<Task> start_forces() const;
    std::vector<Task> finish_forces() const;
    std::vector<Task> gather_loads() const;
    std::vector<Task> integrate();
    void build_graphs();
    void complete_forces();
    void prepare_step();
    void run_step();
    void read_flags();
    void finish_rebuild();
    // After the flags of a step have been read.
    std::optional<std::uint32_t> answer_flags();
    // In batches.cpp.
    void plan_steps(std::int64_t last, const std::function<bool(std::int64_t)>& needs_host);
    void go_to(std::int64_t step);
    void run_batch(const Horizon& horizon, const std::function<bool(std::int64_t)>& needs_host);

    std::unique_ptr<GranularState> state_;
    std::optional<TaskGraph> start_;    // start_forces
    std::optional<TaskGraph> finish_;   // finish_forces, gather_loads
    std::optional<TaskGraph> advance_;  // integrate, start_forces
    std::optional<TaskGraph> whole_;    // finish_forces, integrate, start_forces
    BatchRunner batches_;
    bool is_in_batch_ = false;
    std::int64_t life_of_lists_ = 32;  // in steps, the last time that they went stale
    std::uint32_t lists_expire_ = 0;   // in this step, whatever the spheres do
    bool forces_finished_ = false;
    bool stale_ = false;
    bool must_rebuild_ = false;
    std::uint32_t runaway_ = 0;
    std::uint64_t rebuilds_ = 0;
    std::uint64_t turnover_ = 0;
    std::vector<Departure> departures_;
    std::vector<WatchedSphere> watched_;
};

}  // namespace talus
