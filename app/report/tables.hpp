// The tables of a comparison as cells of text, for the terminal and the page to lay out.
#pragma once

#include "app/report/findings.hpp"

namespace talus {

struct Table {
    std::string title;
    std::vector<std::string> heads;
    std::vector<std::vector<std::string>> rows;  // the first cell names the row, and the rest are figures
};

std::string scene_text(const Results& results);
std::string sweep_title(SweepKind sweep);

// A column for each machine.
Table side_by_side(std::span<const Results> machines);
// Every figure in it is modelled, unless it says otherwise.
Table link_table(std::span<const Results> machines, const Link& link);
Table model_check_table(std::span<const Results> machines);

Table machine_table(const Results& results);
Table variant_table(const Results& results);
Table task_table(const Results& results);
Table limit_table(const Results& results);
Table sweep_table(const Results& results, SweepKind sweep);

// The verdict, the cautions and the tables, for a terminal.
std::string report_text(std::span<const Results> machines, const Link& link);

}  // namespace talus
