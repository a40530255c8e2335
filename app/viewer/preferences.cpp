#include "app/viewer/preferences.hpp"

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "sim/io/files.hpp"

namespace talus {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Preferences, side_width, probes_width, inspector_width, timeline_height,
                                                text_scale, timeline, probes, size, recent)

std::filesystem::path state_folder() {
    for (const auto& [variable, below] : {std::pair("XDG_STATE_HOME", "talus"), {"HOME", ".local/state/talus"}}) {
        const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets any
        if (value != nullptr && value[0] == '/') return std::filesystem::path(value) / below;
    }
    return {};
}

Preferences Preferences::load() {
    if (state_folder().empty()) return {};
    try {
        Preferences stored = nlohmann::json::parse(start_of_file(state_folder() / "viewer.json", 1U << 20U));
        stored.text_scale = std::clamp(stored.text_scale, least_text_scale, most_text_scale);
        if (std::ranges::min(stored.size) < 200) stored.size = {};
        return stored;
    } catch (const nlohmann::json::exception&) {
        return {};
    }
}

void Preferences::save() const {
    if (state_folder().empty()) return;
    try {
        std::filesystem::create_directories(state_folder());
        write_file(state_folder() / "viewer.json",
                   nlohmann::json(*this).dump(1, ' ', false, nlohmann::json::error_handler_t::replace));
    } catch (const std::exception&) {
        // The window works as well without them.
    }
}

void Preferences::add_recent(const std::filesystem::path& file) {
    constexpr std::size_t most = 8;
    const std::string name = std::filesystem::weakly_canonical(std::filesystem::absolute(file)).string();
    std::erase(recent, name);
    recent.insert(recent.begin(), name);
    recent.resize(std::min(recent.size(), most));
}

}  // namespace talus
