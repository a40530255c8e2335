// Moves the walls. Their poses are planned some steps ahead, so that the device need not wait for the host in
// each one, and servos are steered as each plan is made.
#pragma once

#include "kernels/solvers/dem/wall_loads.cl"
#include "sim/io/checkpoint.hpp"
#include "sim/model/granular_settings.hpp"
#include "sim/world/exchange.hpp"
#include "sim/world/moving_walls.hpp"
#include "sim/world/wall_tables.hpp"

namespace talus {

class WallDrive {
public:
    WallDrive(const Scene& scene, const Space& space, const GranularSettings& settings);

    bool moves() const { return moves_; }
    bool has_servos() const { return !servos_.empty(); }
    // Plans start at multiples of this, so that they do not depend on where a run was resumed.
    std::int64_t steps_in_plan() const { return has_servos() ? steps_in_servo_plan_ : 64; }

    // Starts the plan that holds the step. The servos, which were `travel` along, rest until they are steered.
    void start(std::int64_t step, const std::vector<double>& travel);
    // Whether measure_areas() is due before the next plan.
    bool needs_areas() const;
    // For the servos that hold a stress, from the contacts of all ranks.
    void measure_areas(std::span<const WallForce> contacts);
    // Starts the next plan. With servos it needs the load on each wall.
    void replan(std::span<const WallLoad> loads);
    std::int64_t planned_at() const { return planned_at_; }
    std::vector<kernels::WallPose> planned_poses() const;
    // For the probes of loads on walls: once, or for each planned step if the walls move.
    std::vector<kernels::WallGauge> planned_gauges() const;
    std::size_t gauge_count() const { return gauges_.size(); }
    // The point that one of those takes its torque about.
    Vec3 centre_of(const WallProbe& probe, std::int64_t step) const;

    // Of a planned step. It applies to points as the scene gives them.
    Pose pose_of(std::size_t wall, std::int64_t step) const { return pose_in(wall, static_cast<double>(step) * step_); }
    // At any time; beyond the plan, servos keep their speed.
    Pose pose_in(std::size_t wall, double time) const;
    std::vector<double> servo_travel(std::int64_t step) const;
    // No wall has come nearer to any point by more than this, in the step that ends at `step`.
    double approach_in(std::int64_t step) const;

    void save(CheckpointWriter& out) const;
    void restore(const Checkpoint& in, std::int64_t step);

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

    double travel_in(const Steered& each, double time) const;
    double travel_at(const Steered& each, std::int64_t step) const {
        return travel_in(each, static_cast<double>(step) * step_);
    }

    std::vector<Wall> walls_;
    std::vector<Pose> frames_;
    std::vector<WallProbe> gauges_;
    World world_;
    const Space& space_;
    double step_;
    double usual_speed_;
    double least_radius_;
    std::int64_t steps_in_servo_plan_;  // exact bodies take long steps, and do not give way
    bool moves_ = false;
    std::vector<Steered> servos_;
    bool integrates_ = true;  // the run of an older checkpoint goes on without
    std::int64_t planned_at_ = 0;
};

}  // namespace talus
