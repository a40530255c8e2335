// The command lines of talus export and talus surface.
#include "app/cli/flags.hpp"
#include "sim/engine/recording/state_file.hpp"

namespace talus {
namespace {

void add_mesh_flags(CLI::App& command, MeshOptions& options) {
    add_amount(command, "--cell", 0.25, 1, "spacings", 1, options.cell,
               "About the size of a triangle on fluids, continua and envelopes");
    add_whole(command, "--detail", 0, 5, options.detail,
              "A sphere has 20 triangles, times 4 for each of these; by default 1 to 3, by their number");
    command.add_flag("--envelope", options.envelope, "One surface around the grains, in place of their spheres");
}

}  // namespace

void add_export(CLI::App& app, ExportOptions& options) {
    CLI::App& command = *app.add_subcommand("export", "Write one frame of a recording for other programs");
    command.add_option("RECORDING", options.recording, "The folder that run --out wrote")->required();
    add_whole(command, "--frame", -1e15, 1e15, options.frame,
              "Its number from 0, or from -1 at the end; by default the last");
    command
        .add_option("--kind", options.kind,
                    "What to write: grain, fluid, body, cloth, continuum, surface, member, wall or contact; by default "
                    "the first that there is")
        ->type_name("NAME");
    add_output(command, "--out", options.out,
               "A file that ends in " + alternatives(state_endings) + "; by default CSV on standard output", "FILE");
    command.add_flag("--mesh", options.as_mesh, "Write triangles in place of points, into a .ply or .obj file");
    add_mesh_flags(command, options.mesh);
    command.callback([&options] { export_command(options); });
}

void add_surface(CLI::App& app, SurfaceOptions& options) {
    CLI::App& command =
        *app.add_subcommand("surface", "Turn the matter of a recording's frames into meshes, for Blender");
    command.add_option("RECORDING", options.recording, "The folder that run --out wrote")->required();
    add_output(command, "--out", options.out, "The folder for the meshes", "DIR");
    command.get_option("--out")->required();
    add_whole(command, "--frame", -1e15, 1e15, options.frame,
              "One frame, from 0, or from -1 at the end; by default all");
    command
        .add_option("--kind", options.kinds,
                    "Some of grain, fluid, body, cloth, continuum and wall, or all; by default the fluid, or all if "
                    "there is none")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("NAMES");
    command.add_option("--fluid", options.fluid, "One fluid of the scene; by default all together")
        ->type_name("NAME|INDEX");
    add_named(command, "--format", surface_format_names, options.format, "Of the meshes");
    add_mesh_flags(command, options.mesh);
    command.add_flag("--json", options.json, "Print one JSON object");
    command.add_flag("--quiet", options.quiet, "Show no progress");
    command.callback([&options] { surface_command(options); });
}

}  // namespace talus
