// Bodies made of spheres, on their way into the granular solver and out of it.
#pragma once

#include "sim/geometry/shape/body_view.hpp"
#include "sim/scene/scene.hpp"

namespace talus {

// A body with more spheres is uneven work, and joins the large spheres whatever their size.
inline constexpr std::size_t most_members_of_small = 64;

// Its spheres have the ids from `first_member` on.
struct Clump {
    std::uint32_t id;
    std::uint32_t first_member;
    std::uint32_t source;  // see clump_forms()
    std::uint32_t material;
    double scale;
    double mass;  // 0 if it is fixed
    Pose pose;
    Vec3 velocity;
    Vec3 spin;
};
TALUS_RECORD(Clump, id, first_member, source, material, scale, mass, pose, velocity, spin);

// For the scene's bodies, its feeds, its groups of particles, and then the kinds that groups take from checkpoints.
// Null for those that make no clumps.
std::vector<const Form*> clump_forms(const Scene& scene);
// In the same order, without the bodies and the nulls.
std::vector<ClumpKind> clump_kinds(const Scene& scene);
bool has_clumps(const Scene& scene);
bool has_loose_spheres(const Scene& scene);
inline bool has_warm_clumps(const Scene& scene) { return scene.has_heat() && has_clumps(scene); }
inline bool has_bodies(const Scene& scene) { return !scene.bodies.empty() || has_clumps(scene); }
// Fluids and continua load spheres too, but not by the contact law.
inline bool has_only_loose_contacts(const Scene& scene) { return scene.cloths.empty() && !has_bodies(scene); }
inline bool has_only_loose_spheres(const Scene& scene) {
    return scene.fluids.empty() && scene.continua.empty() && has_only_loose_contacts(scene);
}

// How much larger the sphere around a clump is than the one of its volume; 1 without a clump.
double swell_of(const std::optional<ClumpTemplate>& clump);

// The clump within a sphere that a fill or a feed has placed, turned at random.
Clump clump_within(const Sphere& around, const Form& form, std::uint32_t id, std::uint32_t first_member);
Clump clump_of(const BodyView& body, std::uint32_t source, std::uint32_t first_member);
BodyView view_of(const Clump& clump, const Form& form);
// Each has the density of the body.
void append_members(const Clump& clump, const Form& form, const World& world, std::vector<Sphere>& spheres);

}  // namespace talus
