// The page's charts, as inline SVG. Their colours are classes of page.css.
#pragma once

#include "app/report/findings.hpp"

namespace talus {

// For HTML and SVG, in text and in quoted attributes.
std::string escaped(std::string_view text);

// Compute, transfer and wait of each machine's best variants, on one scale.
std::string stacked_bars(std::span<const Results> machines);

// A bar for each projection. page.js sizes them.
std::string link_bars(const std::vector<std::string>& names);

// `seconds` is the width of the chart, so that variants can share a scale. Task k of `coloured` gets the
// class task<k>, and all others one class after those.
inline constexpr std::size_t most_coloured_tasks = 5;
std::string timeline_chart(const VariantResult& variant, double seconds, const std::vector<std::string>& coloured);

// Empty if no machine has the sweep.
std::string scaling_chart(std::span<const Results> machines, SweepKind sweep);

}  // namespace talus
