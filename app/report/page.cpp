#include "app/report/page.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/report/charts.hpp"
#include "app/report/tables.hpp"
#include "sim/core/embedded.hpp"

namespace talus {

std::span<const EmbeddedFile> page_files();

namespace {

std::string_view page_file(std::string_view name) {
    return std::ranges::find(page_files(), name, &EmbeddedFile::name)->text;
}

std::string element(const char* tag, const std::string& text) {
    return fmt::format("<{0}>{1}</{0}>\n", tag, escaped(text));
}

std::string html_of(const Table& table, const char* attributes = "") {
    if (table.rows.empty()) return "";
    std::string html =
        fmt::format("<div class=\"scroll\"><table{}>{}<thead><tr>", attributes, element("caption", table.title));
    for (const std::string& head : table.heads) html += element("th", head);
    html += "</tr></thead><tbody>";
    for (const auto& row : table.rows) {
        html += "<tr>";
        for (const std::string& cell : row) html += element("td", cell);
        html += "</tr>";
    }
    return html + "</tbody></table></div>\n";
}

std::string figure(const std::string& chart) {
    return chart.empty() ? "" : "<div class=\"scroll\">" + chart + "</div>\n";
}

// Numbers alone, so nothing in it can end the script that holds it.
nlohmann::json replay_input(const Projection& projection) {
    nlohmann::json operations = nlohmann::json::array();
    for (const Operation& each : *projection.journal)
        operations.push_back({static_cast<int>(each.kind), each.seconds, each.bytes, each.queued});
    const ReplayMachine& machine = projection.machine;
    return {{"operations", operations},
            {"steps", projection.steps},
            {"offset", projection.offset},
            {"shared", projection.in_shared_memory()},
            {"wait", machine.wait_seconds},
            {"deviceRate", machine.device_bytes_per_second},
            {"hostRate", machine.host_bytes_per_second},
            {"sharesCores", machine.shares_cores}};
}

std::string link_section(std::span<const Results> machines, const Link& link) {
    std::string html = "<h2>Over a PCIe link <span class=\"tag\">modelled</span></h2>\n";
    std::vector<std::string> names;
    nlohmann::json inputs = nlohmann::json::array();
    for (const Results& results : machines) {
        for (const Projection& projection : projections_of(results)) {
            names.push_back(machines.size() > 1 ? projection.name + ", " + results.label : projection.name);
            inputs.push_back(replay_input(projection));
        }
    }
    if (names.empty())
        return html + "<p>No device was timed, so there is nothing to model: host mode moves no data.</p>\n";
    html += fmt::format(
        R"(<p>The task graph is replayed with the measured task times and the bytes that separate memory has to move.
The model changes the link alone: the device keeps its measured speed.</p>
<p class="controls"><label>Bandwidth <input id="bandwidth" type="number" min="0.001" max="1e6" step="any" value="{}"> GB/s</label>
<label>Latency <input id="latency" type="number" min="0" max="1e6" step="any" value="{}"> µs</label>
<span class="faint">Sixteen lanes give about 12 GB/s in PCIe 3.0, 24 in 4.0 and 48 in 5.0.</span></p>
<p id="link-error" role="alert" hidden>Give a bandwidth from 0.001 and a latency from 0, each up to a million. The figures below are for the last such pair.</p>
)",
        fmt::format("{:g}", link.bytes_per_second / 1e9), fmt::format("{:g}", link.latency * 1e6));
    html +=
        R"(<p class="legend"><i class="compute"></i>in shared memory <i class="modelled"></i>added by the link, modelled</p>)";
    html += figure(link_bars(names)) + html_of(link_table(machines, link), " id=\"link\"") +
            html_of(model_check_table(machines));
    return html +
           fmt::format("<script type=\"application/json\" id=\"projections\">{}</script>\n<script>\n{}</script>\n",
                       inputs.dump(), page_file("page.js"));
}

std::string timelines(const Results& results) {
    const auto best = best_variants(results);
    double seconds = 1e-9;
    for (const VariantResult& variant : results.variants) {
        for (const Span& span : variant.timeline) seconds = std::max(seconds, span.end);
    }
    std::vector<std::string> coloured;
    std::string legend;
    for (const TaskTime& task : results.variants[0].tasks) {
        const bool drawn = std::ranges::count(results.variants[0].timeline, task.name, &Span::name) > 0;
        if (!drawn || coloured.size() == most_coloured_tasks) continue;
        legend += fmt::format("<i class=\"task{}\"></i>{} ", coloured.size(), escaped(task.name));
        coloured.push_back(task.name);
    }
    std::string shown = fmt::format(
        R"(<p class="legend">{}<i class="task{}"></i>other tasks <i class="transfer"></i>transfer or map</p>)", legend,
        coloured.size());
    std::string folded;
    for (const VariantResult& variant : results.variants) {
        (std::ranges::count(best, &variant) > 0 ? shown : folded) +=
            element("h4", name_of(results, variant.setup, true)) + figure(timeline_chart(variant, seconds, coloured));
    }
    return "<h3>Two steps of each variant</h3>\n" + shown + "<details><summary>With the other grid builds</summary>\n" +
           folded + "</details>\n";
}

}  // namespace

std::string report_page(std::span<const Results> machines, const Link& link) {
    const std::string title = "talus: " + machines[0].scene.name;
    std::string html = fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
{}<style>
{}</style></head><body>
{}<p class="verdict">{}</p>
<ul class="faint">)",
                                   element("title", title), page_file("page.css"), element("h1", title),
                                   escaped(verdict_of(machines)));
    for (const std::string& caution : cautions_of(machines)) html += element("li", caution);
    html += R"(</ul>
<h2>Where a step goes</h2>
<p class="legend"><i class="compute"></i>compute <i class="transfer"></i>transfer or map <i class="wait"></i>wait <i class="line"></i>range of the rounds</p>
)";
    html += figure(stacked_bars(machines));
    if (machines.size() > 1) html += html_of(side_by_side(machines));
    html += link_section(machines, link);
    std::string curves;
    for (std::size_t sweep = 0; sweep < sweep_names.size(); ++sweep)
        curves += figure(scaling_chart(machines, static_cast<SweepKind>(sweep)));
    if (!curves.empty())
        html +=
            "<h2>Scaling</h2>\n<p>Of the scene at other resolutions, or else of the built-in bed of sheared grains. "
            "Lower is faster.</p>\n" +
            curves;
    for (const Results& results : machines) {
        html += element("h2", results.label) + element("p", scene_text(results));
        for (const std::string& sentence : crossovers_of(results)) html += element("p", sentence);
        for (const Table& table :
             {machine_table(results), variant_table(results), task_table(results), limit_table(results)})
            html += html_of(table);
        html += timelines(results);
    }
    return html + "</body></html>\n";
}

}  // namespace talus
