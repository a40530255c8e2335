// Times intersection and distance beside FCL, for two meshes in poses of which half collide. FCL counts with the
// fastest of its volumes for each query. The answers must agree.
#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/narrowphase/collision.h>
#include <fcl/narrowphase/distance.h>

#include "sim/collide/common.hpp"
#include "sim/io/mesh_file.hpp"
#include "tests/bench/proximity.hpp"

namespace talus::collide {
namespace {

using PeerPair = std::array<std::shared_ptr<fcl::CollisionGeometryd>, 2>;

template <class PeerVolume>
std::shared_ptr<fcl::CollisionGeometryd> peer_model(const Mesh& mesh) {
    std::vector<fcl::Vector3d> vertices;
    std::vector<fcl::Triangle> triangles;
    for (const auto& [x, y, z] : mesh.vertices) vertices.emplace_back(x, y, z);
    for (const auto& [a, b, c] : mesh.triangles) triangles.emplace_back(a, b, c);
    const auto model = std::make_shared<fcl::BVHModel<PeerVolume>>();
    model->beginModel();
    model->addSubModel(vertices, triangles);
    model->endModel();
    return model;
}

template <class PeerVolume>
PeerPair peer_pair(const Mesh& a, const Mesh& b) {
    return {peer_model<PeerVolume>(a), peer_model<PeerVolume>(b)};
}

// A distance, or else 0 for meshes that intersect and 1 for others.
double peer_answer(const PeerPair& pair, const Pose& pose, bool measuring) {
    const fcl::Transform3d still = fcl::Transform3d::Identity();
    fcl::Transform3d moved = still;
    moved.linear() = fcl::Quaterniond(pose.rotation.w, pose.rotation.v[0], pose.rotation.v[1], pose.rotation.v[2])
                         .toRotationMatrix();
    moved.translation() = fcl::Vector3d(pose.shift[0], pose.shift[1], pose.shift[2]);
    fcl::DistanceResultd distance;
    if (measuring)
        return std::max(fcl::distance(pair[0].get(), still, pair[1].get(), moved, fcl::DistanceRequestd(), distance),
                        0.0);
    fcl::CollisionResultd collision;
    return fcl::collide(pair[0].get(), still, pair[1].get(), moved, fcl::CollisionRequestd(), collision) == 0 ? 1 : 0;
}

// Turned any way, with their middles in a cube of the size at which half collide.
std::vector<Pose> half_colliding(const Model& a, const Model& b) {
    std::vector<Pose> poses(4000);
    const Vec3 middle_a = a.mesh().bounds().centre();
    const Vec3 middle_b = b.mesh().bounds().centre();
    double reach = length(a.mesh().bounds().size()) + length(b.mesh().bounds().size());
    do {
        std::mt19937 random(1);
        reach *= 0.97;
        for (Pose& pose : poses) {
            pose.rotation = Rotation::about(point_within(random, 100));
            pose.shift = middle_a - pose.rotation(middle_b) + point_within(random, reach);
        }
    } while (2 * std::ranges::count_if(poses, [&](const Pose& pose) { return intersect(a, b, pose); }) <
             std::ssize(poses));
    return poses;
}

void compare(const Engine& engine, const Model& a, const Model& b, std::span<const Pose> poses, bool measuring) {
    const std::array peers{
        measuring ? peer_pair<fcl::RSSd>(a.mesh(), b.mesh()) : peer_pair<fcl::OBBd>(a.mesh(), b.mesh()),
        peer_pair<fcl::OBBRSSd>(a.mesh(), b.mesh())};
    ModelPair pair(engine, a, b);
    std::vector<double> ours(poses.size());
    std::vector<double> theirs(poses.size());
    const auto ask_talus = [&] {
        if (measuring) ours = pair.distances(poses);
        if (!measuring)
            std::ranges::transform(pair.intersect(poses), ours.begin(), [](bool meets) { return meets ? 0 : 1; });
    };
    const auto ask = [&](const PeerPair& peer) {
        for_items(engine, poses.size(), 4, [&](std::size_t k) { theirs[k] = peer_answer(peer, poses[k], measuring); });
    };
    const std::vector<double> best = best_seconds(5, {ask_talus, [&] { ask(peers[0]); }, [&] { ask(peers[1]); }});
    for (std::size_t k = 0; k < poses.size(); ++k) {
        if (!(std::abs(ours[k] - theirs[k]) <= 1e-9))
            throw std::runtime_error(fmt::format("pose {} gives {}, and FCL {}", k, ours[k], theirs[k]));
    }
    const auto count = static_cast<double>(poses.size());
    const double peer = std::min(best[1], best[2]);
    fmt::print("{} | {} threads | {:.0f}% collide | talus {:.2f} us | FCL {:.2f} us | {:.1f} times\n",
               measuring ? "distance" : "intersect", engine.executor().threads(),
               100 * static_cast<double>(std::ranges::count(ours, 0.0)) / count, 1e6 * best[0] / count,
               1e6 * peer / count, peer / best[0]);
}

}  // namespace
}  // namespace talus::collide

int main(int count, char** words) {
    using namespace talus::collide;
    if (count != 3) {
        fmt::print(stderr, "usage: talus_against_fcl A.obj B.obj\n");
        return 2;
    }
    const Model a(talus::read_mesh(words[1]));
    const Model b(talus::read_mesh(words[2]));
    const std::vector<talus::Pose> poses = half_colliding(a, b);
    for (const unsigned threads : {1, 0}) {
        for (const bool measuring : {false, true}) compare(Engine::on_threads(threads), a, b, poses, measuring);
    }
}
