// Material points against walls, and on their way out. It is even work, and runs where the points are.
#pragma once

#include <map>

#include "kernels/solvers/mpm/report.cl"
#include "sim/solvers/mpm/contact_law.hpp"
#include "sim/solvers/mpm/surroundings.hpp"
#include "sim/world/samples.hpp"
#include "sim/world/wall_tables.hpp"

namespace talus {

struct GaugeReading {
    Vec3 load;  // on the wall
    double stiffness;
};

class PointWalls {
public:
    PointWalls(PointSet& set, const Scene& scene, const Walls& walls);
    // `sorted` is whether the points have been, since they were listed. Loading returns false for a checkpoint that has
    // no rows of these, and is then followed by adopt().
    bool serialize(const Archive& archive, bool sorted);
    // The touches by the ids of their points, and the load on each wall. The rows then have to be listed again.
    void adopt(const std::map<std::uint32_t, std::vector<kernels::PointTouch>>& touches,
               std::span<const GaugeReading> by_wall);
    // Of a checkpoint of several ranks, which has the touches with their points.
    void serialize_loads(const Archive& archive);
    // Those of a point, by its POINT_WALL_ANSWER.
    std::span<const kernels::PointTouch> touches_of(std::uint32_t answer) const;
    // Further rows, with so many touches each, for the next relist(). Returns the POINT_WALL_ANSWER of the first.
    std::uint32_t add_rows(std::span<const std::uint32_t> counts, std::span<const kernels::PointTouch> touches);
    void set_constants(std::span<const PointNature> natures);
    // Which walls and outlets are there, as Surroundings::signature() has it.
    void set_present(std::span<const std::uint32_t> signature);

    void relist(const Surroundings& around);
    // Gives the springs of each point, by its index, more overlap: so much at a face that is square to each axis.
    void preload(std::span<const Vec3> overlaps);

    // The walls at the end of the next turn of a batch, in the span that ends with that step of the run.
    void plan_turn(const Surroundings& around, std::int64_t number);
    // Of the turns since the last call.
    void send_plan();
    void begin_turn(std::size_t turn, const ContactPass& pass);

    // Once the patches hold velocities.
    Task sample_task(const kernels::PointStep& step) const;
    Task press_task(const kernels::PointStep& step) const;
    Task gauge_task() const;
    // In a trial, press_task() leaves the drags, and this gives the changes of the answers along what was sampled.
    Task stiffen_task(const Buffer<kernels::NearAnswer>& changes) const;

    // What report_points takes.
    std::uint32_t gauge_count() const { return static_cast<std::uint32_t>(gauges_.size()); }
    std::uint32_t gauge_runs() const { return divide_up(touches_.size(), TOUCHES_IN_RUN); }
    const Buffer<kernels::GaugeLoad>& gauge_parts() const { return gauge_parts_; }
    const Words& departed_count() const { return departed_count_; }

    // With the report of each step. Returns those that have left in it, by id.
    std::vector<Departure> collect(const kernels::PointReport& report, std::span<const kernels::GaugeLoad> loads);
    // In that step, on one of wall_loads_among() the probes.
    std::size_t probe_count() const { return probes_; }
    Vec3 probed_load(std::size_t probe) const { return readings_[probe].load; }
    void add_servo_loads(std::span<WallLoad> loads) const;
    // Of each point on each wall, in a scene that measures_wall_forces().
    const std::vector<WallForce>& forces();

    // All points, in the lattice of the walls.
    const Space& space() const { return space_; }
    void sample(const Samples& into);

    std::size_t rows() const { return set_.answers.of_walls.size(); }
    bool bear_any() const;

private:
    kernels::WallPose pose_of(const Surroundings& around, std::size_t wall) const;
    void serialize_forces(const Archive& archive, const Ranks& ranks);
    void send_origins();
    void renew_scratch();
    void check_restored(bool sorted) const;

    PointSet& set_;
    const Scene& scene_;
    const Walls& walls_;
    Space space_;
    kernels::PointWorld world_{};
    std::vector<WallProbe> gauges_;  // those of the probes, and then the force on each wall that has a servo
    std::size_t probes_;

    Buffer<kernels::WallShape> shapes_;
    Buffer<kernels::WallPose> poses_;
    Words cell_starts_;
    Words listed_;
    Buffer<kernels::Triangle> triangles_;
    Buffer<kernels::Outlet> outlets_;
    Buffer<kernels::PointOnWall> natures_;
    Samples kinds_;
    Buffer<kernels::Point> origins_;
    std::vector<Block> origins_of_;  // the blocks that those are of

    Words near_;
    Words starts_;  // of each row's touches, and then their end
    Buffer<kernels::PointTouch> touches_;
    Words old_starts_;
    Buffer<kernels::PointTouch> old_touches_;
    Words first_rows_;  // by tile of points
    Words first_touches_;
    Scanner row_scanner_;
    Scanner touch_scanner_;

    Buffer<kernels::NearPoint> sampled_;
    Buffer<kernels::NearDrag> drags_;
    Buffer<kernels::WallPush> pushes_;
    Buffer<kernels::WallGauge> planned_gauges_;
    Buffer<kernels::GaugeLoad> gauge_parts_;
    Words departed_count_;
    Buffer<kernels::DepartedPoint> departed_;
    std::uint32_t collected_ = 0;  // of those

    std::vector<kernels::WallPose> next_poses_;
    std::vector<kernels::WallGauge> next_gauges_;
    bool has_poses_ = false;
    // What the tasks read.
    kernels::WallPass pass_{};
    std::uint32_t first_gauge_ = 0;
    std::uint32_t touch_count_ = 0;

    std::vector<GaugeReading> readings_;
    std::optional<std::vector<WallForce>> forces_{std::in_place};  // none while they are only in the buffers
};

TALUS_RECORD(kernels::PointTouch, wall, face, normal, distance, forgiven, unseen, spring, force);

}  // namespace talus
