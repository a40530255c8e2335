// A comparison as one HTML page that needs no other file.
#pragma once

#include "app/report/findings.hpp"

namespace talus {

// `link` is what the page's controls start at.
std::string report_page(std::span<const Results> machines, const Link& link);

}  // namespace talus
