// Applies --set KEY=VALUE to a scene's TOML before it is checked.
#pragma once

#include <toml++/toml.h>

#include <span>
#include <string>

namespace talus {

// KEY is dotted, and picks an entry of a list by its number from 0 or by its name: walls.floor.until,
// particles[1].count. VALUE is TOML, or else plain text.
void apply_overrides(toml::table& document, std::span<const std::string> assignments);

}  // namespace talus
