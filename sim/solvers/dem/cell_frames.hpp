// The frames that are not of particles: walls as triangles, and contacts as lines.
#pragma once

#include "sim/solvers/dem/solver.hpp"

namespace talus {

// Planes and tanks that stay in place are drawn from the scene, and are in no frame.
bool is_in_frames(const Wall& wall);

// Of the walls that are there at the solver's step, each `step` seconds long. Pressure and wear are 0 but on meshes.
// `pressing` and `work` are those of other matter than spheres, on each triangle.
Frame wall_frame(GranularSolver& solver, const Scene& scene, double step, std::span<const FieldId> fields,
                 std::vector<double> pressing, std::vector<double> work);

// Each line runs from the centre of the sphere that the force is on, whose id it has, to its partner's centre or to the
// wall.
Frame contact_frame(GranularSolver& solver);

}  // namespace talus
