// [air], and the keys of heat in other sections.
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {

void declare_temperature(Keys& keys, std::optional<double>& temperature, std::string_view help,
                         std::string_view by_default) {
    keys.optional({"temperature", "K", help, by_default}, temperature,
                  Number{{1e-3, 1e5, "above absolute zero, in kelvin, and at most 1e5"}});
}

void declare_air(Keys& keys, Air& air) {
    keys.optional({"density", "kg/m³", "Its density."}, air.density, Number{{1e-6, 1e5}});
    keys.optional({"viscosity", "Pa s", "Its dynamic viscosity."}, air.viscosity, Number{{1e-9, 1e6}});
    keys.optional({"velocity", "m/s",
                   "Its superficial velocity, which is that without spheres. With a `field`, that beyond its cells."},
                  air.velocity, Array{Number{{-1e4, 1e4}}, 3, "[x, y, z]"});
    keys.optional({"field", "", "A `.vtu` file with a [steady velocity field](industrial.md#a-field-from-cfd)."},
                  air.field_file, File{});
    keys.optional({"field_name", "", "The name of its array of velocities.", "`U`, `velocity`, or the only vectors"},
                  air.field_name, Text{});
    declare_temperature(keys, air.temperature, "Its temperature, which the spheres do not change.", "293");
    keys.optional({"conductivity", "W/(m K)", "Its thermal conductivity."}, air.conductivity, Number{{1e-9, 1e6}});
    keys.optional({"heat_capacity", "J/(kg K)", "Its specific heat capacity."}, air.heat_capacity, Number{{1e-3, 1e9}});
    keys.check([&](const Section& section) {
        if (keys.has("field_name")) section.require("field");
        if (air.field_file && keys.reading().files == SceneFiles::read)
            air.field = std::make_shared<const FlowField>(
                read_flow_field(*air.field_file, air.field_name, keys.scene().world.box, air.velocity));
    });
}

void check_air_and_heat(const Scene& scene, Notes& notes) {
    if (!scene.air && !scene.has_heat()) return;
    const char* what = scene.air ? "[air]" : "heat";
    if (!scene.has_spheres())
        throw BadInput(scene.origin, fmt::format("{} acts on spheres and clumps, and the scene has none", what),
                       scene.air ? "remove [air]" : "remove every temperature and heat_capacity");
    if (scene.has_solids() || !scene.fluids.empty() || !scene.continua.empty())
        notes.push_back(
            fmt::format("{}: {} acts on spheres and clumps, and on no other matter", scene.origin.text(), what));
}

}  // namespace talus::codec
