// [cell]: a periodic world that deforms.
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

void declare_cell_stage(Keys& keys, CellStage& stage) {
    keys.form({"strain_rate", "1/s", "The rate of the logarithmic strain. A negative one shortens the cell."},
              stage.strain_rate, Number{{-1e9, 1e9}});
    keys.form({"stress", "Pa", "A servo holds this normal stress. Compression is positive."}, stage.stress,
              positive_number);
    keys.with({"stress"}, [&] {
        keys.optional({"max_strain_rate", "1/s", "The servo's top rate.", "[chosen](industrial.md#element-tests)"},
                      stage.max_strain_rate, positive_number);
    });
    declare_span(keys, stage.span);
}

bool is_whole(const Region& region, const World& world) {
    const Box* box = std::get_if<Box>(&region);
    return box != nullptr && box->min == world.box.min && box->max == world.box.max;
}

bool suits_cell(const Probe& probe, const World& world) {
    if (const auto* region = std::get_if<RegionProbe>(&probe.kind)) return is_whole(region->region, world);
    if (const auto* grains = std::get_if<GrainProbe>(&probe.kind)) return is_whole(grains->region, world);
    return std::holds_alternative<EnergyProbe>(probe.kind) || std::holds_alternative<CollisionProbe>(probe.kind) ||
           std::holds_alternative<CellProbe>(probe.kind) || std::holds_alternative<BodyProbe>(probe.kind);
}

}  // namespace

void declare_cell(Keys& keys, CellLoading& cell) {
    declare_origin(keys, cell.origin);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::vector<CellStage>& stages = cell.axes.at(axis);
        const char* name = axis_names.at(axis);
        keys.optional({name, "", "What this axis does, or a list of its stages.", "it keeps its length"}, stages,
                      List{table(declare_cell_stage, "stage"), most_feeds, true});
        keys.check([&](const Section& section) {
            for (std::size_t k = 1; k < stages.size(); ++k) {
                stages[k].span.from = std::max(stages[k].span.from, stages[k - 1].span.until);
                if (stages[k].span.from >= stages[k].span.until)
                    section[name].refuse(fmt::format("stage {} of {} would never begin", k + 1, section[name].name()),
                                         "list the stages in their order, and give each but the last an until");
            }
        });
    }
}

void check_cell(const Section& root, const Scene& scene) {
    if (!scene.cell) return;
    const Value cell = root["cell"];
    if (std::ranges::count(scene.world.periodic, true) != 3)
        cell.refuse("a cell that deforms repeats along every axis", R"(set world.periodic = ["x", "y", "z"])");
    if (scene.world.gravity != Vec3{} || !scene.gravity_table.empty())
        cell.refuse("under gravity the grains of a periodic cell would fall for ever", "set world.gravity = [0, 0, 0]");
    if (!scene.walls.empty() || !scene.feeds.empty() || !scene.outlets.empty() || scene.air || scene.has_solids() ||
        !scene.fluids.empty() || !scene.continua.empty())
        cell.refuse("a cell that deforms holds spheres and clumps, and nothing else",
                    "remove the walls, feeds, outlets, air and other matter, or use walls with servos in its place");
    if (scene.grid && scene.grid->box)
        cell.refuse("the grid of a cell that deforms covers all of it", "remove min and max from output.grid");
    for (std::size_t k = 0; k < scene.probes.size(); ++k) {
        if (!suits_cell(scene.probes[k], scene.world))
            root["probes"].list()[k].refuse("in a cell that deforms, a probe measures the whole cell",
                                            R"(give it the region "world", or remove it)");
    }
}

}  // namespace talus::codec
