// [materials.NAME] and [[pairs]].
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

void declare_liquid(Keys& keys, Liquid& liquid) {
    keys.form({"bridge_volume", "m³", "The volume of each bridge."}, liquid.bridge_volume, Number{{0, 1}});
    keys.form({"content", "", "The volume of the liquid over that of the solid."}, liquid.content,
              Number{{0, 0.15, "from 0 to 0.15, beyond which the bridges merge"}});
    keys.optional({"surface_tension", "N/m", "The surface tension."}, liquid.surface_tension, Number{{0, 1e3}});
    keys.optional({"contact_angle", "degrees", "The angle at which it meets the solid."}, liquid.contact_angle,
                  Number{{0, 90}});
    keys.optional({"viscosity", "Pa s", "The dynamic viscosity."}, liquid.viscosity, Number{{0, 1e6}});
}

void declare_plasticity(Keys& keys, Plasticity& plasticity) {
    keys.required(
        {"unloading_ratio", "", "The stiffness in unloading over that in first loading. With 1 it is elastic."},
        plasticity.unloading_ratio, Number{{1, 1e4}});
    keys.optional({"adhesion_ratio", "", "The strongest pull at an overlap, over the force of first loading there."},
                  plasticity.adhesion_ratio, Number{{0, 1e4}});
    keys.optional({"pull_off", "N", "A constant pull between surfaces that touch."}, plasticity.pull_off,
                  Number{{0, 1e12}});
}

void declare_breakage(Keys& keys, Breakage& breakage) {
    keys.required({"energy", "J/kg", "The median fracture energy."}, breakage.energy, Number{{1e-9, 1e9}});
    keys.required({"smallest_radius", "m", "No fragment is smaller. The time step is that of these."},
                  breakage.smallest_radius, size);
    keys.optional({"deviation", "", "The standard deviation of the fracture energy's natural logarithm."},
                  breakage.deviation, Number{{0, 3}});
    keys.optional({"size", "m", "Fine grains are stronger: at this diameter the median is twice `energy`."},
                  breakage.size, Number{{0, 1e3}});
    keys.optional({"size_exponent", "", "The power of the diameter in that law."}, breakage.size_exponent,
                  Number{{0.01, 3}});
    keys.optional({"damage_constant", "", "The higher it is, the less a grain is weakened by a blow that it survives."},
                  breakage.damage_constant, Number{{2.5, 1000}});
    keys.optional(
        {"t10_limit", "", "`A`: the share of the mass finer than a tenth of the parent, after the hardest blows."},
        breakage.t10_limit, Number{{1e-3, 0.95, "a share from 0.001 to 0.95, such as 0.6 for 60%"}});
    keys.optional({"t10_rate", "", "`b`: how soon that share is approached."}, breakage.t10_rate, Number{{1e-6, 100}});
}

void declare_contact_values(Keys& keys, ContactValues& values, bool of_pair) {
    const auto or_mixed = [&](std::string_view by_default) { return of_pair ? "from the materials" : by_default; };
    constexpr Number coefficient{{0, 1e4}};
    keys.optional({"restitution", "", "The coefficient of restitution.", or_mixed("0.5")}, values.restitution,
                  Number{{0, 1}});
    keys.optional({"friction", "", "Coulomb's coefficient of friction.", or_mixed("0.5")}, values.friction,
                  coefficient);
    keys.optional({"rolling_friction", "",
                   "The limit of the [rolling torque](physics.md#rolling-and-twisting), over the normal force and the "
                   "reduced radius.",
                   or_mixed("0")},
                  values.rolling_friction, coefficient);
    keys.optional(
        {"twisting_friction", "", "The same for the torque about the normal.", or_mixed("`rolling_friction`")},
        values.twisting_friction, coefficient);
    keys.optional(
        {"surface_energy", "J/m²",
         "The energy of each surface, for [JKR cohesion](physics.md#cohesion). It needs Hertz-Mindlin.", or_mixed("0")},
        values.surface_energy, Number{{0, 1e9}});
    keys.optional(
        {"liquid", "", "It forms [bridges](industrial.md#liquid-bridges) where spheres touch.", or_mixed("dry")},
        values.liquid, table(declare_liquid, "liquid"));
    keys.optional(
        {"plasticity", "", "The contacts of spheres [dent and stick](industrial.md#powders).", or_mixed("elastic")},
        values.plasticity, table(declare_plasticity, "plasticity"));
    keys.check([&](const Section& section) {
        if (values.surface_energy.value_or(0) > 0 && !keys.scene().contact.is_hertzian())
            section["surface_energy"].refuse("JKR cohesion rests on the Hertz contact",
                                             "remove it, or use the model hertz-mindlin");
    });
}

void declare_material(Keys& keys, Material& material) {
    declare_origin(keys, material.origin);
    keys.optional({"density", "kg/m³", "The density. Walls and whatever is fixed need none.", "a particle file's"},
                  material.density,
                  Number{{least_density, most_density, "a positive density (from 1e-6 to 1e12 kg/m^3)"}});
    keys.optional(
        {"young", "Pa", "Young's modulus.", "required for continua, and in a scene with spheres under Hertz-Mindlin"},
        material.young, positive_number);
    keys.optional({"poisson", "", "Poisson's ratio."}, material.poisson,
                  Number{{-0.999, 0.5, "above -1 and at most 0.5"}});
    keys.optional({"rigid", "", "It does not deform, and needs no modulus. Its spheres cannot touch a rigid material."},
                  material.rigid, Flag{});
    keys.optional({"conductivity", "W/(m K)", "The thermal conductivity.", "required with [heat](industrial.md#heat)"},
                  material.conductivity, Number{{0, 1e9}});
    keys.optional({"heat_capacity", "J/(kg K)", "The specific heat capacity.", "required of spheres with heat"},
                  material.heat_capacity, Number{{1e-6, 1e12}});
    keys.optional(
        {"real_young", "Pa",
         "The true modulus, where `young` has been lowered. Contacts then conduct heat as the true ones would.",
         "`young`"},
        material.real_young, positive_number);
    keys.optional(
        {"breakage", "", "Its spheres [break into smaller ones](industrial.md#breakage).", "they never break"},
        material.breakage, table(declare_breakage, "breakage"));
    keys.check([&](const Section& section) {
        if (material.breakage && material.rigid)
            section["breakage"].refuse("a rigid material takes up no energy, so it would never break",
                                       "give it a modulus, young");
        if (material.real_young && !keys.scene().contact.is_hertzian())
            section["real_young"].refuse("real_young corrects the area of a Hertz contact",
                                         "remove it, or use the model hertz-mindlin");
    });
    declare_contact_values(keys, material, false);
}

// A table of them by name, in the order of the file.
struct Materials {
    static void read(const Value& value, const Keys& keys, std::vector<Material>& member) {
        check_count(value, value.entries().size(), most_materials);
        for (const auto& [name, each] : value.entries()) {
            table(declare_material).read(each, keys, member.emplace_back());
            member.back().name = name;
        }
    }

    static Node write(std::span<Material> member, const Keys& keys) {
        auto all = std::make_unique<toml::table>();
        for (Material& material : member) {
            const Node node = table(declare_material).write(material, keys);
            node->as_table()->is_inline(false);
            all->insert(material.name, std::move(*node));
        }
        return all;
    }

    static ValueType type() { return {.kind = Kind::named_tables, .parts = {table(declare_material).type()}}; }
};

void declare_pair(Keys& keys, MaterialPair& pair) {
    keys.required({"materials", "", "The names of the two materials."}, pair.materials,
                  Array{material_name, 2, R"(["sand", "steel"])"});
    declare_contact_values(keys, pair, true);
    keys.check([&](const Section& section) {
        std::ranges::sort(pair.materials);
        if (!keys.reading().pairs.insert(pair.materials).second)
            section.whole().refuse("these two materials have a pair already", "put their values in one");
    });
}

}  // namespace

void declare_materials(Keys& keys, Scene& scene) {
    if (!keys.is_writing())
        keys.optional({"materials", "", "The [materials](scenes.md#materials), each under its name."}, scene.materials,
                      Materials{});
    // One at a time, since a table would sort them by name.
    for (std::size_t k = 0; keys.is_writing() && k < scene.materials.size(); ++k)
        keys.put("materials", Materials::write(std::span(scene.materials).subspan(k, 1), keys));
    declare_entries(keys, {"pairs", "", "Values between two materials, in place of the geometric means of theirs."},
                    scene.pairs, declare_pair, most_materials * most_materials);
    std::ranges::sort(scene.pairs, {}, &MaterialPair::materials);
}

double density_for(const Value& value, const Material& material) {
    if (material.density) return *material.density;
    value.refuse(
        fmt::format("{} needs a density, and the material {} has none", value.name(), in_quotes(material.name)),
        "add density to it, in kg/m^3");
}

}  // namespace talus::codec
