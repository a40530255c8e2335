// Tells when grains are too soft for their load, and sink into each other. The contact laws are for small overlaps, so
// a bed in that state is denser and weaker than any real one.
#pragma once

#include "sim/dem/solver.hpp"

namespace talus {

class OverlapWatch {
public:
    // After each step. Gives the cause and the remedy once the run cannot be trusted. It is collective.
    std::optional<std::string> check(GranularSolver& solver, const Scene& scene, bool began_deep, bool is_last_step);

private:
    int deep_in_a_row_ = 0;
};

}  // namespace talus
