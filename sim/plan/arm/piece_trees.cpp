#include "sim/plan/arm/piece_trees.hpp"

#include "sim/geometry/collide/common.hpp"
#include "sim/geometry/shape/form.hpp"

namespace talus {
namespace {

using kernels::Piece;

constexpr std::size_t most_obstacle_roots = 32;
constexpr std::size_t children_in_group = 8;
// Those of a group of triangles are taken as they are, and those of a whole mesh after finding their hull.
constexpr std::size_t most_group_corners = 64;
constexpr std::size_t most_hull_corners = 1024;

// A piece that is yet to get its place.
struct Loose {
    Piece piece;
    Box bounds;
    const Mesh* mesh = nullptr;  // of a link's triangle
    std::size_t triangle = 0;
};

Piece piece_of(std::uint32_t kind, const Vec3& at, const std::array<Vec3, 3>& axes, const Vec3& extent, double radius) {
    Piece piece{};
    piece.kind = kind;
    collide::store(at, piece.at);
    collide::store(extent, piece.extent);
    for (std::size_t k = 0; k < 3; ++k) collide::store(axes[k], piece.axes + 3 * k);
    piece.size = static_cast<float>(length(extent) + radius);
    // With what rounding may take from a large one.
    piece.radius = static_cast<float>(radius + 1e-6 * length(extent));
    return piece;
}

std::array<Vec3, 3> axes_of(const Rotation& turn) { return {turn({1, 0, 0}), turn({0, 1, 0}), turn({0, 0, 1})}; }

Piece triangle_piece(Corners at, double radius) {
    while (length(at[1] - at[0]) < std::max(length(at[2] - at[1]), length(at[0] - at[2]))) at = {at[1], at[2], at[0]};
    const double base = length(at[1] - at[0]);
    const Vec3 u = base > 0 ? unit(at[1] - at[0]) : Vec3{1, 0, 0};
    const Vec3 apex = at[2] - at[0];
    const Vec3 height = apex - u * dot(apex, u);
    const Vec3 v = length(height) > 1e-8 * base ? unit(height) : collide::across(u);
    return piece_of(TRIANGLE_PIECE, at[0], {u, v, cross(u, v)}, {base, dot(apex, u), length(height)}, radius);
}

class Planter {
public:
    Planter(PieceForest& forest, double clearance, bool has_hulls)
        : forest_(forest), clearance_(clearance), has_hulls_(has_hulls) {}

    std::vector<Loose> loose_from(std::span<const Solid> solids) {
        std::vector<Loose> all;
        for (std::uint32_t owner = 0; owner < solids.size(); ++owner) {
            owner_ = owner;
            all.push_back(loose_from(solids[owner]));
        }
        return all;
    }

    Loose group_of(std::span<Loose> members) {
        if (members.size() == 1) return members[0];
        std::vector<Loose> children = divided(members, children_in_group);
        Box bounds = Box::none();
        for (const Loose& child : children) {
            bounds.include(child.bounds.min);
            bounds.include(child.bounds.max);
        }
        Piece group = piece_of(ALIGNED_PIECE, bounds.centre(), axes_of({}), bounds.size() * 0.5, 0);
        group.hollow = FAR_AWAY;
        group.first = static_cast<std::uint32_t>(forest_.pieces.size());
        group.count = static_cast<std::uint32_t>(children.size());
        for (const Loose& child : children) forest_.pieces.push_back(child.piece);
        if (members[0].mesh != nullptr && members.size() <= 2 * most_group_corners) {
            std::vector<Vec3> corners;
            for (const Loose& member : members)
                std::ranges::copy(member.mesh->corners(member.triangle), std::back_inserter(corners));
            std::ranges::sort(corners);
            corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
            if (corners.size() <= most_group_corners) give_hull(group, corners);
        }
        return {group, bounds};
    }

    // Into at most that many groups, by halving across the widest axis.
    std::vector<Loose> divided(std::span<Loose> members, std::size_t most) {
        if (members.size() <= most) return {members.begin(), members.end()};
        if (most == 1) return {group_of(members)};
        Box centres = Box::none();
        for (const Loose& member : members) centres.include(member.bounds.centre());
        const Vec3 size = centres.size();
        const auto axis = static_cast<std::size_t>(std::ranges::max_element(size) - size.begin());
        const std::size_t middle = members.size() / 2;
        std::ranges::nth_element(
            members, members.begin() + static_cast<std::ptrdiff_t>(middle), {},
            [&](const Loose& member) { return member.bounds.min[axis] + member.bounds.max[axis]; });
        std::vector<Loose> groups = divided(members.first(middle), most / 2);
        std::ranges::copy(divided(members.subspan(middle), most / 2), std::back_inserter(groups));
        return groups;
    }

private:
    Loose leaf(Piece piece, const Box& bounds) const {
        piece.owner = owner_;
        const Vec3 more{clearance_, clearance_, clearance_};
        return {piece, {bounds.min - more, bounds.max + more}};
    }

    Loose ball(const Vec3& centre, double radius) const {
        return leaf(piece_of(ALIGNED_PIECE, centre, axes_of({}), {}, radius + clearance_), Box::about(centre, radius));
    }

    Loose loose_from(const Solid& solid) {
        if (solid.kind == Solid::Kind::sphere) return ball(solid.pose.shift, solid.half[0]);
        if (!solid.mesh)
            return leaf(piece_of(solid.kind == Solid::Kind::box ? BOX_PIECE : CYLINDER_PIECE, solid.pose.shift,
                                 axes_of(solid.pose.rotation), solid.half, clearance_),
                        solid.bounds());
        std::vector<Loose> members;
        if (solid.kind == Solid::Kind::points) {
            for (const Vec3& point : solid.mesh->vertices) members.push_back(ball(solid.pose(point), solid.half[0]));
            return group_of(members);
        }
        const Mesh mesh = solid.surface();
        members.reserve(mesh.triangles.size());
        for (std::size_t k = 0; k < mesh.triangles.size(); ++k) {
            Box bounds = Box::none();
            for (const Vec3& corner : mesh.corners(k)) bounds.include(corner);
            members.push_back(leaf(triangle_piece(mesh.corners(k), clearance_), bounds));
            members.back().mesh = has_hulls_ ? &mesh : nullptr;
            members.back().triangle = k;
        }
        Loose whole = group_of(members);
        whole.mesh = nullptr;
        if (has_hulls_ && members.size() > 1) wrap(whole.piece, mesh);
        return whole;
    }

    void wrap(Piece& root, const Mesh& mesh) {
        const std::optional<Mesh> hull = convex_hull_of(mesh);
        if (!hull || hull->vertices.size() > most_hull_corners) return;
        give_hull(root, hull->vertices);
        const collide::Model model(mesh);
        root.hollow = 0;
        for (std::size_t k = 0; k < hull->triangles.size(); ++k) {
            const Corners at = hull->corners(k);
            root.hollow = std::max(
                root.hollow, static_cast<float>(std::abs(signed_distance(model, (at[0] + at[1] + at[2]) * (1.0 / 3)))));
        }
    }

    void give_hull(Piece& group, std::span<const Vec3> corners) {
        std::vector<float>& points = forest_.hull_points;
        group.hull = static_cast<std::uint32_t>(points.size() / 3);
        group.hull_count = static_cast<std::uint32_t>(corners.size());
        points.resize(points.size() + (corners.size() + TILE - 1) / TILE * TILE * 3);
        for (std::uint32_t k = group.hull; k < points.size() / 3; ++k) {
            const Vec3& corner = corners[std::min(k - group.hull, group.hull_count - 1)];
            for (std::size_t axis = 0; axis < 3; ++axis)
                points[kernels::tiled(k, 3) + axis * TILE] = static_cast<float>(corner[axis]);
        }
    }

    PieceForest& forest_;
    double clearance_;
    bool has_hulls_;
    std::uint32_t owner_ = 0;
};

}  // namespace

std::uint32_t PieceForest::add_link(std::span<const Solid> solids) {
    Planter planter(*this, 0, true);
    std::vector<Loose> all = planter.loose_from(solids);
    pieces.push_back(planter.group_of(all).piece);
    return static_cast<std::uint32_t>(pieces.size() - 1);
}

std::uint32_t PieceForest::add_obstacles(std::span<const Solid> solids, double clearance) {
    pieces.resize(most_obstacle_roots);
    Planter planter(*this, clearance, false);
    std::vector<Loose> all = planter.loose_from(solids);
    const std::vector<Loose> roots =
        planter.divided(all, all.size() <= most_obstacle_roots ? most_obstacle_roots : children_in_group);
    std::ranges::transform(roots, pieces.begin(), &Loose::piece);
    return static_cast<std::uint32_t>(roots.size());
}

}  // namespace talus
