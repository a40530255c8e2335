// The scene's walls as faces of a fluid's particles.
#pragma once

#include "kernels/solvers/sph/wall_faces.cl"
#include "sim/solvers/sph/cloud.hpp"
#include "sim/world/walls.hpp"

namespace talus {

struct FaceLists {
    FaceLists(Executor& executor, const std::string& name)
        : ranges(executor.buffer<kernels::FaceRange>(name + " face ranges")),
          faces(executor.buffer<kernels::Faces>(name + " faces")) {}

    Buffer<kernels::FaceRange> ranges;  // of each cluster
    Buffer<kernels::Faces> faces;
};

class FluidWalls {
public:
    // `tick` is the step of the run, which walls come and go by.
    FluidWalls(const Scene& scene, const Cloud& cloud, double tick, const Walls& walls);

    bool move() const { return move_; }
    bool has_thin_ones() const { return thin_; }
    bool change_between(std::int64_t after, std::int64_t step) const;

    // For the particles as they have just been sorted. `reach` is in metres.
    void find_faces(double time, std::int64_t step, double reach);
    // Takes the walls' velocities for the step from `time` on. Returns how fast any may come nearer within the box.
    double plan(double time, double duration, const Box& occupied);
    void weigh_faces(const Vec3& gravity) const;

    FaceLists lists;
    Words looks;
    Buffer<kernels::WallSweep> sweeps;
    Buffer<float> roughnesses;  // negative for a wall that slips

private:
    const Scene& scene_;
    const Cloud& cloud_;
    const Walls& walls_;
    bool move_ = false;
    bool thin_ = false;
    std::vector<std::int64_t> changes_;
    Buffer<kernels::WallShape> shapes_;
    Buffer<kernels::WallPose> poses_;
    Words starts_;
    Words listed_;
    Buffer<kernels::Triangle> triangles_;
    Words taken_;
};

}  // namespace talus
