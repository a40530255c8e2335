// The kinds of flag that the commands have, each with its own check and message.
#pragma once

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "app/cli/commands.hpp"
#include "sim/core/pose.hpp"
#include "sim/core/words.hpp"
#include "sim/engine/execution.hpp"
#include "sim/io/lines.hpp"

namespace talus {

inline void add_read(CLI::App& command, const std::string& flag, const char* form, const std::string& help,
                     const std::function<void(const std::string&)>& read) {
    command.add_option_function<std::string>(flag, read, help)->type_name(form);
}

// A flag that takes one of the names of an enumeration. The target may be an optional one.
template <class Target>
void add_named(CLI::App& command, const std::string& flag, std::span<const std::string_view> names, Target& target,
               const std::string& help) {
    add_read(command, flag, "NAME", help + ": " + alternatives(names), [flag, names, &target](const std::string& word) {
        using Choice = typename decltype(std::optional(target))::value_type;
        target = static_cast<Choice>(choice_of(flag.substr(0, flag.find(',')), word, names));
    });
}

// A flag that takes "auto", or one of the names of an enumeration.
template <class Choice>
void add_choice(CLI::App& command, const std::string& flag, std::span<const std::string_view> names, Choice& target,
                const std::string& help) {
    std::vector<std::string_view> choices(names.begin(), names.end());
    if (choices[0] != "auto") choices.emplace_back("auto");
    const auto choose = [flag, choices, count = names.size(), &target](const std::string& word) {
        const std::size_t choice = choice_of(flag, word, choices);
        if constexpr (std::is_enum_v<Choice>) {
            target = static_cast<Choice>(choice);
        } else {
            target = choice < count ? Choice(static_cast<typename Choice::value_type>(choice)) : std::nullopt;
        }
    };
    command.add_option_function<std::string>(flag, choose, help + ": " + alternatives(choices))->type_name("NAME");
}

// A flag that takes a whole number, which may be written like 1e6.
template <class Target>
void add_whole(CLI::App& command, const std::string& flag, double least, double most, Target& target,
               const std::string& help) {
    const auto read = [flag, least, most, &target](const std::string& word) {
        const double value = parse_number(word).value_or(NAN);
        if (!(value >= least && value <= most) || value != std::floor(value)) {
            throw BadInput({flag}, "the value is " + in_quotes(word),
                           fmt::format("it must be a whole number from {:g} to {:g}", least, most));
        }
        target = static_cast<std::conditional_t<std::is_arithmetic_v<Target>, Target, std::int64_t>>(value);
    };
    command.add_option_function<std::string>(flag, read, help)->type_name("N");
}

// An empty path is refused: it is what a script's unset variable gives.
inline void add_output(CLI::App& command, const std::string& flag, std::string& target, const std::string& help,
                       const char* form) {
    const auto read = [flag, &target](const std::string& path) {
        if ((target = path).empty()) throw BadInput({flag}, "the path is empty", "give one, or leave the flag out");
    };
    command.add_option_function<std::string>(flag, read, help)->type_name(form);
}

inline void add_overrides(CLI::App& command, std::vector<std::string>& overrides) {
    // Taken as plain strings, since the parser would split a value such as [0,0,-1].
    command.add_option("--set", "Override a scene value, such as materials.sand.friction=0.3; may be repeated")
        ->type_name("KEY=VALUE")
        ->expected(1)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->each([&overrides](const std::string& assignment) { overrides.push_back(assignment); });
}

// A flag that takes a number in a unit, of which `target` gets the SI value.
inline void add_amount(CLI::App& command, const std::string& flag, double least, double most, const std::string& unit,
                       double in_si, double& target, const std::string& help) {
    const auto read = [flag, least, most, unit, in_si, &target](const std::string& word) {
        const double value = parse_number(word).value_or(NAN);
        if (!(value >= least && value <= most))
            throw BadInput({flag}, "the value is " + in_quotes(word),
                           fmt::format("it must be a number of {} from {:g} to {:g}", unit, least, most));
        target = value * in_si;
    };
    command.add_option_function<std::string>(flag, read, fmt::format("{}; by default {:g}", help, target / in_si))
        ->type_name(unit);
}

// From a list such as 1,2,3. What is no number gives NaN.
std::vector<double> numbers_in(std::string word);
// From x,y,z,qw,qx,qy,qz.
Pose pose_in(const std::string& flag, const std::string& word);

// --mode, with its help, --memory, --threads, --device and --lanes.
void add_place_flags(CLI::App& command, ExecutionRequest& request, const std::string& help);
// --size, --camera and --zoom.
void add_camera_flags(CLI::App& command, ViewSettings& window);
// Those, and the colours and effects.
void add_look_flags(CLI::App& view, ViewSettings& window);

void add_export(CLI::App& app, ExportOptions& options);
void add_surface(CLI::App& app, SurfaceOptions& options);

}  // namespace talus
