// Spheres against exact bodies and cloths. The spheres hand over only those of them that are near.
//
// The solids advance once in one to eight steps of the spheres. In between, a sphere sees a body keep its velocity, and
// the body gets the impulses in its next step. From a cloth a sphere feels a steady force.
#pragma once

#include "sim/coupling/grains_bodies.hpp"
#include "sim/solvers/cloth/solver.hpp"
#include "sim/solvers/rigid/solver.hpp"

namespace talus {

// On a sphere or a body.
struct SteadyLoad {
    std::uint64_t id;
    Wrench load;
};

class SpheresOnSolids {
public:
    // Each pointer is null in a scene without that matter.
    SpheresOnSolids(const Environment& environment, const SolidSteps& steps, SphereSystem& spheres, RigidSolver* rigid,
                    const ClothSolver* cloth);

    // After each step of the spheres, against the bodies as they are then. False if the spheres' loads stay as they
    // were. Otherwise it has to be followed by push_spheres().
    bool meet(std::span<const BodyView> bodies);
    // Both, for a restored step whose impulses the bodies have had.
    void push_again(std::span<const BodyView> bodies);
    // The near spheres of all ranks, for the cloths to take through a span, and back.
    std::vector<ClothBall> balls() const;
    void take_impulses(std::span<const ClothBall> balls);
    void push_spheres();

    void set_constants();
    void serialize(const Archive& archive);

private:
    bool has_strayed(std::span<const BodyView> bodies) const;
    void relist(std::span<const BodyView> bodies);
    // Returns the loads of this rank's spheres on the bodies.
    std::vector<Wrench> find_loads(std::span<const BodyView> bodies, bool is_repeated);

    const Environment& environment_;
    SolidSteps steps_;
    SphereSystem& spheres_;
    RigidSolver* rigid_;
    const ClothSolver* cloth_;
    std::optional<GrainsOnBodies> on_bodies_;
    std::span<const WatchedSphere> near_;
    std::vector<Wrench> loads_;            // on those, in this step
    std::vector<SteadyLoad> cloth_loads_;  // by id

    // When the near spheres were listed: the count of rebuilds, and where things were.
    std::optional<std::uint64_t> listed_at_;
    std::vector<BodyView> listed_bodies_;
    std::vector<Vec3> listed_vertices_;
};

}  // namespace talus
