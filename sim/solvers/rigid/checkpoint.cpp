// The exact bodies' part of a checkpoint. It keeps the contacts, whose impulses the next step starts from.
#include "sim/solvers/rigid/state.hpp"

namespace talus {

TALUS_RECORD(BodyState, pose, velocity, momentum, impulse, quiet, asleep, gone);
TALUS_RECORD(JointState, impulses, travel);
TALUS_RECORD(JointDrive, spring, stop, has_let_go);
TALUS_RECORD(kernels::BodyPair, a, b, piece, before);
TALUS_RECORD(kernels::ContactPoint, at, gap, normal, impulse);
TALUS_RECORD(kernels::Manifold, points);
TALUS_RECORD(kernels::Couple, impulse);

namespace {

// A buffer has one record more than there are pairs.
template <class T>
void serialize_for_pairs(const Archive& archive, const char* name, RigidState& state, const Buffer<T>& buffer) {
    if (!archive.is_loading()) return archive.put(name, state.executor.read(buffer).first(state.pairs.size()));
    std::vector<T> records(state.pairs.size() + 1);
    if (archive.has(name)) archive.values(name, std::span(records).first(state.pairs.size()));
    state.executor.assign(buffer, records);
}

// So that one state always gives the same file.
void clear_unused_points(RigidState& state) {
    const auto counts = state.executor.read(state.counts[0]);
    const auto manifolds = state.executor.write(state.manifolds[0]);
    for (std::size_t k = 0; k < state.pairs.size(); ++k)
        std::ranges::fill(std::span(manifolds[k].points).subspan(counts[k]), kernels::ContactPoint{});
}

void check_restored(RigidState& state) {
    for (const BodyState& body : state.bodies) {
        const Rotation& turn = body.pose.rotation;
        require(are_sane(body.pose.shift, body.velocity, body.momentum, body.impulse.force, body.impulse.torque) &&
                    is_within(std::hypot(turn.w, length(turn.v)), 0.99, 1.01),
                "solids.rigid.bodies");
    }
    const auto counts = state.executor.read(state.counts[0]);
    for (std::size_t k = 0; k < state.pairs.size(); ++k)
        require(state.pairs[k].a < state.count() && state.pairs[k].b < state.ground() && counts[k] <= 4,
                "solids.rigid.pairs");
    for (const JointDrive& drive : state.drives)
        require(are_sane(drive.spring, drive.stop), "solids.rigid.joint_drives");
    for (const BodiesAhead& each : state.ahead)
        require(are_sane(each.room, each.closing, each.presses, each.pressed_lag) && each.stiffness > 0,
                "solids.rigid.ahead");
}

}  // namespace

void RigidSolver::serialize(const Archive& archive) {
    RigidState& state = *state_;
    const auto newcomers =
        archive.is_loading() && archive.has("newcomers") ? archive.one<std::uint32_t>("newcomers") : 0;
    require(newcomers <= state.count(), "solids.rigid.newcomers");
    if (newcomers == state.count()) return;
    const std::uint32_t known = state.count() - newcomers;
    archive.values("bodies", std::span(state.bodies).first(known));
    archive.values("joints", state.joints);
    if (archive.has("joint_drives")) archive.values("joint_drives", state.drives);
    if (archive.is_loading()) list_joined(state);
    archive.value("gravity", state.gravity);
    state.walls.resize(state.scene.walls.size());
    std::vector<std::uint32_t> present(state.walls.size());
    std::ranges::transform(state.walls, present.begin(), &WallSweep::present);
    archive.values("walls", present);
    for (std::size_t k = 0; k < present.size(); ++k) state.walls[k].present = present[k] != 0;
    archive.list("pairs", state.pairs);
    // The walls are numbered after the bodies.
    for (kernels::BodyPair& pair : state.pairs) pair.b += pair.b >= known ? newcomers : 0;
    if (!archive.is_loading()) clear_unused_points(state);
    serialize_for_pairs(archive, "counts", state, state.counts[0]);
    serialize_for_pairs(archive, "manifolds", state, state.manifolds[0]);
    if (state.step.resists_rolling != 0) serialize_for_pairs(archive, "couples", state, state.couples[0]);
    if (archive.has("duration")) {
        archive.value("duration", state.duration);
        archive.values("joint_impulses", state.joint_impulses);
        archive.values("ahead", state.ahead);
    }
    if (archive.is_loading()) check_restored(state);
}

}  // namespace talus
