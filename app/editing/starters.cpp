#include "app/editing/starters.hpp"

#include <fmt/format.h>

#include "app/editing/scene_keys.hpp"

namespace talus {
namespace {

std::string about_size(double value) { return fmt::format("{:g}", rough(value)); }

// Writes places in a box, by their shares of its edges.
struct Placer {
    Box box;

    double width() const { return std::min(box.size()[0], box.size()[1]); }

    std::string at(const Vec3& shares) const {
        Vec3 point = box.min;
        for (std::size_t axis = 0; axis < 3; ++axis) point[axis] += shares[axis] * box.size()[axis];
        return toml_vector(point, std::pow(10, std::floor(std::log10(length(box.size()))) - 3));
    }
    std::string block(const Vec3& low, const Vec3& high) const {
        return inline_table({{"min", at(low)}, {"max", at(high)}});
    }
    std::string ends(double low, double high) const {
        return fmt::format("[{}, {}]", at({0.5, 0.5, low}), at({0.5, 0.5, high}));
    }
    std::string column(double low, double high, double radius) const {
        return inline_table({{"ends", ends(low, high)}, {"radius", about_size(radius * width())}});
    }
};

// The scene's own if it has one of that name.
std::string material_named(TomlFile& scene, const std::string& name, const Members& members) {
    if (scene.find({"materials", name}) == nullptr) scene.add_table({"materials", name}, members);
    return toml_text(name);
}

// Stiff enough that grains which fall the world's height overlap by a few percent, and no stiffer, for a long step.
std::string modulus_for(const Site& about) { return fmt::format("{:.1g}", 2000 * 2600 * 9.81 * about.world.size()[2]); }

std::string sand(TomlFile& scene, const Site& about) {
    return material_named(scene, "sand",
                          {{"density", "2600"},
                           {"young", modulus_for(about)},
                           {"restitution", "0.4"},
                           {"friction", "0.5"},
                           {"rolling_friction", "0.05"}});
}

std::string wood(TomlFile& scene, const Site& about) {
    return material_named(scene, "wood", {{"density", "600"}, {"young", modulus_for(about)}});
}

KeyPath add_named(TomlFile& scene, const std::string& section, const std::string& stem, Members members) {
    members.insert(members.begin(), {"name", toml_text(free_name(scene, section, stem))});
    return scene.append_table({section}, members);
}

KeyPath add_wall(TomlFile& scene, const std::string& stem, const std::string& shape, const std::string& value) {
    return add_named(scene, "walls", stem, {{"material", toml_text(wall_material(scene))}, {shape, value}});
}

double grain_radius(const Site& about) {
    return rough(std::min(Placer{about.room()}.width() / 50, about.room().size()[2] / 30));
}

// All fluids have one spacing, and all continua one grid.
std::string spacing_for(const TomlFile& scene, const std::string& section, std::string_view key, double otherwise) {
    const std::string_view first = scene.written(KeyPath{section, "0"} / key);
    return first.empty() ? about_size(otherwise) : std::string(first);
}

KeyPath add_continuum(TomlFile& scene, const Site& about, const std::string& name, const std::string& model,
                      double density, double stiffness, const Box& shares) {
    const Placer room{about.room()};
    const std::string material = material_named(
        scene, name,
        {{"density", about_size(density)}, {"young", about_size(stiffness * density * 9.81 * room.box.size()[2])}});
    return add_named(scene, "continua", name,
                     {{"material", material},
                      {"model", toml_text(model)},
                      {"fill", room.block(shares.min, shares.max)},
                      {"cell", spacing_for(scene, "continua", "cell", std::cbrt(room.box.volume()) / 30)}});
}

KeyPath add_body(TomlFile& scene, const Site& about, const std::string& shape, const std::string& size) {
    const std::string material = wood(scene, about);
    // Each takes the next place in a grid of three by three, from its middle, and a full grid has another below it.
    const std::size_t number = children_of(scene.root(), {"bodies"}).size();
    constexpr std::array across{0.5, 0.2, 0.8};
    constexpr std::array heights{0.85, 0.6, 0.35};
    const Vec3 place{across.at(number % 3), across.at(number / 3 % 3), heights.at(number / 9 % 3)};
    return add_named(scene, "bodies", shape,
                     {{"material", material}, {shape, size}, {"position", Placer{about.room()}.at(place)}});
}

// It gets one if it has none.
std::string name_of_first(TomlFile& scene, const std::string& section, const std::string& noun) {
    const KeyPath name{section, "0", "name"};
    if (scene.find(parent_of(name)) == nullptr) throw BadInput("The scene has no " + noun + " yet; add one first");
    if (scene.find(name) == nullptr) scene.set(name, toml_text(free_name(scene, section, noun)));
    return std::string(scene.written(name));
}

constexpr auto all_starters = std::to_array<Starter>({
    {"Floor",
     [](TomlFile& scene, const Site& about) {
         const std::string point = Placer{about.world}.at({0.5, 0.5, 1.0 / 11});
         return add_wall(scene, "floor", "plane", inline_table({{"point", point}, {"normal", "[0, 0, 1]"}}));
     }},
    {"Tank",
     [](TomlFile& scene, const Site& about) {
         return add_wall(scene, "tank", "tank", Placer{about.world}.block({0.1, 0.1, 1.0 / 11}, {0.9, 0.9, 7.0 / 11}));
     }},
    {"Cylinder",
     [](TomlFile& scene, const Site& about) {
         return add_wall(scene, "cylinder", "cylinder", Placer{about.world}.column(1.0 / 11, 9.0 / 11, 0.4));
     }},
    {"Grains",
     [](TomlFile& scene, const Site& about) {
         const double radius = grain_radius(about);
         return scene.append_table(
             {"particles"}, {{"material", sand(scene, about)},
                             {"fill", Placer{about.room()}.column(0.5, 0.95, 0.46)},
                             {"radius", inline_table({{"min", about_size(0.8 * radius)}, {"max", about_size(radius)}})},
                             {"solid_fraction", "0.45"}});
     }},
    {"Feed",
     [](TomlFile& scene, const Site& about) {
         const Placer room{about.room()};
         const double radius = grain_radius(about);
         const double speed = rough(std::sqrt(0.2 * 9.81 * room.box.size()[2]));
         // A stream that is a twentieth solid.
         const double rate = 0.05 * 2600 * speed * std::numbers::pi * std::pow(0.2 * room.width(), 2);
         return add_named(scene, "feeds", "feed",
                          {{"material", sand(scene, about)},
                           {"region", room.column(0.8, 0.98, 0.2)},
                           {"radius", about_size(radius)},
                           {"velocity", fmt::format("[0, 0, {:g}]", -speed)},
                           {"mass_rate", about_size(rate)}});
     }},
    {"Outlet",
     [](TomlFile& scene, const Site& about) {
         return add_named(scene, "outlets", "outlet", {{"region", Placer{about.world}.block({}, {1, 1, 0.05})}});
     }},
    {"Water",
     [](TomlFile& scene, const Site& about) {
         const Placer room{about.room()};
         return add_named(scene, "fluids", "water",
                          {{"fill", room.block({}, {1, 1, 0.4})},
                           {"spacing", spacing_for(scene, "fluids", "spacing", std::cbrt(room.box.volume()) / 30)}});
     }},
    {"Box",
     [](TomlFile& scene, const Site& about) {
         return add_body(scene, about, "box",
                         fmt::format("[{0}, {0}, {0}]", about_size(0.2 * std::ranges::min(about.room().size()))));
     }},
    {"Ball",
     [](TomlFile& scene, const Site& about) {
         return add_body(scene, about, "sphere", about_size(0.1 * std::ranges::min(about.room().size())));
     }},
    {"Hinge",
     [](TomlFile& scene, const Site&) {
         return add_named(
             scene, "joints", "hinge",
             {{"type", "\"hinge\""}, {"body", name_of_first(scene, "bodies", "body")}, {"axis", "[0, 1, 0]"}});
     }},
    {"Cloth",
     [](TomlFile& scene, const Site& about) {
         const Placer room{about.room()};
         const std::string sheet = inline_table({{"corner", room.at({0.15, 0.15, 0.99})},
                                                 {"u", fmt::format("[{}, 0, 0]", about_size(0.7 * room.box.size()[0]))},
                                                 {"v", fmt::format("[0, {}, 0]", about_size(0.7 * room.box.size()[1]))},
                                                 {"cells", "[30, 30]"}});
         // It sags and folds alike at any size, and its substeps stay few.
         return add_named(scene, "cloths", "cloth",
                          {{"sheet", sheet},
                           {"stretch", about_size(1000 * room.width())},
                           {"bending", about_size(1e-5 * std::pow(room.width(), 3))}});
     }},
    {"Soil",
     [](TomlFile& scene, const Site& about) {
         return add_continuum(scene, about, "soil", "sand", 1600, 200, {{0.1, 0.1, 0}, {0.9, 0.9, 0.25}});
     }},
    {"Jelly",
     [](TomlFile& scene, const Site& about) {
         return add_continuum(scene, about, "jelly", "elastic", 1000, 10, {{0.3, 0.3, 0.4}, {0.7, 0.7, 0.7}});
     }},
    {"Material",
     [](TomlFile& scene, const Site& about) {
         KeyPath path{"materials", free_name(scene, "materials", "material")};
         scene.add_table(path, {{"density", "2600"}, {"young", modulus_for(about)}});
         return path;
     }},
    {"Probe of flow",
     [](TomlFile& scene, const Site& about) {
         const bool is_of_fluid = scene.find({"fluids"}) != nullptr && scene.find({"particles"}) == nullptr;
         const std::string point = Placer{about.room()}.at({0.5, 0.5, about.vessel ? -0.05 : 0.3});
         return add_named(
             scene, "probes", "flow",
             {{is_of_fluid ? "flow_rate" : "mass_flow", inline_table({{"point", point}, {"normal", "[0, 0, -1]"}})}});
     }},
    {"Probe of force",
     [](TomlFile& scene, const Site&) {
         return add_named(scene, "probes", "force", {{"wall_force", name_of_first(scene, "walls", "wall")}});
     }},
    {"Probe of mass",
     [](TomlFile& scene, const Site& about) {
         return add_named(scene, "probes", "mass", {{"mass", Placer{about.room()}.block({}, {1, 1, 1})}});
     }},
});

std::string first_vector(const Placer& room, const std::string& key, const ValueType& type) {
    if (key == "min" || key == "corner") return room.at({0.25, 0.25, 0.25});
    if (key == "max") return room.at({0.75, 0.75, 0.75});
    if (key == "normal" || key == "axis" || key == "direction") return "[0, 0, 1]";
    if (key == "u" || key == "v" || key == "box") {
        const std::string side = about_size(0.2 * room.width());
        return fmt::format("[{}, {}, {}]", key == "v" ? "0" : side, key == "u" ? "0" : side, key == "box" ? side : "0");
    }
    const bool is_place = key == "point" || key == "centre" || key == "position" || key == "pressure";
    if (key == "surface_velocity" || key == "amplitude")
        return fmt::format("[{}, 0, 0]", about_size(0.02 * room.width()));
    return is_place ? room.at({0.5, 0.5, 0.5}) : type.parts[0].range.low > 0 ? "[1, 1, 1]" : "[0, 0, 0]";
}

double first_number(const Site& about, const KeyPath& path, const ValueType& type) {
    const std::string& key = path.back();
    const Box room = about.room();
    const double width = Placer{room}.width();
    if (key == "radius" && path.size() == 3) return grain_radius(about);
    if (key == "mean" || key == "median") return 0.9 * grain_radius(about);
    if (key == "deviation") return 0.1 * grain_radius(about);
    if (key == "smallest_radius") return 0.5 * grain_radius(about);
    if (key == "geometric_deviation") return 1.2;
    if (key == "radius" || key == "sphere" || key == "length") return 0.2 * width;
    if (key == "cell" || key == "spacing") return std::cbrt(room.volume()) / (path[0] == "probes" ? 8 : 30);
    if (key == "level") return room.min[2] + 0.4 * room.size()[2];
    if (key == "young") return std::stod(modulus_for(about));
    if (key == "min") return 1e-9;
    if (key == "rpm" || key == "count_rate") return key == "rpm" ? 10 : 1000;
    return type.range.high <= 1 ? type.range.high / 2 : std::max(type.range.low, 1.0);
}

// Matter needs a material with a density.
std::string first_name(const TomlFile& scene, const KeyPath& path) {
    const std::vector<std::string> names = names_in(scene.root(), section_named_by(path));
    const auto dense = std::ranges::find_if(names, [&](const std::string& name) {
        return path[0] != "walls" && scene.find({"materials", name, "density"}) != nullptr;
    });
    return dense != names.end() ? *dense : names.empty() ? "" : names[0];
}

}  // namespace

double rough(double value) { return std::stod(fmt::format("{:.2g}", value)); }

Box Site::room() const {
    if (vessel) return *vessel;
    const Vec3 size = world.size();
    return {world.min + Vec3{size[0] * 0.2, size[1] * 0.2, size[2] / 11},
            world.max - Vec3{size[0] * 0.2, size[1] * 0.2, size[2] * 4 / 11}};
}

Site site_in(const TomlFile& scene, const std::filesystem::path& file, MeshBounds& meshes) {
    Site about{world_in(scene), std::nullopt};
    for (const KeyPath& wall : children_of(scene.root(), {"walls"})) {
        const std::optional<Figure> figure = figure_of(scene, wall, file, meshes);
        if (!figure || figure->kind == Figure::Kind::plane || !figure->sizes) continue;
        const Box bounds{about.world.clamp(figure->bounds().min), about.world.clamp(figure->bounds().max)};
        const bool is_flat = std::ranges::min(bounds.size()) < 0.02 * length(bounds.size());
        if (!is_flat && bounds.volume() > about.vessel.value_or(Box{}).volume()) about.vessel = bounds;
    }
    return about;
}

std::span<const Starter> starters() { return all_starters; }

std::string free_name(const TomlFile& scene, std::string_view section, const std::string& stem) {
    const std::vector<std::string> taken = names_in(scene.root(), section);
    std::string name = stem;
    for (int number = 2; std::ranges::count(taken, name) > 0; ++number) name = fmt::format("{}-{}", stem, number);
    return name;
}

std::string wall_material(TomlFile& scene) {
    if (const toml::node* used = scene.find({"walls", "0", "material"}); used != nullptr && used->is_string())
        return used->as_string()->get();
    material_named(scene, "steel", {{"rigid", "true"}, {"friction", "0.3"}});
    return "steel";
}

Members first_members(const TomlFile& scene, const Site& about, const KeyPath& path, const ValueType& table) {
    const std::vector<const KeyInfo*> leading = leading_keys(table);
    Members members;
    for (const KeyInfo& key : table.keys) {
        if (is_usually_required(key) && applies(key, leading.empty() ? "" : leading[0]->name))
            members.emplace_back(key.name, first_value(scene, about, path / key.name, *key.type));
    }
    if (table.title == "distribution")
        return {{"min", about_size(0.8 * grain_radius(about))}, {"max", about_size(grain_radius(about))}};
    return members;
}

std::string first_value(const TomlFile& scene, const Site& about, const KeyPath& path, const ValueType& type) {
    const Placer room{about.room()};
    const std::string& key = path.back();
    std::vector<std::string> parts;
    switch (type.kind) {
        case ValueType::Kind::flag: return "true";
        case ValueType::Kind::whole:
            return key == "count" ? "1000" : fmt::format("{:g}", std::max(type.range.low, 1.0));
        case ValueType::Kind::number: return about_size(first_number(about, path, type));
        case ValueType::Kind::text:
            if (!type.choices.empty()) return toml_text(type.choices[0]);
            if (key == "name") return toml_text(free_name(scene, path[0], "new"));
            return toml_text(type.title == "name" ? first_name(scene, path) : "");
        case ValueType::Kind::list:
            if (key == "ends") return room.ends(0.25, 0.75);
            if (type.length == 3) return first_vector(room, key, type);
            if (type.length == 0 && type.parts[0].kind != ValueType::Kind::table) return "[]";
            parts.assign(std::max<std::size_t>(type.length, 1), first_value(scene, about, path / "0", type.parts[0]));
            return fmt::format("[{}]", fmt::join(parts, ", "));
        case ValueType::Kind::table: return inline_table(first_members(scene, about, path, type));
        case ValueType::Kind::named_tables: return "{}";
        case ValueType::Kind::either: {
            const bool has_none_to_name = type.parts[0].title == "name" && first_name(scene, path).empty();
            return first_value(scene, about, path, type.parts[has_none_to_name ? 1 : 0]);
        }
    }
    return "";
}

}  // namespace talus
