// A scene's exact bodies and cloths as one solver. They advance in lockstep, since a cloth takes the bodies on it
// through each substep before their own solver follows.
//
// Each of several ranks solves all of them, from the same loads. The first reports their forces on walls.
#pragma once

#include "sim/coupling/cloth_bodies.hpp"
#include "sim/coupling/spheres_solids.hpp"
#include "sim/world/solver.hpp"

namespace talus {

class Solids final : public Solver, public ColliderSource {
public:
    // `spheres` is null in a scene without any.
    Solids(const Environment& environment, const Model& model, SphereSystem* spheres);

    Matter matter() const override { return Matter::spheres; }
    std::int64_t period() const override { return model_.solids.period; }
    void start(InitialState& initial) override;
    void serialize(const Archive& whole) override;
    void advance(const Horizon& horizon) override;
    void interact() override;
    void apply(const Control& control) override;
    void check(RunStage stage) override;
    void report_to(const WallListeners& listeners) override;
    Events take_events() override;
    void observe(const FrameRequest& request, std::vector<Frame>& frames) override;
    void count(ParticleCounts& counts) override;
    void for_each_wall_force(const WallForceVisit& visit) override;
    void add_wall_loads(std::span<WallLoad> loads) override;

    std::vector<BodyView> bodies() override;
    bool is_replicated() const override { return true; }
    Ropes ropes() override { return rigid_ ? rigid_->ropes() : Ropes{}; }
    std::optional<SolidObstacles> obstacles() override;
    void take_loads(std::span<const OutsideLoad> loads) override;

    // The particles of fluid and the material points that the cloths push, until they are replaced.
    std::vector<ClothBall>& wet_balls() { return wet_balls_; }
    std::vector<ClothBall>& point_balls() { return point_balls_; }
    // Each is null in a scene without any.
    RigidSolver* rigid() { return rigid_.get(); }
    ClothSolver* cloth() { return cloth_.get(); }

private:
    void take_substep(double time, double duration, std::span<ClothBall> balls);
    void see_bodies();
    std::vector<SteadyLoad> on_bodies(std::span<const OutsideLoad> loads) const;
    // If they keep their velocities for so many steps after their last span.
    std::vector<BodyView> bodies_after(std::int64_t steps) const;
    void stop_if(std::optional<std::uint32_t> runaway) const;

    const Environment& environment_;
    const Model& model_;
    std::unique_ptr<ClothSolver> cloth_;
    std::unique_ptr<RigidSolver> rigid_;
    std::unique_ptr<SpheresOnSolids> spheres_;
    BodiesOnCloth on_cloth_;
    std::vector<BodyView> bodies_;  // after their last step, where something touches them
    std::vector<ClothBall> wet_balls_;
    std::vector<ClothBall> point_balls_;
    std::vector<SteadyLoad> outside_loads_;
    std::vector<SteadyLoad> held_loads_;
    Notes notes_;
};

}  // namespace talus
