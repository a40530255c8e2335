// Moves the walls. Their poses are planned some steps ahead, so that the device need not wait for the host in each one,
// and servos are steered as each plan is made.
#pragma once

#include "sim/core/ranks.hpp"
#include "sim/model/fill/obstacles.hpp"
#include "sim/world/clock.hpp"
#include "sim/world/moving_walls.hpp"

namespace talus {

// Matter that presses on walls. With several ranks, both calls are of this rank's part.
class WallContactSource {
public:
    virtual ~WallContactSource() = default;

    virtual void for_each_wall_force(const WallForceVisit& visit) = 0;
    // For servos: adds its part to the load of each wall.
    virtual void add_wall_loads(std::span<WallLoad> loads) = 0;
};

class Walls {
public:
    // Servos go by `least_radius`, that of the finest thing that they may press.
    Walls(const Scene& scene, const Clock& clock, double least_radius);

    bool move() const { return moves_; }
    // Plans start at multiples of this, so that they do not depend on where a run was resumed.
    std::int64_t steps_in_plan() const { return servos_.empty() ? 64 : steps_in_servo_plan_; }
    std::int64_t planned_at() const { return planned_at_; }
    // The last step of the plan that holds the step after the clock's.
    std::int64_t planned_until() const {
        return moves_ ? Clock::span_end_from(clock_.steps + 1, steps_in_plan()) : INT64_MAX;
    }

    // Starts the plan that holds the clock's step. The servos, which were `travel` along, rest until they are steered.
    void start(const std::vector<double>& travel);
    // Once the scene has given one its first motion.
    void start_moving();
    // Before each step: starts the next plan once this one has run out. It is collective.
    void plan_ahead(std::span<WallContactSource* const> sources, Ranks& ranks);

    // It applies to points as the scene gives them. Beyond the plan, servos keep their speed.
    Pose pose_in(std::size_t wall, double time) const;
    Pose pose_of(std::size_t wall, std::int64_t step) const { return pose_in(wall, clock_.seconds_at(step)); }
    bool is_present(std::size_t wall, std::int64_t step) const;
    // At the clock's step.
    WallPoses poses() const { return poses(clock_.steps); }
    WallPoses poses(std::int64_t step) const;
    std::vector<double> servo_travel() const;
    std::vector<WallSweep> sweeps(double time, double span) const;
    // The point that a probe takes its torque about.
    Vec3 centre_of(const WallProbe& probe, std::int64_t step) const;

    void serialize(const Archive& archive);

private:
    struct Steered {
        std::size_t wall;
        Servo servo;
        TimeSpan span;
        double travel = 0;  // at the plan's start
        double speed = 0;
        double steady_speed = 0;  // the integral term
        double whole_area = 1;    // for a stress, that of the wall
        double area = 0;          // that bears it; 0 until something does
    };

    bool needs_areas() const;
    // For the servos that hold a stress, from the contacts of all ranks.
    void measure_areas(std::span<const WallForce> contacts);
    void steer(Steered& each, const WallLoad& load) const;
    double travel_in(const Steered& each, double time) const;
    double travel_at(const Steered& each, std::int64_t step) const { return travel_in(each, clock_.seconds_at(step)); }

    const Scene& scene_;
    const Clock& clock_;
    double least_radius_;
    std::int64_t steps_in_servo_plan_;  // exact bodies take long steps, and do not give way
    bool moves_ = false;
    std::vector<Steered> servos_;
    bool integrates_ = true;  // the run of a checkpoint of format 1 or 2 goes on without
    std::int64_t planned_at_ = 0;
};

}  // namespace talus
