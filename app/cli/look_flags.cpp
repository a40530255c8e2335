// The flags of talus view that choose how the scene is shown.
#include "app/cli/flags.hpp"

namespace talus {
namespace {

// From a list such as x,z=0.1.
std::vector<CutRequest> cuts_in(const std::string& list) {
    std::vector<CutRequest> cuts;
    for (std::size_t first = 0, end = 0; first <= list.size(); first = end + 1) {
        end = std::min(list.find(',', first), list.size());
        const std::string word = list.substr(first, end - first);
        const std::size_t equals = word.find('=');
        CutRequest cut{static_cast<int>(
            choice_of("--clip", word.substr(0, equals), std::array<std::string_view, 3>{"x", "y", "z"}))};
        if (equals != std::string::npos) cut.at = parse_number(word.substr(equals + 1)).value_or(NAN);
        if (!std::isfinite(cut.at.value_or(0)) || std::ranges::count(cuts, cut.axis, &CutRequest::axis) > 0)
            throw BadInput({"--clip"}, "the value is " + in_quotes(list),
                           "name each axis once, alone or with a place in metres, such as x,z=0.1");
        cuts.push_back(cut);
    }
    return cuts;
}

}  // namespace

void add_look_flags(CLI::App& view, ViewSettings& window) {
    add_camera_flags(view, window);
    add_named(view, "--colour,--color", colouring_names, window.look.colouring, "Colour by");
    add_named(view, "--wall-colour,--wall-color", wall_colouring_names, window.look.wall_colouring, "Colour meshes");
    add_named(view, "--fluid", fluid_look_names, window.look.fluid, "Draw fluids as");
    add_named(view, "--continuum", continuum_look_names, window.look.continuum, "Draw continua as");
    add_named(view, "--meshes", wall_look_names, window.look.wall_look, "Draw meshes and cylinders");
    add_named(view, "--motion", motion_mark_names, window.look.motion, "Mark velocities with");
    add_read(view, "--clip", "AXIS[=AT],...", "Hide the nearer side of planes, such as y or x,z=0.1",
             [&](const std::string& word) { window.cuts = cuts_in(word); });
    view.add_flag("--chains", window.look.chains, "Show force chains");
    view.add_flag("--world-box", window.look.world_box, "Outline the world, its outlets and its absorbers");
    const auto add_switch_off = [&](const char* flag, bool& target, const char* help) {
        view.add_flag_callback(
            flag, [&target] { target = false; }, help);
    };
    add_switch_off("--no-shadows", window.look.shadows, "Cast no shadows");
    add_switch_off("--no-occlusion", window.look.occlusion, "Leave out ambient occlusion");
    add_switch_off("--no-walls", window.look.walls, "Hide the walls and the ground");
    add_switch_off("--no-panels", window.panels, "Show the picture alone");
    view.add_flag_callback(
        "--bare",
        [&] {
            window.bare = true;
            window.panels = false;
        },
        "Show the picture without panels, time, legends or axes");
}

}  // namespace talus
