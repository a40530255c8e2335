// Times a pile of 10,000 boxes beside Bullet, at the same step and with none asleep. They take turns, a simulated
// second each, and one measure gives the overlaps of all. Arguments override the scene for one more run of talus.
#include <btBulletDynamicsCommon.h>

#include "scheduler/stopwatch.hpp"
#include "sim/model/bodies.hpp"
#include "tests/bench/pile.hpp"

namespace talus {
namespace {

btVector3 peer_vector(const Vec3& v) {
    return {static_cast<btScalar>(v[0]), static_cast<btScalar>(v[1]), static_cast<btScalar>(v[2])};
}

// With Bullet's defaults: ten iterations of sequential impulses.
class PeerPile {
public:
    explicit PeerPile(const Scene& scene) {
        world_.setGravity(peer_vector(scene.world.gravity));
        for (const BodyView& body : bodies_at_start(scene)) add(cube_, static_cast<btScalar>(body.mass), body.pose);
        for (const Wall& wall : scene.walls) {
            const auto& plane = std::get<Plane>(wall.shape);
            add(slab_, 0, {Rotation::from_z_to(plane.normal), plane.point - plane.normal * 5});
        }
    }

    void step() { world_.stepSimulation(static_cast<btScalar>(pile_step), 0); }

    std::vector<Pose> poses() const {
        std::vector<Pose> all;
        for (const auto& body : bodies_) {
            const btQuaternion q = body->getOrientation();
            const btVector3& at = body->getCenterOfMassPosition();
            if (!body->isStaticObject())
                all.push_back({Rotation{q.w(), {q.x(), q.y(), q.z()}}.normalised(), {at.x(), at.y(), at.z()}});
        }
        return all;
    }

private:
    void add(btBoxShape& shape, btScalar mass, const Pose& pose) {
        btVector3 inertia(0, 0, 0);
        shape.calculateLocalInertia(mass, inertia);
        btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, &shape, inertia);
        const btVector3 v = peer_vector(pose.rotation.v);
        info.m_startWorldTransform =
            btTransform({v.x(), v.y(), v.z(), static_cast<btScalar>(pose.rotation.w)}, peer_vector(pose.shift));
        // It multiplies the two coefficients.
        info.m_friction = std::sqrt(0.5F);
        btRigidBody& body = *bodies_.emplace_back(std::make_unique<btRigidBody>(info));
        world_.addRigidBody(&body);
        if (mass > 0) body.setActivationState(DISABLE_DEACTIVATION);
    }

    btBoxShape cube_{{0.5F, 0.5F, 0.5F}};
    btBoxShape slab_{{60, 60, 5}};
    std::vector<std::unique_ptr<btRigidBody>> bodies_;
    btDefaultCollisionConfiguration configuration_;
    btCollisionDispatcher dispatcher_{&configuration_};
    btDbvtBroadphase broad_phase_;
    btSequentialImpulseConstraintSolver solver_;
    btDiscreteDynamicsWorld world_{&dispatcher_, &broad_phase_, &solver_, &configuration_};
};

struct Entrant {
    std::string name;
    std::function<void()> step;
    std::function<std::vector<Pose>()> poses;
    double falling = 0;  // seconds, over the first four simulated
    double piled = 0;    // over the two after
    double deepest_falling = 0;
};

Entrant entrant_of(unsigned threads, const std::vector<std::string>& overrides) {
    Notes notes;
    const auto engine =
        std::make_shared<Engine>(pile_of_boxes(25, overrides), ExecutionRequest{.threads = threads}, notes);
    return {fmt::format("talus, {} threads, {}", engine->execution().executor.threads,
                        overrides.empty() ? "defaults" : overrides[0]),
            [engine] { engine->advance_to(engine->steps() + 1); }, [engine] { return poses_in(*engine); }};
}

void compare(const std::vector<std::string>& overrides) {
    PeerPile peer(pile_of_boxes(25, {}));
    std::vector<Entrant> all{{"Bullet, 1 thread", [&] { peer.step(); }, [&] { return peer.poses(); }}};
    for (const unsigned threads : {1U, 0U}) all.push_back(entrant_of(threads, {"rigid.substeps=6"}));
    all.push_back(entrant_of(0, overrides));
    for (int second = 0; second < 6; ++second) {
        for (Entrant& each : all) {
            for (int step = 1; step <= 60; ++step) {
                const Stopwatch watch;
                each.step();
                (second < 4 ? each.falling : each.piled) += watch.seconds();
                if (step % 10 == 0)
                    each.deepest_falling = std::max(each.deepest_falling, overlaps_of_cubes(each.poses()).deepest);
            }
        }
    }
    for (const Entrant& each : all) {
        const Overlaps overlaps = overlaps_of_cubes(each.poses());
        fmt::print(
            "{} | {} boxes | falling {:.1f} ms a step, {:.2f} times Bullet, deepest {:.1f} mm | piled {:.1f} ms, "
            "{:.2f} times, deepest {:.2f} mm, mean {:.3f} mm\n",
            each.name, each.poses().size(), each.falling / 0.24, all[0].falling / each.falling,
            1e3 * each.deepest_falling, each.piled / 0.12, all[0].piled / each.piled, 1e3 * overlaps.deepest,
            1e3 * overlaps.mean);
    }
}

}  // namespace
}  // namespace talus

int main(int count, char** words) { talus::compare({words + 1, words + count}); }
