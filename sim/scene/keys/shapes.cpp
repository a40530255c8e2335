// The keys that several sections have: names, spans of time, shapes, meshes and regions.
#include <fmt/format.h>

#include "scheduler/cache.hpp"
#include "sim/geometry/shape/mesh_seams.hpp"
#include "sim/io/mesh_file.hpp"
#include "sim/scene/keys/body_forms.hpp"
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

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

constexpr Key lower_corner{"min", "m", "The lower corner of the box."};
constexpr Key upper_corner{"max", "m", "The upper corner of the box."};
constexpr Key cylinder_ends{"ends", "m", "The two ends of the cylinder's axis."};
constexpr Array two_points{vector, 2, "[[x, y, z], [x, y, z]]"};

void check_extent(const Section& section, const Box& box) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (box.max[axis] > box.min[axis]) continue;
        section["max"].refuse(fmt::format("{} has no extent along {}: min is {} and max is {}", section.whole().name(),
                                          axis_names[axis], box.min[axis], box.max[axis]),
                              "make max greater than min");
    }
}

void declare_upper_corner(Keys& keys, Box& box) {
    keys.required(upper_corner, box.max, vector);
    keys.check([&](const Section& section) { check_extent(section, box); });
}

void declare_cylinder_radius(Keys& keys, Cylinder& cylinder) {
    keys.required({"radius", "m", "The radius."}, cylinder.radius, size);
    keys.check([&](const Section& section) {
        if (!(cylinder.half_length() > 1e-30))
            section["ends"].refuse("the cylinder has no length", "move its ends apart");
    });
}

// It may be flat.
void declare_pin(Keys& keys, Box& box) {
    keys.required(lower_corner, box.min, vector);
    keys.required({"max", "m", "The upper corner. The box may be flat."}, box.max, vector);
    keys.check([&](const Section& section) {
        if (std::ranges::min(box.size()) < 0) section.whole().refuse("the box's min is above its max", "swap them");
    });
}

void enclose(const Section& section, PlacedMesh& mesh) {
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
}

struct Corners {
    static void read(const Value& value, const Keys&, std::array<std::uint32_t, 3>& member) {
        const std::vector<Value> corners = value.list();
        if (corners.size() != 3) value.expected("three numbers of vertices");
        for (std::size_t k = 0; k < 3; ++k)
            member.at(k) = static_cast<std::uint32_t>(std::min<std::int64_t>(corners[k].integer(0), UINT32_MAX));
    }
    static Node write(const std::array<std::uint32_t, 3>& member, const Keys&) {
        return std::make_unique<toml::array>(member[0], member[1], member[2]);
    }
    static ValueType type() {
        return {.kind = Kind::list, .title = "[i, j, k]", .parts = {Whole{0}.type()}, .length = 3};
    }
};

void declare_listed_mesh(Keys& keys, Mesh& mesh) {
    keys.required({"vertices", "m", "The corners of the triangles."}, mesh.vertices,
                  List<std::remove_const_t<decltype(vector)>>{vector});
    keys.required({"triangles", "", "Each names three vertices, which count from 0."}, mesh.triangles, List<Corners>{});
    keys.check([&](const Section& section) {
        if (mesh.triangles.empty()) section["triangles"].expected("at least one triangle");
        for (std::size_t k = 0; k < mesh.triangles.size(); ++k) {
            if (std::ranges::max(mesh.triangles[k]) >= mesh.vertices.size())
                section["triangles"].refuse(
                    fmt::format("triangle {} names a vertex beyond the {} that there are", k, mesh.vertices.size()),
                    "count them from 0");
        }
    });
}

auto listed_mesh() { return table(declare_listed_mesh, "listed mesh"); }

}  // namespace

void declare_name(Keys& keys, std::string& name, std::size_t count, std::string_view what) {
    keys.optional({"name", "", "The name by which other keys, `--set` and the outputs refer to it."}, name, Text{});
    keys.check([&](const Section& section) {
        if (!name.empty() && !keys.reading().indices[what].try_emplace(name, count).second)
            section["name"].refuse(fmt::format("there is already a {} named {}", what, in_quotes(name)),
                                   "give each its own name");
    });
}

void declare_origin(const Keys& keys, Origin& origin) {
    keys.check([&](const Section& section) { origin = section.whole().origin(); });
}

void declare_span(Keys& keys, TimeSpan& span) {
    keys.optional({"from", "s", "The time at which it starts."}, span.from, zero_or_more);
    keys.optional({"until", "s", "The time at which it ends.", "never"}, span.until, zero_or_more);
    keys.check([&](const Section& section) {
        if (span.until < span.from) section["until"].refuse(section["until"].name() + " is before from", "swap them");
    });
}

void declare_corners(Keys& keys, Box& box) {
    keys.required(lower_corner, box.min, vector);
    declare_upper_corner(keys, box);
}

void declare_corners_if_any(Keys& keys, std::optional<Box>& box) {
    auto lower = box ? std::optional(box->min) : std::nullopt;
    auto upper = box ? std::optional(box->max) : std::nullopt;
    keys.optional({"min", "m", "The lower corner of a box that limits the measurement."}, lower, vector);
    keys.optional({"max", "m", "The upper corner of that box."}, upper, vector);
    keys.check([&](const Section& section) {
        if (lower || upper) check_extent(section, box.emplace(Box{section["min"].vector(), section["max"].vector()}));
    });
}

void declare_pinned(Keys& keys, std::vector<Box>& boxes, std::string_view help) {
    keys.optional({"pinned", "", help}, boxes, List{table(declare_pin, "pin")});
}

void declare_plane(Keys& keys, Plane& plane) {
    keys.required({"point", "m", "A point on the plane."}, plane.point, vector);
    keys.required({"normal", "", "The direction that its front faces."}, plane.normal, Direction{});
}

void declare_cylinder(Keys& keys, Cylinder& cylinder) {
    keys.required(cylinder_ends, cylinder.ends, two_points);
    declare_cylinder_radius(keys, cylinder);
    keys.optional({"caps", "", "Whether a disc closes each end."}, cylinder.caps, Array{Flag{}, 2, "[true, false]"});
}

void declare_pose(Keys& keys, Pose& pose) {
    keys.optional({"orientation", "", "A quaternion that turns the shape about its own origin."}, pose.rotation,
                  Quaternion{});
    keys.optional({"position", "m", "Where the shape's own origin is placed."}, pose.shift, vector);
}

void declare_scale(Keys& keys, double& scale) {
    keys.optional({"scale", "", "Metres per unit of its coordinates, such as 0.001 for millimetres."}, scale,
                  Number{{1e-12, 1e12}});
}

void declare_placing(Keys& keys, PlacedMesh& mesh) {
    declare_scale(keys, mesh.scale);
    declare_pose(keys, mesh.pose);
    keys.check([&](const Section& section) { load_mesh(section, keys.reading(), mesh, MeshPose::applied); });
}

void MeshFile::read(const Value& value, const Keys& keys, PlacedMesh& member) {
    if (value.is_table()) {
        Mesh mesh;
        listed_mesh().read(value, keys, mesh);
        const auto hash = [](const auto& list) {
            return hash_of({reinterpret_cast<const char*>(list.data()), std::span(list).size_bytes()});
        };
        member.file = fmt::format("the listed mesh {:016x}", 3 * hash(mesh.vertices) + hash(mesh.triangles));
        member.listed = std::make_shared<const Mesh>(std::move(mesh));
        return;
    }
    member.file = path_or_shipped(value, keys.reading());
}

Node MeshFile::write(const PlacedMesh& member, const Keys& keys) {
    if (!member.listed) return File::write(member.file, keys);
    Mesh mesh = *member.listed;
    return listed_mesh().write(mesh, keys);
}

ValueType MeshFile::type() { return {.kind = Kind::either, .parts = {File::type(), listed_mesh().type()}}; }

void load_mesh(const Section& section, const Reading& reading, PlacedMesh& placed, MeshPose placing) {
    if (reading.files == SceneFiles::skip) return;
    for (const BodyGroup& body : recent_bodies(reading.scene)) {
        const auto* same = placing == MeshPose::left_out ? std::get_if<PlacedMesh>(&body.source) : nullptr;
        if (same == nullptr || same->file != placed.file || same->scale != placed.scale) continue;
        placed = *same;
        return;
    }
    const Value file = section["mesh"];
    const std::optional<std::string_view> shipped = shipped_mesh(placed.file);
    Mesh mesh = placed.listed ? *placed.listed : shipped ? parse_mesh(*shipped, placed.file) : read_mesh(placed.file);
    if (placed.listed) mesh.merge_vertices();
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
}

void declare_region(Keys& keys, Region& region) {
    keys.form<Box>(lower_corner, region, Part{&Box::min, vector});
    keys.with({"min"}, [&] { declare_upper_corner(keys, as<Box>(region)); });
    keys.form<Cylinder>(cylinder_ends, region, Part{&Cylinder::ends, two_points});
    keys.with({"ends"}, [&] { declare_cylinder_radius(keys, as<Cylinder>(region)); });
    declare_mesh_or_terrain(keys, region, "A closed mesh, whose inside is the region.", TerrainUse::region);
    keys.with({"mesh"}, [&] {
        declare_placing(keys, as<PlacedMesh>(region));
        keys.check([&](const Section& section) { enclose(section, as<PlacedMesh>(region)); });
    });
}

std::vector<double> times_of(const NumberTable& rows) {
    std::vector<double> times;
    for (const auto& [values, origin] : rows.rows) {
        if (!times.empty() && !(values[0] > times.back()))
            throw BadInput(origin, fmt::format("the time {:g} follows {:g}", values[0], times.back()),
                           "give the rows rising times");
        times.push_back(values[0]);
    }
    return times;
}

TimeTable time_table_of(const NumberTable& rows, std::size_t column) {
    TimeTable table{times_of(rows), {}};
    for (const auto& [values, origin] : rows.rows)
        table.values.push_back({values[column], values[column + 1], values[column + 2]});
    return table;
}

RateTable rate_table_of(const Value& value, const NumberTable& rows) {
    std::vector<double> rates;
    for (const auto& [values, origin] : rows.rows) {
        if (values[1] < 0) throw BadInput(origin, "the rate is negative", "give 0 where it pauses");
        rates.push_back(values[1]);
    }
    if (std::ranges::max(rates) == 0) value.refuse(value.name() + " is 0 in every row", "give a rate above 0");
    return {times_of(rows), rates};
}

NumberTable rows_of(const RateTable& rates) {
    NumberTable table;
    for (const double time : rates.times()) table.rows.push_back({{time, rates.rate_at(time)}, {}});
    return table;
}

std::optional<NumberTable> rows_of(const TimeTable& table, const TimeTable& more) {
    if (table.empty()) return std::nullopt;
    NumberTable rows;
    for (std::size_t k = 0; k < table.times.size(); ++k) {
        std::vector<double>& row = rows.rows.emplace_back().values;
        row = {table.times[k], table.values[k][0], table.values[k][1], table.values[k][2]};
        if (!more.empty()) row.insert(row.end(), more.values[k].begin(), more.values[k].end());
    }
    return rows;
}

}  // namespace talus::codec
