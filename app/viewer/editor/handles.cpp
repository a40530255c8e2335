// The outlines of a scene's parts in the picture, and the handles that move, turn and size the selected one.
#include <fmt/core.h>

#include "app/editing/scene_keys.hpp"
#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

constexpr double degrees_a_notch = 5;

using Segments = std::vector<std::array<Vec3, 2>>;

Vec3 axis_vector(std::size_t axis) {
    Vec3 way{};
    way[axis] = 1;
    return way;
}

std::vector<Handle> handles_of(const Figure& figure, Tool tool, const Camera& camera) {
    std::vector<Handle> handles;
    const double size = 5 * em() * dot(figure.centre() - camera.eye(), camera.forward()) / camera.focal_length();
    for (std::size_t axis = 0; axis < 3 && size > 0; ++axis) {
        if (tool == Tool::move || (tool == Tool::turn && figure.turns))
            handles.push_back({tool, axis, false, figure.centre(), axis_vector(axis), size});
        if (tool != Tool::size || !figure.sizes || !(figure.local.size()[axis] > 0)) continue;
        for (const double side : {-1, 1}) {
            const Vec3 outwards = figure.pose.rotation(axis_vector(axis) * side);
            const Vec3 face = figure.centre() + outwards * (figure.local.size()[axis] / 2);
            handles.push_back({tool, axis, side > 0, face, outwards, 0.2 * size});
        }
    }
    return handles;
}

Segments segments_of(const Handle& handle) {
    if (handle.tool != Tool::turn) return {{handle.origin, handle.origin + handle.direction * handle.size}};
    constexpr int sides = 48;
    // It starts between two axes, where no other ring crosses it.
    const Vec3 first = unit(axis_vector((handle.axis + 1) % 3) + axis_vector((handle.axis + 2) % 3)) * handle.size;
    const auto at = [&](int k) {
        return handle.origin + Rotation::about(handle.direction * (2 * std::numbers::pi * k / sides))(first);
    };
    Segments ring;
    for (int k = 1; k <= sides; ++k) ring.push_back({at(k - 1), at(k)});
    return ring;
}

void for_each_on_screen(const Segments& segments, const Camera& camera,
                        const std::function<void(const glm::dvec2&, const glm::dvec2&)>& visit) {
    for (const auto& [from, to] : segments) {
        const auto a = camera.project(from);
        const auto b = camera.project(to);
        if (a && b) visit(*a, *b);
    }
}

double pixels_from(const Segments& segments, const Camera& camera, const glm::dvec2& pixel) {
    double least = HUGE_VAL;
    for_each_on_screen(segments, camera, [&](const glm::dvec2& a, const glm::dvec2& b) {
        const double share = glm::dot(pixel - a, b - a) / std::max(glm::dot(b - a, b - a), 1e-12);
        least = std::min(least, glm::distance(pixel, a + (b - a) * std::clamp(share, 0.0, 1.0)));
    });
    return least;
}

void draw_segments(const Viewer& viewer, const Segments& segments, ImU32 colour, double width) {
    for_each_on_screen(segments, viewer.camera, [&](const glm::dvec2& a, const glm::dvec2& b) {
        ImGui::GetBackgroundDrawList()->AddLine(im(viewer.corner + a), im(viewer.corner + b), colour,
                                                static_cast<float>(width * em()));
    });
}

std::optional<Handle> handle_at(const Viewer& viewer, Editor& editor, const glm::dvec2& pixel) {
    const auto figure = editor.figure(editor.document.toml(), editor.selected);
    std::optional<Handle> nearest;
    double least = 0.7 * em();
    for (const Handle& handle : figure ? handles_of(*figure, editor.tool, viewer.camera) : std::vector<Handle>{}) {
        const double away = pixels_from(segments_of(handle), viewer.camera, pixel);
        if (away >= least) continue;
        least = away;
        nearest = handle;
    }
    return nearest;
}

// To the point of the handle's line that is nearest to the line of sight.
double distance_along(const Handle& handle, const Ray& ray) {
    const double slant = dot(handle.direction, ray.direction);
    const Vec3 way = ray.origin - handle.origin;
    return (dot(way, handle.direction) - slant * dot(way, ray.direction)) / std::max(1 - slant * slant, 1e-3);
}

double degrees_turned(const HandleDrag& drag, const Camera& camera, const glm::dvec2& pixel) {
    const Handle& handle = drag.handle;
    const auto spoke = [&](const glm::dvec2& at) {
        const Ray ray = camera.ray_through(at);
        const double slant = dot(ray.direction, handle.direction);
        return ray.at(dot(handle.origin - ray.origin, handle.direction) / slant) - handle.origin;
    };
    // A ring that is seen from its edge rolls with the pointer.
    if (std::abs(dot(camera.ray_through(drag.start).direction, handle.direction)) < 0.15) {
        const Vec3 moved = camera.point_beside(handle.origin, pixel) - camera.point_beside(handle.origin, drag.start);
        return dot(moved, cross(camera.forward(), handle.direction)) / handle.size / radians_in_degree;
    }
    const Vec3 from = spoke(drag.start);
    const Vec3 to = spoke(pixel);
    return std::atan2(dot(cross(from, to), handle.direction), dot(from, to)) / radians_in_degree;
}

void draw_handle(const Viewer& viewer, const Handle& handle, bool is_lit) {
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    const Segments segments = segments_of(handle);
    const ImU32 colour = is_lit ? IM_COL32_WHITE : axis_colours.at(handle.axis);
    draw_segments(viewer, segments, well_colour, 0.3);
    draw_segments(viewer, segments, colour, 0.17);
    for_each_on_screen({segments.back()}, viewer.camera, [&](const glm::dvec2& a, const glm::dvec2& b) {
        const glm::dvec2 tip = viewer.corner + b;
        const glm::dvec2 way = (b - a) * (0.4 * em() / std::max(glm::distance(a, b), 1e-6));
        const glm::dvec2 side(-way.y, way.x);
        if (handle.tool == Tool::move)
            list.AddTriangleFilled(im(tip + way), im(tip - way + side), im(tip - way - side), colour);
        if (handle.tool == Tool::size) list.AddRectFilled(im(tip - 0.35 * em()), im(tip + 0.35 * em()), colour);
        const char* side_name = handle.tool != Tool::size ? "" : handle.is_upper ? "+" : "-";
        control_places()[fmt::format("Handle {}{}", side_name, axis_names[handle.axis])] = tip;
    });
}

}  // namespace

void draw_handles(Viewer& viewer, Editor& editor) {
    if (const auto world = editor.figure(editor.document.toml(), {"world"}))
        draw_segments(viewer, world->outline(), IM_COL32(225, 228, 235, 35), 0.07);
    for (const Figure& figure : editor.figures) {
        // The picture shows walls and bodies as they are.
        if (figure.table[0] == "walls" || figure.table[0] == "bodies") continue;
        const bool is_probe = figure.table[0] == "probes";
        draw_segments(viewer, figure.outline(), is_probe ? IM_COL32(120, 210, 225, 170) : IM_COL32(225, 228, 235, 70),
                      0.07);
    }
    const auto figure = editor.figure(editor.document.toml(), editor.selected);
    if (!figure) return;
    draw_segments(viewer, figure->outline(), IM_COL32(18, 20, 26, 150), 0.24);
    draw_segments(viewer, figure->outline(), accent_colour, 0.11);
    const glm::dvec2 pointer = wide(ImGui::GetIO().MousePos);
    const auto lit = editor.drag ? editor.drag->handle : handle_at(viewer, editor, pointer - viewer.corner);
    const std::vector<Handle> handles = handles_of(*figure, editor.tool, viewer.camera);
    for (const Handle& handle : handles)
        draw_handle(viewer, handle, lit && lit->axis == handle.axis && lit->is_upper == handle.is_upper);
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    if (editor.drag) put_text(list, pointer + glm::dvec2(em(), -em()), {0, 1}, text_colour, editor.drag->amount);
    if (handles.empty() && editor.tool != Tool::move) {
        put_text(list, viewer.corner + glm::dvec2(viewer.camera.size.x / 2, viewer.camera.size.y - em()), {0.5, 1},
                 faint_colour,
                 figure->kind == Figure::Kind::box ? "A box lies along the axes" : "This can only be moved");
    }
}

bool grab_handle(Viewer& viewer, Editor& editor, const glm::dvec2& pixel) {
    if (const auto handle = handle_at(viewer, editor, pixel)) editor.drag = {*handle, pixel};
    return editor.drag.has_value();
}

void drag_handle(Viewer& viewer, Editor& editor, const glm::dvec2& pixel) {
    if (!editor.drag) return;
    HandleDrag& drag = *editor.drag;
    const Handle& handle = drag.handle;
    const Camera& camera = viewer.camera;
    const bool turns = handle.tool == Tool::turn;
    // Round amounts give a file that people can read.
    const double notch = turns ? degrees_a_notch : round_number_above(camera.metres_per_pixel());
    const double exact = turns ? degrees_turned(drag, camera, pixel)
                               : distance_along(handle, camera.ray_through(pixel)) -
                                     distance_along(handle, camera.ray_through(drag.start));
    const double amount = std::round(exact / notch) * notch + 0.0;
    const std::string words = turns ? fmt::format("{:g}°", amount) : with_unit(amount, "m");
    if (!std::isfinite(amount) || std::exchange(drag.amount, words) == words) return;
    const auto change = [&](TomlFile& scene) {
        const auto figure = editor.figure(scene, editor.selected);
        if (!figure || amount == 0) return;
        if (handle.tool == Tool::move) move_figure(scene, *figure, handle.direction * amount);
        if (turns) turn_figure(scene, *figure, Rotation::about(handle.direction * (amount * radians_in_degree)));
        if (handle.tool == Tool::size) size_figure(scene, *figure, handle.axis, handle.is_upper, amount);
    };
    editor.document.edit(change, std::exchange(drag.has_edited, true));
    follow_document(viewer);
}

// An outline under the pointer comes first, and then the smallest thing that the pointer is on.
void select_part_at(Viewer& viewer, Editor& editor, const glm::dvec2& pixel) {
    const Ray ray = viewer.camera.ray_through(pixel);
    std::pair<int, double> best{2, 0};
    for (const Figure& figure : editor.figures) {
        const double away = pixels_from(figure.outline(), viewer.camera, pixel);
        const std::pair<int, double> rank = away < 0.3 * em()       ? std::pair(0, away)
                                            : figure.is_hit_by(ray) ? std::pair(1, length(figure.local.size()))
                                                                    : std::pair(2, 0.0);
        if (rank >= best) continue;
        best = rank;
        editor.select(part_of(figure.table));
    }
}

}  // namespace talus
