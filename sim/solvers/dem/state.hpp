// Everything that the granular solver holds, for the files that make up the solver to share.
#pragma once

#include <optional>

#include "scheduler/reducer.hpp"
#include "sim/solvers/dem/attribute_columns.hpp"
#include "sim/solvers/dem/bond_set.hpp"
#include "sim/solvers/dem/clump_set.hpp"
#include "sim/solvers/dem/contact_list.hpp"
#include "sim/solvers/dem/migration.hpp"
#include "sim/solvers/dem/own_contacts.hpp"
#include "sim/solvers/dem/pair_table.hpp"
#include "sim/solvers/dem/sphere_system.hpp"
#include "sim/solvers/dem/sphere_tap.hpp"
#include "sim/solvers/dem/sphere_tree.hpp"
#include "sim/solvers/dem/wall_contacts.hpp"
#include "sim/solvers/dem/wall_schedule.hpp"
#include "sim/world/halo.hpp"

namespace talus {

// The small or the large spheres, with their contacts among themselves and with walls.
struct SizeClass {
    SizeClass(Executor& executor, Place place, const std::string& name, const Scene& scene, const Space& space,
              const GranularSettings& settings);

    SphereSet set;
    AttributeColumns attributes;
    std::unique_ptr<OwnContacts> pairs;
    std::optional<WallContacts> walls;
    std::optional<ClumpSet> clumps;
    std::optional<BondSet> bonds;
    std::optional<SphereTap> tap;
    std::optional<Halo> halo;  // with several ranks
    // Each class has its own, so that neither side of a hybrid run maps the other's.
    Buffer<kernels::PairConstants> table;
    Buffer<float> wind;   // likewise: the velocities of the air's field
    Buffer<float> heats;  // that flow into the spheres
};

// Large-small contacts and the buffers that hand their forces over.
struct MixedContacts {
    MixedContacts(SphereSet& small, const SphereSet& large);

    ContactList list;
    Buffer<float> pushes;     // on the small spheres, by row
    Buffer<float> squares;    // likewise: see SphereSet
    Buffer<float> reactions;  // on the large spheres, by entry
    Bins by_large;            // the entries, grouped by their large sphere
    Buffer<float> sums;
};

struct PairList {
    ListedPairs& list;
    const SphereSet& owners;
    const SphereSet& partners;
};

// All that the host sets for a step.
struct StepValues {
    kernels::Step step;
    kernels::Step last_step;
    kernels::WallPlan wall_plan;
    double wall_approach;
    std::uint32_t lists_expire;
};

struct GranularState {
    // With no spheres yet.
    GranularState(Environment& environment, const GranularSettings& settings);

    // Takes the gravity and the materials from the scene.
    void set_constants();
    void take_gravity();
    void set_gravity(const Vec3& gravity);
    // Gives the kernels the walls' plan.
    void send_poses();
    // Gives the space and the kernels the cell's strain at the step of the positions, or that strain.
    void follow_cell();
    void deform(const Vec3& strain);
    // Whether the cell has brought spheres as much nearer as the lists allow for.
    bool has_outgrown_lists() const;
    // The normal stiffness of a contact over the tangential one, as nearly as a servo needs it.
    double stiffness_ratio() const { return step.hertzian != 0 ? 1.25 : 3.5; }
    std::vector<std::uint64_t> wear();
    void set_wear(const std::vector<std::uint64_t>& amounts, double unit);

    // That of the last step, which is then also that of the next.
    void set_stride_taken(std::uint32_t taken);
    // Within a stride, the steps that the positions are ahead of the clock.
    std::int64_t lead() const { return std::clamp<std::int64_t>(step.number - clock.steps, 0, step.stride - 1); }
    // How long before the positions the velocities hold: half a step, except at the start.
    double velocity_lag() const { return step.number == first_step ? 0 : step.stride * settings.step / 2; }

    // The classes that the scene has or will have spheres of.
    std::vector<SizeClass*> classes();
    SizeClass& class_of(double radius) { return is_large(radius, settings.large_radius) ? large : small; }
    SizeClass& class_of(const Clump& clump);
    // Null for a loose sphere.
    const Clump* clump_with(std::uint32_t sphere);
    // Of another rank's.
    bool is_copy(const Clump& clump) const { return migration && migration->is_copy(clump); }
    std::vector<PairList> pair_lists();
    // Of the spheres that this rank owns.
    AttributeValues attributes();
    std::vector<Bond> bonds(BondSet::Share share = BondSet::Share::reported);
    // On lists that have just been built.
    void load_bonds(std::span<const Bond> bonds);

    Executor& executor;
    Ranks& ranks;
    const Scene& scene;
    const Clock& clock;
    const DeformingCell& cell;
    GranularSettings settings;
    float max_overlap;
    std::vector<kernels::PairConstants> table;
    Space space;
    SizeClass small;
    SizeClass large;
    std::optional<MixedContacts> mixed;  // if there are both
    std::vector<const Form*> forms;      // of clumps
    bool has_small;
    bool has_large;
    Bins grid;
    SphereTree tree;
    std::optional<Migration> migration;            // with several ranks
    std::vector<Reducer<kernels::Tally>> tallies;  // for a census
    std::optional<HeatFlow> heat;
    std::optional<ImpactTasks> impacts;

    bool has_outside_loads;  // of fluids, continua or the user
    std::vector<OutsideLoad> outside_loads;
    Buffer<OutsideLoad> sent_loads;       // a copy of those
    std::vector<OutsideLoad> held_loads;  // the user's, which are added to those
    Buffer<OutsideLoad> sent_held_loads;
    std::optional<Buffer<OutsideLoad>> followed_loads;  // in their place
    bool sums_wall_loads;                               // for probes

    const Walls& walls;
    WallSchedule wall_schedule;
    kernels::WallPlan wall_plan{};
    double wall_approach = 0;  // since the last rebuild
    double wear_unit = 0;

    // The step whose positions the spheres have, and the one before, whose forces the large still need.
    kernels::Step step{};
    kernels::Step last_step{};
    std::int64_t first_step = 0;
    std::uint32_t next_stride = 1;
    std::vector<StepValues> planned;  // the step before a batch, and then each of its own
    // The middle of the velocities at the last rebuild, and that step.
    Vec3 drift_velocity{};
    double top_relative_speed = 0;
    std::int64_t built_at = 0;
    Vec3 strain_at_build{};
    std::int64_t builds = 0;
    double porosity_age = 0;            // the skins of the lists that have gone stale since it was measured, m
    bool is_surveyed = false;           // for the rebuild that is about to come
    std::uint32_t breach_at_build = 0;  // as read_breach() gave it then
};

// Of two ranks that list a pair, the one that reports it.
inline bool reports_pair(std::uint32_t id, std::uint32_t tag, std::uint32_t other_id, std::uint32_t other_tag) {
    return ((id < other_id ? tag : other_tag) & GHOST_BIT) == 0;
}

// How far the lists' frame may drift from the walls, in skins.
inline constexpr double most_drift = 3;
// How far a wall may move on one set of lists, in skins.
inline constexpr double most_wall_approach = 2;

// How much nearer a cell that deforms may bring two spheres on one set of lists, in skins.
inline constexpr double most_cell_approach = 0.2;

// A rebuild waits for the device twice: for a survey of the old lists and the spheres, and for the sizes of the new
// lists. Where nothing is added or dropped in between, the survey can be started ahead, and share another wait.
bool can_survey_ahead(GranularState& state);
void start_survey(GranularState& state);
// All that the host reads in either wait.
std::vector<Access> rebuild_totals(GranularState& state);
// 1 more than a wall that a sphere has passed through, or 0.
std::uint32_t read_breach(GranularState& state);
// Saves the springs of all lists, which are unusable from then until they are rebuilt.
void save_springs(GranularState& state);
// Drops the spheres that have left, reorders the rest, and rebuilds all lists with the saved springs.
void rebuild_lists(GranularState& state);

// Lays the outside loads out in the order that the spheres have now.
void place_outside_loads(GranularState& state);

// All of these need the forces of the present step to be complete.
Frame take_frame(GranularState& state, const FrameRequest& request);
std::vector<Clump> observe_clumps(GranularState& state, bool with_copies = false);
Census take_census(GranularState& state);
SphereExtremes find_extremes(GranularState& state);
double find_deepest_overlap(GranularState& state);
void report_contacts(GranularState& state, Partners partners, const std::function<void(const Contact&)>& visit);
void for_each_spring(GranularState& state, const std::function<void(const Spring&)>& visit);
std::vector<WallTouch> export_touches(GranularState& state);
void save_state(GranularState& state, const Archive& out);

// Of all ranks, by id: those that have left since the last rebuild. A clump leaves with the first of its spheres.
std::vector<Departure> find_departures(GranularState& state);
// Without their attributes.
std::vector<Departure> departures_of(GranularState& state, std::span<const kernels::Departed> departed);

// Whether an entry of a list may take its history from the other side of its pair.
enum class Sides { as_listed, either };
// Into lists that have just been built.
void import_history(GranularState& state, std::span<const Spring> springs, std::span<const WallTouch> touches,
                    Sides sides);
// For a state with no spheres yet. It leaves the forces complete.
void restore_state(GranularState& state, const Archive& in);
// Likewise, for this rank's part, on new lists and with no forces yet. Returns the spheres that had left.
std::vector<Departure> restore_share(GranularState& state, const Archive& in);

}  // namespace talus
