// talus print: the manual page and the shells' completions, made from the commands and flags themselves.
#pragma once

#include <CLI/CLI.hpp>

namespace talus {

void add_print(CLI::App& app);

}  // namespace talus
