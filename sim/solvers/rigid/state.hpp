// Everything that the solver of exact bodies holds, for the files that make it up.
#pragma once

#include <numeric>

#include "kernels/solvers/rigid/joints.cl"
#include "kernels/solvers/rigid/rolling.cl"
#include "kernels/solvers/rigid/seams.cl"
#include "sim/geometry/collide/common.hpp"
#include "sim/geometry/search/box_search.hpp"
#include "sim/model/rigid_settings.hpp"
#include "sim/solvers/rigid/impact_law.hpp"
#include "sim/solvers/rigid/linkage.hpp"
#include "sim/solvers/rigid/solver.hpp"
#include "sim/solvers/rigid/wall_pieces.hpp"

namespace talus {

inline constexpr std::size_t body_grain = 512;

// What never changes.
struct BodyBuild {
    BodyView start;
    Vec3 per_moment;  // 0 for a fixed one
    std::uint32_t shape;
    std::size_t group;
};

struct BodyState {
    Pose pose;
    Vec3 velocity;
    Vec3 momentum;     // angular
    Wrench impulse{};  // from other solvers, for the next step
    double quiet = 0;  // how long it has been nearly still
    std::uint32_t asleep = 0;
    std::uint32_t gone = 0;
};

// How a body turns within a step. The kernels keep the inertia of its start, so their spin stands for an angular
// momentum, and they add the precession to it, evenly, to have the true spin at their contacts and joints.
struct Course {
    Rotation from;      // at its last impact, or the start
    Vec3 turned{};      // by then, as the kernels count, without the precession
    Vec3 precession{};  // how the spin of a free body would change in the step
    bool held = false;  // by contacts, joints or impacts, so that the kernels move it
};

struct JointState {
    std::array<Wrench, 2> impulses{};  // on its body and on the other, in a substep
    double travel = 0;
};

// What acts along a joint's travel.
struct JointDrive {
    double spring = 0;  // its impulse in a substep
    double stop = 0;
    std::uint64_t has_let_go = 0;
};

// Where a joint is in the frames of its two bodies.
struct JointBuild {
    std::array<std::uint32_t, 2> bodies;
    std::array<Vec3, 2> anchors;
    std::array<Rotation, 2> frames;  // with z along the axis
    std::size_t source;              // among the scene's
};

// Ranges of a list whose members share no moving body. The last `serial` may, and are taken one after another.
struct Colours {
    std::vector<std::uint32_t> starts{0};
    std::uint32_t serial = 0;
};

// The items of each body, end to end.
struct ByBody {
    std::vector<std::uint32_t> starts;
    std::vector<std::uint32_t> items;

    std::span<const std::uint32_t> of(std::uint32_t body) const {
        return std::span(items).subspan(starts[body], starts[body + 1] - starts[body]);
    }
};

struct RigidState {
    RigidState(Executor& executor, const Scene& scene, RigidPlan given);

    std::uint32_t count() const { return static_cast<std::uint32_t>(bodies.size()); }
    // After the bodies come the walls, and then a record for the world.
    std::uint32_t ground() const { return count() + static_cast<std::uint32_t>(scene.walls.size()); }
    bool moves(std::uint32_t index) const { return index < count() && movable[index] != 0; }
    const kernels::SurfacePair& surface_of(const kernels::BodyPair& pair) const {
        return surface_table[materials[pair.a] * step.materials + materials[pair.b]];
    }
    // Of a group of one.
    std::uint32_t body_of(std::size_t group) const {
        return static_cast<std::uint32_t>(std::ranges::lower_bound(builds, group, {}, &BodyBuild::group) -
                                          builds.begin());
    }
    bool holds(const JointBuild& joint) const { return drives[joint.source].has_let_go == 0; }
    // Both at the start of the step.
    Vec3 spin_from(std::uint32_t index, const Vec3& momentum) const {
        return spin_with(bodies[index].pose.rotation, builds[index].per_moment, momentum);
    }
    Vec3 momentum_from(std::uint32_t index, const Vec3& spin) const;
    // When its course has come so far.
    Rotation rotation_after(std::uint32_t index, const Vec3& turned) const;

    // 0 for two that are joined, and 2 where each has to feel the other's field.
    std::uint32_t manifolds_between(std::uint32_t a, std::uint32_t b) const;
    // Both only of moving bodies, and the first after list_pairs_by_body().
    std::span<const std::uint32_t> pairs_of(std::uint32_t body) const { return pairs_by_body.of(body); }
    std::span<const std::uint32_t> joints_of(std::uint32_t body) const { return joints_by_body.of(body); }
    template <class Ends>
    ByBody by_body(std::size_t items, const Ends& ends_of) const;
    bool has_rows(std::uint32_t pair, std::uint32_t points) const {
        return points > 0 && (pair_marks[pair] & (SWEPT_PAIR | ASLEEP_PAIR)) == 0;
    }

    Executor& executor;
    const Scene& scene;
    RigidPlan plan;
    RigidSettings settings;
    kernels::RigidStep step{};
    std::vector<BodyBuild> builds;
    std::vector<std::uint8_t> movable;
    std::vector<std::uint32_t> materials;  // of the bodies, and then of the walls
    std::vector<BodyState> bodies;
    std::vector<JointBuild> joint_builds;  // by colour
    Colours joint_colours;
    std::vector<JointState> joints;
    std::vector<JointDrive> drives;
    ByBody joints_by_body;
    std::vector<Linkage> linkages;
    std::vector<Wrench> joint_impulses;  // on each one's body and about its anchor, summed over `duration`
    double duration = 0;
    std::vector<std::array<std::uint32_t, 2>> joined;  // ascending; they do not collide
    bool joined_is_stale = false;
    WallPieces wall_pieces;
    std::vector<WallSweep> walls;
    Vec3 gravity{};
    std::vector<BodiesAhead> ahead;  // of each wall
    std::vector<kernels::SurfacePair> surface_table;

    // The shapes, each once.
    Buffer<kernels::Shape> shapes;
    Buffer<float> numbers;
    Words words;
    Buffer<kernels::SamplePoint> samples;
    Buffer<kernels::WallPiece> pieces;
    Buffer<kernels::SurfacePair> surfaces;

    Buffer<kernels::SolverBody> solver_bodies;
    Buffer<kernels::BodyVelocity> body_velocities;  // with the solver's spare records after the world's
    Buffer<kernels::Kick> kicks;
    std::vector<Course> courses;
    std::vector<Box> bounds;  // of all that each body may touch in the step

    std::unique_ptr<BoxSearch> search;
    Buffer<kernels::Aabb> boxes;
    PairQueue overlaps;
    std::vector<kernels::BodyPair> pairs;  // ascending
    Buffer<kernels::BodyPair> listed;
    std::array<Buffer<kernels::Manifold>, 2> manifolds;  // of this step, and of the last
    std::array<Words, 2> counts;
    std::array<Buffer<kernels::Couple>, 2> couples;  // in a scene that resists_rolling
    ByBody pairs_by_body;
    Words pair_starts;
    Words listed_by_body;
    Words marks;
    std::vector<std::uint32_t> pair_marks;  // with those that the host adds

    Colours colours;  // in blocks of rows
    Buffer<kernels::Link> links;
    Buffer<kernels::Rows> rows;
    Buffer<kernels::RollingRows> rolling_rows;
    Words copy_starts;
    Buffer<kernels::JointRows> joint_rows;
    // Those of linkages are empty there, and are here.
    std::vector<kernels::JointRows> linked_rows;
    std::vector<bool> is_linked;

    // The links to walls whose impulses are summed over the step, with their pairs, in ascending order of those.
    bool sums_wall_impulses = false;
    std::vector<std::uint32_t> summed_pairs;
    Words summed_links;
    Buffer<kernels::ManifoldImpulses> summed_impulses;
    std::vector<WallForce> wall_impacts;  // as means over the step
};

template <class Ends>
ByBody RigidState::by_body(std::size_t items, const Ends& ends_of) const {
    ByBody lists{std::vector<std::uint32_t>(count() + 2), {}};
    for (std::size_t k = 0; k < items; ++k) {
        for (const std::uint32_t body : ends_of(k)) {
            if (moves(body)) ++lists.starts[body + 2];
        }
    }
    std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
    lists.items.resize(lists.starts.back());
    for (std::uint32_t k = 0; k < items; ++k) {
        for (const std::uint32_t body : ends_of(k)) {
            if (moves(body)) lists.items[lists.starts[body + 1]++] = k;
        }
    }
    return lists;
}

// As a free body does whose angular momentum, times the time, is `swept`.
Rotation turned_freely(Rotation rotation, const Vec3& per_moment, const Vec3& swept);
void set_pose(kernels::SolverBody& solver_body, const Pose& pose);
// Appends the pieces that may come within reach of where the body's centre is.
void list_wall_pairs(const RigidState& state, std::uint32_t body, double reach, std::vector<kernels::BodyPair>& pairs);

// Once in a step, by whatever needs them.
void list_pairs_by_body(RigidState& state);

class Impacts;

// The parts of a step, in order.
// Lets those go that are due, and wakes the bodies that motors move.
void time_joints(RigidState& state, double time);
void find_bounds(RigidState& state);
void find_contacts(RigidState& state);
// Wakes each island of bodies that has a restless one, and puts the others to sleep.
void settle_islands(RigidState& state);
void link_contacts(RigidState& state);
void prepare_joints(RigidState& state, double time);
void solve_constraints(RigidState& state, Impacts& impacts);
void finish_joints(RigidState& state);
void look_ahead_of_servos(RigidState& state, bool has_stepped);

// After a step. A body that sleeps keeps the forces that it had.
void report_wall_impulses(RigidState& state, const WallImpulseVisit& visit);

// Null for a wall without one.
const Servo* servo_of(const Wall& wall);
// How much further than its own way the contacts of a wall are looked for.
double lookout_of(const RigidState& state, std::uint32_t wall);

void build_joints(RigidState& state);
// Of the ways that it holds, and whether anything acts along its travel.
std::uint32_t held_count_of(const Joint& joint);
inline bool is_driven(const Joint& joint) {
    return joint.has_motor() || joint.spring || joint.limits || joint.type == JointType::rope;
}
// Lists the pairs that do not collide.
void list_joined(RigidState& state);
void let_go(RigidState& state, const JointBuild& joint);
// Appends those of its motor, its spring and its stops. `along` is its travel, with the impulse of all three.
void add_drive_rows(const RigidState& state, const JointBuild& joint, double time, const kernels::JointRow& along,
                    kernels::JointRows& rows);
void build_linkages(RigidState& state);
// The speeds that a joint keeps in an impact, with its bodies in those poses. All that can give way does.
std::vector<Sides> held_ways(const RigidState& state, const JointBuild& joint, const std::array<Pose, 2>& poses);
// On its body, about the centre of that, which is so turned.
void add_joint_impulse(RigidState& state, const JointBuild& joint, const Rotation& rotation, const Wrench& impulse);
// Where no step is solved, each keeps the load that it had.
void rest_joints(RigidState& state);

// Greedy colouring, of constraints in the order that they are offered.
class Palette {
public:
    explicit Palette(const RigidState& state) : state_(state), taken_(state.count()), beyond_(state.count(), 64) {}

    std::uint32_t colour(std::uint32_t a, std::uint32_t b) {
        const bool first = state_.moves(a);
        const bool second = state_.moves(b);
        const std::uint64_t free = ~((first ? taken_[a] : 0) | (second ? taken_[b] : 0));
        const std::uint32_t chosen = free != 0 ? static_cast<std::uint32_t>(std::countr_zero(free))
                                               : std::max(first ? beyond_[a] : 0, second ? beyond_[b] : 0);
        for (const std::uint32_t body : {a, b}) {
            if (!state_.moves(body)) continue;
            if (free != 0) taken_[body] |= std::uint64_t{1} << chosen;
            if (free == 0) beyond_[body] = chosen + 1;
        }
        return chosen;
    }

private:
    const RigidState& state_;
    std::vector<std::uint64_t> taken_;
    std::vector<std::uint32_t> beyond_;  // the next colour of a body that has more than its bits
};

// From how many each colour has. Those at the end with too few to share among threads become serial.
Colours colours_of(std::span<const std::uint32_t> sizes, std::uint32_t fewest);

}  // namespace talus
