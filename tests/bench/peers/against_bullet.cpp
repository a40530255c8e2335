// Times the pile of boxes beside Bullet. Arguments override the scene for one more run of talus.
#include <btBulletDynamicsCommon.h>

#include "tests/bench/peers/pile_race.hpp"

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

void compare(const std::vector<std::string>& overrides) {
    PeerPile peer(pile_of_boxes(25, {}));
    race_piles({{"Bullet, 1 thread", [&] { peer.step(); }, [&] { return peer.poses(); }},
                entrant_of(1, {"rigid.substeps=6"}),
                entrant_of(0, {"rigid.substeps=6"}),
                entrant_of(0, overrides)});
}

}  // namespace
}  // namespace talus

int main(int count, char** words) { talus::compare({words + 1, words + count}); }
