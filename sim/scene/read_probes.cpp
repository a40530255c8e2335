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

void check_columns(const Value& name, const Probe& probe, const std::vector<Probe>& earlier) {
    if (trimmed(probe.name).empty() ||
        std::ranges::any_of(probe.name, [](unsigned char letter) { return letter < ' '; }))
        name.refuse("a probe's name must be one line of text", "name it after its column of probes.csv");
    std::vector<std::string> taken{"time"};
    for (const Probe& other : earlier) std::ranges::copy(columns_of(other), std::back_inserter(taken));
    for (const std::string& column : columns_of(probe)) {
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
                                           "pin_force"});
    const std::string_view key = section.one_of(
        {"wall_force",    "wall_torque",   "wall_shift",    "count",     "mass",      "packing_fraction",
         "mean_velocity", "mass_flow",     "mixing",        "energy",    "pressure",  "level",
         "flow_rate",     "body_position", "body_velocity", "body_spin", "body_turn", "body_angular_momentum",
         "joint_force",   "joint_torque",  "joint_travel",  "pin_force"});
    check_company(section, key, {"count", "mass", "packing_fraction", "mean_velocity", "energy"}, {"of"});
    check_company(section, key, {"wall_torque"}, {"centre"});
    check_company(section, key, {"count", "mass", "packing_fraction", "mean_velocity", "mass_flow"}, {"material"});
    const Value what = section[key];
    Probe probe{section["name"].text(), EnergyProbe{}, std::nullopt};
    const std::optional<Value> of = section.find("of");
    const bool only_fluids = !scene.has_spheres() && !scene.fluids.empty();
    probe.of_fluid = key == "pressure" || key == "level" || key == "flow_rate" ||
                     (of ? of->choice(std::array<std::string_view, 2>{"spheres", "fluids"}) == 1
                         : only_fluids && (find_word(key, region_probe_keys) || key == "energy"));
    if (probe.of_fluid && scene.fluids.empty())
        what.refuse(what.name() + " measures a fluid, and the scene has none", "add [[fluids]], or remove the probe");
    if (key == "mass_flow" && only_fluids)
        what.refuse("mass_flow counts spheres, and the scene has none", "use flow_rate for a fluid");
    if (probe.of_fluid) check_company(section, "fluids", {"spheres"}, {"material"});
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
        probe.kind = BodyProbe{static_cast<BodyProbe::Quantity>(*of_body), index_of_one_body(what, scene)};
    } else if (const auto of_joint = find_word(key, joint_probe_keys)) {
        probe.kind = JointProbe{static_cast<JointProbe::Quantity>(*of_joint), index_named(what, scene.joints, "joint")};
    } else if (key == "pin_force") {
        probe.kind = PinProbe{index_named(what, scene.cloths, "cloth")};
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
