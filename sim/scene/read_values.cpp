// The values that several parts of a scene have: paths, tables, spans of time, shapes and regions.
#include <fmt/format.h>

#include "sim/geometry/shape/mesh_seams.hpp"
#include "sim/io/mesh_file.hpp"
#include "sim/scene/reading.hpp"

namespace talus {
namespace {

Rotation read_orientation(const Value& value) {
    const std::vector<Value> parts = value.list();
    if (parts.size() != 4) value.refuse(value.name() + " is no quaternion", "give four numbers, [w, x, y, z]");
    const double w = parts[0].number(any_number);
    const Vec3 v{parts[1].number(any_number), parts[2].number(any_number), parts[3].number(any_number)};
    const double size = std::hypot(w, length(v));
    if (!(size > 1e-30)) value.refuse(value.name() + " has no length", "[1, 0, 0, 0] leaves the mesh as it is");
    if (std::max({std::abs(w), std::abs(v[0]), std::abs(v[1]), std::abs(v[2])}) > 1.001)
        value.refuse(value.name() + " has a part over 1",
                     "it is a quaternion: [cos(angle / 2), and the axis times sin(angle / 2)]");
    // One that is of unit length keeps its bits, so that a resolved scene repeats its run.
    return std::abs(size - 1) < 1e-14 ? Rotation{w, v} : Rotation{w / size, v * (1 / size)};
}

void hint_at_units(const Value& value, const Box& bounds, bool has_scale, const Reading& reading) {
    const Box& world = reading.scene.world.box;
    const double size = length(bounds.size());
    const double ratio = size / length(world.size());
    const auto note = [&](const std::string& text) {
        reading.notes.push_back(
            fmt::format("{}: the mesh {} {}", value.origin().text(), in_quotes(value.text()), text));
    };
    if (ratio > 20 && !has_scale) {
        value.refuse(
            fmt::format("the mesh {} is {:.3g} m across, {:.0f} times the world", in_quotes(value.text()), size, ratio),
            "check its units, and give scale = 0.001 for millimetres, or scale = 1 if it is that large");
    } else if (ratio > 20) {
        note(
            fmt::format("is {:.3g} m across, {:.0f} times the world; check its units: talus takes metres, so a mesh in "
                        "millimetres needs scale = 0.001",
                        size, ratio));
    } else if (ratio < 1e-3) {
        note(fmt::format("is only {:.3g} m across, and the world {:.3g} m; check its units and its scale", size,
                         size / ratio));
    } else if (const Vec3 nearest = world.clamp(bounds.centre());
               length(bounds.clamp(nearest) - nearest) > 0.1 * size) {
        note(fmt::format("starts outside the world, from [{:.4g}] to [{:.4g}]; check its position, units and scale",
                         fmt::join(bounds.min, ", "), fmt::join(bounds.max, ", ")));
    }
}

}  // namespace

void check_company(const Section& section, std::string_view chosen, Keys owners, Keys keys) {
    for (const std::string_view key : keys) {
        if (std::ranges::count(owners, chosen) > 0 || !section.find(key)) continue;
        section[key].refuse(
            fmt::format("{} goes with '{}', not with '{}'", section[key].name(), fmt::join(owners, "' or '"), chosen),
            "remove it");
    }
}

std::filesystem::path read_path(const Value& value, const Reading& reading) {
    std::filesystem::path path = reading.folder / value.text();
    if (std::error_code error; reading.files == SceneFiles::read && !std::filesystem::exists(path, error))
        value.refuse("there is no file " + path.string(), "correct the path, which counts from this file's folder");
    return path;
}

NumberTable read_rows(const Value& value, const Reading& reading, TableReader read_file,
                      std::initializer_list<std::size_t> widths, const char* form) {
    if (value.is_text()) return read_file(reading.table_files.emplace_back(read_path(value, reading)));
    NumberTable table;
    for (const Value& row : value.list()) {
        table.rows.push_back({{}, row.origin()});
        for (const Value& cell : row.list()) table.rows.back().values.push_back(cell.number(any_number));
    }
    if (table.rows.empty()) value.refuse(value.name() + " is empty", fmt::format("give it rows of {}", form));
    for (const NumberTable::Row& row : table.rows) {
        if (std::ranges::count(widths, row.values.size()) > 0 && row.values.size() == table.rows[0].values.size())
            continue;
        throw BadInput(row.origin, fmt::format("a row of {} has {} values", value.name(), row.values.size()),
                       fmt::format("give every row {}", form));
    }
    return table;
}

TimeTable time_table_of(const NumberTable& rows, std::size_t column) {
    TimeTable table;
    for (const auto& [values, origin] : rows.rows) {
        if (!table.empty() && !(values[0] > table.times.back()))
            throw BadInput(origin, fmt::format("the time {:g} follows {:g}", values[0], table.times.back()),
                           "give the rows rising times");
        table.times.push_back(values[0]);
        table.values.push_back({values[column], values[column + 1], values[column + 2]});
    }
    return table;
}

TimeSpan read_span(const Section& section) {
    const TimeSpan span{section.number("from", not_negative).value_or(0),
                        section.number("until", not_negative).value_or(HUGE_VAL)};
    if (span.until < span.from) section["until"].refuse(section["until"].name() + " is before from", "swap them");
    return span;
}

std::array<double, 2> read_two(const Value& value, const Range& range, const char* remedy) {
    const std::vector<Value> both = value.list();
    if (both.size() != 2) value.refuse(fmt::format("{} has {} numbers", value.name(), both.size()), remedy);
    return {both[0].number(range), both[1].number(range)};
}

Vec3 read_direction(const Value& value) {
    const Vec3 way = value.vector();
    if (!(length(way) > 1e-30)) value.refuse(value.name() + " has no length", "give a direction, such as [0, 0, 1]");
    // One that is of unit length keeps its bits, so that a resolved scene repeats its run.
    return std::abs(length(way) - 1) < 1e-14 ? way : unit(way);
}

Box read_corners(const Section& section) {
    const Box box{section["min"].vector(), section["max"].vector()};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (box.max[axis] > box.min[axis]) continue;
        section["max"].refuse(fmt::format("{} has no extent along {}: min is {} and max is {}", section.whole().name(),
                                          axis_names[axis], box.min[axis], box.max[axis]),
                              "make max greater than min");
    }
    return box;
}

Box read_pin(const Value& value) {
    const Section corners = value.section({"min", "max"});
    const Box box{corners["min"].vector(), corners["max"].vector()};
    if (std::ranges::min(box.size()) < 0) value.refuse("the box's min is above its max", "swap them");
    return box;
}

Cylinder read_cylinder(const Section& section) {
    const auto pair = [&](std::string_view key, const char* form) {
        std::vector<Value> both = section[key].list();
        if (both.size() != 2) section[key].refuse(section[key].name() + " needs one entry for each end", form);
        return both;
    };
    const std::vector<Value> ends = pair("ends", "give two points, such as [[0, 0, 0], [0, 0, 1]]");
    Cylinder cylinder{{ends[0].vector(), ends[1].vector()}, section["radius"].number(radius_range)};
    if (!(cylinder.half_length() > 1e-30)) section["ends"].refuse("the cylinder has no length", "move its ends apart");
    if (section.find("caps")) {
        const std::vector<Value> caps = pair("caps", "write it like [true, false]");
        cylinder.caps = {caps[0].flag(), caps[1].flag()};
    }
    return cylinder;
}

Pose read_pose(const Section& section) {
    const std::optional<Value> orientation = section.find("orientation");
    return {orientation ? read_orientation(*orientation) : Rotation{}, section.vector_or("position", {})};
}

PlacedMesh read_placed_mesh(const Section& section, const Reading& reading, MeshPose placing) {
    const Value file = section["mesh"];
    PlacedMesh placed{file.text()};
    if (reading.shipped && shipped_mesh(shipped_prefix + placed.file.filename().string()))
        placed.file = shipped_prefix + placed.file.filename().string();
    const std::optional<std::string_view> shipped = shipped_mesh(placed.file);
    if (!shipped) placed.file = read_path(file, reading);
    placed.scale = section.number("scale", {1e-12, 1e12, "a positive number (from 1e-12 to 1e12)"}).value_or(1);
    if (placing == MeshPose::applied) placed.pose = read_pose(section);
    if (reading.files == SceneFiles::skip) return placed;
    const std::span bodies(reading.scene.bodies);
    for (const BodyGroup& body :
         bodies.last(placing == MeshPose::left_out ? std::min<std::size_t>(bodies.size(), 64) : 0)) {
        const auto* same = std::get_if<PlacedMesh>(&body.source);
        if (same != nullptr && same->file == placed.file && same->scale == placed.scale) return *same;
    }
    Mesh mesh = shipped ? parse_mesh(*shipped, placed.file) : read_mesh(placed.file);
    for (Vec3& vertex : mesh.vertices) vertex = placed.pose(vertex * placed.scale);
    placed.surface = std::make_shared<TriangleGrid>(std::move(mesh));
    if (placed.surface->listed().empty())
        file.refuse(fmt::format("no triangle of {} has an area", placed.file.string()), "export the surface again");
    Box bounds = placed.surface->bounds();
    if (placing == MeshPose::left_out) {
        const Vec3 shift = reading.scene.world.box.centre() - bounds.centre();
        bounds = {bounds.min + shift, bounds.max + shift};
    }
    hint_at_units(file, bounds, section.find("scale").has_value(), reading);
    return placed;
}

Region read_region(const Value& value, const Reading& reading) {
    const Section section = value.section({"min", "max", "ends", "radius", "mesh", "scale", "position", "orientation"});
    const std::string_view shape = section.one_of({"min", "ends", "mesh"});
    check_company(section, shape, {"min"}, {"max"});
    check_company(section, shape, {"ends"}, {"radius"});
    check_company(section, shape, {"mesh"}, {"scale", "position", "orientation"});
    if (shape == "min") return read_corners(section);
    if (shape == "ends") return read_cylinder(section);
    PlacedMesh mesh = read_placed_mesh(section, reading);
    // No ray that tells the inside may slip through a seam.
    if (std::optional<Mesh> closed = mesh.surface ? sewn(mesh.surface->mesh()) : std::nullopt)
        mesh.surface = std::make_shared<TriangleGrid>(std::move(*closed));
    const Enclosure enclosure = mesh.surface ? enclosure_of(mesh.surface->mesh()) : Enclosure{};
    if (!enclosure.closed()) {
        section["mesh"].refuse(fmt::format("{} has no inside: {} of its edges do not lie on exactly two triangles",
                                           mesh.file.string(), enclosure.open_edges),
                               "close it, or use a box or a cylinder");
    }
    mesh.volume = enclosure.volume;
    return mesh;
}

}  // namespace talus
