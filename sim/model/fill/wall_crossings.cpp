#include "sim/model/fill/wall_crossings.hpp"

namespace talus {
namespace {

std::optional<double> share_through(const Corners& at, const Vec3& from, const Vec3& way) {
    Vec3 sides{};
    for (std::size_t k = 0; k < 3; ++k) sides[k] = dot(cross(at[k] - from, at[(k + 1) % 3] - at[k]), way);
    const Vec3 normal = area_vector(at);
    const double facing = dot(normal, way);
    if (std::abs(facing) <= 1e-9 * length(normal) * length(way) || std::ranges::min(sides * (1 / facing)) < -1e-9)
        return std::nullopt;
    const double share = dot(at[0] - from, normal) / facing;
    return share >= 0 && share <= 1 ? std::optional(share) : std::nullopt;
}

}  // namespace

WallCrossings::WallCrossings(const Wall& wall, const World& world) : world_(world) {
    if (const auto* plane = std::get_if<Plane>(&wall.shape)) {
        plane_ = *plane;
    } else if (const auto* mesh = std::get_if<PlacedMesh>(&wall.shape)) {
        surface_ = mesh->surface;
    } else {
        surface_ = std::make_shared<const TriangleGrid>(surface_of(wall, world));
    }
}

std::vector<WallCrossings::Crossing> WallCrossings::between(const Pose& pose, const Vec3& from, const Vec3& to) const {
    if (plane_) {
        const double before = dot(from - pose(plane_->point), pose.rotation(plane_->normal));
        const double after = dot(to - pose(plane_->point), pose.rotation(plane_->normal));
        if ((before > 0) == (after > 0)) return {};
        return {{before / (before - after), 0}};
    }
    const Box& bounds = surface_->bounds();
    const Vec3 start = bounds.centre() + pose.rotation.inverse()(world_.separation(from, pose(bounds.centre())));
    const Vec3 way = pose.rotation.inverse()(to - from);
    const double cell = surface_->cell_size();
    double first = 0;
    double last = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (way[axis] == 0) continue;
        const auto [enter, leave] = std::minmax(
            {(bounds.min[axis] - cell - start[axis]) / way[axis], (bounds.max[axis] + cell - start[axis]) / way[axis]});
        first = std::max(first, enter);
        last = std::min(last, leave);
    }
    if (!(first < last)) return {};
    // A slanting way goes in pieces, whose boxes hold few cells.
    Vec3 spans{std::abs(way[0]), std::abs(way[1]), std::abs(way[2])};
    std::ranges::sort(spans);
    const double pieces = std::ceil(std::clamp((last - first) * spans[1] / (2 * cell), 1.0, 4096.0));
    std::vector<Crossing> found;
    std::vector<std::uint32_t> near;
    for (int piece = 0; piece < pieces; ++piece) {
        Box box = Box::none();
        for (const int end : {piece, piece + 1})
            box.include(start + way * std::lerp(first, last, end / pieces), 1e-6 * cell);
        surface_->list_near(box, near);
        for (const std::uint32_t triangle : near) {
            if (const auto share = share_through(surface_->mesh().corners(triangle), start, way))
                found.push_back({*share, triangle});
        }
    }
    std::ranges::stable_sort(found, {}, &Crossing::share);
    const auto is_same = [&](const Crossing& a, const Crossing& b) {
        return (b.share - a.share) * length(way) < 1e-6 * cell;
    };
    found.erase(std::unique(found.begin(), found.end(), is_same), found.end());
    return found;
}

}  // namespace talus
