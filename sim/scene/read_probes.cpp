// [[probes]].
#include "sim/scene/reading.hpp"

namespace talus {
namespace {

FlowProbe read_surface(const Value& value) {
    const Section section = value.section({"point", "normal", "radius", "min", "max"});
    const bool boxed = section.find("min") || section.find("max");
    return {{section["point"].vector(), read_direction(section["normal"])},
            section.number("radius", positive),
            boxed ? std::optional(read_corners(section)) : std::nullopt};
}

MixingProbe read_mixing(const Value& value, const Scene& scene) {
    const Section section = value.section({"material", "cell", "min", "max"});
    const bool boxed = section.find("min") || section.find("max");
    const MixingProbe probe{index_named(section["material"], scene.materials, "material"),
                            section["cell"].number(positive), boxed ? read_corners(section) : scene.world.box};
    if (std::ranges::max(probe.box.size()) > 1e6 * probe.cell)
        section["cell"].refuse("there are over a million cells along an axis",
                               "use a cell of several diameters, and give min and max");
    return probe;
}

// By default the first that the scene has and the probe can measure.
Matter read_matter(const Section& section, std::string_view key, const Scene& scene) {
    const Value what = section[key];
    const bool gauge = key == "pressure" || key == "level";
    const bool wet = !scene.fluids.empty();
    const bool continuous = !scene.continua.empty();
    Matter matter = Matter::spheres;
    if (gauge || (!scene.has_spheres() && (wet || continuous) &&
                  (find_word(key, region_probe_keys) || key == "energy" || key == "run_out" || key == "mass_flow")))
        matter = continuous && (!wet || key == "mass_flow") ? Matter::continua : Matter::fluids;
    if (key == "flow_rate") matter = Matter::fluids;
    if (const auto of = section.find("of")) matter = static_cast<Matter>(of->choice(matter_names));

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

RunOutProbe read_run_out(const Value& value) {
    const Section section = value.section({"centre", "share"});
    RunOutProbe probe{read_two(section["centre"], any_number, "give the point [x, y]")};
    probe.share = section.number("share", {1e-6, 1, "a share above 0, up to 1"}).value_or(probe.share);
    return probe;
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

Probe read_probe(const Value& value, const Reading& reading) {
    const Scene& scene = reading.scene;
    const Section section = value.section({"name",
                                           "wall_force",
                                           "wall_torque",
                                           "wall_shift",
                                           "centre",
                                           "count",
                                           "mass",
                                           "packing_fraction",
                                           "mean_velocity",
                                           "mass_flow",
                                           "mixing",
                                           "energy",
                                           "material",
                                           "pressure",
                                           "level",
                                           "flow_rate",
                                           "of",
                                           "body_position",
                                           "body_velocity",
                                           "body_spin",
                                           "body_turn",
                                           "body_angular_momentum",
                                           "joint_force",
                                           "joint_torque",
                                           "joint_travel",
                                           "pin_force",
                                           "run_out"});
    const std::string_view key = section.one_of(
        {"wall_force",    "wall_torque",   "wall_shift",    "count",     "mass",      "packing_fraction",
         "mean_velocity", "mass_flow",     "mixing",        "energy",    "pressure",  "level",
         "flow_rate",     "body_position", "body_velocity", "body_spin", "body_turn", "body_angular_momentum",
         "joint_force",   "joint_torque",  "joint_travel",  "pin_force", "run_out"});
    check_company(
        section, key,
        {"count", "mass", "packing_fraction", "mean_velocity", "energy", "run_out", "pressure", "level", "mass_flow"},
        {"of"});
    check_company(section, key, {"wall_torque"}, {"centre"});
    check_company(section, key, {"count", "mass", "packing_fraction", "mean_velocity", "mass_flow"}, {"material"});
    const Value what = section[key];
    Probe probe{section["name"].text(), EnergyProbe{}, std::nullopt};
    probe.matter = read_matter(section, key, scene);
    if (probe.matter == Matter::fluids) check_company(section, "fluids", {"spheres"}, {"material"});
    const bool flow = key == "mass_flow" || key == "flow_rate";
    if (const auto material = section.find("material"))
        probe.material = index_named(*material, scene.materials, "material");
    if (const auto of_wall = find_word(key, wall_probe_keys)) {
        const auto centre = section.find("centre");
        probe.kind = WallProbe{static_cast<WallProbe::Quantity>(*of_wall), index_named(what, scene.walls, "wall"),
                               centre ? std::optional(centre->vector()) : std::nullopt};
    } else if (const auto in_region = find_word(key, region_probe_keys)) {
        if (what.is_text()) what.choice(std::array<std::string_view, 1>{"world"});
        probe.kind = RegionProbe{static_cast<RegionProbe::Quantity>(*in_region),
                                 what.is_text() ? scene.world.box : read_region(what, reading)};
    } else if (flow && what.is_text()) {
        check_company(section, "an outlet", {"a surface"}, {"material"});
        probe.kind = OutletProbe{index_named(what, scene.outlets, "outlet")};
    } else if (const auto of_body = find_word(key, body_probe_keys)) {
        probe.kind = BodyProbe{static_cast<BodyProbe::Quantity>(*of_body), index_of_one_body(what, reading)};
    } else if (const auto of_joint = find_word(key, joint_probe_keys)) {
        probe.kind = JointProbe{static_cast<JointProbe::Quantity>(*of_joint),
                                index_named(what, scene.joints, reading.joints, "joint")};
    } else if (key == "pin_force") {
        probe.kind = PinProbe{index_named(what, scene.cloths, "cloth")};
    } else if (key == "run_out") {
        probe.kind = read_run_out(what);
    } else if (key == "pressure") {
        probe.kind = PressureProbe{what.vector()};
    } else if (key == "level") {
        probe.kind = LevelProbe{read_two(what, any_number, "give the point [x, y]")};
    } else if (flow) {
        probe.kind = read_surface(what);
    } else if (key == "mixing") {
        probe.kind = read_mixing(what, scene);
    } else {
        probe.kind = EnergyProbe{static_cast<EnergyProbe::Form>(what.choice(energy_names))};
    }
    check_columns(section["name"], probe, scene.probes);
    return probe;
}

}  // namespace talus
