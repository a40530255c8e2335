// A ruler between two points that the user clicks.
#include <fmt/format.h>

#include "app/viewer/draw/facets.hpp"
#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"
#include "sim/geometry/collide/collide.hpp"
#include "sim/world/wall_frame.hpp"

namespace talus {
namespace {

Mesh walls_in(const Snapshot& snapshot) {
    const auto frame = std::ranges::find(snapshot.frames, "wall", &Frame::kind);
    Mesh mesh = frame != snapshot.frames.end() ? mesh_in(*frame) : Mesh{};
    for (const Wall& wall : snapshot.scene->walls) {
        if (!is_in_frames(wall) && snapshot.time >= wall.from && snapshot.time <= wall.until.value_or(HUGE_VAL))
            mesh.append(surface_of(wall, snapshot.scene->world));
    }
    return mesh;
}

// A wall's corner, or else matter, which shows through the walls, or else a wall.
std::optional<Vec3> point_at(const Viewer& viewer, const Picture& picture, const Snapshot& snapshot,
                             const glm::dvec2& pixel) {
    Mesh walls = viewer.look.walls ? walls_in(snapshot) : Mesh{};
    std::optional<Vec3> corner;
    double least = 0.4 * em();
    for (const std::uint32_t end : sharp_edges_of(walls)) {
        const auto place = viewer.camera.project(walls.vertices[end]);
        if (!place || glm::distance(*place, pixel) >= least) continue;
        least = glm::distance(*place, pixel);
        corner = walls.vertices[end];
    }
    if (corner) return corner;
    const Ray ray = viewer.camera.ray_through(pixel);
    if (const auto point = picture.point_hit(snapshot, ray, viewer.look)) return point;
    const auto hit = walls.triangles.empty() ? std::nullopt : collide::cast(collide::Model(std::move(walls)), ray);
    return hit ? std::optional(ray.at(hit->distance)) : std::nullopt;
}

}  // namespace

void toggle_ruler(Viewer& viewer) {
    viewer.ruler = viewer.ruler ? std::nullopt : std::optional(std::vector<Vec3>{});
    if (viewer.ruler) viewer.say("Click two points to measure between them");
}

void place_ruler(Viewer& viewer, const glm::dvec2& pixel, bool in_second) {
    const SnapshotPtr snapshot = in_second && viewer.second ? viewer.second->snapshot : viewer.snapshot;
    if (!snapshot || !viewer.ruler) return;
    const auto point =
        point_at(viewer, in_second && viewer.second ? viewer.second->picture : viewer.picture, *snapshot, pixel);
    if (!point) return;
    if (viewer.ruler->size() == 2) viewer.ruler->clear();
    viewer.ruler->push_back(*point);
}

void draw_ruler(const Viewer& viewer, const glm::dvec2& corner) {
    if (!viewer.ruler) return;
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    std::vector<glm::dvec2> ends;
    for (const Vec3& point : *viewer.ruler) {
        if (const auto place = viewer.camera.project(point))
            list.AddCircleFilled(im(ends.emplace_back(corner + *place)), static_cast<float>(0.25 * em()),
                                 accent_colour);
    }
    if (ends.size() < 2) return;
    list.AddLine(im(ends[0]), im(ends[1]), accent_colour, static_cast<float>(0.13 * em()));
    const Vec3 way = (*viewer.ruler)[1] - (*viewer.ruler)[0];
    std::string words = with_unit(length(way), "m");
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double along = std::abs(way[axis]) > 1e-6 * length(way) ? std::abs(way[axis]) : 0;
        words += fmt::format("\n{} {}", axis_names[axis], with_unit(along, "m", length(way)));
    }
    const glm::dvec2 at = glm::round((ends[0] + ends[1]) / 2.0 + em());
    list.AddRectFilled(im(at - 0.4 * em()), im(at + wide(ImGui::CalcTextSize(words.c_str())) + 0.4 * em()),
                       IM_COL32(18, 20, 26, 220), 4);
    put_text(list, at, {0, 0}, text_colour, words);
}

}  // namespace talus
