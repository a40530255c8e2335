#include "app/cli/self_description.hpp"

#include <fmt/format.h>

#include <regex>

#include "app/cli/flags.hpp"
#include "sim/engine/recording/outputs.hpp"
#include "sim/io/files.hpp"
#include "sim/plan/problem.hpp"
#include "sim/scene/read_scene.hpp"
#include "sim/scene/reference.hpp"

namespace talus {
namespace {

constexpr std::array<std::string_view, 6> printable_names{"manual", "bash", "zsh", "fish", "schema", "keys"};

std::vector<const CLI::App*> commands_of(const CLI::App& app) { return app.get_subcommands({}); }

std::vector<std::string> flags_of(const CLI::Option& option) {
    std::vector<std::string> flags;
    for (const std::string& name : option.get_lnames()) flags.push_back("--" + name);
    return flags;
}

// The help of a flag that takes a name ends with the names, after a colon.
std::string choices_of(const CLI::Option& option) {
    const std::string& help = option.get_description();
    const std::size_t colon = help.rfind(": ");
    if (option.get_type_name() != "NAME" || colon == std::string::npos) return "";
    const std::string list = help.substr(colon + 2, help.find(';', colon) - colon - 2);
    return std::regex_replace(list, std::regex(", | or "), " ");
}

// What a command takes beside files.
std::string names_for(const CLI::App& command) {
    const std::string& name = command.get_name();
    if (name == "print") return fmt::format("{}", fmt::join(printable_names, " "));
    const bool takes_scene = name == "run" || name == "view" || name == "info" || name == "bench";
    std::vector<std::string_view> names;
    for (const EmbeddedFile& file : name == "plan" ? shipped_problems() : shipped_scenes()) names.push_back(file.name);
    return takes_scene || name == "plan" ? fmt::format("{}", fmt::join(names, " ")) : "";
}

std::string in_roff(const std::string& text) { return std::regex_replace(text, std::regex("-"), "\\-"); }

std::string manual_of(const CLI::App& app) {
    std::string page = fmt::format(
        ".TH TALUS 1 \"\" \"talus " TALUS_VERSION
        "\"\n.SH NAME\ntalus \\- simulate sand, boulders, water, rigid bodies, cloth and soft matter\n"
        ".SH SYNOPSIS\n.B talus\n.I COMMAND\n.RI [ flags ]\n.br\n.B mpirun \\-n\n.I N\n.B talus run\n.I SCENE\n"
        ".SH DESCRIPTION\n{}\nA scene is a TOML file, or one of these names: {}.\n.SH COMMANDS\n",
        app.get_description(), in_roff(names_for(*app.get_subcommand("run"))));
    for (const CLI::App* command : commands_of(app)) {
        page += fmt::format(".SS talus {}\n{}.\n", command->get_name(), in_roff(command->get_description()));
        for (const CLI::Option* option : command->get_options()) {
            if (option == command->get_help_ptr()) continue;
            const bool is_flag = option->nonpositional();
            page += fmt::format(
                ".TP\n\\fB{}\\fR {}\n\\&{}\n",
                in_roff(is_flag ? fmt::format("{}", fmt::join(flags_of(*option), ", ")) : option->get_name()),
                is_flag && option->get_items_expected_max() > 0 ? option->get_type_name() : "",
                in_roff(option->get_description()));
        }
    }
    return page +
           ".SH EXIT STATUS\n0 when done, 2 for bad input or usage, and 1 for any other failure.\n"
           ".SH ENVIRONMENT\n.TP\n.B TALUS_CACHE\nThe folder for measured choices and compiled kernels.\n"
           ".SH FILES\nUnder the prefix that talus is installed in:\n.TP\n.I share/doc/talus\nThe whole manual.\n"
           ".TP\n.I share/talus\nThe shipped scenes and problems, to copy and change, and the JSON Schema of scenes.\n";
}

std::string bash_completion_of(const CLI::App& app) {
    std::string names;
    std::string values;
    std::string words;
    for (const CLI::App* command : commands_of(app)) {
        names += command->get_name() + " ";
        std::string flags;
        for (const CLI::Option* option : command->get_options()) {
            for (const std::string& flag : flags_of(*option)) {
                flags += flag + " ";
                if (option->get_items_expected_max() > 0)
                    values +=
                        fmt::format("    '{} {}') words='{}' ;;\n", command->get_name(), flag, choices_of(*option));
            }
        }
        words += fmt::format("    '{0} -') words='{1}' ;;\n    '{0} '*) words='{2}' ;;\n", command->get_name(), flags,
                             names_for(*command));
    }
    return fmt::format(R"sh(_talus_complete() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}} words=''
    [[ $word == -* ]] && before=-
    case "${{COMP_WORDS[1]}} $before" in
{}{}    esac
    ((COMP_CWORD == 1)) && words='{}--help --version'
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o plusdirs -o default -F _talus_complete talus
)sh",
                       values, words, names);
}

std::string fish_completion_of(const CLI::App& app) {
    const auto quoted = [](const std::string& text) {
        return "'" + std::regex_replace(text, std::regex("'"), "\\'") + "'";
    };
    std::string lines;
    for (const CLI::App* command : commands_of(app)) {
        lines += fmt::format("complete -c talus -n __fish_use_subcommand -f -a {} -d {}\n", command->get_name(),
                             quoted(command->get_description()));
        const std::string start =
            fmt::format("complete -c talus -n '__fish_seen_subcommand_from {}'", command->get_name());
        lines += fmt::format("{} -a '{}'\n", start, names_for(*command));
        for (const CLI::Option* option : command->get_options()) {
            for (const std::string& name : option->get_lnames())
                lines += fmt::format("{} -l {}{} -d {}\n", start, name,
                                     option->get_items_expected_max() > 0 ? " -r -a '" + choices_of(*option) + "'" : "",
                                     quoted(option->get_description()));
        }
    }
    return lines;
}

std::string zsh_completion_of(const CLI::App& app) {
    return "#compdef talus\nautoload -Uz bashcompinit && bashcompinit\n" + bash_completion_of(app) +
           "_bash_complete -o default -F _talus_complete\n";
}

}  // namespace

void add_print(CLI::App& app) {
    const auto what = std::make_shared<std::string>();
    const auto out = std::make_shared<std::string>();
    CLI::App& print = *app.add_subcommand(
        "print", "Print the manual page, the completion for a shell, or the schema or keys of scenes");
    print.add_option("WHAT", *what, alternatives(printable_names))->required();
    add_output(print, "--out", *out, "The file to write; by default standard output", "FILE");
    print.callback([&app, what, out] {
        constexpr std::array makers{manual_of,
                                    bash_completion_of,
                                    zsh_completion_of,
                                    fish_completion_of,
                                    +[](const CLI::App&) { return scene_schema(); },
                                    +[](const CLI::App&) { return key_reference(); }};
        constexpr std::array kinds{&output_kinds::manual, &output_kinds::bash,   &output_kinds::zsh,
                                   &output_kinds::fish,   &output_kinds::schema, &output_kinds::keys};
        const std::size_t choice = choice_of("print", *what, printable_names);
        const std::string text = makers.at(choice)(app);
        if (out->empty()) return fmt::print("{}", text);
        Outputs().add("--out", *out, *kinds.at(choice));
        write_file(*out, text);
    });
}

}  // namespace talus
