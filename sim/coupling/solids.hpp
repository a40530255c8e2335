// A scene's exact bodies and cloths beside its granular solver, which keeps the clock and moves the walls.
//
// Both catch up after each of its steps, or after every few where spheres make those short. In between, a sphere sees
// a body keep its speeds, which gets its impulses in its next step, and feels a steady force from a cloth.
#pragma once

#include "sim/coupling/cloth_bodies.hpp"
#include "sim/coupling/grains_bodies.hpp"
#include "sim/coupling/granular_handle.hpp"
#include "sim/model/fill/solid_obstacles.hpp"
#include "sim/solvers/rigid/solver.hpp"

namespace talus {

// Shortens a default step to what the bodies and cloths need.
void plan_for_solids(const Scene& scene, GranularSettings& settings, Notes& notes);

class Solids {
public:
    struct Setting {
        Executor& executor;
        const Scene& scene;
        GranularHandle spheres;
        Place place;
        std::uint32_t first_id;
    };

    Solids(const Setting& setting, const GranularSettings& settings, Notes& notes);
    Solids(const Setting& setting, const StateSource& saved);

    // After each step of the spheres. Returns the id of a body or a vertex that has blown up, if one has.
    [[nodiscard]] std::optional<std::uint32_t> follow();
    // After the spheres' solver has been replaced.
    void forget_spheres() { listed_at_.reset(); }
    void pull(std::uint32_t id, const Vec3& target);
    void set_constants();
    // The particles of fluid that the cloths push, until they are replaced.
    std::vector<ClothBall>& wet_balls() { return wet_balls_; }

    // What fluids and continua do to the bodies, until it is set again. No checkpoint holds it.
    void set_outside_loads(std::span<const OutsideLoad> loads);

    // Each is null in a scene without any.
    RigidSolver* rigid() { return rigid_.get(); }
    ClothSolver* cloth() { return cloth_.get(); }
    std::int64_t ticks() const { return pace_.ticks; }
    // At the present step.
    std::vector<BodyView> bodies() const;
    SolidObstacles obstacles() const;
    void for_each_wall_force(const WallForceVisit& visit);
    void save(const StateSink& put);

private:
    // Checkpoints keep these.
    struct HeldLoad {
        std::uint64_t id;
        Wrench load;
    };

    struct Pace {
        std::int64_t ticks = 1;  // steps of the spheres in one of the solids
        std::int64_t parts = 1;  // or of the solids in one of theirs
        double slack = 0;        // that bodies and cloths may move before other spheres are watched
    };

    double tick() const { return setting_.scene.time.step.value_or(0); }
    double span() const { return tick() * static_cast<double>(pace_.ticks) / static_cast<double>(pace_.parts); }
    RigidPlan rigid_plan() const;
    ClothPlan cloth_plan() const;
    void see_bodies();
    bool has_strayed(std::span<const BodyView> bodies) const;
    // False if the last choice still holds.
    bool watch_spheres(std::span<const BodyView> bodies);
    std::vector<ClothBall> balls_of(std::span<const WatchedSphere> spheres) const;
    std::optional<std::uint32_t> catch_up(std::span<const WatchedSphere> spheres);

    Setting setting_;
    Pace pace_;
    std::unique_ptr<RigidSolver> rigid_;
    std::unique_ptr<ClothSolver> cloth_;
    std::optional<GrainsOnBodies> grains_;
    std::vector<BodyView> bodies_;  // after their last step, where something touches them
    BodiesOnCloth on_cloth_;
    std::vector<ClothBall> wet_balls_;
    std::vector<HeldLoad> outside_loads_;
    std::vector<HeldLoad> cloth_loads_;  // on spheres, by id

    // When the watched spheres were chosen: the count of rebuilds, and where things were.
    std::optional<std::uint64_t> listed_at_;
    std::vector<BodyView> listed_bodies_;
    std::vector<Vec3> listed_vertices_;
};

// The steps of the spheres in another solver's span of up to that time: a whole number of the solids' spans, or one
// where there is nothing else to step.
std::int64_t ticks_within(double seconds, const Scene& scene, const Solids* solids);

// Of both kinds, by id. `solids` is null in a scene without any.
std::vector<BodyView> all_bodies(GranularSolver& spheres, const Solids* solids);

}  // namespace talus
