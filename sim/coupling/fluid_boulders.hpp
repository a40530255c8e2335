// A fluid against the spheres and bodies that it resolves. Each is a face of the particles near it, and takes their
// reactions.
#pragma once

#include <map>

#include "sim/coupling/fluid_bodies.hpp"
#include "sim/coupling/light_bodies.hpp"

namespace talus {

class WetBoulders {
public:
    WetBoulders(FluidState& fluid, Place place, bool has_bodies);

    // The spheres at the end of the next span, with velocities, spins and masses. The frame must last until then.
    // The bodies are in it too, as spheres.
    void see(const Frame& spheres, std::span<const BodyView> bodies);
    // Lists the clusters near each, where it is `early` seconds before that.
    void find(double early);
    std::vector<Task> touch_tasks();
    std::vector<Task> sum_tasks();
    void collect();
    // Replaces the last span's loads, which are in the order of the frame, with this one's.
    void give_loads(std::span<OutsideLoad> loads);

private:
    struct Boulder {
        std::size_t row;
        std::optional<BodyView> body;  // unless it is a sphere
        bool is_exact;
        const SolidMap* map = nullptr;
        BodyView moved{};  // where find() took that to be
        Vec3 impulse{};
        Vec3 turn{};
    };

    using LightBodies = std::vector<std::optional<LightBody>>;  // for each boulder

    const SolidMap* map_of(const BodyView& body);
    double fluid_mass(double radius) const;
    double share_of_new_load(const Boulder& boulder) const;
    std::optional<LightBody> as_light(const Boulder& boulder) const;
    // With the light body, the patch, its place among all lanes of the faces, and whether its particle is a ghost.
    template <class Visit>
    void for_each_patch(LightBodies& light, const Visit& visit) const;
    void solve(LightBodies& light);
    void give_rebates(LightBodies& light);

    FluidState& fluid_;
    Place place_;
    bool has_bodies_;
    const Frame* spheres_ = nullptr;
    std::vector<Boulder> boulders_;
    Buffer<kernels::Wetting> wettings_;
    std::vector<BodyWetting> body_wettings_;
    Words clusters_;
    Buffer<kernels::FaceLoad> loads_;
    Quads rebates_;
    std::map<const Form*, std::optional<SolidMap>> maps_;
};

}  // namespace talus
