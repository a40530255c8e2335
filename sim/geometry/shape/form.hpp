// A body's shape, made ready: its mass, its surface, and what the solvers touch it by.
#pragma once

#include "kernels/geometry/shape/shapes.h"
#include "sim/geometry/shape/mass.hpp"
#include "sim/geometry/shape/region.hpp"

namespace talus {

// Everything but `mass.frame` is about the centre of mass and along the principal axes.
struct Form {
    MassProperties mass;
    kernels::Shape shape{};
    std::vector<float> numbers = {};
    std::vector<std::uint32_t> words = {};
    std::vector<kernels::SamplePoint> samples = {};
    Mesh surface = {};                                     // empty for a template of spheres
    std::shared_ptr<const TriangleGrid> facets = nullptr;  // the same, of a shape with a distance field
    std::vector<Ball> spheres = {};                        // of a body made of particles
    // Of a plane body: the world's axis across it. It is touched as a long prism, and has the mass and the surface of
    // the part of that which is within the world.
    std::optional<std::size_t> across = std::nullopt;

    bool is_bare = false;  // of a robot's link without shapes, which touches nothing and is not shown

    kernels::ShapeView view() const { return {&shape, numbers.data(), words.data(), samples.data()}; }
    // The distance is negative inside. From `enough` on it may be less than the true one.
    Boundary boundary_at(const Vec3& point, double enough = 1e18) const;
    // The same, but within reach by the triangles and not by a distance field.
    Boundary exact_boundary_at(const Vec3& point, double reach) const;
    // Quicker than that. It may say yes for a point a little further off.
    bool is_within(const Vec3& point, double reach) const;
};

Mesh box_mesh(const Vec3& size);
// Along z, with its vertices on the true surface.
Mesh capsule_mesh(double radius, double length);

Form box_form(const Vec3& size);
Form capsule_form(double radius, double length);
Form clump_form(std::vector<Ball> spheres);

// The mesh is closed, and faces outwards. `cells` is for a distance field, along the longest side. A `frame` takes the
// place of the mesh's own centre and principal axes; the moments are then for the caller to set.
Form field_form(Mesh mesh, unsigned cells, const std::optional<Pose>& frame = std::nullopt);
// One with many edges gets a field too.
Form hull_form(const Mesh& hull, unsigned cells, const std::optional<Pose>& frame = std::nullopt);
// Along its longest side, for its thickness, going by a field of that many.
inline double cells_needed_for(const Form& form, unsigned cells) {
    return std::ceil(1.2 * form.shape.field.cell / form.shape.core * cells);
}
// Nothing for points in one plane.
std::optional<Mesh> convex_hull_of(const Mesh& mesh);

// The radius that fill_with_spheres() takes by default, and about how many a radius gives.
double usual_particle_radius(const Form& form);
double particles_in(const Form& form, double radius);
void fill_with_spheres(Form& form, double radius);

}  // namespace talus
