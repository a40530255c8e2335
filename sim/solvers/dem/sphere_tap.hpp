// The spheres of a set that another solver touches: their state in every step, and its forces on them. Only those
// spheres cross between the device and the threads.
#pragma once

#include "kernels/solvers/dem/tap.cl"
#include "sim/solvers/dem/sphere_set.hpp"
#include "sim/solvers/dem/sphere_system.hpp"

namespace talus {

class SphereTap {
public:
    SphereTap(SphereSet& set, const Space& space, Place reader);

    // Appends those that it chooses to `spheres`, with only their ids.
    void choose(const SphereChoice& wanted, std::vector<WatchedSphere>& spheres);
    // Where each of those has gone in the caller's list.
    void set_places(std::span<const WatchedSphere> sorted);
    void clear() { rows_ = 0; }

    // Beside the spheres' own forces, and after them.
    Task copy_task() const;
    Task push_task() const;

    void read(std::span<WatchedSphere> spheres) const;
    void set_loads(std::span<const Wrench> loads) const;

private:
    struct Origin {
        kernels::Point point;
        std::uint32_t id;
        std::uint32_t place;
    };

    SphereSet& set_;
    const Space& space_;
    Place reader_;
    std::uint32_t rows_ = 0;
    std::vector<Origin> origins_;
    Words near_;
    Buffer<kernels::Tapped> tapped_;
    Buffer<float> pushes_;
};

}  // namespace talus
