// A fluid against the spheres that it resolves. Each is a face of the particles near it, and takes their reactions.
#pragma once

#include "kernels/coupling/boulders.cl"
#include "sim/sph/state.hpp"

namespace talus {

class WetBoulders {
public:
    WetBoulders(FluidState& fluid, Place place);

    // The spheres at the end of the next span, with velocities, spins and masses. The frame must last until then.
    void see(const Frame& spheres);
    // Lists the clusters near each, where it is `early` seconds before that.
    void find(double early);
    Task touch_task() const;
    Task sum_task() const;
    void collect();
    // Replaces the last span's loads, which are in the order of the frame, with this one's.
    void give_loads(std::span<OutsideLoad> loads) const;

private:
    struct Boulder {
        std::size_t row;
        Vec3 impulse{};
        Vec3 turn{};
    };

    FluidState& fluid_;
    Place place_;
    const Frame* spheres_ = nullptr;
    std::vector<Boulder> boulders_;
    Buffer<kernels::Wetting> wettings_;
    Words clusters_;
    Buffer<kernels::FaceLoad> loads_;
};

}  // namespace talus
