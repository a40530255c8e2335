// Times the pile of boxes beside Jolt, on the same threads. Arguments override the scene for one more run of talus.
#include <Jolt/Jolt.h>
// Its other headers need that one first.
#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include "tests/bench/peers/pile_race.hpp"

namespace talus {
namespace {

JPH::Vec3 peer_vector(const Vec3& v) {
    return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])};
}

// With Jolt's defaults, ten iterations for velocities and two for positions, but without its damping.
class PeerPile {
public:
    PeerPile(const Scene& scene, unsigned threads)
        : jobs_(JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers, static_cast<int>(threads) - 1) {
        for (const std::uint8_t layer : {still, moving})
            layers_.MapObjectToBroadPhaseLayer(layer, JPH::BroadPhaseLayer(layer));
        world_.Init(16384, 0, 262144, 131072, layers_, broad_filter_, pair_filter_);
        world_.SetGravity(peer_vector(scene.world.gravity));
        const JPH::Ref<JPH::Shape> cube = new JPH::BoxShape({0.5F, 0.5F, 0.5F});
        const JPH::Ref<JPH::Shape> slab = new JPH::BoxShape({60, 60, 5});
        for (const BodyView& body : bodies_at_start(scene)) cubes_.push_back(add(cube, moving, body.pose));
        for (const Wall& wall : scene.walls) {
            const auto& plane = std::get<Plane>(wall.shape);
            add(slab, still, {Rotation::from_z_to(plane.normal), plane.point - plane.normal * 5});
        }
        world_.OptimizeBroadPhase();
    }

    void step() {
        if (world_.Update(static_cast<float>(pile_step), 1, &scratch_, &jobs_) != JPH::EPhysicsUpdateError::None)
            throw std::runtime_error("Jolt has dropped contacts");
    }

    std::vector<Pose> poses() const {
        std::vector<Pose> all;
        for (const JPH::BodyID id : cubes_) {
            const JPH::Quat q = world_.GetBodyInterface().GetRotation(id);
            const JPH::Vec3 at = world_.GetBodyInterface().GetPosition(id);
            all.push_back(
                {Rotation{q.GetW(), {q.GetX(), q.GetY(), q.GetZ()}}.normalised(), {at.GetX(), at.GetY(), at.GetZ()}});
        }
        return all;
    }

private:
    static constexpr std::uint8_t still = 0;
    static constexpr std::uint8_t moving = 1;

    JPH::BodyID add(const JPH::Shape* shape, std::uint8_t layer, const Pose& pose) {
        const JPH::Quat turn(JPH::Vec4(peer_vector(pose.rotation.v), static_cast<float>(pose.rotation.w)));
        JPH::BodyCreationSettings body(shape, peer_vector(pose.shift), turn,
                                       layer == still ? JPH::EMotionType::Static : JPH::EMotionType::Dynamic, layer);
        body.mFriction = 0.5F;
        body.mLinearDamping = body.mAngularDamping = 0;
        body.mAllowSleeping = false;
        return world_.GetBodyInterface().CreateAndAddBody(body, JPH::EActivation::Activate);
    }

    JPH::BroadPhaseLayerInterfaceTable layers_{2, 2};
    JPH::ObjectVsBroadPhaseLayerFilter broad_filter_;
    JPH::ObjectLayerPairFilter pair_filter_;
    JPH::TempAllocatorImpl scratch_{512U << 20U};
    JPH::JobSystemThreadPool jobs_;
    JPH::PhysicsSystem world_;
    std::vector<JPH::BodyID> cubes_;
};

void compare(const std::vector<std::string>& overrides) {
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
    const unsigned threads = threads_for(0);
    PeerPile peer(pile_of_boxes(25, {}), threads);
    race_piles({{fmt::format("Jolt, {} threads", threads), [&] { peer.step(); }, [&] { return peer.poses(); }},
                entrant_of(0, {"rigid.substeps=6"}),
                entrant_of(0, overrides)});
}

}  // namespace
}  // namespace talus

int main(int count, char** words) { talus::compare({words + 1, words + count}); }
