#include "sim/geometry/shape/edge_collapse.hpp"

#include "sim/geometry/shape/incidence.hpp"

namespace talus {
namespace {

// Each vertex in turn draws in the neighbours that it may, and then stays. So a vertex moves only once, and is judged
// against the first mesh: errors do not add up.
class EdgeCollapser {
public:
    EdgeCollapser(const Mesh& mesh, const MeshTolerance& tolerance)
        : first_(mesh),
          tolerance_(tolerance),
          around_(mesh.triangles, mesh.vertices.size()),
          result_{mesh, Heirs(mesh.triangles.size())},
          is_settled_(mesh.vertices.size()),
          next_to_(mesh.vertices.size(), UINT32_MAX) {
        std::iota(result_.heirs.begin(), result_.heirs.end(), 0);
        for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
            const Corners at = mesh.corners(triangle);
            normals_.push_back(is_degenerate(at) ? Vec3{} : unit(area_vector(at)));
        }
    }

    std::optional<CollapsedMesh> run() && {
        bool has_changed = false;
        for (std::uint32_t vertex = 0; vertex < is_settled_.size(); ++vertex) {
            if (!is_settled_[vertex]) has_changed = draw_in_to(vertex) || has_changed;
        }
        if (!has_changed) return std::nullopt;
        Heirs& heirs = result_.heirs;
        for (std::uint32_t& heir : heirs) {
            while (heirs[heir] != heir) heir = heirs[heir];
        }
        return std::move(result_);
    }

private:
    // An edge from a vertex, with one of the triangles that have it.
    struct Spoke {
        std::uint32_t end;
        std::uint32_t triangle;
    };

    // Of a vertex that has drawn in no other, in order.
    void list_spokes(std::uint32_t vertex) {
        spokes_.clear();
        for (const std::uint32_t triangle : around_.of(vertex)) {
            const auto& corners = result_.mesh.triangles[triangle];
            // It is gone, or the file has it so, as at the pole of a sphere.
            if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0]) continue;
            for (const std::uint32_t corner : corners) {
                if (corner != vertex) spokes_.push_back({corner, triangle});
            }
        }
        std::ranges::sort(spokes_, {}, &Spoke::end);
    }

    std::span<const Spoke> spokes_to(std::uint32_t end) const {
        return {std::ranges::lower_bound(spokes_, end, {}, &Spoke::end),
                std::ranges::upper_bound(spokes_, end, {}, &Spoke::end)};
    }

    bool draw_in_to(std::uint32_t kept) {
        const auto meet_neighbours = [&] {
            for (const auto& [end, triangle] : spokes_) {
                if (std::exchange(next_to_[end], kept) != kept && !is_settled_[end]) waiting_.push_back(end);
            }
        };
        next_to_[kept] = kept;
        waiting_.clear();
        list_spokes(kept);
        meet_neighbours();
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows
        for (std::size_t k = 0; k < waiting_.size(); ++k) {
            const std::uint32_t moved = waiting_[k];
            if (!stays_on_its_planes(moved, kept)) continue;
            list_spokes(moved);
            if (!keeps_topology(moved, kept) || !keeps_normals(moved, kept)) continue;
            collapse(moved, kept);
            meet_neighbours();
        }
        return is_settled_[kept];
    }

    bool is_along(const Vec3& way, const Vec3& normal) const {
        return std::abs(dot(way, normal)) <= std::min(tolerance_.deviation, tolerance_.angle / 2 * length(way));
    }

    bool stays_on_its_planes(std::uint32_t moved, std::uint32_t kept) const {
        const Vec3 way = first_.vertices[kept] - first_.vertices[moved];
        const auto stays_on = [&](std::uint32_t triangle) { return is_along(way, normals_[triangle]); };
        return length(way) <= tolerance_.length && std::ranges::all_of(around_.of(moved), stays_on);
    }

    // The two share no neighbour but those of their common triangles, and a vertex on a rim moves along it.
    bool keeps_topology(std::uint32_t moved, std::uint32_t kept) const {
        const Vec3 way = first_.vertices[kept] - first_.vertices[moved];
        const std::span<const Spoke> collapsed = spokes_to(kept);
        std::size_t rims = 0;
        for (const auto& [end, triangle] : spokes_) {
            const std::span<const Spoke> same = spokes_to(end);
            const auto is_common = [&](const Spoke& spoke) {
                return std::ranges::count(collapsed, spoke.triangle, &Spoke::triangle) > 0;
            };
            const auto common = std::ranges::count_if(same, is_common);
            if (same.size() > 2 || (end != kept && next_to_[end] == kept && (common != 1 || same.size() != 2)))
                return false;
            if (same.size() == 2) continue;
            ++rims;
            if (!is_along(way, cross(unit(first_.vertices[end] - first_.vertices[moved]), normals_[triangle])))
                return false;
        }
        return rims == 0 ? collapsed.size() == 2 : rims == 2 && collapsed.size() == 1;
    }

    bool keeps_normals(std::uint32_t moved, std::uint32_t kept) const {
        return std::ranges::all_of(spokes_, [&](const Spoke& spoke) {
            const auto& corners = result_.mesh.triangles[spoke.triangle];
            if (std::ranges::count(corners, kept) > 0) return true;
            Corners at = result_.mesh.corners(spoke.triangle);
            at[static_cast<std::size_t>(std::ranges::find(corners, moved) - corners.begin())] = first_.vertices[kept];
            return !is_degenerate(at) && length(unit(area_vector(at)) - normals_[spoke.triangle]) <= tolerance_.angle;
        });
    }

    void collapse(std::uint32_t moved, std::uint32_t kept) {
        for (const auto& [end, gone] : spokes_to(kept)) {
            auto& corners = result_.mesh.triangles[gone];
            const std::span<const Spoke> beside = spokes_to(corners[0] ^ corners[1] ^ corners[2] ^ moved ^ kept);
            result_.heirs[gone] = beside[0].triangle ^ beside[1].triangle ^ gone;
            corners = {kept, kept, kept};
        }
        for (const Spoke& spoke : spokes_) std::ranges::replace(result_.mesh.triangles[spoke.triangle], moved, kept);
        is_settled_[moved] = is_settled_[kept] = true;
    }

    const Mesh& first_;
    MeshTolerance tolerance_;
    Incidence around_;
    std::vector<Vec3> normals_;  // in the first mesh; zero for a triangle that has none
    CollapsedMesh result_;
    std::vector<bool> is_settled_;
    std::vector<std::uint32_t> next_to_;  // the last vertex that drew others in and had it for a neighbour
    std::vector<std::uint32_t> waiting_;
    std::vector<Spoke> spokes_;
};

}  // namespace

std::optional<CollapsedMesh> collapse_short_edges(const Mesh& mesh, const MeshTolerance& tolerance) {
    return EdgeCollapser(mesh, tolerance).run();
}

}  // namespace talus
