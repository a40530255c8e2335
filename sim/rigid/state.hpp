// Everything that the solver of exact bodies holds, for the files that make it up.
#pragma once

#include "kernels/rigid/motion.cl"
#include "kernels/rigid/solve.cl"
#include "sim/rigid/settings.hpp"
#include "sim/rigid/solver.hpp"
#include "sim/rigid/wall_pieces.hpp"
#include "sim/search/box_search.hpp"

namespace talus {

inline constexpr std::size_t body_grain = 512;

// What never changes.
struct BodyBuild {
    BodyView start;
    Vec3 per_moment;  // 0 for a fixed one
    std::uint32_t shape;
    std::size_t group;
};

// What a checkpoint keeps, so it has no padding.
struct BodyState {
    Pose pose;
    Vec3 velocity;
    Vec3 momentum;     // angular
    Wrench impulse{};  // from other solvers, for the next step
    double quiet = 0;  // how long it has been nearly still
    std::uint32_t asleep = 0;
    std::uint32_t gone = 0;
};

struct JointState {
    std::array<Wrench, 2> impulses{};  // on its body and on the other, in a substep
    double travel = 0;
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

struct RigidState {
    RigidState(Executor& executor, const Scene& scene, RigidPlan given);

    std::uint32_t count() const { return static_cast<std::uint32_t>(bodies.size()); }
    // After the bodies come the walls, and then a record for the world.
    std::uint32_t ground() const { return count() + static_cast<std::uint32_t>(scene.walls.size()); }
    bool moves(std::uint32_t index) const { return index < count() && movable[index] != 0; }
    Vec3 spin_from(std::uint32_t index, const Vec3& momentum) const;

    Executor& executor;
    const Scene& scene;
    RigidPlan plan;
    RigidSettings settings;
    kernels::RigidStep step{};
    std::vector<BodyBuild> builds;
    std::vector<std::uint8_t> movable;
    std::vector<BodyState> bodies;
    std::vector<JointBuild> joint_builds;  // by colour
    Colours joint_colours;
    std::vector<JointState> joints;
    std::vector<std::array<std::uint32_t, 2>> joined;  // ascending; they do not collide
    WallPieces wall_pieces;
    std::vector<WallSweep> walls;
    Vec3 gravity{};
    bool bounces = false;

    // The shapes, each once.
    Buffer<kernels::Shape> shapes;
    Buffer<float> numbers;
    Words words;
    Buffer<kernels::Feeler> feelers;
    Buffer<kernels::WallPiece> pieces;
    Buffer<kernels::SurfacePair> surfaces;

    Buffer<kernels::Stance> stances;
    Buffer<kernels::Pace> paces;  // with the solver's spare records after the world's
    Buffer<kernels::Kick> kicks;
    std::vector<Box> bounds;  // of all that each body may touch in the step

    std::unique_ptr<BoxSearch> search;
    Buffer<kernels::Aabb> boxes;
    PairQueue overlaps;
    std::vector<kernels::BodyPair> pairs;  // ascending
    Buffer<kernels::BodyPair> listed;
    std::array<Buffer<kernels::Manifold>, 2> manifolds;  // of this step, and of the last
    std::array<Words, 2> counts;

    Colours colours;  // in blocks of rows
    Buffer<kernels::Link> links;
    Buffer<kernels::Rows> rows;
    Words copy_starts;
    Buffer<kernels::JointRows> joint_rows;

    // The links to walls whose impulses are summed over the step, with their pairs, in ascending order of those.
    bool sums_wall_impulses = false;
    std::vector<std::uint32_t> summed_pairs;
    Words summed_links;
    Buffer<kernels::ManifoldImpulses> summed_impulses;
};

// The parts of a step, in order.
void find_bounds(RigidState& state);
void find_contacts(RigidState& state);
// Wakes each island of bodies that has a restless one, and puts the others to sleep.
void settle_islands(RigidState& state);
void link_contacts(RigidState& state);
void prepare_joints(RigidState& state);
void solve_constraints(RigidState& state);
void finish_joints(RigidState& state);

// After a step. A body that sleeps keeps the forces that it had.
void report_wall_impulses(RigidState& state, const WallImpulseVisit& visit);

void build_joints(RigidState& state);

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
