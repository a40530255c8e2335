// The volume, centre and principal moments of solids of unit density.
#pragma once

#include <span>

#include "sim/core/pose.hpp"
#include "sim/geometry/shape/mesh.hpp"

namespace talus {

struct Ball {
    Vec3 centre{};
    double radius = 0;

    bool operator==(const Ball&) const = default;
};

struct MassProperties {
    double volume = 0;
    Pose frame{};    // takes the principal axes, about the centre, to where they are
    Vec3 moments{};  // about those axes, m^5

    // Of the sphere with that volume.
    double radius() const { return std::cbrt(volume * 0.75 / std::numbers::pi); }
};

MassProperties mass_of_box(const Vec3& size);
// Along z. The length is that of its straight part.
MassProperties mass_of_capsule(double radius, double length);
// For a closed mesh that faces outwards.
MassProperties mass_of_mesh(const Mesh& mesh);
// Of a surface, which may be open, as a shell of unit thickness: its volume is its area.
MassProperties mass_of_shell(const Mesh& mesh);
// From the tensor of inertia about the origin, row by row.
MassProperties mass_of_tensor(double volume, const std::array<Vec3, 3>& inertia);
// What spheres share counts once.
MassProperties mass_of_union(std::span<const Ball> spheres);

// For a closed mesh with merged vertices. The walls of a cavity then face into it.
void face_outwards(Mesh& mesh);

}  // namespace talus
