#include "app/viewer/draw/camera.hpp"

#include <glm/gtc/matrix_transform.hpp>

namespace talus {
namespace {

constexpr double field_of_view = 0.56;  // up and down, radians
constexpr double share_filled = 0.88;   // of the picture, by what is framed
constexpr double zoom_per_notch = 0.85;
constexpr double radians_per_pixel = 0.006;

}  // namespace

Vec3 Camera::forward() const {
    return Vec3{std::cos(azimuth) * std::cos(elevation), std::sin(azimuth) * std::cos(elevation), std::sin(elevation)} *
           -1;
}

Vec3 Camera::right() const { return {-std::sin(azimuth), std::cos(azimuth), 0}; }

Vec3 Camera::up() const {
    return {-std::cos(azimuth) * std::sin(elevation), -std::sin(azimuth) * std::sin(elevation), std::cos(elevation)};
}

double Camera::focal_length() const { return size.y / 2 / std::tan(field_of_view / 2); }

void Camera::look_from(const std::array<double, 2>& angles) {
    azimuth = glm::radians(angles[0]);
    elevation = glm::radians(angles[1]);
}

void Camera::orbit(const glm::dvec2& pixels) {
    azimuth -= pixels.x * radians_per_pixel;
    elevation = std::clamp(elevation + pixels.y * radians_per_pixel, -glm::half_pi<double>(), glm::half_pi<double>());
}

void Camera::pan(const glm::dvec2& pixels) {
    target = target + (up() * pixels.y - right() * pixels.x) * metres_per_pixel();
}

void Camera::zoom_by_notches(double notches, const glm::dvec2& pointer) {
    const double factor = std::clamp(distance * std::pow(zoom_per_notch, notches), 1e-8, 1e9) / distance;
    const Vec3 still = point_beside(target, pointer);
    target = still + (target - still) * factor;
    distance *= factor;
}

void Camera::frame(const Box& box) {
    if (box.is_none()) return;
    std::array<Vec3, 8> corners{};
    for (unsigned corner = 0; corner < 8; ++corner) corners[corner] = box.corner(corner);
    frame_about(corners, box.centre());
}

void Camera::frame_about(std::span<const Vec3> points, const Vec3& middle) {
    target = middle;
    distance = 1e-8;
    for (const Vec3& point : points) {
        const Vec3 way = point - target;
        const double slope_needed = std::max(std::abs(dot(way, right())) / size.x, std::abs(dot(way, up())) / size.y);
        distance = std::max(distance, 2 * slope_needed * focal_length() / share_filled - dot(way, forward()));
    }
}

// Each side of the view is a plane that touches the points. Two opposite ones meet where the eye can be.
void Camera::frame_evenly(std::span<const Vec3> points, const Vec3& middle) {
    target = middle;
    distance = 1e-8;
    for (const auto& [side, pixels] : {std::pair(right(), size.x), std::pair(up(), size.y)}) {
        const double slope = share_filled * pixels / 2 / focal_length();
        double low = HUGE_VAL;
        double high = -HUGE_VAL;
        for (const Vec3& point : points) {
            const double widening = slope * dot(point - middle, forward());
            low = std::min(low, dot(point - middle, side) + widening);
            high = std::max(high, dot(point - middle, side) - widening);
        }
        target = target + side * ((low + high) / 2);
        distance = std::max(distance, (high - low) / 2 / slope);
    }
}

Ray Camera::ray_through(const glm::dvec2& pixel) const {
    const Vec3 way = forward() * focal_length() + right() * (pixel.x - size.x / 2) - up() * (pixel.y - size.y / 2);
    return {eye(), way * (1 / length(way))};
}

Vec3 Camera::point_beside(const Vec3& other, const glm::dvec2& pixel) const {
    const Ray ray = ray_through(pixel);
    return ray.at(dot(other - ray.origin, forward()) / dot(ray.direction, forward()));
}

std::optional<glm::dvec2> Camera::project(const Vec3& point) const {
    const Vec3 way = point - eye();
    const double ahead = dot(way, forward());
    if (ahead <= 0) return std::nullopt;
    return size / 2.0 + glm::dvec2(dot(way, right()), -dot(way, up())) * (focal_length() / ahead);
}

glm::mat4 Camera::view(const Vec3& origin) const {
    const auto wide = [](const Vec3& v) { return glm::dvec3(v[0], v[1], v[2]); };
    return glm::mat4(glm::lookAt(wide(eye() - origin), wide(target - origin), wide(up())));
}

glm::mat4 Camera::projection() const {
    return glm::mat4(glm::perspective(field_of_view, size.x / size.y, distance * 0.02, distance * 1e4));
}

}  // namespace talus
