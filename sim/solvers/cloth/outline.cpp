#include "sim/solvers/cloth/outline.hpp"

namespace talus {
namespace {

constexpr std::size_t most_without_grid = 48;
// In edges of the cloth. A surface with a larger radius stands out between two vertices by under a 30th of one.
constexpr double gentle_radius = 4;
// What the angles round a vertex lack of a full turn, from which it is a tip whatever its edges are.
constexpr double tip_defect = 0.1;
// The sines of a crease that is none, and of the angle by which a neighbour may stand out.
constexpr double flat_crease = 1e-4;
constexpr double facing_slack = 0.02;

// Each vertex's first with the same coordinates.
std::vector<std::uint32_t> twins_in(const Mesh& mesh) {
    std::vector<std::uint32_t> order(mesh.vertices.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t vertex) { return mesh.vertices[vertex]; });
    std::vector<std::uint32_t> twins(order.size());
    for (std::size_t k = 0; k < order.size(); ++k)
        twins[order[k]] =
            k > 0 && mesh.vertices[order[k]] == mesh.vertices[order[k - 1]] ? twins[order[k - 1]] : order[k];
    return twins;
}

// An edge of a mesh that is not flat.
struct Crease {
    std::vector<Vec3> wings;
    double radius = HUGE_VAL;  // of the curve that it stands for, as far as a cloth can follow that
};

// A mesh whose vertices are joined, with its triangles in their places.
class JoinedMesh {
public:
    explicit JoinedMesh(const Mesh& mesh) : mesh_(mesh), triangles_(mesh.triangles) {
        const std::vector<std::uint32_t> twins = twins_in(mesh);
        for (auto& corners : triangles_) {
            for (std::uint32_t& corner : corners) corner = twins[corner];
        }
        around_ = Incidence(triangles_, twins.size());
    }

    std::uint32_t corner(std::uint32_t triangle, std::size_t k) const { return triangles_[triangle][k % 3]; }
    bool counts(std::uint32_t triangle) const { return !is_degenerate(mesh_.corners(triangle)); }

    // Without wings if it is flat, or if an earlier triangle has it.
    Crease crease_at(std::uint32_t triangle, std::size_t side, double widest) const {
        auto [from, to] = std::pair(corner(triangle, side), corner(triangle, side + 1));
        if (around_.of(to).size() < around_.of(from).size()) std::swap(from, to);
        const Vec3 along = unit(mesh_.vertices[to] - mesh_.vertices[from]);
        Crease crease;
        for (const std::uint32_t other : around_.of(from)) {
            const auto& corners = triangles_[other];
            if (std::ranges::count(corners, to) == 0 || !counts(other)) continue;
            if (other < triangle) return {};
            const Vec3 out = mesh_.vertices[corners[0] ^ corners[1] ^ corners[2] ^ from ^ to] - mesh_.vertices[from];
            crease.wings.push_back(unit(out - along * dot(out, along)));
            widest = std::min(widest, length(cross(out, along)));
        }
        const double angle = crease.wings.size() == 2 ? length(crease.wings[0] + crease.wings[1]) : 2;
        if (angle < flat_crease) return {};
        crease.radius = widest / angle;
        return crease;
    }

    bool is_tip(std::uint32_t vertex) const {
        double defect = 2 * std::numbers::pi;
        for (const std::uint32_t triangle : around_.of(vertex)) {
            const auto k = static_cast<std::size_t>(std::ranges::find(triangles_[triangle], vertex) -
                                                    triangles_[triangle].begin());
            const Vec3 u = mesh_.vertices[corner(triangle, k + 1)] - mesh_.vertices[vertex];
            const Vec3 v = mesh_.vertices[corner(triangle, k + 2)] - mesh_.vertices[vertex];
            defect -= std::atan2(length(cross(u, v)), dot(u, v));
        }
        return defect > tip_defect;
    }

private:
    const Mesh& mesh_;
    std::vector<std::array<std::uint32_t, 3>> triangles_;
    Incidence around_;
};

}  // namespace

Outline::Outline(const Wall& wall, const World& world, const Fabric& fabric) {
    if (std::holds_alternative<Plane>(wall.shape)) return;
    const auto* cylinder = std::get_if<Cylinder>(&wall.shape);
    const auto* mesh = std::get_if<PlacedMesh>(&wall.shape);
    // Their middles are within a twentieth of the thickness of a cylinder.
    const double sides =
        cylinder != nullptr ? std::numbers::pi * std::sqrt(10 * cylinder->radius / fabric.thinnest) : 0;
    trace(surface_of(wall, world, static_cast<std::size_t>(std::clamp(sides, 12.0, 1024.0))),
          mesh != nullptr ? mesh->surface : nullptr, fabric.longest_edge);
}

Outline::Outline(const Form& form, const Fabric& fabric) {
    if (form.shape.kind != ROUND_SHAPE) {
        trace(form.surface, nullptr, fabric.longest_edge);
        return;
    }
    const double radius = form.shape.radius;
    if (radius > gentle_radius * fabric.longest_edge) return;
    const Vec3 end{0, 0, form.shape.extent[2] - radius};
    if (end[2] <= 0) {
        add({}, {}, radius, {});
        return;
    }
    add(end * -1, end, radius, {});
    for (const double side : {-1.0, 1.0}) add(end * side, end * side, radius, std::array<Vec3, 1>{{{0, 0, -side}}});
}

void Outline::add(const Vec3& from, const Vec3& to, double radius, std::span<const Vec3> wings) {
    const auto first = static_cast<std::uint32_t>(wings_.size());
    wings_.insert(wings_.end(), wings.begin(), wings.end());
    features_.push_back({from, to, radius, first, static_cast<std::uint32_t>(wings_.size())});
    bounds_.include(from, radius);
    bounds_.include(to, radius);
}

void Outline::trace(Mesh mesh, std::shared_ptr<const TriangleGrid> grid, double cloth_edge) {
    const JoinedMesh joined(mesh);
    std::vector<bool> tips(mesh.vertices.size());
    for (std::uint32_t vertex = 0; vertex < tips.size(); ++vertex) tips[vertex] = joined.is_tip(vertex);
    std::vector<bool> sharp = tips;
    std::vector<std::vector<Vec3>> spokes(mesh.vertices.size());
    std::vector<std::vector<Vec3>> wings(3 * mesh.triangles.size());
    for (std::uint32_t side = 0; side < wings.size(); ++side) {
        Crease crease = joined.counts(side / 3) ? joined.crease_at(side / 3, side % 3, cloth_edge / 2) : Crease{};
        if (crease.wings.empty()) continue;
        const std::uint32_t from = joined.corner(side / 3, side % 3);
        const std::uint32_t to = joined.corner(side / 3, side % 3 + 1);
        spokes[from].push_back(unit(mesh.vertices[to] - mesh.vertices[from]));
        spokes[to].push_back(spokes[from].back() * -1);
        if (crease.radius > gentle_radius * cloth_edge && !tips[from] && !tips[to]) continue;
        wings[side] = std::move(crease.wings);
        sharp[from] = sharp[to] = true;
    }
    // The first triangle of an edge or a corner stands for it.
    for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        starts_.push_back(static_cast<std::uint32_t>(features_.size()));
        for (std::size_t k = 0; k < 3 && joined.counts(triangle); ++k) {
            const std::uint32_t corner = joined.corner(triangle, k);
            const Vec3& at = mesh.vertices[corner];
            if (const std::vector<Vec3>& own = wings[3UL * triangle + k]; !own.empty())
                add(at, mesh.vertices[joined.corner(triangle, k + 1)], 0, own);
            if (sharp[corner] && !spokes[corner].empty()) add(at, at, 0, std::exchange(spokes[corner], {}));
        }
    }
    starts_.push_back(static_cast<std::uint32_t>(features_.size()));
    if (features_.size() > most_without_grid)
        grid_ = grid ? std::move(grid) : std::make_shared<const TriangleGrid>(std::move(mesh));
}

void Outline::list_near(const Box& box, std::vector<std::uint32_t>& found) const {
    found.clear();
    if (!box.meets(bounds_)) return;
    const auto offer = [&](std::uint32_t first, std::size_t end) {
        for (std::uint32_t k = first; k < end; ++k) {
            Box own = Box::about(features_[k].from, features_[k].radius);
            own.include(features_[k].to, features_[k].radius);
            if (own.meets(box)) found.push_back(k);
        }
    };
    if (!grid_) return offer(0, features_.size());
    thread_local std::vector<std::uint32_t> triangles;
    grid_->list_near(box, triangles);
    for (const std::uint32_t triangle : triangles) offer(starts_[triangle], starts_[triangle + 1]);
}

bool Outline::faces(const Feature& feature, const Vec3& normal) const {
    return std::all_of(wings_.begin() + feature.first_wing, wings_.begin() + feature.end_wing,
                       [&](const Vec3& wing) { return dot(wing, normal) <= facing_slack; });
}

}  // namespace talus
