// The flags of talus view that choose how the scene is shown.
#include "app/cli/flags.hpp"

namespace talus {

void add_look_flags(CLI::App& view, ViewSettings& window) {
    add_camera_flags(view, window);
    add_named(view, "--colour,--color", colouring_names, window.look.colouring, "Colour by");
    add_named(view, "--wall-colour,--wall-color", wall_colouring_names, window.look.wall_colouring, "Colour meshes");
    add_named(view, "--fluid", fluid_look_names, window.look.fluid, "Draw fluids as");
    add_read(view, "--clip", "x|y|z", "Hide the nearer half along an axis", [&](const std::string& word) {
        window.look.cut.axis =
            static_cast<int>(choice_of("--clip", word, std::array<std::string_view, 3>{"x", "y", "z"}));
        window.cut_in_middle = true;
    });
    view.add_flag("--chains", window.look.chains, "Show force chains");
    view.add_flag_callback(
        "--no-panels", [&] { window.panels = false; }, "Show the picture alone");
}

}  // namespace talus
