// Applies --set KEY=VALUE to a scene's TOML before it is checked.
#pragma once

#include <toml++/toml.h>

#include <string_view>

namespace talus {

// KEY is dotted, and picks an entry of a list by its number from 0 or by its name: walls.floor.until,
// particles[1].count. VALUE is TOML, or else plain text.
void apply_override(toml::table& document, std::string_view assignment);

}  // namespace talus
