// The other walls are cut by the plane through the contacts, and the area is summed along rays from the middle of
// those. Where that does not see them all, as in a ring, several of the contacts share the area between them.
#include "sim/world/bearing_area.hpp"

#include <complex>

#include "sim/world/moving_walls.hpp"

namespace talus {
namespace {

using Flat = std::complex<double>;
using Segment = std::array<Flat, 2>;

constexpr std::int64_t ray_count = 1024;
constexpr double ray_angle = 2 * std::numbers::pi / ray_count;
constexpr std::size_t round_sides = 360;
constexpr std::size_t most_viewpoints = 16;

double wedge(Flat a, Flat b) { return a.real() * b.imag() - a.imag() * b.real(); }

// The first ray beyond a direction.
std::int64_t ray_after(Flat way) { return std::llround(std::arg(way) / ray_angle) + ray_count; }

// Calls `visit` with each ray from the eye that meets the segment, how far out, and 1 if the segment runs anticlockwise
// or else -1.
template <class Visit>
void for_each_crossing(Flat eye, const Segment& segment, const Visit& visit) {
    static const std::vector<Flat> rays = [] {
        std::vector<Flat> all(ray_count);
        for (std::size_t k = 0; k < all.size(); ++k)
            all[k] = std::polar(1.0, (static_cast<double>(k) + 0.5) * ray_angle);
        return all;
    }();
    Flat a = segment[0] - eye;
    Flat b = segment[1] - eye;
    const int sense = wedge(a, b) > 0 ? 1 : -1;
    if (sense < 0) std::swap(a, b);
    const std::int64_t first = ray_after(a);
    const std::int64_t count = (ray_after(b) - first + 2 * ray_count) % ray_count;
    const double furthest = std::sqrt(std::max(std::norm(a), std::norm(b)));
    for (std::int64_t k = 0; k < count && count <= ray_count / 2 + 1; ++k) {
        const auto ray = static_cast<std::size_t>((first + k) % ray_count);
        visit(ray, std::min(furthest, std::abs(wedge(a, b) / wedge(rays[ray], b - a))), sense);
    }
}

// How far each ray goes before it meets a barrier.
std::vector<double> reaches_from(Flat eye, std::span<const Segment> barriers) {
    std::vector<double> reaches(ray_count, HUGE_VAL);
    for (const Segment& barrier : barriers)
        for_each_crossing(eye, barrier,
                          [&](std::size_t ray, double out, int) { reaches[ray] = std::min(reaches[ray], out); });
    return reaches;
}

// Within those reaches, and within any of the anticlockwise triangles that have these edges, if there are any.
double area_from(Flat eye, std::span<const double> reaches, std::span<const Segment> edges) {
    std::vector<std::vector<std::pair<double, int>>> crossings(ray_count);
    for (const Segment& edge : edges)
        for_each_crossing(eye, edge,
                          [&](std::size_t ray, double out, int sense) { crossings[ray].emplace_back(out, sense); });
    double squares = 0;
    for (std::size_t ray = 0; ray < crossings.size(); ++ray) {
        std::ranges::sort(crossings[ray], std::greater());
        crossings[ray].emplace_back(0, 0);
        int layers = edges.empty() ? 1 : 0;
        double outer = reaches[ray];
        for (const auto& [out, sense] : crossings[ray]) {
            const double inner = std::min(out, outer);
            if (layers > 0) squares += outer * outer - inner * inner;
            outer = inner;
            layers += sense;
        }
    }
    return squares * ray_angle / 2;
}

// The plane through the contacts, across the servo's direction.
class CrossSection {
public:
    CrossSection(const World& world, const Vec3& origin, const Vec3& direction)
        : world_(world), origin_(origin), direction_(direction), u_(across(direction)), v_(cross(direction, u_)) {}

    Flat flat(const Vec3& point) const { return {dot(point - origin_, u_), dot(point - origin_, v_)}; }

    // Longer than the world is wide.
    Segment line(Flat point, Flat normal) const {
        const Flat along = normal * Flat(0, 4 * length(world_.box.size()) / std::abs(normal));
        return {point - along, point + along};
    }

    void cut(const Plane& plane, std::vector<Segment>& barriers) const {
        const Flat normal{dot(plane.normal, u_), dot(plane.normal, v_)};
        if (std::abs(normal) > 1e-6)
            barriers.push_back(line(normal * (dot(plane.point - origin_, plane.normal) / std::norm(normal)), normal));
    }

    void cut(const PosedWall& posed, double margin, std::vector<Segment>& barriers) const {
        if (const auto* plane = std::get_if<Plane>(&posed.wall->shape))
            return cut(Plane{posed.pose(plane->point), posed.pose.rotation(plane->normal)}, barriers);
        const Mesh mesh = placed(posed);
        for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
            const Corners at = mesh.corners(triangle);
            Segment ends;
            std::size_t found = 0;
            for (std::size_t k = 0; k < 3; ++k) {
                const double from = dot(at[k] - origin_, direction_);
                const double to = dot(at[(k + 1) % 3] - origin_, direction_);
                if ((from > 0) != (to > 0))
                    ends.at(found++) = flat(at[k] + (at[(k + 1) % 3] - at[k]) * (from / (from - to)));
            }
            if (found == 0 || std::abs(ends[1] - ends[0]) < 1e-6 * margin) continue;
            const Flat beyond = (ends[1] - ends[0]) * (margin / std::abs(ends[1] - ends[0]));
            barriers.push_back({ends[0] - beyond, ends[1] + beyond});
        }
    }

    // The edges of its triangles, each turned anticlockwise. A plane has none.
    std::vector<Segment> shadow_of(const PosedWall& posed) const {
        std::vector<Segment> edges;
        if (std::holds_alternative<Plane>(posed.wall->shape)) return edges;
        Wall closed{.name = {}, .shape = posed.wall->shape, .until = {}, .origin = {}};
        if (auto* piston = std::get_if<Cylinder>(&closed.shape)) piston->caps = {true, true};
        const Mesh mesh = placed({&closed, posed.pose});
        for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
            const Corners at = mesh.corners(triangle);
            const double facing = dot(area_vector(at), direction_);
            if (std::abs(facing) <= 1e-9 * length(area_vector(at))) continue;
            for (std::size_t k = 0; k < 3; ++k)
                edges.push_back({flat(at[k]), flat(at[(k + (facing > 0 ? 1 : 2)) % 3])});
        }
        return edges;
    }

private:
    // Its periodic image that is nearest.
    Mesh placed(const PosedWall& posed) const {
        Mesh mesh = surface_of(*posed.wall, world_, round_sides);
        const Vec3 middle = posed.pose(middle_of(*posed.wall, world_));
        const Vec3 shift = origin_ + world_.separation(middle, origin_) - middle;
        for (Vec3& vertex : mesh.vertices) vertex = posed.pose(vertex) + shift;
        return mesh;
    }

    World world_;
    Vec3 origin_;
    Vec3 direction_;
    Vec3 u_;
    Vec3 v_;
};

// The middle of the contacts if it sees nearly all of them, or else some of them that lie far apart.
std::vector<Flat> viewpoints_among(std::span<const Flat> contacts, std::span<const Segment> barriers) {
    const std::vector<double> reaches = reaches_from(0, barriers);
    const auto hidden = std::ranges::count_if(contacts, [&](Flat contact) {
        return 0.98 * std::abs(contact) > reaches[static_cast<std::size_t>(ray_after(contact) % ray_count)];
    });
    if (20 * hidden <= std::ssize(contacts)) return {0};
    std::vector<Flat> chosen;
    std::vector<double> away(contacts.size(), HUGE_VAL);
    for (auto next = away.begin(); chosen.size() < most_viewpoints && *next > 0;
         next = std::ranges::max_element(away)) {
        chosen.push_back(contacts[static_cast<std::size_t>(next - away.begin())]);
        for (std::size_t k = 0; k < away.size(); ++k)
            away[k] = std::min(away[k], std::norm(contacts[k] - chosen.back()));
    }
    return chosen;
}

}  // namespace

std::optional<double> bearing_area(const PosedWall& platen, std::span<const PosedWall> walls, const World& world,
                                   const Vec3& direction, std::vector<Vec3> points, double radius) {
    const Vec3 middle = platen.pose(middle_of(*platen.wall, world));
    Vec3 mean{};
    for (Vec3& point : points) {
        point = middle + world.separation(point, middle);
        mean = mean + point * (1 / static_cast<double>(points.size()));
    }
    const CrossSection section(world, mean, direction);
    std::vector<Segment> barriers;
    for (const PosedWall& other : walls) {
        if (other.wall != platen.wall) section.cut(other, radius, barriers);
    }
    for (std::size_t side = 0; side < 6; ++side) {
        Vec3 normal{};
        normal[side / 2] = side % 2 == 0 ? 1 : -1;
        if (world.periodic[side / 2])
            section.cut(Plane{middle + normal * (world.box.size()[side / 2] / 2), normal}, barriers);
    }
    std::vector<Flat> contacts(points.size());
    std::ranges::transform(points, contacts.begin(), [&](const Vec3& point) { return section.flat(point); });
    const std::vector<Flat> eyes = viewpoints_among(contacts, barriers);
    const std::vector<Segment> shadow = section.shadow_of(platen);
    std::optional<double> area;
    for (const Flat eye : eyes) {
        std::vector<Segment> bounds = barriers;
        for (const Flat other : eyes) {
            if (other != eye) bounds.push_back(section.line((eye + other) / 2.0, other - eye));
        }
        // One that sees no end is a stray outside the cell.
        if (const double own = area_from(eye, reaches_from(eye, bounds), shadow); std::isfinite(own))
            area = area.value_or(0) + own;
    }
    return area;
}

}  // namespace talus
