// [[probes]].
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

// Each list is in the order of its probe's Quantity.
constexpr std::array<Key, 4> wall_keys{{
    {"wall_force", "N", "The force of all matter on that wall: its mean since the last row, and its peak."},
    {"wall_torque", "N m", "The torque on that wall: its mean since the last row, and its peak."},
    {"wall_shift", "m", "How far the pivot of that wall has moved."},
    {"wall_power", "W", "The mean power that this wall has given to all matter since the last row."},
}};
constexpr std::array<Key, 5> grain_keys{{
    {"stress", "Pa",
     "The stress tensor from the contacts and bonds of spheres in the region. Compression is positive."},
    {"coordination", "", "The mean number of contacts that a grain in the region has with others."},
    {"bonds", "", "The number of intact bonds whose middles are in the region."},
    {"temperature", "K", "The mean temperature of the spheres in the region, weighted by their heat capacities."},
    {"size_distribution", "m", "The diameters that 10, 50 and 90% of the mass in the region pass."},
}};
constexpr std::array<Key, 4> region_keys{{
    {"count", "", "The number of particles whose centres are in the region."},
    {"mass", "kg", "Their mass. Fixed spheres have none."},
    {"packing_fraction", "", "The share of the region that lies in spheres."},
    {"mean_velocity", "m/s", "The momentum in the region over its mass, or 0 if it is empty."},
}};
constexpr std::array<Key, 5> body_keys{{
    {"body_position", "m", "The position of that body's centre of mass."},
    {"body_velocity", "m/s", "The velocity of that body's centre of mass."},
    {"body_spin", "rad/s", "The angular velocity of that body."},
    {"body_turn", "rad", "The orientation of that body, as a rotation vector."},
    {"body_angular_momentum", "kg m²/s", "The angular momentum of that body about its centre of mass."},
}};
constexpr std::array<Key, 4> joint_keys{{
    {"joint_force", "N", "The mean force of that joint on its `body` since the last row, with motor and impacts."},
    {"joint_torque", "N m", "Likewise its mean torque about the anchor."},
    {"joint_travel", "rad or m", "How far that joint has turned or slid, or the distance between a rope's ends."},
    {"joint_effort", "N m or N",
     "The part of `joint_torque` about a hinge's axis, or of `joint_force` along a slider's."},
}};

template <class Measured, class Subject, class Codec>
void declare_quantities(Keys& keys, Probe& probe, std::span<const Key> all, Subject Measured::*subject,
                        const Codec& codec) {
    for (std::size_t k = 0; k < all.size(); ++k) {
        const auto quantity = static_cast<typename Measured::Quantity>(k);
        std::optional<Measured> measured = held<Measured>(probe.kind);
        if (measured && measured->quantity != quantity) measured.reset();
        if (!keys.form(all[k], measured, Part{subject, codec}) || !measured) continue;
        measured->quantity = quantity;
        probe.kind = *measured;
    }
}

struct RegionOrWorld {
    static constexpr std::array<std::string_view, 1> world{"world"};

    static void read(const Value& value, const Keys& keys, Region& member) {
        if (!value.is_text()) return region_table.read(value, keys, member);
        value.choice(world);
        member = keys.scene().world.box;
    }
    static Node write(Region& member, const Keys& keys) { return region_table.write(member, keys); }
    static ValueType type() { return {.kind = Kind::either, .parts = {region_table.type(), Choice{world}.type()}}; }
};

void declare_surface(Keys& keys, FlowProbe& probe) {
    declare_plane(keys, probe.plane);
    keys.optional({"radius", "m", "The radius of a disc about the point, which limits the measurement."}, probe.radius,
                  positive_number);
    declare_corners_if_any(keys, probe.within);
}

void declare_flows(Keys& keys, Probe& probe) {
    for (const bool of_fluids : {false, true}) {
        std::optional<std::variant<OutletProbe, FlowProbe>> flow;
        if ((probe.matter == Matter::fluids) == of_fluids) {
            if (const auto outlet = held<OutletProbe>(probe.kind)) flow = *outlet;
            if (const auto surface = held<FlowProbe>(probe.kind)) flow = *surface;
        }
        if (keys.form(of_fluids ? Key{"flow_rate", "m³/s", "The same for the volume of fluids."}
                                : Key{"mass_flow", "kg/s",
                                      "The net flow into that outlet or through that surface along its normal: the "
                                      "mean rate since the last row, and the total."},
                      flow,
                      Either{Part{&OutletProbe::outlet, NameOf{&Scene::outlets, "outlet"}},
                             table(declare_surface, "surface"), [](const Value& value) { return !value.is_text(); }}) &&
            flow)
            std::visit([&](const auto& kind) { probe.kind = kind; }, *flow);
    }
}

void declare_mixing(Keys& keys, MixingProbe& probe) {
    keys.required({"material", "", "The material whose mixing with the rest is measured."}, probe.material,
                  material_name);
    keys.required({"cell", "m", "The edge of the cubic samples."}, probe.cell, positive_number);
    auto box = keys.is_writing() ? std::optional(probe.box) : std::nullopt;
    declare_corners_if_any(keys, box);
    keys.check([&](const Section& section) {
        probe.box = box.value_or(keys.scene().world.box);
        if (std::ranges::max(probe.box.size()) > 1e6 * probe.cell)
            section["cell"].refuse("there are over a million cells along an axis",
                                   "use a cell of several diameters, and give min and max");
    });
}

void declare_run_out(Keys& keys, RunOutProbe& probe) {
    keys.required({"centre", "m", "The point that the vertical axis passes through."}, probe.centre, point_in_plan);
    keys.optional({"share", "", "The share of the mass that lies within the radius."}, probe.share, Number{{1e-6, 1}});
}

void declare_spectrum(Keys& keys, CollisionProbe& probe) {
    constexpr Number energy{{1e-30, 1e15}};
    keys.required({"min", "J", "The lower edge of the first band. Gentler collisions are not counted."}, probe.min,
                  energy);
    keys.required({"max", "J", "The upper edge of the last band, which also takes all harder ones."}, probe.max,
                  energy);
    keys.optional({"per_decade", "", "The bands in each factor of ten."}, probe.per_decade, Whole{1, 20});
    keys.check([&](const Section& section) {
        if (probe.max <= probe.min) section["max"].refuse("max is not above min", "swap them");
        if (probe.bands() > most_bands)
            section.whole().refuse(fmt::format("there are {} bands", probe.bands()),
                                   fmt::format("the limit is {}", most_bands));
    });
}

void declare_measurements(Keys& keys, Probe& probe) {
    auto& kind = probe.kind;
    declare_quantities(keys, probe, wall_keys, &WallProbe::wall, NameOf{&Scene::walls, "wall"});
    keys.with({"wall_torque"}, [&] {
        keys.optional({"centre", "m", "The point that the torque is taken about.", "the wall's shaft"},
                      as<WallProbe>(kind).centre, vector);
    });
    declare_quantities(keys, probe, region_keys, &RegionProbe::region, RegionOrWorld{});
    declare_quantities(keys, probe, grain_keys, &GrainProbe::region, RegionOrWorld{});
    keys.form<CollisionProbe>(
        {"collisions", "", "The number of collisions of grains so far, [by their energy](probes.md#collisions)."}, kind,
        table(declare_spectrum, "spectrum"));
    keys.form<CellProbe>({"cell", "", "The logarithmic strain of a cell that deforms, or its size in m."}, kind,
                         Part{&CellProbe::quantity, Choice{cell_quantity_names}});
    declare_flows(keys, probe);
    keys.form<MixingProbe>({"mixing", "", "Lacey's mixing index."}, kind, table(declare_mixing, "mixing"));
    keys.form<EnergyProbe>({"energy", "J", "That form of energy."}, kind,
                           Part{&EnergyProbe::form, Choice{energy_names}});
    keys.form<PressureProbe>(
        {"pressure", "Pa", "The fluid's pressure at that point, which may be on a wall; 0 if dry."}, kind,
        Part{&PressureProbe::point, vector});
    keys.form<LevelProbe>({"level", "m", "The z of the fluid's surface over that point."}, kind,
                          Part{&LevelProbe::point, point_in_plan});
    keys.form<RunOutProbe>({"run_out", "m", "The radius about a vertical axis that holds a share of the mass."}, kind,
                           table(declare_run_out, "run-out"));
    declare_quantities(keys, probe, body_keys, &BodyProbe::body, OneBody{});
    declare_quantities(keys, probe, joint_keys, &JointProbe::joint, NameOf{&Scene::joints, "joint"});
    keys.form<PinProbe>({"pin_force", "N", "The mean force of that cloth on its pins since the last row."}, kind,
                        Part{&PinProbe::cloth, NameOf{&Scene::cloths, "cloth"}});
}

// By default the first that the scene has and the probe can measure.
Matter matter_for(const Value& what, std::string_view key, std::optional<Matter> stated, const Scene& scene) {
    const bool gauge = key == "pressure" || key == "level";
    const bool wet = !scene.fluids.empty();
    const bool continuous = !scene.continua.empty();
    Matter matter = Matter::spheres;
    if (gauge || (!scene.has_spheres() && (wet || continuous) &&
                  (std::ranges::count(region_keys, key, &Key::name) > 0 || key == "energy" || key == "run_out" ||
                   key == "mass_flow")))
        matter = continuous && (!wet || key == "mass_flow") ? Matter::continua : Matter::fluids;
    if (key == "flow_rate") matter = Matter::fluids;
    matter = stated.value_or(matter);

    if (matter == Matter::fluids && !wet)
        what.refuse(what.name() + " measures a fluid, and the scene has none", "add [[fluids]], or remove the probe");
    if (matter == Matter::continua && !continuous)
        what.refuse(what.name() + " measures continua, and the scene has none",
                    "add [[continua]], or remove the probe");
    if (matter == Matter::fluids && key == "mass_flow")
        what.refuse(
            scene.has_spheres() ? "mass_flow counts no fluid" : "mass_flow counts spheres, and the scene has none",
            "use flow_rate for a fluid");
    if (matter == Matter::spheres && gauge)
        what.refuse(what.name() + " measures fluids or continua", "name one of those, or leave the key of out");
    return matter;
}

void check_subject(const Value& what, std::string_view key, const Probe& probe, const Scene& scene) {
    const char* missing =
        (std::holds_alternative<GrainProbe>(probe.kind) || key == "collisions") && !scene.has_spheres() ? "spheres"
        : key == "cell" && !scene.cell                                                                  ? "a [cell]"
        : key == "bonds" && !scene.has_bonds()                                                          ? "bonds"
        : key == "temperature" && !scene.has_heat()                                                     ? "heat"
                                                                                                        : nullptr;
    if (missing != nullptr)
        what.refuse(fmt::format("{} measures {}, and the scene has none", what.name(), missing), "remove the probe");
    const auto is_belt = [](const WallMotion& motion) { return std::holds_alternative<Belt>(motion.kind); };
    if (key == "wall_power" && std::ranges::any_of(scene.walls[std::get<WallProbe>(probe.kind).wall].motions, is_belt))
        what.refuse("wall_power does not count the running of a belt", "use wall_force, times the belt's velocity");
}

void check_columns(const Value& name, const Probe& probe, const std::vector<Probe>& earlier) {
    if (trimmed(probe.name).empty() ||
        std::ranges::any_of(probe.name, [](unsigned char letter) { return letter < ' '; }))
        name.refuse("a probe's name must be one line of text", "name it after its column of probes.csv");
    const auto all_columns_of = [](const Probe& each) {
        std::vector<std::string> columns = columns_of(each);
        if (wall_load_of(each) != nullptr) columns.push_back(peak_column_of(each));
        return columns;
    };
    std::vector<std::string> taken{"time"};
    for (const Probe& other : earlier) std::ranges::copy(all_columns_of(other), std::back_inserter(taken));
    for (const std::string& column : all_columns_of(probe)) {
        if (std::ranges::count(taken, column) > 0)
            name.refuse("probes.csv already has a column " + in_quotes(column), "give each probe its own name");
    }
}

}  // namespace

void declare_probe(Keys& keys, Probe& probe) {
    keys.required({"name", "", "The name of its columns in `probes.csv`."}, probe.name, Text{});
    declare_measurements(keys, probe);
    auto matter = keys.is_writing() ? std::optional(probe.matter) : std::nullopt;
    keys.with(
        {"count", "mass", "packing_fraction", "mean_velocity", "energy", "run_out", "pressure", "level", "mass_flow"},
        [&] {
            keys.optional({"of", "", "The kind of matter to measure.", "the first that the scene has and that applies"},
                          matter, Choice{matter_names});
        });
    keys.with(
        {"count", "mass", "packing_fraction", "mean_velocity", "mass_flow", "collisions", "size_distribution",
         "temperature"},
        [&] {
            keys.optional({"material", "", "Only this material is counted.", "all"}, probe.material, material_name);
        });
    keys.check([&](const Section& section) {
        probe.matter = matter_for(section[keys.chosen()], keys.chosen(), matter, keys.scene());
        if (probe.material && probe.matter == Matter::fluids)
            refuse_in_form(section["material"], Names{"spheres"}, "fluids");
        if (probe.material && std::holds_alternative<OutletProbe>(probe.kind))
            refuse_in_form(section["material"], Names{"a surface"}, "an outlet");
        check_subject(section[keys.chosen()], keys.chosen(), probe, keys.scene());
        check_columns(section["name"], probe, keys.scene().probes);
    });
}

}  // namespace talus::codec
