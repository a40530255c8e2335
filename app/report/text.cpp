// Lays a comparison out for a terminal.
#include <fmt/core.h>

#include "app/report/tables.hpp"

namespace talus {
namespace {

std::size_t width_of(const std::string& text) {
    return static_cast<std::size_t>(
        std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; }));
}

std::string text_of(Table table) {
    if (table.rows.empty()) return "";
    table.rows.insert(table.rows.begin(), table.heads);
    std::vector<std::size_t> widths(table.heads.size());
    for (const auto& row : table.rows) {
        for (std::size_t k = 0; k < row.size(); ++k) widths[k] = std::max(widths[k], width_of(row[k]));
    }
    std::string text = fmt::format("\n{}\n", table.title);
    for (const auto& row : table.rows) {
        for (std::size_t k = 0; k < row.size(); ++k) {
            const std::string gap(widths[k] - width_of(row[k]), ' ');
            text += "  " + (k == 0 ? printable(row[k]) + gap : gap + printable(row[k]));
        }
        text += "\n";
    }
    return text;
}

}  // namespace

std::string report_text(std::span<const Results> machines, const Link& link) {
    std::string text;
    for (const Results& results : machines) {
        text += printable(fmt::format("{} on {}: {}", results.scene.name, results.label, scene_text(results))) + "\n";
        text += text_of(machine_table(results)) + text_of(variant_table(results));
        if (machines.size() > 1) {
            text += "\n";
            continue;
        }
        text += text_of(task_table(results)) + text_of(limit_table(results));
        for (std::size_t sweep = 0; sweep < sweep_names.size(); ++sweep)
            text += text_of(sweep_table(results, static_cast<SweepKind>(sweep)));
    }
    if (machines.size() > 1) text += text_of(side_by_side(machines));
    text += text_of(link_table(machines, link)) + text_of(model_check_table(machines)) + "\n";
    for (const Results& results : machines) {
        for (const std::string& sentence : crossovers_of(results)) text += printable(sentence) + "\n";
    }
    for (const std::string& caution : cautions_of(machines)) text += "Note: " + printable(caution) + "\n";
    return text + printable(verdict_of(machines)) + "\n";
}

}  // namespace talus
