// What the table of keys says about scenes, for editors and for people.
#pragma once

#include <string>

namespace talus {

// As JSON Schema, draft 7.
std::string scene_schema();
// As Markdown.
std::string key_reference();

}  // namespace talus
