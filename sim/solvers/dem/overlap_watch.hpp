// Tells when grains are too soft for their load or their speed, and sink into each other or pass through. The contact
// laws are for small overlaps, so a bed in that state is denser and weaker than any real one.
#pragma once

#include "sim/solvers/dem/sphere_system.hpp"

namespace talus {

class OverlapWatch {
public:
    // Before the first step.
    void start(SphereSystem& solver, const Scene& scene);
    // The first step after that one at which check() looks at the spheres, even if it is not the last and has no
    // rebuild.
    static std::int64_t next_look(std::int64_t step);
    // After each step. Gives the cause and the remedy once the run cannot be trusted. It is collective.
    std::optional<std::string> check(SphereSystem& solver, const Scene& scene, bool is_last_step);

    // The deepest that the scene began with.
    Census::Overlap initial;

private:
    std::optional<std::string> find_passing(SphereSystem& solver, const Scene& scene);
    std::optional<std::string> find_collapse(SphereSystem& solver, const Scene& scene, bool is_last_step);

    int deep_in_a_row_ = 0;
    std::uint64_t rebuilds_ = 0;
    double harmless_speed_ = 0;    // at which no two spheres can pass
    std::int64_t fast_until_ = 0;  // the step up to which a faster impact may last
};

}  // namespace talus
