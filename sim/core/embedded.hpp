// A text file of the source tree that was put into the program at build time.
#pragma once

#include <string_view>

namespace talus {

struct EmbeddedFile {
    std::string_view name;
    std::string_view text;
};

}  // namespace talus
