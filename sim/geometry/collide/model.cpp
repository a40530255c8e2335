// Single queries between two meshes, on the calling thread.
#include "sim/geometry/collide/model.hpp"

#include <cfloat>

#include "sim/geometry/collide/exact.hpp"

namespace talus::collide {
namespace {

kernels::Nearest<double> nearest_between(const std::array<Corners, 2>& corners) {
    const kernels::Tri<double> a = tri_of(corners[0]);
    const kernels::Tri<double> b = tri_of(corners[1]);
    return kernels::nearest_of(&a, &b);
}

// Of two triangles that meet.
Vec3 common_point(const std::array<Corners, 2>& corners) {
    kernels::Nearest<double> nearest = nearest_between(corners);
    for (std::size_t k = 0; k < 6; ++k) {
        const Corners& other = corners[1 - k / 3];
        const Vec3& from = corners[k / 3][k % 3];
        const Vec3 edge = corners[k / 3][(k + 1) % 3] - from;
        const double share = dot(other[0] - from, area_vector(other)) / dot(edge, area_vector(other));
        if (!(share >= 0 && share <= 1)) continue;
        const Vec3 point = from + edge * share;
        kernels::keep_nearer(&nearest, xyz_of(point), xyz_of(nearest_point(other, point)));
    }
    return vec_of(nearest.on_a);
}

}  // namespace

Model::Model(Mesh mesh, Volume volume) {
    check_mesh(mesh);
    const auto parts = std::make_shared<Parts>();
    parts->hierarchy = hierarchy_of(mesh, volume);
    parts->mesh = std::move(mesh);
    parts_ = parts;
}

const Mesh& Model::mesh() const { return parts_->mesh; }

PosedModels::PosedModels(const Model& a, const Model& b, const Pose& pose)
    : a_(a.parts()), b_(b.parts()), pose_(pose), walked_(pose) {
    const Hierarchy& of_a = a_.hierarchy;
    const Hierarchy& of_b = b_.hierarchy;
    Pose near = between_middles(of_a.middle, of_b.middle, pose);
    const double size = std::max(of_a.radius + of_b.radius, 1e-30);
    const double rounding = 32 * DBL_EPSILON * (length(of_a.middle) + length(of_b.middle));
    if (const double furthest = 1000 * (size + rounding); length(near.shift) > furthest) {
        near.shift = unit(near.shift) * furthest;
        walked_.shift = near.shift + of_a.middle - pose.rotation(of_b.middle);
    }
    const double span = size + length(near.shift) + rounding;
    // A quaternion that is not quite of unit length stretches the mesh.
    const double stretch = std::abs(pose.rotation.w * pose.rotation.w + dot(pose.rotation.v, pose.rotation.v) - 1);
    meshes_ = {of_a.nodes.data(),
               of_b.nodes.data(),
               of_a.triangles.data(),
               of_b.triangles.data(),
               {rigid_of<float>(near), rigid_of<float>(near.inverse()),
                static_cast<float>((32 * FLT_EPSILON + 8 * stretch) * span + rounding),
                static_cast<float>(std::ldexp(1, -std::ilogb(span)))}};
}

bool PosedModels::next(float reach, kernels::PairWalk& walk) const {
    // Each is compiled for its own test of volumes.
    return reach > 0 ? kernels::next_triangles(&meshes_, reach, &walk) : kernels::next_triangles(&meshes_, 0, &walk);
}

std::array<Corners, 2> PosedModels::corners_in(const Pose& pose, const IndexPair& pair) const {
    const IndexPair triangles = in_meshes(pair);
    return {a_.mesh.corners(triangles[0]), moved(pose, b_.mesh.corners(triangles[1]))};
}

bool PosedModels::meet(const IndexPair& pair, std::uint32_t verdict) const {
    if (verdict != DOUBTFUL) return verdict == MEETING;
    const std::array<Corners, 2> both = corners(pair);
    return triangles_meet(both[0], both[1]);
}

std::optional<IndexPair> PosedModels::any_meeting() const {
    std::optional<IndexPair> found;
    for_each_within(0, [&](const IndexPair& pair) {
        if (meet(pair, kernels::meeting_at(&meshes_, pair[0], pair[1]))) found = pair;
        return !found;
    });
    return found;
}

void PosedModels::keep_closer(Closest& closest, const IndexPair& pair) const {
    const double distance = std::sqrt(nearest_between(corners_in(walked_, pair)).squared);
    if (std::tie(distance, pair) < std::tie(closest.distance, closest.pair)) closest = {pair, distance};
}

PosedModels::Closest PosedModels::closest(std::size_t most_tests) const {
    Closest best;
    kernels::PairWalk walk;
    kernels::start_pair_walk(&walk);
    for (std::size_t tests = 0; next(static_cast<float>(best.distance), walk); ++tests) {
        if (tests == most_tests) return best;
        keep_closer(best, {walk.a, walk.b});
    }
    best.is_final = true;
    return best;
}

Separation PosedModels::separation_at(const IndexPair& pair, bool meeting) const {
    if (meeting) {
        const Vec3 point = common_point(corners(pair));
        return {0, {point, point}, in_meshes(pair)};
    }
    const kernels::Nearest<double> nearest = nearest_between(corners(pair));
    // Only meshes that intersect have a distance of 0.
    return {
        std::max(std::sqrt(nearest.squared), DBL_MIN), {vec_of(nearest.on_a), vec_of(nearest.on_b)}, in_meshes(pair)};
}

bool intersect(const Model& a, const Model& b, const Pose& pose) {
    check_pose(pose);
    return PosedModels(a, b, pose).any_meeting().has_value();
}

std::vector<IndexPair> intersecting_triangles(const Model& a, const Model& b, const Pose& pose) {
    check_pose(pose);
    const PosedModels posed(a, b, pose);
    std::vector<IndexPair> pairs;
    posed.for_each_within(0, [&](const IndexPair& pair) {
        if (posed.meet(pair, kernels::meeting_at(&posed.meshes(), pair[0], pair[1])))
            pairs.push_back(posed.in_meshes(pair));
        return true;
    });
    std::ranges::sort(pairs);
    return pairs;
}

Separation separation(const Model& a, const Model& b, const Pose& pose) {
    check_pose(pose);
    const PosedModels posed(a, b, pose);
    const std::optional<IndexPair> meeting = posed.any_meeting();
    return posed.separation_at(meeting ? *meeting : posed.closest().pair, meeting.has_value());
}

}  // namespace talus::collide
