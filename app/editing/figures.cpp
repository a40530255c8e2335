#include "app/editing/figures.hpp"

#include <fmt/format.h>

#include "app/editing/file_time.hpp"
#include "app/editing/scene_keys.hpp"
#include "sim/io/mesh_file.hpp"

namespace talus {
namespace {

using FigureKind = Figure::Kind;

constexpr double direction_resolution = 1e-9;

// The values of one table, each with a stand-in where it is missing or wrong.
struct Written {
    const TomlFile& scene;
    KeyPath table;

    std::optional<Vec3> vector(std::string_view key) const { return vector_in(scene.find(table / key)); }
    std::optional<Vec3> end(std::size_t which) const { return vector_in(scene.find(table / "ends" / which)); }

    double number(const KeyPath& path, double otherwise) const {
        const toml::node* node = scene.find(path);
        const double value = node != nullptr ? node->value_or(otherwise) : otherwise;
        return std::isfinite(value) ? value : otherwise;
    }
    double size(std::string_view key, double otherwise) const { return std::abs(number(table / key, otherwise)); }

    bool may_have(std::string_view key) const {
        const ValueType* type = type_at(scene.root(), table);
        const KeyInfo* info = type != nullptr ? key_in(*type, key) : nullptr;
        return info != nullptr && applies(*info, form_of(*type, *scene.find(table)->as_table()));
    }
};

Box centred(const Vec3& half) { return {half * -1, half}; }

// Of a shape with a position, before its pose.
Box own_bounds(const Written& written, const std::filesystem::path& file, MeshBounds& meshes) {
    if (const auto edges = written.vector("box")) return centred(*edges * 0.5);
    if (const double radius = written.size("sphere", 0); radius > 0) return Box::about({}, radius);
    if (const double radius = written.number(written.table / "capsule" / "radius", 0); radius > 0)
        return centred({radius, radius, radius + written.number(written.table / "capsule" / "length", 0) / 2});
    const toml::node* mesh = written.scene.find(written.table / "mesh");
    Box box = mesh != nullptr && mesh->is_string() ? meshes.of(file, mesh->as_string()->get()) : Box::none();
    for (const KeyPath& vertex : children_of(written.scene.root(), written.table / "mesh" / "vertices"))
        box.include(vector_in(written.scene.find(vertex)).value_or(Vec3{}));
    const double scale = written.size("scale", 1);
    return box.is_none() ? box : Box{box.min * scale, box.max * scale};
}

std::optional<Figure> figure_in(const Written& written, const std::filesystem::path& file, MeshBounds& meshes) {
    const KeyPath& table = written.table;
    const Box world = world_in(written.scene);
    const double speck = 0.015 * length(world.size());
    const double radius = written.size("radius", 0);
    if (const auto point = written.vector("point"), normal = written.vector("normal");
        point && normal && length(*normal) > 0) {
        const double reach = radius > 0 ? radius : 0.4 * std::ranges::min(world.size());
        const Pose pose{Rotation::from_z_to(unit(*normal)), *point};
        return Figure{FigureKind::plane, table, pose, centred({reach, reach, 0}), "point", true, radius > 0};
    }
    if (const auto low = written.vector("min"), high = written.vector("max"); low && high)
        return Figure{FigureKind::box, table, {}, {*low, *high}, "", false, true};
    if (const auto from = written.end(0), to = written.end(1); from && to && *from != *to) {
        const Pose pose{Rotation::from_z_to(unit(*to - *from)), (*from + *to) * 0.5};
        return Figure{
            FigureKind::cylinder, table, pose, centred({radius, radius, length(*to - *from) / 2}), "", true, true};
    }
    if (const auto corner = written.vector("corner"), u = written.vector("u"), v = written.vector("v");
        corner && u && v && length(cross(*u, *v)) > 0) {
        const Rotation tilt = Rotation::from_z_to(unit(cross(*u, *v)));
        const Vec3 along = tilt.inverse()(*u);
        const Pose pose{tilt * Rotation::about({0, 0, std::atan2(along[1], along[0])}), *corner};
        Box local{};
        for (const Vec3& side : {*u, *v, *u + *v}) local.include(pose.rotation.inverse()(side));
        return Figure{FigureKind::sheet, table, pose, local, "corner", true, true};
    }
    if (written.may_have("position")) {
        const Box own = own_bounds(written, file, meshes);
        const Pose pose{orientation_at(written.scene, table / "orientation"),
                        written.vector("position").value_or(Vec3{})};
        return Figure{FigureKind::posed,
                      table,
                      pose,
                      own.is_none() ? Box::about({}, speck) : own,
                      "position",
                      written.may_have("orientation"),
                      !own.is_none()};
    }
    for (const char* key : {"centre", "anchor", "pressure"}) {
        if (const auto point = written.vector(key)) {
            const Box local = Box::about({}, radius > 0 ? radius : speck);
            return Figure{
                radius > 0 ? FigureKind::ball : FigureKind::point, table, {{}, *point}, local, key, false, radius > 0};
        }
    }
    return std::nullopt;
}

void set_ends(TomlFile& scene, const Figure& figure, const Pose& pose, const Box& local) {
    const double resolution = resolution_in(scene);
    scene.set(figure.table / "ends", fmt::format("[{}, {}]", toml_vector(pose({0, 0, local.min[2]}), resolution),
                                                 toml_vector(pose({0, 0, local.max[2]}), resolution)));
}

// Leaves alone a value that is the same but for how it is written.
void set_point(TomlFile& scene, const KeyPath& path, const Vec3& point) {
    const double resolution = resolution_in(scene);
    if (length(vector_in(scene.find(path)).value_or(Vec3{}) - point) > resolution / 2)
        scene.set(path, toml_vector(point, resolution));
}

void scale_keys(TomlFile& scene, const Figure& figure, double factor) {
    const Written written{scene, figure.table};
    const double resolution = resolution_in(scene);
    for (const char* key : {"box", "u", "v"}) {
        if (const auto vector = written.vector(key)) set_point(scene, figure.table / key, *vector * factor);
    }
    for (const KeyPath& path : {figure.table / "radius", figure.table / "sphere", figure.table / "capsule" / "radius",
                                figure.table / "capsule" / "length"}) {
        if (scene.find(path) != nullptr) scene.set(path, toml_number(written.number(path, 0) * factor, resolution));
    }
    if (scene.find(figure.table / "mesh") != nullptr)
        scene.set(figure.table / "scale", fmt::format("{:.6g}", written.size("scale", 1) * factor));
}

}  // namespace

Box MeshBounds::of(const std::filesystem::path& scene_file, const std::string& name) {
    const std::optional<std::string_view> shipped = shipped_mesh(name);
    const std::filesystem::path path = shipped ? std::filesystem::path(name) : scene_file.parent_path() / name;
    const auto time = time_written(path);
    if (const auto known = known_.find(path); known != known_.end() && known->second.first == time)
        return known->second.second;
    Box& box = (known_[path] = {time, Box::none()}).second;
    try {
        box = (shipped ? parse_mesh(*shipped, path) : read_mesh(path)).bounds();
    } catch (const BadInput&) {
        // Reading the scene reports it.
    }
    return box;
}

Box Figure::bounds() const {
    Box box = Box::none();
    for (const auto& ends : outline()) {
        for (const Vec3& end : ends) box.include(end);
    }
    return box;
}

std::vector<std::array<Vec3, 2>> Figure::outline() const {
    std::vector<std::array<Vec3, 2>> lines;
    const auto line = [&](const Vec3& from, const Vec3& to) { lines.push_back({pose(from), pose(to)}); };
    const auto circle = [&](std::size_t axis, double height) {
        constexpr int sides = 48;
        const auto at = [&](int k) {
            Vec3 point{};
            point[axis] = height;
            point[(axis + 1) % 3] = local.max[0] * std::cos(2 * std::numbers::pi * k / sides);
            point[(axis + 2) % 3] = local.max[0] * std::sin(2 * std::numbers::pi * k / sides);
            return point;
        };
        for (int k = 0; k < sides; ++k) line(at(k), at(k + 1));
    };
    if (kind == Kind::plane) line({}, {0, 0, 0.4 * local.max[0]});
    if (kind == Kind::cylinder) {
        for (const Vec3& end : {local.min, local.max}) circle(2, end[2]);
        for (const double side : {local.min[0], local.max[0]}) {
            line({side, 0, local.min[2]}, {side, 0, local.max[2]});
            line({0, side, local.min[2]}, {0, side, local.max[2]});
        }
    } else if (kind == Kind::plane && sizes) {
        circle(2, 0);
    } else if (kind == Kind::ball || kind == Kind::point) {
        for (std::size_t axis = 0; axis < 3; ++axis) circle(axis, 0);
    } else {
        for (unsigned corner = 0; corner < 8; ++corner) {
            for (const unsigned bit : {1U, 2U, 4U}) {
                if ((corner & bit) == 0) line(local.corner(corner), local.corner(corner | bit));
            }
        }
    }
    return lines;
}

bool Figure::is_hit_by(const Ray& ray) const {
    const Vec3 origin = pose.inverse()(ray.origin);
    const Vec3 direction = pose.rotation.inverse()(ray.direction);
    double enters = 0;
    double leaves = HUGE_VAL;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double low = (local.min[axis] - origin[axis]) / direction[axis];
        const double high = (local.max[axis] - origin[axis]) / direction[axis];
        enters = std::max(enters, std::min(low, high));
        leaves = std::min(leaves, std::max(low, high));
    }
    return enters <= leaves;
}

Box world_in(const TomlFile& scene) {
    const Box box{vector_in(scene.find({"world", "min"})).value_or(Vec3{}),
                  vector_in(scene.find({"world", "max"})).value_or(Vec3{})};
    return std::ranges::min(box.size()) > 0 ? box : Box::about({}, 0.5);
}

Rotation orientation_at(const TomlFile& scene, const KeyPath& path) {
    const auto part = [&](std::size_t k) { return Written{scene, {}}.number(path / k, k == 0 ? 1 : 0); };
    const Rotation rotation = Rotation{part(0), {part(1), part(2), part(3)}}.normalised();
    return std::isfinite(rotation.w) ? rotation : Rotation{};
}

double resolution_in(const TomlFile& scene) {
    return std::pow(10, std::floor(std::log10(std::ranges::max(world_in(scene).size()))) - 6);
}

std::optional<Figure> figure_of(const TomlFile& scene, const KeyPath& part, const std::filesystem::path& file,
                                MeshBounds& meshes) {
    std::vector<KeyPath> tables = children_of(scene.root(), part);
    tables.push_back(part);
    for (const KeyPath& table : tables) {
        const toml::node* node = scene.find(table);
        if (node == nullptr || !node->is_table() || table.back() == "motion") continue;
        if (auto figure = figure_in({scene, table}, file, meshes)) return figure;
    }
    return std::nullopt;
}

void move_figure(TomlFile& scene, const Figure& figure, const Vec3& by) {
    if (!figure.key.empty()) set_point(scene, figure.table / figure.key, figure.pose.shift + by);
    if (figure.kind == FigureKind::cylinder) set_ends(scene, figure, Pose{{}, by} * figure.pose, figure.local);
    // A wall takes along the points that it turns about, and a cloth its pins.
    const KeyPath part = part_of(figure.table);
    std::vector<KeyPath> tables = children_of(scene.root(), part / "pinned");
    std::ranges::copy(children_of(scene.root(), part / "motion"), std::back_inserter(tables));
    tables.push_back(part / "motion");
    if (figure.kind == FigureKind::box || figure.kind == FigureKind::plane) tables.push_back(figure.table);
    for (const KeyPath& table : tables) {
        for (const char* key : {"min", "max", "centre"}) {
            if (const auto point = vector_in(scene.find(table / key))) set_point(scene, table / key, *point + by);
        }
    }
}

void turn_figure(TomlFile& scene, const Figure& figure, const Rotation& by) {
    const Pose pose = Pose::turned_about(figure.centre(), by) * figure.pose;
    const Written written{scene, figure.table};
    if (figure.kind == FigureKind::cylinder) return set_ends(scene, figure, pose, figure.local);
    for (const char* key : {"u", "v"}) {
        if (const auto side = written.vector(key)) set_point(scene, figure.table / key, by(*side));
    }
    if (figure.kind == FigureKind::plane)
        scene.set(figure.table / "normal", toml_vector(pose.rotation({0, 0, 1}), direction_resolution));
    if (figure.kind == FigureKind::posed) {
        const auto [w, v] = pose.rotation;
        scene.set(figure.table / "orientation", toml_vector(std::array{w, v[0], v[1], v[2]}, direction_resolution));
    }
    set_point(scene, figure.table / figure.key, pose.shift);
}

void size_figure(TomlFile& scene, const Figure& figure, std::size_t axis, bool is_upper, double by) {
    const double before = figure.local.size()[axis];
    if (!(before > 0)) return;
    const bool has_edges = vector_in(scene.find(figure.table / "box")).has_value();
    const bool is_one_sided =
        figure.kind == FigureKind::box || has_edges || (figure.kind == FigureKind::cylinder && axis == 2);
    by = std::max(by, (is_one_sided ? -0.99 : -0.495) * before);
    Box local = figure.local;
    (is_upper ? local.max : local.min)[axis] += is_upper ? by : -by;
    if (figure.kind == FigureKind::box) {
        set_point(scene, figure.table / (is_upper ? "max" : "min"), is_upper ? local.max : local.min);
    } else if (has_edges) {
        set_point(scene, figure.table / "box", local.size());
        set_point(scene, figure.table / "position", figure.pose(local.centre()));
    } else if (is_one_sided) {
        set_ends(scene, figure, figure.pose, local);
    } else {
        const double factor = 1 + 2 * by / before;
        scale_keys(scene, figure, factor);
        if (!figure.key.empty())
            set_point(scene, figure.table / figure.key, figure.pose(figure.local.centre() * (1 - factor)));
    }
}

}  // namespace talus
