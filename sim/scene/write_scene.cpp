#include "sim/scene/write_scene.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace talus {
namespace {

// A JSON string in ASCII or UTF-8 is a TOML string too.
std::string string_of(std::string_view text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <class Values>
std::string list_of(const Values& values) {
    return fmt::format("[{}]", fmt::join(values, ", "));
}

std::string box_of(const Box& box) {
    return fmt::format("{{ min = {}, max = {} }}", list_of(box.min), list_of(box.max));
}

class Writer {
public:
    void table(std::string_view header) { text_ += fmt::format("\n{}\n", header); }

    template <class T>
    void key(std::string_view name, const T& value) {
        text_ += fmt::format("{} = {}\n", name, value);
    }

    void key(std::string_view name, const std::optional<double>& value) {
        if (value) key(name, *value);
    }

    void operator()(const ListedSpheres& listed) {
        text_ += "spheres = [\n";
        for (const Sphere& sphere : listed.spheres) {
            text_ +=
                fmt::format("  {{ position = {}, radius = {}, velocity = {}, spin = {} }},\n", list_of(sphere.position),
                            sphere.radius, list_of(sphere.velocity), list_of(sphere.spin));
        }
        text_ += "]\n";
    }

    void operator()(const SpheresFromFile& source) {
        key("file", string_of(std::filesystem::weakly_canonical(std::filesystem::absolute(source.path)).string()));
        if (!source.types.empty()) key("types", list_of(source.types));
        key("replicate", list_of(source.replicate));
    }

    void operator()(const FilledSpheres& fill) {
        key("fill", box_of(fill.region));
        key("radius", fmt::format("{{ min = {}, max = {} }}", fill.radius_min, fill.radius_max));
        key("count", fill.count);
        key("seed", fill.seed);
        key("velocity", list_of(fill.velocity));
    }

    void operator()(const Plane& plane) {
        key("plane", fmt::format("{{ point = {}, normal = {} }}", list_of(plane.point), list_of(plane.normal)));
    }

    void operator()(const Tank& tank) { key("tank", box_of(tank.box)); }

    const std::string& text() const { return text_; }

private:
    std::string text_;
};

void write_settings(Writer& out, const Scene& scene) {
    std::vector<std::string> periodic;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (scene.world.periodic[axis]) periodic.push_back(string_of(axis_names[axis]));
    }
    out.table("[world]");
    out.key("min", list_of(scene.world.box.min));
    out.key("max", list_of(scene.world.box.max));
    out.key("periodic", list_of(periodic));
    out.key("gravity", list_of(scene.world.gravity));
    out.table("[time]");
    out.key("end", scene.time.end);
    out.key("step", scene.time.step);
    out.key("record_every", scene.time.record_every);
    out.table("[contact]");
    out.key("model", string_of(contact_model_names.at(static_cast<std::size_t>(scene.contact.model))));
    out.key("stiffness", scene.contact.stiffness);
    out.key("large_radius", scene.contact.large_radius);
    out.key("skin", scene.contact.skin);
    out.table("[solver]");
    out.key("mode", string_of(mode_names.at(static_cast<std::size_t>(scene.mode))));
    std::vector<std::string> fields;
    for (const FieldId field : scene.recorded_fields) fields.push_back(string_of(kind_of(field).name));
    out.table("[output]");
    out.key("fields", list_of(fields));
}

}  // namespace

std::string scene_to_toml(const Scene& scene) {
    Writer out;
    out.key("format", scene_format);
    write_settings(out, scene);
    for (const Material& material : scene.materials) {
        out.table(fmt::format("[materials.{}]", string_of(material.name)));
        out.key("density", material.density);
        out.key("young", material.young);
        out.key("poisson", material.poisson);
        out.key("restitution", material.restitution);
        out.key("friction", material.friction);
        out.key("rigid", material.rigid);
    }
    for (const ParticleGroup& group : scene.particles) {
        out.table("[[particles]]");
        out.key("material", string_of(scene.materials[group.material].name));
        out.key("fixed", group.fixed);
        std::visit(out, group.source);
    }
    for (const Wall& wall : scene.walls) {
        out.table("[[walls]]");
        if (!wall.name.empty()) out.key("name", string_of(wall.name));
        out.key("material", string_of(scene.materials[wall.material].name));
        out.key("until", wall.until);
        std::visit(out, wall.shape);
    }
    return out.text();
}

}  // namespace talus
