// A plot of each probe against time.
#include <fmt/format.h>

#include "app/viewer/ui/plot.hpp"
#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

const char* unit_of(const Probe& probe) {
    if (const auto* wall = std::get_if<WallProbe>(&probe.kind))
        return std::array{"N", "N m", "m", "W"}.at(static_cast<std::size_t>(wall->quantity));
    if (const auto* region = std::get_if<RegionProbe>(&probe.kind))
        return std::array{"", "kg", "", "m/s"}.at(static_cast<std::size_t>(region->quantity));
    if (const auto* grains = std::get_if<GrainProbe>(&probe.kind))
        return std::array{"Pa", "", "", "K", "m"}.at(static_cast<std::size_t>(grains->quantity));
    if (const auto* body = std::get_if<BodyProbe>(&probe.kind))
        return std::array{"m", "m/s", "rad/s", "rad", "kg m\xc2\xb2/s"}.at(static_cast<std::size_t>(body->quantity));
    if (const auto* joint = std::get_if<JointProbe>(&probe.kind))
        return std::array{"N", "N m", "rad or m", "N m or N"}.at(static_cast<std::size_t>(joint->quantity));
    if (const auto* cell = std::get_if<CellProbe>(&probe.kind))
        return cell->quantity == CellProbe::Quantity::size ? "m" : "";
    if (std::holds_alternative<CollisionProbe>(probe.kind)) return "";
    if (std::holds_alternative<PinProbe>(probe.kind)) return "N";
    if (std::holds_alternative<PressureProbe>(probe.kind)) return "Pa";
    if (std::holds_alternative<LevelProbe>(probe.kind) || std::holds_alternative<RunOutProbe>(probe.kind)) return "m";
    if (std::holds_alternative<EnergyProbe>(probe.kind)) return "J";
    return std::holds_alternative<MixingProbe>(probe.kind) ? ""
           : probe.matter == Matter::fluids                ? "m\xc2\xb3/s"
                                                           : "kg/s";
}

// None before the first row.
std::vector<Plot> plots_of(const Scene& scene, const ProbeSeries& series) {
    std::vector<Plot> plots;
    // Older recordings have no peaks.
    std::size_t peak =
        probe_columns(scene).size() - static_cast<std::size_t>(std::ranges::count_if(scene.probes, wall_load_of));
    if (series.rows() == 0 || series.width() < peak) return plots;
    std::size_t first = 1;
    for (const Probe& probe : scene.probes) {
        const std::vector<std::string> names = columns_of(probe);
        const auto add = [&](const std::string& title, const char* unit, std::size_t from, std::size_t count) {
            Plot& plot = plots.emplace_back(Plot{title, unit, {}});
            for (std::size_t k = from; k < from + count; ++k) {
                const ImU32 colour = count == 3 ? axis_colours.at(k - from) : im(category_colour(k - from));
                plot.lines.push_back(
                    {&series, first + k, count == 1 ? "" : names[k].substr(probe.name.size() + 1), colour});
            }
        };
        if (std::holds_alternative<CollisionProbe>(probe.kind) || names.size() == 1 || names.size() == 3) {
            add(probe.name, unit_of(probe), 0, names.size());
        } else if (names.size() == 6) {
            add(probe.name, unit_of(probe), 0, 3);
            add(probe.name + ", shear", unit_of(probe), 3, 3);
        } else {
            add(probe.name, unit_of(probe), 0, 1);
            add(names[1], probe.matter == Matter::fluids ? "m\xc2\xb3" : "kg", 1, 1);
            plots.back().is_total = true;
        }
        if (wall_load_of(probe) != nullptr && peak < series.width())
            plots.push_back({peak_column_of(probe), unit_of(probe), {{&series, peak++, "", im(category_colour(0))}}});
        first += names.size();
    }
    return plots;
}

// Its lines join the plots of the same name and unit, in paler colours.
void add_second(std::vector<Plot>& plots, std::vector<Plot> others) {
    for (Plot& other : others) {
        for (PlotLine& line : other.lines) {
            const ImVec4 colour = ImColor(line.colour);
            line.is_second = true;
            line.colour = other.lines.size() == 1
                              ? im(category_colour(1))
                              : ImU32(ImColor((colour.x + 2) / 3, (colour.y + 2) / 3, (colour.z + 2) / 3));
        }
        const auto same = std::ranges::find_if(
            plots, [&](const Plot& plot) { return plot.title == other.title && plot.unit == other.unit; });
        if (same != plots.end()) std::ranges::copy(other.lines, std::back_inserter(same->lines));
        if (same == plots.end()) plots.push_back(other);
    }
}

}  // namespace

void draw_probes(Viewer& viewer) {
    const std::shared_ptr<const ProbeSeries> series = viewer.source->probes();
    std::vector<Plot> plots = plots_of(*viewer.snapshot->scene, *series);
    const auto second = viewer.second && viewer.second->snapshot ? viewer.playback->second_probes() : nullptr;
    if (second) add_second(plots, plots_of(*viewer.second->snapshot->scene, *second));
    if (plots.empty()) return faint_text("The probes have no rows yet.");
    PlotMarks& marks = viewer.plot_marks;
    const std::optional<double> pointed_at = std::exchange(marks.pointed_at, std::nullopt);
    if (marks.span) {
        const auto [from, to] = std::ranges::minmax(*marks.span);
        faint_text(fmt::format("Means from {:.4g} to {:.4g} s", from, to));
    } else {
        faint_text(pointed_at ? fmt::format("At {:.4g} s. Drag for the means.", *pointed_at) : "Probes");
    }
    const double share = ImGui::GetContentRegionAvail().y / static_cast<double>(plots.size());
    const double now = std::max(viewer.snapshot->time, second ? viewer.second->snapshot->time : 0);
    for (const Plot& plot : plots)
        draw_plot(plot, pointed_at.value_or(now), std::clamp(share - 3.5 * em(), 6 * em(), 12 * em()), marks);
}

}  // namespace talus
