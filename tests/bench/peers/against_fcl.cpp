// Times intersection and distance beside FCL, for two meshes in poses of which half collide. FCL counts with the
// fastest of its volumes for each query. The answers must agree.
#include "tests/bench/peers/fcl.hpp"
// FCL has to come before the macros of the kernels.
#include "sim/geometry/collide/common.hpp"
#include "sim/io/mesh_file.hpp"
#include "tests/bench/proximity.hpp"

namespace talus::collide {
namespace {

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
        // FCL looks at the surfaces alone.
        if (!(std::abs(ours[k] - theirs[k]) <= 1e-9) && containment(a, b, poses[k]) == Containment::neither)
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
