// The exact test of a ray, which single casts and batches share.
#pragma once

#include "sim/geometry/collide/collide.hpp"

namespace talus::collide {

// Throws BadInput.
void check_ray(const Ray& ray, std::size_t index);

// A ray as a segment that ends beyond a sphere. Every triangle is set against the same one, so none lets it through.
class CastSegment {
public:
    CastSegment(const Ray& ray, const Vec3& middle, double radius);

    const Ray& ray() const { return ray_; }
    const Vec3& end() const { return end_; }
    // To a triangle that it meets.
    double distance_to(const Corners& at) const;
    void keep_first(std::optional<Hit>& hit, const Mesh& mesh, std::uint32_t triangle) const;

private:
    Ray ray_;
    Vec3 end_;
};

}  // namespace talus::collide
