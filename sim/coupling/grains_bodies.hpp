// Spheres against exact bodies, by the contact law of a sphere on a wall. It is uneven work, and runs on threads while
// the device finds the forces between the spheres.
#pragma once

#include "sim/core/archive.hpp"
#include "sim/core/ranks.hpp"
#include "sim/geometry/search/body_grid.hpp"
#include "sim/geometry/shape/near_facets.hpp"
#include "sim/model/materials.hpp"
#include "sim/solvers/dem/sphere_system.hpp"

namespace talus {

struct SavedBodyContact;

class GrainsOnBodies {
public:
    // The bodies answer every `span` seconds. With several ranks, each brings its own spheres to every call.
    GrainsOnBodies(Executor& executor, Ranks& ranks, const Scene& scene, double step, double span);

    void set_constants();
    // Lists the pairs whose gap is under the margin.
    void relist(std::span<const WatchedSphere> spheres, std::span<const BodyView> bodies, double margin);
    // For the same spheres and bodies, at a step. Adds the forces to each. `resolution` is that of GranularSettings.
    // A step that `is_repeated` stretches no spring again.
    void exchange(std::span<const WatchedSphere> spheres, std::span<const BodyView> bodies, double resolution,
                  bool is_repeated, std::span<Wrench> on_spheres, std::span<Wrench> on_bodies);

    void serialize(const Archive& archive);

private:
    struct Law;

    struct ContactHistory {
        std::array<std::uint32_t, 2> ids;  // the sphere's and the body's
        Vec3 spring{};
        Vec3 turn{};  // as a RollingHistory's
    };

    // A sphere on one face of a body.
    struct Contact {
        ContactHistory history;
        float memory = 0;  // as a RollingHistory's
        Boundary surface{};
        Wrench on_sphere{};
    };

    struct Pair {
        std::array<std::uint32_t, 2> ids;
        std::uint32_t sphere = 0;
        std::uint32_t body = 0;
        NearFacets facets = {};              // of a body with a distance field
        std::vector<Contact> contacts = {};  // that are near enough for the law
    };

    struct NearContact {
        const Pair* pair;
        Contact* contact;
    };

    std::vector<SavedBodyContact> histories() const;
    void adopt(std::vector<SavedBodyContact> histories);
    void measure(Pair& pair, const WatchedSphere& sphere, const BodyView& body, double resolution) const;
    // Up to LANES of them.
    void find_forces(std::span<const NearContact> batch, std::span<const WatchedSphere> spheres,
                     std::span<const BodyView> bodies, std::span<const double> contacts, double resolution,
                     bool is_repeated) const;

    Executor& executor_;
    Ranks& ranks_;
    const Scene& scene_;
    double step_;
    double span_;
    std::shared_ptr<const Law> law_;
    std::vector<Pair> pairs_;  // by ids
};

}  // namespace talus
