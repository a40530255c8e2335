// A camera that orbits a target, with z up. It works in doubles; what goes to OpenGL is relative to an
// origin near the particles, so a scene far from the world's origin is drawn as sharply.
#pragma once

#include <glm/glm.hpp>
#include <optional>
#include <span>

#include "sim/core/vectors.hpp"

namespace talus {

// By the numbers of Box::corner().
inline constexpr std::array<std::pair<unsigned, unsigned>, 12> box_edges{
    {{0, 1}, {0, 2}, {0, 4}, {1, 3}, {1, 5}, {2, 3}, {2, 6}, {3, 7}, {4, 5}, {4, 6}, {5, 7}, {6, 7}}};

inline glm::vec3 relative(const Vec3& point, const Vec3& origin) {
    return glm::vec3(glm::dvec3(point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]));
}

// Places on the screen are in pixels from the picture's top left corner.
struct Camera {
    Vec3 target{};
    double distance = 1;
    double azimuth = -1.08;  // of the eye, from x
    double elevation = 0.42;
    glm::dvec2 size{1, 1};  // of the picture

    Vec3 forward() const;
    Vec3 right() const;
    Vec3 up() const;
    Vec3 eye() const { return target - forward() * distance; }
    // Pixels for each unit of slope.
    double focal_length() const;
    double metres_per_pixel() const { return distance / focal_length(); }

    // Azimuth and elevation, in degrees.
    void look_from(const std::array<double, 2>& angles);
    void orbit(const glm::dvec2& pixels);
    void pan(const glm::dvec2& pixels);
    // Towards what is under the pointer.
    void zoom_by_notches(double notches, const glm::dvec2& pointer);
    void frame(const Box& box);
    void frame_about(std::span<const Vec3> points, const Vec3& middle);
    // Has equal margins around the points, and orbits a place as far ahead as `middle`.
    void frame_evenly(std::span<const Vec3> points, const Vec3& middle);

    Ray ray_through(const glm::dvec2& pixel) const;
    // The point under a pixel that is as far ahead as `other`.
    Vec3 point_beside(const Vec3& other, const glm::dvec2& pixel) const;
    // Nothing for a point behind the eye.
    std::optional<glm::dvec2> project(const Vec3& point) const;

    glm::mat4 view(const Vec3& origin) const;
    glm::mat4 projection() const;

    bool operator==(const Camera&) const = default;
};

}  // namespace talus
