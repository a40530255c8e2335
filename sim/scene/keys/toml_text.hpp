// The text of a scene or a planning problem, as TOML.
#pragma once

#include "sim/io/files.hpp"
#include "sim/io/nesting.hpp"
#include "sim/scene/keys/section.hpp"

namespace talus {

// Throws BadInput.
inline toml::table parse_toml(std::string_view text, const std::filesystem::path& file) {
    check_is_text(text, file);
    check_nesting(text, Notation::toml, file);
    try {
        return toml::parse(text, file.string());
    } catch (const toml::parse_error& error) {
        throw BadInput({file.string(), error.source().begin.line}, std::string(error.description()),
                       "correct the TOML on or before that line");
    }
}

}  // namespace talus
