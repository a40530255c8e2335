// How ropes look.
#include "sim/solvers/rigid/state.hpp"

namespace talus {
namespace {

// Along a parabola of about that length.
Mesh rope_mesh(const Vec3& from, const Vec3& way, double whole, const Vec3& down, double radius) {
    constexpr std::uint32_t pieces = 12;
    const double slack = std::max(whole - length(way), 0.0);
    const double sag = std::sqrt(0.375 * length(way) * slack + slack * slack / 4);
    const Vec3 side = collide::across(way) * radius;
    const Vec3 other = length(way) > 0 ? cross(unit(way), side) : Vec3{radius, 0, 0};
    Mesh mesh;
    for (std::uint32_t ring = 0; ring <= pieces; ++ring) {
        const double share = static_cast<double>(ring) / pieces;
        for (const Vec3& out : {side, other, side * -1, other * -1})
            mesh.vertices.push_back(from + way * share + down * (4 * sag * share * (1 - share)) + out);
        for (std::uint32_t k = 0; ring < pieces && k < 4; ++k) {
            const std::uint32_t own = 4 * ring + k;
            const std::uint32_t next = 4 * ring + (k + 1) % 4;
            mesh.triangles.insert(mesh.triangles.end(), {{own, next, next + 4}, {own, next + 4, own + 4}});
        }
    }
    return mesh;
}

}  // namespace

std::vector<std::pair<std::uint32_t, Mesh>> RigidSolver::ropes() const {
    const RigidState& state = *state_;
    const Vec3 gravity = state.scene.world.gravity;
    std::vector<std::pair<std::uint32_t, Mesh>> all;
    for (const JointBuild& joint : state.joint_builds) {
        const Joint& source = state.scene.joints[joint.source];
        const auto is_gone = [&](std::uint32_t body) { return body < state.count() && state.bodies[body].gone != 0; };
        if (source.type != JointType::rope || !state.holds(joint) || std::ranges::any_of(joint.bodies, is_gone))
            continue;
        const auto end_at = [&](std::size_t side) {
            return (joint.bodies[side] < state.count() ? state.bodies[joint.bodies[side]].pose
                                                       : Pose{})(joint.anchors[side]);
        };
        const BodyView& body = state.builds[joint.bodies[0]].start;
        all.emplace_back(body.id, rope_mesh(end_at(0), state.scene.world.separation(end_at(1), end_at(0)),
                                            source.length, length(gravity) > 0 ? unit(gravity) : Vec3{},
                                            std::min(source.length / 150, body.radius() / 8)));
    }
    std::ranges::stable_sort(all, {}, [](const auto& rope) { return rope.first; });
    return all;
}

}  // namespace talus
