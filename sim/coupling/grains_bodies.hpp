// Spheres against exact bodies, by the contact law of a sphere on a wall. It is uneven work, and runs on threads while
// the device finds the forces between the spheres.
#pragma once

#include "sim/dem/materials.hpp"
#include "sim/dem/solver.hpp"
#include "sim/saved_state.hpp"
#include "sim/search/body_grid.hpp"

namespace talus {

class GrainsOnBodies {
public:
    // The bodies answer every `span` seconds.
    GrainsOnBodies(Executor& executor, const Scene& scene, double step, double span);

    void set_constants();
    // Lists the pairs whose gap is under the margin.
    void relist(std::span<const WatchedSphere> spheres, std::span<const BodyView> bodies, double margin);
    // For the same spheres and bodies, at a step. Adds the forces to each. `resolution` is that of GranularSettings.
    void exchange(std::span<const WatchedSphere> spheres, std::span<const BodyView> bodies, double resolution,
                  std::span<Wrench> on_spheres, std::span<Wrench> on_bodies);

    void save(const StateSink& put) const;
    void restore(const StateSource& saved);

private:
    struct Law;

    struct Rub {
        std::array<std::uint32_t, 2> ids;  // the sphere's and the body's
        Vec3 spring{};
        Vec3 turn{};  // as a Grip's
    };

    struct Pair {
        Rub rub;
        std::uint32_t sphere = 0;
        std::uint32_t body = 0;
        float memory = 0;  // likewise
        double overlap = 0;
        bool near = false;  // enough for the law
        Boundary surface{};
        Wrench on_sphere{};
    };

    void measure(Pair& pair, const WatchedSphere& sphere, const BodyView& body, double resolution) const;
    // Up to LANES of the pairs.
    void press(std::span<const std::uint32_t> batch, std::span<const WatchedSphere> spheres,
               std::span<const BodyView> bodies, std::span<const double> contacts, double resolution);

    Executor& executor_;
    const Scene& scene_;
    double step_;
    double span_;
    std::shared_ptr<const Law> law_;
    std::vector<Pair> pairs_;  // by ids
};

}  // namespace talus
