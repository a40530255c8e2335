// A plot of each probe against time.
#include <fmt/format.h>

#include "app/viewer/ui/widgets.hpp"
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

// Of one column, or of the three of a vector. `now` is the row that the picture shows.
void plot(const ProbeSeries& series, const std::string& title, std::string_view unit, std::size_t first,
          std::span<const std::string> names, std::size_t now, double height) {
    const std::size_t count = names.size();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const glm::dvec2 top = wide(ImGui::GetCursorScreenPos());
    const double width = ImGui::GetContentRegionAvail().x;
    ImGui::Dummy(im(glm::dvec2(width, height)));
    noted("Plot " + title, false);
    put_text(list, top, {0, 0}, text_colour, unit.empty() ? title : fmt::format("{}, {}", title, unit));

    // Temperatures are far from zero.
    double low = unit == "K" ? series.at(0, first) : 0;
    double high = low;
    for (std::size_t k = 0; k < series.rows() * count; ++k) {
        low = std::min(low, series.at(k / count, first + k % count));
        high = std::max(high, series.at(k / count, first + k % count));
    }
    if (high == low) high = low + 1;
    const double start = series.at(0, 0);
    const double end = series.at(series.rows() - 1, 0);
    const glm::dvec2 corner = top + glm::dvec2(0, 1.3 * em());
    const glm::dvec2 size(width, height - 2.7 * em());
    const auto at = [&](double time, double value) {
        return im(corner + size * glm::dvec2(end > start ? (time - start) / (end - start) : 0,
                                             0.04 + 0.92 * (high - value) / (high - low)));
    };
    list.AddRectFilled(im(corner), im(corner + size), well_colour);
    if (low <= 0) list.AddLine(at(start, 0), at(end, 0), IM_COL32(70, 77, 94, 255));
    if (now + 1 < series.rows()) list.AddLine(at(series.at(now, 0), low), at(series.at(now, 0), high), faint_colour);
    for (std::size_t line = 0; line < count; ++line) {
        const ImU32 colour = count == 1 ? im(category_colour(0)) : axis_colours.at(line);
        for (std::size_t row = 0; row < series.rows(); ++row)
            list.PathLineTo(at(series.at(row, 0), series.at(row, first + line)));
        list.PathStroke(colour, 0, static_cast<float>(0.1 * em()));
        const std::string value = fmt::format("{:.3g}", series.at(now, first + line));
        const double share = count == 1 ? 1 : static_cast<double>(line) / 2;
        put_text(list, corner + size * glm::dvec2(share, 1) + glm::dvec2(0, 0.1 * em()), {share, 0}, colour,
                 count == 1 ? value : fmt::format("{} {}", names[line].substr(names[line].rfind('.') + 1), value));
    }
    put_text(list, top + glm::dvec2(width, 0), {1, 0}, faint_colour, fmt::format("{:.3g} to {:.3g} s", start, end));
    put_text(list, corner + glm::dvec2(0.2 * em(), 0), {0, 0}, faint_colour, fmt::format("{:.3g}", high));
    put_text(list, corner + glm::dvec2(0.2 * em(), size.y), {0, 1}, faint_colour, fmt::format("{:.3g}", low));
}

}  // namespace

void draw_probes(const Snapshot& snapshot, const ProbeSeries& series) {
    const std::vector<Probe>& probes = snapshot.scene->probes;
    const auto columns = static_cast<double>(probes.size() + 1);
    const double height = std::clamp(ImGui::GetContentRegionAvail().y / columns - 0.5 * em(), 7 * em(), 13 * em());
    // Older recordings have no peaks.
    std::size_t peak =
        probe_columns(*snapshot.scene).size() - static_cast<std::size_t>(std::ranges::count_if(probes, wall_load_of));
    if (series.rows() == 0 || series.width() < peak) return faint_text("The probes have no rows yet.");
    std::size_t now = 0;
    while (now + 1 < series.rows() && series.at(now + 1, 0) <= snapshot.time) ++now;
    std::size_t first = 1;
    for (const Probe& probe : probes) {
        const std::vector<std::string> names = columns_of(probe);
        plot(series, probe.name, unit_of(probe), first, std::span(names).first(names.size() >= 3 ? 3 : 1), now, height);
        if (names.size() == 6)
            plot(series, probe.name + ", shear", unit_of(probe), first + 3, std::span(names).last(3), now, height);
        if (names.size() == 2)
            plot(series, names[1], probe.matter == Matter::fluids ? "m\xc2\xb3" : "kg", first + 1,
                 std::span(names).last(1), now, height);
        if (wall_load_of(probe) != nullptr && peak < series.width())
            plot(series, peak_column_of(probe), unit_of(probe), peak++, std::span(names).first(1), now, height);
        first += names.size();
    }
}

}  // namespace talus
