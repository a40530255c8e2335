// [[fluids]] and [sph].
#include "sim/scene/extents.hpp"
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

using FluidSource = decltype(Fluid::source);

void declare_fluid_fill(Keys& keys, FluidSource& source) {
    declare_region_unless(keys, source, "vessel");
    keys.form<VesselFill>({"vessel", "", "The fluid fills what this wall holds."}, source,
                          Part{&VesselFill::wall, NameOf{&Scene::walls, "wall"}});
    keys.with({"vessel"}, [&] {
        VesselFill& fill = as<VesselFill>(source);
        keys.required({"level", "m", "The z of its surface."}, fill.level, number);
        keys.check([&](const Section& section) {
            if (std::holds_alternative<Plane>(keys.scene().walls[fill.wall].shape))
                section["vessel"].refuse("a plane holds nothing", "name a tank, a cylinder or a mesh, or fill a box");
        });
    });
}

void declare_inlet(Keys& keys, Inlet& inlet) {
    keys.required({"centre", "m", "The centre of the opening."}, inlet.centre, vector);
    auto radius = inlet.round ? std::optional(inlet.size[0] / 2) : std::nullopt;
    auto sides = inlet.round ? std::nullopt : std::optional(inlet.size);
    keys.form({"radius", "m", "The radius of a round opening."}, radius, size);
    keys.form({"size", "m", "The sides of a rectangular opening."}, sides, Array{size, 2, "[width, height]"});
    keys.check([&](const Section& section) {
        inlet.round = radius.has_value();
        inlet.size = radius ? std::array{2 * *radius, 2 * *radius} : sides.value_or(inlet.size);
        const World& world = keys.scene().world;
        if (world.box.clamp(world.wrap(inlet.centre)) != world.wrap(inlet.centre))
            section["centre"].refuse("the inlet is outside the world", "move it, or enlarge the world");
    });
}

void declare_rheology(Keys& keys, Rheology& rheology) {
    keys.optional({"yield_stress", "Pa", "The shear stress under which it does not flow."}, rheology.yield_stress,
                  Number{{0, 1e12}});
    keys.required({"consistency", "Pa sⁿ", "The stress above that, at a shear rate of 1/s."}, rheology.consistency,
                  Number{{1e-9, 1e9}});
    keys.optional({"index", "", "The power n of the shear rate. Under 1 it thins with shear."}, rheology.index,
                  Number{{0.05, 3}});
}

ListedFluid listed_fluid(NumberTable table, double spacing, const World& world) {
    ListedFluid listed;
    for (NumberTable::Row& row : table.rows) {
        row.values.resize(8);
        if (const double radius = row.values[7]; radius != 0 && std::abs(2 * radius / spacing - 1) > 1e-3)
            throw BadInput(row.origin, fmt::format("the radius {:g} m is not half the spacing", radius),
                           "give the spacing that the file was made with, and only rows of fluid");
        std::copy_n(row.values.begin(), 7, listed.rows.emplace_back().begin());
        const Vec3 point = world.wrap({row.values[0], row.values[1], row.values[2]});
        if (!world.box.contains(point))
            throw BadInput(row.origin, "the particle is outside the world", "move it, or enlarge the world");
    }
    return listed;
}

void declare_fluid_source(Keys& keys, Fluid& fluid) {
    const bool is_filled = fluid.source.index() < 2;
    auto fill = is_filled ? std::optional(fluid.source) : std::nullopt;
    if (keys.form({"fill", "", "The region or the vessel that the fluid starts in."}, fill,
                  table(declare_fluid_fill, "fluid fill")) &&
        fill)
        fluid.source = *fill;
    keys.form<Inlet>({"inlet", "", "An opening at right angles to `velocity`, through which the fluid enters."},
                     fluid.source, table(declare_inlet, "inlet"));
    keys.with({"inlet"}, [&] {
        Inlet& inlet = as<Inlet>(fluid.source);
        declare_span(keys, inlet.span);
        declare_discharge(keys, inlet);
        keys.check([&](const Section& section) {
            if (!(length(section["velocity"].vector()) > 0))
                section["velocity"].refuse("an inlet needs a velocity", "give the one at which the fluid enters");
            if (std::ranges::min(inlet.size) < fluid.spacing * (1 - 1e-9))
                section["inlet"].refuse("the inlet is narrower than the spacing", "widen it, or lower the spacing");
        });
    });
    std::optional<NumberTable> rows;
    if (const auto* listed = std::get_if<ListedFluid>(&fluid.source)) {
        NumberTable& table = rows.emplace();
        for (const auto& row : listed->rows) table.rows.push_back({{row.begin(), row.end()}, {}});
    }
    if (keys.form({"particles", "",
                   "The particles, [one by one](fluids.md#listed-particles): rows of `[x, y, z]`, optionally with a "
                   "velocity and then a pressure."},
                  rows, Rows{read_fluid_table, {3, 6, 7}, "x, y, z, then optionally vx, vy, vz, and pressure"}) &&
        rows)
        fluid.source = listed_fluid(std::move(*rows), fluid.spacing, keys.scene().world);
}

void check_spacing(const Value& value, double spacing, const Scene& scene) {
    if (!scene.fluids.empty() && spacing != scene.fluids[0].spacing)
        value.refuse(fmt::format("the first fluid has the spacing {:g} m, and this one {:g} m", scene.fluids[0].spacing,
                                 spacing),
                     "give all fluids one spacing");
    const Vec3 size = scene.world.box.size();
    if (std::ranges::max(size) > most_spacings_across * spacing)
        value.refuse(fmt::format("the world is {:.3g} spacings across, and the limit is {:g}",
                                 std::ranges::max(size) / spacing, most_spacings_across),
                     fmt::format("use a spacing of {:.3g} m or more, or shrink the world",
                                 1.01 * std::ranges::max(size) / most_spacings_across));
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (scene.world.periodic[axis] && size[axis] < 0.99 * spacing)
            value.refuse(
                fmt::format("the world repeats every {:g} m along {}, under one spacing", size[axis], axis_names[axis]),
                "make the period a whole number of spacings");
    }
}

void check_memory(const Value& value, const Fluid& fluid, const Scene& scene) {
    double count = 0;
    for (const Fluid& other : scene.fluids) count += most_volume_of(other, scene) / std::pow(fluid.spacing, 3);
    count += most_volume_of(fluid, scene) / std::pow(fluid.spacing, 3);
    const double most = most_particles(bytes_per_fluid_particle);
    if (count <= most) return;
    value.refuse(fmt::format("a spacing of {:g} m gives {:.0f} particles, which need about {:.3g} GB of memory; there "
                             "is room for {:.0f}",
                             fluid.spacing, count, count * bytes_per_fluid_particle / 1e9, most),
                 fmt::format("use a spacing of {:.2g} m or more", 1.1 * fluid.spacing * std::cbrt(count / most)));
}

}  // namespace

void declare_fluid(Keys& keys, Fluid& fluid) {
    declare_origin(keys, fluid.origin);
    declare_name(keys, fluid, &Scene::fluids, "fluid");
    keys.required({"spacing", "m",
                   "The distance between particles, which is the same for all fluids. Halving it takes 16 times the "
                   "work."},
                  fluid.spacing, size);
    keys.optional({"density", "kg/m³", "The density at rest."}, fluid.density, Number{{1e-3, 1e6}});
    if (!fluid.rheology)
        keys.optional({"viscosity", "Pa s", "The dynamic viscosity."}, fluid.viscosity, Number{{0, 1e9}});
    keys.optional({"rheology", "", "A [Herschel-Bulkley law](fluids.md#mud-and-concrete), in place of `viscosity`."},
                  fluid.rheology, table(declare_rheology, "rheology"));
    keys.check([&](const Section& section) {
        if (fluid.rheology && keys.has("viscosity"))
            section["viscosity"].refuse("a fluid has either a viscosity or a rheology",
                                        "give a Bingham fluid's plastic viscosity as rheology.consistency");
    });
    keys.optional(
        {"surface_tension", "N/m",
         "The tension wherever this fluid ends. Between two fluids the two add up. The contact angle is 90°."},
        fluid.surface_tension, Number{{0, 1e6}});
    keys.optional({"velocity", "m/s", "The velocity that it starts or enters with. An inlet needs one."},
                  fluid.velocity, vector);
    declare_fluid_source(keys, fluid);
    keys.check([&](const Section& section) {
        if (keys.reading().files == SceneFiles::read) check_memory(section["spacing"], fluid, keys.scene());
        check_spacing(section["spacing"], fluid.spacing, keys.scene());
    });
}

void declare_sph(Keys& keys, SphChoices& sph) {
    keys.optional({"method", "", "Weakly compressible SPH, or incompressible, divergence-free SPH."}, sph.method,
                  Choice{sph_method_names});
    keys.optional({"sound_speed", "m/s",
                   "The numerical speed of sound in the densest fluid. DFSPH plans its step for a tenth of it.",
                   "ten times the speed expected from falls, inlets, spheres and walls"},
                  sph.sound_speed, Number{{1e-6, 1e6}});
    keys.optional({"smoothing_length", "m", "The smoothing length h, from 1 to 2 spacings. The kernel reaches 2 h.",
                   "1.55 spacings"},
                  sph.smoothing_length, positive_number);
    keys.optional({"artificial_viscosity", "",
                   "Monaghan's α, in place of the [eddy viscosity](fluids.md#friction-and-turbulence).", "none"},
                  sph.artificial_viscosity, Number{{0, 1}});
    keys.optional({"density_error", "", "The [bound](fluids.md#choosing-a-method) on the mean compression.",
                   "0.01; with DFSPH 0.0002"},
                  sph.density_error, Number{{1e-6, 0.1}});
    keys.optional(
        {"averaging_time", "s", "Frames and probes show each particle's pressure as a running mean over this time.",
         "1.5 h over the expected speed"},
        sph.averaging_time, Number{{0, 1e6}});
    keys.optional(
        {"suction", "Pa", "The most [suction](hydraulics.md#suction) that the fluids bear where no air gets at them.",
         "99000 beside a mesh, a cylinder, a ceiling or pores; else 0"},
        sph.suction, Number{{0, 1e9}});
    keys.check([&](const Section& section) {
        if (keys.scene().fluids.empty())
            section.whole().refuse("[sph] is for fluids, and the scene has none", "add [[fluids]], or remove it");
        if (sph.method == SphMethod::dfsph && sph.suction.value_or(0) > 0)
            section["suction"].refuse("a divergence-free fluid bears no suction", R"(leave out method, for "wcsph")");
        const double spacing = keys.scene().fluids[0].spacing;
        if (const double ratio = sph.smoothing_length.value_or(spacing) / spacing; ratio < 0.999 || ratio > 2.001)
            section["smoothing_length"].refuse(
                fmt::format("the smoothing length is {:.3g} spacings", ratio),
                fmt::format("use {:g} to {:g} m, or leave it out", spacing, 2 * spacing));
    });
}

}  // namespace talus::codec
