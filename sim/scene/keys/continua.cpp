// [[continua]] and [mpm].
#include "sim/scene/extents.hpp"
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

// Nearer to 0.5, single precision no longer holds the shear beside the pressure.
constexpr double most_poisson = 0.499;

void declare_continuum_fill(Keys& keys, std::variant<Region, Ball>& fill) {
    declare_region_unless(keys, fill, "centre");
    keys.form<Ball>({"centre", "m", "The centre of a sphere."}, fill, Part{&Ball::centre, vector});
    keys.with({"centre"}, [&] { keys.required({"radius", "m", "The radius."}, as<Ball>(fill).radius, size); });
}

void check_elasticity(const Value& value, const Material& material) {
    density_for(value, material);
    if (!material.young || material.rigid)
        value.refuse(fmt::format("a continuum deforms, and the material {} {}", in_quotes(material.name),
                                 material.rigid ? "is rigid" : "has no young"),
                     "give it a modulus, such as young = 1e6");
    if (material.poisson > most_poisson)
        throw BadInput(
            material.origin,
            fmt::format("materials.{}.poisson is {:g}, and a continuum that keeps its volume has no stable step",
                        material.name, material.poisson),
            fmt::format("use poisson = 0.45, or up to {:g} with shorter steps", most_poisson));
}

void check_sand(const Section& section, const Continuum& sand, const Scene& scene) {
    const double friction = friction_angle_of(sand, scene) / radians_in_degree;
    const auto at_most = [&](std::string_view key, double value, std::string_view peak_key, double peak) {
        if (value > peak * (1 + 1e-9))
            section[key].refuse(fmt::format("{} is {:g}, above the {} of {:.4g}", key, value, peak_key, peak),
                                "lower it");
    };
    at_most("dilation_angle", sand.dilation_angle, "friction angle", friction);
    at_most("residual_friction_angle", sand.residual_friction_angle.value_or(0), "friction angle", friction);
    at_most("residual_cohesion", sand.residual_cohesion.value_or(0), "cohesion", sand.cohesion);
    if (sand.residual_friction_angle || sand.residual_cohesion)
        section.require("softening_strain", "It is the plastic strain at which the residual strength is reached.");
}

void declare_sand(Keys& keys, Continuum& sand) {
    constexpr Number angle{{0, 80}};
    keys.optional(
        {"friction_angle", "degrees", "The Mohr-Coulomb angle of friction.", "that of the material's `friction`"},
        sand.friction_angle, angle);
    keys.optional({"cohesion", "Pa", "The Mohr-Coulomb cohesion."}, sand.cohesion, zero_or_more);
    keys.optional({"dilation_angle", "degrees", "The angle at which it [dilates](continua.md#soil) as it shears."},
                  sand.dilation_angle, angle);
    keys.optional({"residual_friction_angle", "degrees", "The angle of friction once it has softened.", "the same"},
                  sand.residual_friction_angle, angle);
    keys.optional({"residual_cohesion", "Pa", "The cohesion once it has softened.", "the same"}, sand.residual_cohesion,
                  zero_or_more);
    keys.optional(
        {"softening_strain", "", "The plastic strain at which it has its residual strength, and no longer dilates.",
         "it does not soften"},
        sand.softening_strain, Number{{1e-6, 1e3}});
    keys.check([&](const Section& section) { check_sand(section, sand, keys.scene()); });
}

void declare_pores(Keys& keys, Continuum& continuum) {
    keys.optional({"porosity", "", "The share of its volume that [fluids seep through](seepage.md#seepage).",
                   "it is impermeable"},
                  continuum.porosity, Number{{0.15, 0.99}});
    keys.optional({"permeability", "m²", "The intrinsic permeability. It is needed with a `porosity`.", "none"},
                  continuum.permeability, Number{{1e-22, 1e-2}});
    keys.check([&](const Section& section) {
        if (continuum.porosity)
            section.require("permeability", "It is in m²: for water, 1e-7 times the hydraulic conductivity in m/s.");
        if (continuum.permeability)
            section.require("porosity", "It is the share of the volume that is pores, such as 0.4.");
    });
}

void declare_model(Keys& keys, Continuum& continuum) {
    keys.required({"model", "", "The [constitutive model](continua.md#models)."}, continuum.model,
                  Choice{continuum_model_names});
    keys.choose(name_of(continuum_model_names, continuum.model));
    keys.with({"elastic"}, [&] {
        keys.optional({"law", "", "The hyperelastic law."}, continuum.law, Choice{elastic_law_names});
    });
    keys.with({"sand"}, [&] { declare_sand(keys, continuum); });
    keys.with({"snow"}, [&] {
        keys.optional({"critical_compression", "", "The compressive strain at which it yields."},
                      continuum.critical_compression, Number{{0, 0.9}});
        keys.optional({"critical_stretch", "", "The tensile strain at which it yields."}, continuum.critical_stretch,
                      Number{{0, 0.9}});
        keys.optional({"hardening", "", "How fast it stiffens as it is compacted."}, continuum.hardening,
                      Number{{0, 100}});
    });
    keys.with({"metal"}, [&] {
        keys.optional({"yield_stress", "Pa", "The von Mises yield stress.", "0.2% of `young`"}, continuum.yield_stress,
                      zero_or_more);
        keys.optional({"hardening_modulus", "Pa", "The modulus of linear hardening."}, continuum.hardening_modulus,
                      zero_or_more);
    });
    keys.with({"elastic", "sand", "snow", "metal"}, [&] {
        keys.optional(
            {"geostatic", "", "It [starts in equilibrium](continua.md#a-geostatic-start) under its own weight."},
            continuum.is_geostatic, Flag{});
        declare_pores(keys, continuum);
    });
    keys.with({"fluid"}, [&] {
        keys.optional({"viscosity", "Pa s", "The dynamic viscosity."}, continuum.viscosity, Number{{0, 1e9}});
    });
}

// A coarser cell than an earlier continuum's changes nothing, so the remedy is for them all.
void check_cell(const Value& value, const Continuum& continuum, const Reading& reading) {
    const Scene& scene = reading.scene;
    const double cell = scene.continua.empty() ? continuum.cell : std::min(continuum.cell, finest_cell(scene.continua));
    const Vec3 size = scene.world.box.size();
    double volume = 0;
    if (reading.files == SceneFiles::read) {
        volume = most_volume_of(continuum, scene.world);
        for (const Continuum& other : scene.continua) volume += most_volume_of(other, scene.world);
    }
    double count = volume;
    int dimensions = 3;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const bool is_across = is_across_plane(scene.world, axis, cell);
        count /= is_across ? size[axis] : cell / 2;
        dimensions -= is_across ? 1 : 0;
    }
    if (dimensions == 0)
        value.refuse("the world repeats within three cells along every axis",
                     fmt::format("use a cell of {:g} m or less", std::ranges::max(size) / 4));
    const double bytes = scene.mpm.is_implicit() ? bytes_per_implicit_point : bytes_per_material_point;
    const double most = most_particles(bytes);
    const double least = std::max(1.1 * cell * std::pow(count / most, 1.0 / dimensions),
                                  1.1 * std::ranges::max(size) / most_cells_across);
    if (count > most)
        value.refuse(fmt::format("a cell of {:g} m gives {:.3g} points, which need about {:.3g} GB of memory; there is "
                                 "room for {:.3g}",
                                 cell, count, count * bytes / 1e9, most),
                     fmt::format("use a cell of {:.2g} m or more", least));
    if (std::ranges::max(size) > most_cells_across * cell)
        value.refuse(fmt::format("the world is {:.3g} cells across, and the limit is {:g}",
                                 std::ranges::max(size) / cell, most_cells_across),
                     fmt::format("use a cell of {:.2g} m or more, or shrink the world", least));
}

}  // namespace

void declare_continuum(Keys& keys, Continuum& continuum) {
    declare_origin(keys, continuum.origin);
    declare_name(keys, continuum, &Scene::continua, "continuum");
    keys.required({"material", "", "The material, which gives the bulk density, the moduli and the contact friction."},
                  continuum.material, material_name);
    keys.check([&](const Section& section) {
        const Material& material = keys.scene().materials[continuum.material];
        check_elasticity(section["material"], material);
        continuum.yield_stress = 0.002 * material.young.value_or(0);
    });
    declare_model(keys, continuum);
    keys.required({"fill", "", "The region or the sphere that it starts in."}, continuum.fill,
                  table(declare_continuum_fill, "continuum fill"));
    keys.required(
        {"cell", "m",
         "The grid spacing. A cell starts with eight points. All continua share a grid with the finest cell."},
        continuum.cell, size);
    keys.optional({"velocity", "m/s", "The velocity that it starts with."}, continuum.velocity, vector);
    keys.optional({"spin", "rad/s", "Its angular velocity about its centre of mass."}, continuum.spin, vector);
    declare_pinned(keys, continuum.pinned,
                   "Boxes in which it is clamped, to the nearest cell. Each must hold a node of the grid. A line of "
                   "nodes is a hinge.");
    keys.optional({"joins", "", "An earlier continuum that it is one body with, as in a laminate. Fluids cannot join."},
                  continuum.joins, NameOf{&Scene::continua, "earlier continuum"});
    keys.check([&](const Section& section) {
        check_cell(section["cell"], continuum, keys.reading());
        if (!continuum.joins) return;
        if (continuum.model == ContinuumModel::fluid ||
            keys.scene().continua[*continuum.joins].model == ContinuumModel::fluid)
            section["joins"].refuse("a fluid is not joined to anything",
                                    "remove joins: fluids of one density mix without it");
        if (continuum.is_geostatic != keys.scene().continua[*continuum.joins].is_geostatic)
            section["joins"].refuse("only one of the two is geostatic", "give both geostatic = true, or neither");
    });
}

void declare_mpm(Keys& keys, MpmChoices& mpm) {
    keys.optional({"transfer", "", "The [transfer](continua.md#transfers) between points and grid."}, mpm.transfer,
                  Choice{transfer_names});
    if (keys.is_writing()) mpm.flip = flip_share(mpm, keys.scene().continua);
    keys.optional({"flip", "", "The FLIP share: how much a point keeps of the velocity that the grid cannot hold.",
                   R"(0.95 for `"flip"`; 0.998 for `"mls"` in a scene with sand; else 0)"},
                  mpm.flip, Number{{0, 1}});
    keys.optional({"stepping", "", "The [time integration](continua.md#the-step)."}, mpm.stepping,
                  Choice{stepping_names});
    keys.optional({"tolerance", "", "The tolerance of an implicit solve, as a share of the step's change of velocity."},
                  mpm.tolerance, Number{{1e-6, 0.1}});
    keys.optional({"iterations", "", "The most iterations in an implicit step."}, mpm.iterations, Whole{1});
    keys.check([&](const Section& section) {
        if (mpm.flip.value_or(0) > 0 && mpm.transfer != Transfer::mls && mpm.transfer != Transfer::flip)
            refuse_in_form(section["flip"], Names{"mls", "flip"}, name_of(transfer_names, mpm.transfer));
    });
}

}  // namespace talus::codec
