// Where spheres come from and go: [[particles]], [[feeds]] and [[outlets]].
#include "sim/io/checkpoint.hpp"
#include "sim/scene/clumps.hpp"
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

void declare_sphere(Keys& keys, Sphere& sphere) {
    keys.required({"position", "m", "Its centre."}, sphere.position, vector);
    keys.required({"radius", "m", "Its radius."}, sphere.radius, size);
    keys.optional({"velocity", "m/s", "Its velocity."}, sphere.velocity, vector);
    keys.optional({"spin", "rad/s", "Its angular velocity."}, sphere.spin, vector);
    if (sphere.fixed || !keys.is_writing()) keys.optional({"fixed", "", "It never moves."}, sphere.fixed, Flag{});
}

void declare_bonding(Keys& keys, Bonding& bonding) {
    constexpr Number stress{{1e-6, 1e15}};
    keys.required({"young", "Pa", "Young's modulus of a bond."}, bonding.young, stress);
    keys.optional({"poisson", "", "Its Poisson's ratio."}, bonding.poisson, Number{{-0.9, 0.5}});
    keys.optional({"tensile_strength", "Pa", "The stress from tension and bending at which it breaks.", "no limit"},
                  bonding.tensile_strength, positive_number);
    keys.optional({"shear_strength", "Pa", "The stress from shear and torsion at which it breaks.", "no limit"},
                  bonding.shear_strength, positive_number);
    keys.optional({"radius_ratio", "", "Its radius over that of the smaller sphere."}, bonding.radius_ratio,
                  Number{{0.01, 2}});
    keys.optional({"damping", "", "The damping ratio of two spheres that vibrate along their bond."}, bonding.damping,
                  Number{{0, 10}});
    keys.optional(
        {"gap", "m", "Spheres that start within this of each other are joined.", "a tenth of the smaller radius"},
        bonding.gap, zero_or_more);
}

void declare_file_options(Keys& keys, SpheresFromFile& source) {
    auto types = source.types.empty() ? std::nullopt : std::optional(source.types);
    keys.optional({"types", "", "The file's particle types to take.", "all"}, types, List{Whole{0}});
    keys.optional({"replicate", "", "The numbers of copies along x, y and z, shifted by the file's box, x fastest."},
                  source.replicate, counts);
    keys.check([&](const Section& section) {
        if (names_checkpoint(source.path))
            section["file"].refuse(source.path.string() + " is a checkpoint", "name it with the key 'checkpoint'");
        if (types && types->empty())
            section["types"].refuse(section["types"].name() + " is empty", "name a type, or leave it out to take all");
        if (types) source.types = *types;
    });
}

void declare_clump_kind(Keys& keys, ClumpKind& kind) {
    keys.check([](const Section& section) { section.require("clump"); });
    declare_grains(keys, kind.clump, kind.sizes);
}

void declare_checkpoint_options(Keys& keys, SpheresFromCheckpoint& source) {
    keys.optional({"grains_only", "", "Go on without that run's bonds, bodies, cloths, fluids and continua."},
                  source.grains_only, Flag{});
    // A resolved scene lists them, since it has to be understood after that checkpoint has gone.
    keys.optional({"clumps", "", "That run's kinds of clump. A resolved scene lists them; leave them out."},
                  source.clumps, List{table(declare_clump_kind, "kind of clump")});
    keys.check([&](const Section& section) {
        source.keeps_materials = !keys.has("material");
        if (keys.reading().files == SceneFiles::skip) return;
        if (std::filesystem::is_directory(source.path)) {
            const std::optional<std::filesystem::path> newest = newest_checkpoint(source.path, keys.reading().notes);
            if (!newest)
                section["checkpoint"].refuse(source.path.string() + " holds no whole checkpoint",
                                             "give the folder that talus run --out wrote");
            source.path = *newest;
            source.is_newest = true;
        }
        if (!keys.has("clumps")) source.clumps = clump_kinds(scene_in(Checkpoint(source.path)));
    });
}

template <class Source>
void declare_generated(Keys& keys, Source& source) {
    declare_grains(keys, source.clump, source.sizes);
    keys.optional({"seed", "", "The seed of the random positions and sizes."}, source.seed, Whole{0});
    keys.optional({"velocity", "m/s", "The velocity that the spheres start with."}, source.velocity, vector);
}

std::int64_t count_in_amount(const Value& amount, const FilledSpheres& fill, const Material& material,
                             const World& world) {
    if (fill.mass) density_for(amount, material);
    const double volume = whole_volume_of(fill, material, world);
    const double count = std::round(volume / fill.sizes.mean_volume());
    check_sphere_count(count, amount.origin());
    if (count == 0 && volume > 0)
        amount.refuse(amount.name() + " is less than one sphere takes", "raise it, or check its unit");
    return static_cast<std::int64_t>(count);
}

void declare_fill_options(Keys& keys, FilledSpheres& fill, std::size_t material) {
    declare_generated(keys, fill);
    auto count = keys.is_writing() && !fill.mass && !fill.solid_fraction ? std::optional(fill.count) : std::nullopt;
    keys.optional({"count", "", "How many spheres to generate."}, count, Whole{0});
    keys.optional({"mass", "kg", "In place of `count`, their total mass."}, fill.mass, zero_or_more);
    keys.optional({"solid_fraction", "", "In place of `count`, their share of the volume that the walls leave free."},
                  fill.solid_fraction, Number{{0, 1}});
    keys.check([&](const Section& section) {
        const Scene& scene = keys.scene();
        fill.count = fill.mass || fill.solid_fraction
                         ? count_in_amount(section[section.one_of(Names{"count", "mass", "solid_fraction"})], fill,
                                           scene.materials[material], scene.world)
                         : section["count"].integer(0);
    });
}

void declare_rate(Keys& keys, Feed& feed) {
    for (const bool by_mass : {false, true}) {
        std::optional<std::variant<double, NumberTable>> rate;
        if (feed.by_mass == by_mass) rate = feed.rate;
        if (rate && !feed.rates.empty()) rate = rows_of(feed.rates);
        const Key key =
            by_mass ? Key{"mass_rate", "kg/s", "The mass flow rate, or a [table](scenes.md#tables) of `[time, rate]`."}
                    : Key{"count_rate", "1/s", "The number of spheres per second, or such a table."};
        const Rows rows{by_mass ? read_mass_rate_table : read_count_rate_table, {2}, "[time, rate]"};
        if (!keys.form(key, rate, Either{positive_number, rows, is_rows}) || !rate) continue;
        feed.by_mass = by_mass;
        keys.check([&](const Section& section) {
            const auto* table = std::get_if<NumberTable>(&*rate);
            if (table != nullptr) feed.rates = rate_table_of(section[key.name], *table);
            feed.rate = table != nullptr ? feed.rates.top_rate() : std::get<double>(*rate);
        });
    }
}

void declare_feed_motions(Keys& keys, Feed& feed) {
    if (keys.is_writing() && feed.motions.empty()) return;
    const auto* mesh = std::get_if<PlacedMesh>(&feed.region);
    Wall carrier = mesh == nullptr || mesh->surface
                       ? feed.carrier()
                       : Wall{.name = "", .shape = Tank{}, .until = {}, .origin = {}, .motions = feed.motions};
    declare_motions(keys, carrier,
                    "How the region [moves](scenes.md#feeds), as a wall would. `velocity` is then relative to it.");
    keys.check([&](const Section& section) {
        feed.motions = carrier.motions;
        for (const WallMotion& motion : feed.motions) {
            if (std::holds_alternative<Belt>(motion.kind) || std::holds_alternative<Servo>(motion.kind))
                section["motion"].refuse("a feed cannot be a belt or have a servo",
                                         "use velocity, spin, amplitude or table");
        }
    });
}

}  // namespace

void declare_group(Keys& keys, ParticleGroup& group) {
    declare_origin(keys, group.origin);
    const auto* saved = std::get_if<SpheresFromCheckpoint>(&group.source);
    std::optional<std::size_t> material;
    if (keys.is_writing() && (saved == nullptr || !saved->keeps_materials)) material = group.material;
    keys.optional({"material", "", "The material of the spheres.", "required, except with `checkpoint`"}, material,
                  material_name);
    keys.check([&](const Section& section) {
        if (!keys.has("checkpoint")) section.require("material");
        group.material = material.value_or(0);
    });
    keys.optional({"fixed", "", "The spheres never move, and touch neither each other nor walls."}, group.fixed,
                  Flag{});
    keys.optional({"bonds", "", "[Bonds](industrial.md#bonds) join the spheres of this group."}, group.bonds,
                  table(declare_bonding, "bonds"));
    declare_temperature(keys, group.temperature, "The [temperature](industrial.md#heat) that the spheres start with.",
                        "293, or that in a checkpoint or in a file of talus's");
    auto& source = group.source;
    keys.form<ListedSpheres>({"spheres", "", "The spheres, one by one."}, source,
                             Part{&ListedSpheres::spheres, List{table(declare_sphere, "sphere")}});
    keys.form<SpheresFromFile>(
        {"file", "", "A [particle file](files.md#particle-files), taken in the order of its rows."}, source,
        Part{&SpheresFromFile::path, File{}});
    keys.with({"file"}, [&] { declare_file_options(keys, as<SpheresFromFile>(source)); });
    keys.form<FilledSpheres>({"fill", "", "The region that generated spheres lie wholly inside."}, source,
                             Part{&FilledSpheres::region, region_table});
    keys.with({"fill"}, [&] { declare_fill_options(keys, as<FilledSpheres>(source), group.material); });
    keys.form<SpheresFromCheckpoint>(
        {"checkpoint", "",
         "A checkpoint or a run's folder, whose [spheres and clumps](checkpoints.md#starting-another-scene-from-one) "
         "are taken with their contact history."},
        source, Part{&SpheresFromCheckpoint::path, File{}});
    keys.with({"checkpoint"}, [&] { declare_checkpoint_options(keys, as<SpheresFromCheckpoint>(source)); });
}

void declare_feed(Keys& keys, Feed& feed) {
    declare_origin(keys, feed.origin);
    declare_name(keys, feed, &Scene::feeds, "feed");
    keys.required({"material", "", "The material of the spheres."}, feed.material, material_name);
    keys.check([&](const Section& section) { density_for(section.whole(), keys.scene().materials[feed.material]); });
    keys.required({"region", "", "The region that the spheres appear in."}, feed.region, region_table);
    declare_generated(keys, feed);
    declare_rate(keys, feed);
    declare_feed_motions(keys, feed);
    keys.optional({"count", "", "The feed stops after this many spheres.", "no limit"}, feed.count, Whole{0});
    keys.optional({"mass", "kg", "The feed stops after this mass.", "no limit"}, feed.mass, zero_or_more);
    declare_span(keys, feed.span);
    declare_temperature(keys, feed.temperature, "The [temperature](industrial.md#heat) that the spheres enter with.",
                        "293");
    keys.optional({"every", "s", "The time between batches. A batch costs about as much as ten steps.",
                   "a hundredth of the time fed so far, within 25 to 200 steps"},
                  feed.every, positive_number);
}

void declare_outlet(Keys& keys, Outlet& outlet) {
    declare_name(keys, outlet, &Scene::outlets, "outlet");
    keys.required({"region", "", "A box or a cylinder. Whatever has its centre inside is removed."}, outlet.region,
                  region_table);
    declare_span(keys, outlet.span);
    declare_tailwater(keys, outlet);
    if (outlet.is_recorded || !keys.is_writing())
        keys.optional({"record", "",
                       "Each sphere or body that leaves here gets a row of [`outlets.csv`](files.md#what-has-left)."},
                      outlet.is_recorded, Flag{});
    keys.check([&](const Section& section) {
        if (std::holds_alternative<PlacedMesh>(outlet.region))
            section["region"].refuse("an outlet cannot be a mesh", "use one or more boxes or cylinders");
    });
}

}  // namespace talus::codec
