// Where spheres come from and go: [[particles]], [[feeds]] and [[outlets]].
#include "sim/geometry/shape/form.hpp"
#include "sim/io/checkpoint.hpp"
#include "sim/scene/clumps.hpp"
#include "sim/scene/reading.hpp"

namespace talus {
namespace {

ListedSpheres read_listed(const Section& group) {
    ListedSpheres listed;
    for (const Value& value : group["spheres"].list()) {
        const Section section = value.section({"position", "radius", "velocity", "spin"});
        listed.spheres.push_back({section["position"].vector(), section.vector_or("velocity", {}),
                                  section.vector_or("spin", {}), section["radius"].number(radius_range)});
    }
    return listed;
}

SpheresFromFile read_from_file(const Section& group, const Reading& reading) {
    SpheresFromFile source;
    source.path = read_path(group["file"], reading);
    if (names_checkpoint(source.path))
        group["file"].refuse(source.path.string() + " is a checkpoint", "name it with the key 'checkpoint'");
    if (const auto types = group.find("types")) {
        for (const Value& type : types->list()) source.types.push_back(type.integer(0));
        if (source.types.empty())
            types->refuse(types->name() + " is empty", "name a type, or leave it out to take all");
    }
    if (const auto replicate = group.find("replicate")) {
        static_cast<void>(replicate->vector());
        const std::vector<Value> copies = replicate->list();
        source.replicate = {copies[0].integer(1), copies[1].integer(1), copies[2].integer(1)};
    }
    return source;
}

// Clumps keep the size of their template unless one is given.
template <class Source>
void read_grains(const Section& section, const Reading& reading, Source& source) {
    if (const auto clump = section.find("clump")) source.clump = read_clump(*clump, reading, 1);
    if (source.clump && !section.find("radius") && !section.find("sieve")) {
        source.sizes.min = source.sizes.max = source.clump->form->mass.radius();
    } else {
        source.sizes = read_sizes(section, reading);
    }
}

SpheresFromCheckpoint read_from_checkpoint(const Section& group, const Reading& reading) {
    SpheresFromCheckpoint source{read_path(group["checkpoint"], reading), !group.find("material")};
    source.grains_only = group.flag("grains_only");
    if (reading.files == SceneFiles::read && std::filesystem::is_directory(source.path)) {
        const std::optional<std::filesystem::path> newest = newest_checkpoint(source.path, reading.notes);
        if (!newest)
            group["checkpoint"].refuse(source.path.string() + " holds no whole checkpoint",
                                       "give the folder that talus run --out wrote");
        source.path = *newest;
        source.is_newest = true;
    }
    // A resolved scene lists them, since it has to be understood after that checkpoint has gone.
    if (const auto kinds = group.find("clumps")) {
        for (const Value& value : kinds->list()) {
            const Section kind = value.section({"clump", "radius"});
            source.clumps.push_back({read_clump(kind["clump"], reading, 1), read_sizes(kind, reading)});
        }
    } else if (reading.files == SceneFiles::read) {
        source.clumps = clump_kinds(scene_in(Checkpoint(source.path)));
    }
    return source;
}

FilledSpheres read_filled(const Section& group, const Material& material, const Reading& reading) {
    FilledSpheres fill{read_region(group["fill"], reading), {}};
    read_grains(group, reading, fill);
    const bool by_volume = group.find("mass") || group.find("solid_fraction");
    if (const std::string_view amount = by_volume ? group.one_of({"count", "mass", "solid_fraction"}) : "count";
        amount == "count") {
        fill.count = group["count"].integer(0);
    } else {
        if (amount == "mass") fill.mass = group[amount].number(not_negative);
        if (amount != "mass") fill.solid_fraction = group[amount].number({0, 1, "from 0 to 1"});
        if (fill.mass) density_for(group[amount], material);
        const double volume = whole_volume_of(fill, material, reading.scene.world);
        const double count = std::round(volume / fill.sizes.mean_volume());
        check_sphere_count(count, group[amount].origin());
        if (count == 0 && volume > 0)
            group[amount].refuse(group[amount].name() + " is less than one sphere takes",
                                 "raise it, or check its unit");
        fill.count = static_cast<std::int64_t>(count);
    }
    if (const auto seed = group.find("seed")) fill.seed = seed->integer(0);
    fill.velocity = group.vector_or("velocity", {});
    return fill;
}

}  // namespace

double density_for(const Value& value, const Material& material) {
    if (material.density) return *material.density;
    value.refuse(
        fmt::format("{} needs a density, and the material {} has none", value.name(), in_quotes(material.name)),
        "add density to it, in kg/m^3");
}

ParticleGroup read_group(const Value& value, const Reading& reading) {
    const Section section = value.section({"material", "fixed", "spheres", "file", "types", "replicate", "checkpoint",
                                           "fill", "radius", "sieve", "count", "mass", "solid_fraction", "seed",
                                           "velocity", "clump", "grains_only", "clumps"});
    ParticleGroup group{0, section.flag("fixed"), {}, value.origin()};
    if (section.find("material") || !section.find("checkpoint"))
        group.material = index_named(section["material"], reading.scene.materials, "material");
    const std::string_view source = section.one_of({"spheres", "file", "fill", "checkpoint"});
    check_company(section, source, {"file"}, {"types", "replicate"});
    check_company(section, source, {"checkpoint"}, {"grains_only", "clumps"});
    check_company(section, source, {"fill"},
                  {"radius", "sieve", "count", "mass", "solid_fraction", "seed", "velocity", "clump"});
    if (source == "spheres") group.source = read_listed(section);
    if (source == "file") group.source = read_from_file(section, reading);
    if (source == "checkpoint") group.source = read_from_checkpoint(section, reading);
    if (source == "fill") group.source = read_filled(section, reading.scene.materials[group.material], reading);
    return group;
}

Feed read_feed(const Value& value, const Reading& reading) {
    const Section section = value.section({"name", "material", "region", "radius", "sieve", "count_rate", "mass_rate",
                                           "count", "mass", "velocity", "seed", "from", "until", "every", "clump"});
    Feed feed;
    feed.origin = value.origin();
    feed.name = read_name(section, reading.scene.feeds, "feed");
    feed.material = index_named(section["material"], reading.scene.materials, "material");
    density_for(value, reading.scene.materials[feed.material]);
    feed.region = read_region(section["region"], reading);
    read_grains(section, reading, feed);
    const std::string_view rate = section.one_of({"count_rate", "mass_rate"});
    feed.by_mass = rate == "mass_rate";
    feed.rate = section[rate].number(positive);
    if (const auto count = section.find("count")) feed.count = count->integer(0);
    feed.mass = section.number("mass", not_negative);
    feed.velocity = section.vector_or("velocity", {});
    if (const auto seed = section.find("seed")) feed.seed = seed->integer(0);
    feed.span = read_span(section);
    feed.every = section.number("every", positive);
    return feed;
}

Outlet read_outlet(const Value& value, const Reading& reading) {
    const Section section = value.section({"name", "region", "from", "until"});
    Outlet outlet{read_name(section, reading.scene.outlets, "outlet"), read_region(section["region"], reading),
                  read_span(section)};
    if (std::holds_alternative<PlacedMesh>(outlet.region))
        section["region"].refuse("an outlet cannot be a mesh", "use one or more boxes or cylinders");
    return outlet;
}

}  // namespace talus
