// [[fluids]] and [sph].
#include "sim/scene/extents.hpp"
#include "sim/scene/reading.hpp"

namespace talus {
namespace {

VesselFill read_vessel(const Value& value, const Scene& scene) {
    const Section section = value.section({"vessel", "level"});
    const std::size_t wall = index_named(section["vessel"], scene.walls, "wall");
    if (std::holds_alternative<Plane>(scene.walls[wall].shape))
        section["vessel"].refuse("a plane holds nothing", "name a tank, a cylinder or a mesh, or fill a box");
    return {wall, section["level"].number(any_number)};
}

Inlet read_inlet(const Section& whole, const Fluid& fluid, const World& world) {
    const Section section = whole["inlet"].section({"centre", "radius", "size"});
    Inlet inlet{section["centre"].vector(), {}, section.one_of({"radius", "size"}) == "radius", read_span(whole)};
    if (inlet.round) {
        inlet.size.fill(2 * section["radius"].number(radius_range));
    } else {
        inlet.size = read_two(section["size"], radius_range, "give the width and the height");
    }
    if (!(length(whole["velocity"].vector()) > 0))
        whole["velocity"].refuse("an inlet needs a velocity", "give the one at which the fluid enters");
    if (std::ranges::min(inlet.size) < fluid.spacing * (1 - 1e-9))
        whole["inlet"].refuse("the inlet is narrower than the spacing", "widen it, or lower the spacing");
    if (world.box.clamp(world.wrap(inlet.centre)) != world.wrap(inlet.centre))
        section["centre"].refuse("the inlet is outside the world", "move it, or enlarge the world");
    return inlet;
}

ListedFluid read_listed(const Value& value, double spacing, const Reading& reading) {
    NumberTable table =
        read_rows(value, reading, read_fluid_table, {3, 6, 7}, "x, y, z, then optionally vx, vy, vz, and pressure");
    ListedFluid listed;
    const World& world = reading.scene.world;
    for (NumberTable::Row& row : table.rows) {
        row.values.resize(8);
        if (const double radius = row.values[7]; radius != 0 && std::abs(2 * radius / spacing - 1) > 1e-3)
            throw BadInput(row.origin, fmt::format("the radius {:g} m is not half the spacing", radius),
                           "give the spacing that the file was made with, and only rows of fluid");
        std::copy_n(row.values.begin(), 7, listed.rows.emplace_back().begin());
        const Vec3 point = world.wrap({row.values[0], row.values[1], row.values[2]});
        if (world.box.clamp(point) != point)
            throw BadInput(row.origin, "the particle is outside the world", "move it, or enlarge the world");
    }
    return listed;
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

Fluid read_fluid(const Value& value, const Reading& reading) {
    const Scene& scene = reading.scene;
    const Section section = value.section({"name", "fill", "inlet", "particles", "spacing", "density", "viscosity",
                                           "surface_tension", "velocity", "from", "until"});
    Fluid fluid;
    fluid.origin = value.origin();
    fluid.name = read_name(section, scene.fluids, "fluid");
    fluid.spacing = section["spacing"].number(radius_range);
    fluid.density =
        section.number("density", {1e-3, 1e6, "a density from 0.001 to 1e6 kg/m^3"}).value_or(fluid.density);
    fluid.viscosity = section.number("viscosity", {0, 1e9, "from 0 to 1e9 Pa s"}).value_or(fluid.viscosity);
    fluid.surface_tension = section.number("surface_tension", {0, 1e6, "from 0 to 1e6 N/m"}).value_or(0);
    fluid.velocity = section.vector_or("velocity", {});
    const std::string_view source = section.one_of({"fill", "inlet", "particles"});
    check_company(section, source, {"inlet"}, {"from", "until"});
    if (source == "inlet") fluid.source = read_inlet(section, fluid, scene.world);
    if (source == "particles") fluid.source = read_listed(section[source], fluid.spacing, reading);
    if (source == "fill") {
        const Section fill = section[source].section(
            {"min", "max", "ends", "radius", "mesh", "scale", "position", "orientation", "vessel", "level"});
        if (fill.find("vessel") || fill.find("level")) {
            fluid.source = read_vessel(section[source], scene);
        } else {
            fluid.source = read_region(section[source], reading);
        }
    }
    if (reading.files == SceneFiles::read) check_memory(section["spacing"], fluid, scene);
    check_spacing(section["spacing"], fluid.spacing, scene);
    return fluid;
}

SphChoices read_sph(const Value& value, const Scene& scene) {
    const Section section = value.section(
        {"method", "sound_speed", "smoothing_length", "artificial_viscosity", "density_error", "averaging_time"});
    if (scene.fluids.empty())
        value.refuse("[sph] is for fluids, and the scene has none", "add [[fluids]], or remove it");
    SphChoices sph;
    if (const auto method = section.find("method"))
        sph.method = static_cast<SphMethod>(method->choice(sph_method_names));
    sph.sound_speed = section.number("sound_speed", {1e-6, 1e6, "from 1e-6 to 1e6 m/s"});
    sph.artificial_viscosity = section.number("artificial_viscosity", {0, 1, "from 0 to 1"});
    sph.averaging_time = section.number("averaging_time", {0, 1e6, "from 0 to 1e6 s"});
    sph.density_error = section.number("density_error", {1e-6, 0.1, "a share from 1e-6 to 0.1"});
    sph.smoothing_length = section.number("smoothing_length", positive);
    const double spacing = scene.fluids[0].spacing;
    if (const double ratio = sph.smoothing_length.value_or(spacing) / spacing; ratio < 0.999 || ratio > 2.001)
        section["smoothing_length"].refuse(fmt::format("the smoothing length is {:.3g} spacings", ratio),
                                           fmt::format("use {:g} to {:g} m, or leave it out", spacing, 2 * spacing));
    return sph;
}

}  // namespace talus
