// A plot of a few values against time, with round ticks and its words clear of its lines.
#pragma once

#include <array>
#include <optional>

#include "app/viewer/source/probe_series.hpp"
#include "app/viewer/ui/widgets.hpp"

namespace talus {

struct PlotLine {
    const ProbeSeries* series;
    std::size_t column;
    std::string name;  // may be empty
    ImU32 colour;
    bool is_second = false;  // of the recording on the right

    double time(std::size_t row) const { return series->at(row, 0); }
    double value(std::size_t row) const { return series->at(row, column); }
    // Of its last row that is not later.
    double value_at(double at) const;
    // Nothing if it has no row in that span.
    std::optional<double> mean_over(const std::array<double, 2>& span) const;
};

struct Plot {
    std::string title;
    std::string unit;
    std::vector<PlotLine> lines;
    bool is_total = false;  // since the start, whose mean says nothing
};

// What all plots share.
struct PlotMarks {
    std::optional<double> pointed_at;                     // a time
    std::optional<std::array<double, 2>> span;            // that has been dragged over, for its mean
    std::map<std::string, std::vector<double>> readings;  // under each plot, by its title
};

// It marks the time `now`, and gives the values then.
void draw_plot(const Plot& plot, double now, double height, PlotMarks& marks);

}  // namespace talus
