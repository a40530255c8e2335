// [[continua]] and [mpm].
#include "sim/scene/extents.hpp"
#include "sim/scene/reading.hpp"

namespace talus {
namespace {

// Nearer to 0.5, single precision no longer holds the shear beside the pressure.
constexpr double most_poisson = 0.499;

std::variant<Region, Ball> read_continuum_fill(const Value& value, const Reading& reading) {
    const Section fill =
        value.section({"min", "max", "ends", "centre", "radius", "mesh", "scale", "position", "orientation"});
    if (fill.one_of({"min", "ends", "centre", "mesh"}) != "centre") return read_region(value, reading);
    const Section ball = value.section({"centre", "radius"});
    return Ball{ball["centre"].vector(), ball["radius"].number(radius_range)};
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

void read_model(const Section& section, const Material& material, Continuum& continuum) {
    continuum.model = static_cast<ContinuumModel>(section["model"].choice(continuum_model_names));
    const std::string_view model = name_of(continuum_model_names, continuum.model);
    check_company(section, model, {"elastic"}, {"law"});
    check_company(section, model, {"sand"}, {"friction_angle", "cohesion"});
    check_company(section, model, {"snow"}, {"critical_compression", "critical_stretch", "hardening"});
    check_company(section, model, {"metal"}, {"yield_stress", "hardening_modulus"});
    check_company(section, model, {"fluid"}, {"viscosity"});
    const auto take = [&](const char* key, const Range& range, double& value) {
        value = section.number(key, range).value_or(value);
    };
    if (const auto law = section.find("law")) continuum.law = static_cast<ElasticLaw>(law->choice(elastic_law_names));
    continuum.friction_angle = section.number("friction_angle", {0, 80, "from 0 to 80 degrees"});
    constexpr Range strain{0, 0.9, "a strain from 0 to 0.9"};
    continuum.yield_stress = 0.002 * material.young.value_or(0);
    take("cohesion", not_negative, continuum.cohesion);
    take("critical_compression", strain, continuum.critical_compression);
    take("critical_stretch", strain, continuum.critical_stretch);
    take("hardening", {0, 100, "from 0 to 100"}, continuum.hardening);
    take("yield_stress", not_negative, continuum.yield_stress);
    take("hardening_modulus", not_negative, continuum.hardening_modulus);
    take("viscosity", {0, 1e9, "from 0 to 1e9 Pa s"}, continuum.viscosity);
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
    const double count = volume / std::pow(cell / 2, 3);
    const double bytes = scene.mpm.is_implicit() ? bytes_per_implicit_point : bytes_per_material_point;
    const double most = most_particles(bytes);
    const double least =
        std::max(1.1 * cell * std::cbrt(count / most), 1.1 * std::ranges::max(size) / most_cells_across);
    if (count > most)
        value.refuse(fmt::format("a cell of {:g} m gives {:.3g} points, which need about {:.3g} GB of memory; there is "
                                 "room for {:.3g}",
                                 cell, count, count * bytes / 1e9, most),
                     fmt::format("use a cell of {:.2g} m or more", least));
    if (std::ranges::max(size) > most_cells_across * cell)
        value.refuse(fmt::format("the world is {:.3g} cells across, and the limit is {:g}",
                                 std::ranges::max(size) / cell, most_cells_across),
                     fmt::format("use a cell of {:.2g} m or more, or shrink the world", least));
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (scene.world.periodic[axis] && size[axis] < 2.99 * continuum.cell)
            value.refuse(
                fmt::format("the world repeats every {:g} m along {}, under three cells", size[axis], axis_names[axis]),
                fmt::format("use a cell of {:g} m or less, or make the period {:g} m", size[axis] / 4,
                            4 * continuum.cell));
    }
}

}  // namespace

Continuum read_continuum(const Value& value, const Reading& reading) {
    const Scene& scene = reading.scene;
    const Section section =
        value.section({"name", "material", "model", "fill", "cell", "velocity", "spin", "pinned", "joins", "law",
                       "friction_angle", "cohesion", "critical_compression", "critical_stretch", "hardening",
                       "yield_stress", "hardening_modulus", "viscosity"});
    Continuum continuum;
    continuum.origin = value.origin();
    continuum.name = read_name(section, scene.continua, "continuum");
    continuum.material = index_named(section["material"], scene.materials, "material");
    check_elasticity(section["material"], scene.materials[continuum.material]);
    read_model(section, scene.materials[continuum.material], continuum);
    continuum.fill = read_continuum_fill(section["fill"], reading);
    continuum.cell = section["cell"].number(radius_range);
    check_cell(section["cell"], continuum, reading);
    continuum.velocity = section.vector_or("velocity", {});
    continuum.spin = section.vector_or("spin", {});
    if (const auto pinned = section.find("pinned")) {
        for (const Value& box : pinned->list()) continuum.pinned.push_back(read_pin(box));
    }
    if (const auto joins = section.find("joins")) {
        const std::size_t other = index_named(*joins, scene.continua, "earlier continuum");
        if (continuum.model == ContinuumModel::fluid || scene.continua[other].model == ContinuumModel::fluid)
            joins->refuse("a fluid is not joined to anything", "remove joins: fluids of one density mix without it");
        continuum.joins = other;
    }
    return continuum;
}

MpmChoices read_mpm(const Value& value) {
    const Section section = value.section({"transfer", "flip", "stepping", "tolerance", "iterations"});
    MpmChoices mpm;
    if (const auto transfer = section.find("transfer"))
        mpm.transfer = static_cast<Transfer>(transfer->choice(transfer_names));
    if (const auto stepping = section.find("stepping"))
        mpm.stepping = static_cast<Stepping>(stepping->choice(stepping_names));
    mpm.flip = section.number("flip", {0, 1, "a share from 0 to 1"});
    if (mpm.flip.value_or(0) > 0)
        check_company(section, name_of(transfer_names, mpm.transfer), {"mls", "flip"}, {"flip"});
    mpm.tolerance = section.number("tolerance", {1e-6, 0.1, "a share from 1e-6 to 0.1"}).value_or(mpm.tolerance);
    if (const auto iterations = section.find("iterations")) mpm.iterations = iterations->integer(1);
    return mpm;
}

}  // namespace talus
