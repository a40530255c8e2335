// Fills a form with spheres: a closed skin of overlapping ones that touch its surface, and a loose lattice within.
#include <map>

#include "sim/geometry/shape/form.hpp"

namespace talus {
namespace {

// In radii. Up to the root of 2, a square lattice of spheres has no holes.
constexpr double skin_pitch = 1.2;
// Where the form is thin, spheres shrink to this share.
constexpr double least_share = 0.45;

// Calls `visit` for a lattice over a box about the origin, with whether the point is on its outside.
template <class Visit>
void for_each_site(const Vec3& extent, double pitch, const Visit& visit) {
    std::array<int, 3> last{};
    for (std::size_t axis = 0; axis < 3; ++axis)
        last[axis] = static_cast<int>(std::ceil(2 * extent[axis] / pitch - 1e-4));
    const auto place = [&](std::size_t axis, int k) {
        return last[axis] == 0 ? 0 : extent[axis] * (2.0 * k / last[axis] - 1);
    };
    for (int z = 0; z <= last[2]; ++z) {
        for (int y = 0; y <= last[1]; ++y) {
            for (int x = 0; x <= last[0]; ++x)
                visit(Vec3{place(0, x), place(1, y), place(2, z)},
                      x * y * z == 0 || x == last[0] || y == last[1] || z == last[2]);
        }
    }
}

// The largest sphere, up to the radius, that a point near the surface leads down to.
Ball sunk_into(const Form& form, Vec3 point, double radius) {
    Ball best{point, 0};
    for (int step = 0; step < 24 && best.radius < 0.999 * radius; ++step) {
        const Boundary surface = form.boundary_at(point);
        if (-surface.distance > best.radius) best = {point, std::min(-surface.distance, radius)};
        point = point - surface.normal * std::min(radius + surface.distance, radius / 4);
    }
    return best;
}

void add_skin(Form& form, double radius) {
    std::vector<Ball> found;
    for (std::size_t triangle = 0; triangle < form.surface.triangles.size(); ++triangle) {
        const Corners at = form.surface.corners(triangle);
        const double longest = std::max({length(at[1] - at[0]), length(at[2] - at[0]), length(at[2] - at[1])});
        const int steps = 1 + static_cast<int>(3 * longest / radius);
        for (int u = 0; u <= steps; ++u) {
            for (int v = 0; u + v <= steps; ++v)
                found.push_back(
                    sunk_into(form, at[0] + ((at[1] - at[0]) * u + (at[2] - at[0]) * v) * (1.0 / steps), radius));
        }
    }
    // The outermost first, which keeps corners and edges.
    std::ranges::stable_sort(found, std::greater(), [](const Ball& ball) { return length(ball.centre) + ball.radius; });
    std::map<Vec3, std::vector<Ball>> cells;
    for (Ball ball : found) {
        ball.radius = std::max(ball.radius, least_share * radius);
        Vec3 home = ball.centre * (1 / radius);
        for (double& place : home) place = std::floor(place);
        bool crowded = false;
        for_each_site({1, 1, 1}, 1, [&](const Vec3& offset, bool) {
            const auto cell = crowded ? cells.end() : cells.find(home + offset);
            if (cell == cells.end()) return;
            crowded = std::ranges::any_of(cell->second, [&](const Ball& other) {
                return length(other.centre - ball.centre) < 0.9 * ball.radius;
            });
        });
        if (crowded) continue;
        cells[home].push_back(ball);
        form.spheres.push_back(ball);
    }
}

}  // namespace

double usual_particle_radius(const Form& form) {
    return form.shape.kind == ROUND_SHAPE ? form.shape.radius : 0.75 * form.mass.volume / form.surface.area();
}

double particles_in(const Form& form, double radius) {
    return form.surface.area() / (radius * radius) + form.mass.volume / std::pow(2 * radius, 3);
}

void fill_with_spheres(Form& form, double radius) {
    const kernels::Shape& shape = form.shape;
    radius = std::min<double>(radius, shape.core);
    const Vec3 middle{shape.middle[0], shape.middle[1], shape.middle[2]};
    const Vec3 inner{shape.extent[0] - radius, shape.extent[1] - radius, shape.extent[2] - radius};
    const bool in_a_row = shape.kind == ROUND_SHAPE && radius == shape.core;
    if (shape.kind == BOX_SHAPE || in_a_row) {
        for_each_site(inner, (in_a_row ? 0.5 : skin_pitch) * radius, [&](const Vec3& point, bool outside) {
            if (outside) form.spheres.push_back({point, radius});
        });
    } else {
        add_skin(form, radius);
    }
    for_each_site(inner, 2 * radius, [&](const Vec3& point, bool) {
        if (form.boundary_at(middle + point).distance < -2 * radius) form.spheres.push_back({middle + point, radius});
    });
}

}  // namespace talus
