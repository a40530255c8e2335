// The scene's walls as faces of a fluid's particles.
#pragma once

#include "kernels/solvers/sph/step_end.cl"
#include "kernels/solvers/sph/wall_faces.cl"
#include "scheduler/reducer.hpp"
#include "sim/solvers/sph/cloud.hpp"
#include "sim/world/walls.hpp"

namespace talus {

template <class Record>
struct ListsOfFaces {
    ListsOfFaces(Executor& executor, const std::string& name)
        : ranges(executor.buffer<kernels::FaceRange>(name + " face ranges")),
          faces(executor.buffer<Record>(name + " faces")) {}

    Buffer<kernels::FaceRange> ranges;  // of each cluster
    Buffer<Record> faces;
};
using FaceLists = ListsOfFaces<kernels::Faces>;
using ContinuumFaceLists = ListsOfFaces<kernels::ContinuumFaces>;

class FluidWalls {
public:
    // `tick` is the step of the run, which walls come and go by.
    FluidWalls(const Scene& scene, const Cloud& cloud, double tick, const Walls& walls);

    bool move() const { return move_; }
    bool has_thin_ones() const { return thin_; }
    bool change_between(std::int64_t after, std::int64_t step) const;

    // For the particles as they have just been sorted. `reach` is in metres. It halts a batch if it has no room, and is
    // then repeated.
    void find_faces(double time, std::int64_t step, double reach);
    bool had_room();
    Access faces_taken() const { return reads(taken_); }

    // Adds the walls' velocities for the step from `time` on, if any moves. Returns how fast any may come nearer within
    // the box.
    double add_sweeps(double time, double duration, const Box& occupied, std::vector<kernels::WallSweep>& all) const;
    // Those of the probes, in the span that ends at that step.
    void add_gauges(std::int64_t step, std::vector<kernels::FluidGauge>& all) const;
    std::size_t gauge_count() const { return probes_.size(); }
    // On the walls that have servos, in one wait. The impedance is that of a unit of area.
    void add_servo_loads(const kernels::FluidStep& step, const Words& ghosts, double impedance,
                         std::span<WallLoad> loads) const;
    kernels::SweepPlan sweep_plan(const kernels::FluidStep& step) const;

    FaceLists lists;
    Words looks;
    Buffer<kernels::WallSweep> sweeps;
    Buffer<kernels::FluidGauge> gauges;
    Buffer<float> roughnesses;  // negative for a wall that slips

private:
    const Scene& scene_;
    const Cloud& cloud_;
    const Walls& walls_;
    std::vector<WallProbe> probes_;
    std::uint32_t room_ = 0;  // for faces
    bool move_ = false;
    bool thin_ = false;
    std::vector<std::int64_t> changes_;
    Buffer<kernels::WallShape> shapes_;
    Buffer<kernels::WallPose> poses_;
    Words starts_;
    Words listed_;
    Buffer<kernels::Triangle> triangles_;
    Words taken_;
    Buffer<kernels::FluidGauge> servo_gauges_;
    std::vector<Reducer<kernels::Quad>> servo_sums_;
};

}  // namespace talus
