// The flags of talus collide, and which of them go together.
#include <fmt/format.h>

#include "app/cli/collide.hpp"
#include "app/cli/flags.hpp"
#include "sim/io/tetrahedra_file.hpp"

namespace talus {
namespace {

constexpr std::array<std::string_view, 3> broad_method_names{"grid", "sweep", "tree"};
constexpr std::array<std::string_view, 3> volume_names{"aabb", "obb", "rss"};

// A kind of query: the flag that asks for it, its count of meshes, and the further flags that it takes.
struct Usage {
    std::string flag;
    std::size_t meshes;
    std::string usage;
    std::vector<std::string> takes;
};

void check_form(const CLI::App& command, const CollideOptions& options) {
    const std::vector<Usage> forms{
        {"--queries", 0, "--queries FILE", {}},
        {"--boxes", 0, "--boxes FILE.csv", {"--broad", "--pairs"}},
        {"--rays", 1, "A --rays FILE.csv", {}},
        {"--self", 1, "A --self", {"--to", "--pairs", "--view"}},
        {"--poses", 2, "A B --poses FILE.csv", {"--query", "--contacts", "--volume", "--view"}},
        {"--pose", 2, "A B", {"--contacts", "--volume", "--pairs", "--view"}}};
    const auto is_given = [&](const std::string& flag) { return command.count(flag) > 0; };
    const Usage& form =
        *std::find_if(forms.begin(), forms.end() - 1, [&](const Usage& each) { return is_given(each.flag); });
    const auto refuse_with = [&](const std::string& other, const std::vector<std::string>& flags) {
        for (const std::string& flag : flags) {
            if (is_given(flag)) throw BadInput({flag}, "it does not go with " + other, "leave it out");
        }
    };
    if (is_given("--to") && !options.self) throw BadInput({"--to"}, "it moves a mesh against itself", "add --self");
    if (is_given("--query") && !is_given("--poses"))
        throw BadInput({"--query"}, "it is for many poses", "add --poses FILE.csv");
    if (const std::size_t meshes = command.count("A") + command.count("B"); meshes != form.meshes) {
        throw BadInput({"talus collide"}, fmt::format("this query takes {} meshes, and has {}", form.meshes, meshes),
                       "write talus collide " + form.usage + (&form == &forms.back() ? ", or A --self" : ""));
    }
    for (const Usage& other : forms) {
        std::vector<std::string> flags = other.takes;
        flags.push_back(other.flag);
        std::erase_if(flags, [&](const std::string& flag) {
            return flag == form.flag || std::ranges::count(form.takes, flag) > 0;
        });
        refuse_with("talus collide " + form.usage, flags);
    }
    if (options.contacts) refuse_with("--contacts", {"--query"});
    if (options.view) refuse_with("--view", {"--json", "--query", "--contacts", "--pairs"});
    for (const char* flag : {"--screenshot", "--level", "--size", "--camera", "--zoom"}) {
        if (is_given(flag) && !options.view) throw BadInput({flag}, "it is for the window", "add --view");
    }
    for (const std::string& mesh : {options.a, options.b}) {
        if (names_tetrahedra(mesh) && !options.self)
            throw BadInput({mesh}, "tetrahedra are only set against themselves",
                           "use --self, or export the surface as STL, OBJ or PLY");
    }
}

}  // namespace

void add_collide(CLI::App& app, CollideOptions& options) {
    CLI::App& command = *app.add_subcommand(
        "collide", "Find where meshes intersect, how far apart they are, and when they first touch");
    command.add_option("A", options.a, "A mesh: STL, OBJ, PLY or DAE; with --self also tetrahedra of Medit or Gmsh");
    command.add_option("B", options.b, "A second mesh");
    add_read(command, "--pose", "x,y,z,qw,qx,qy,qz", "Turn B about its origin, and then shift it",
             [&options](const std::string& word) { options.pose = pose_in("--pose", word); });
    add_output(command, "--poses", options.poses, "Many poses of B, with those columns", "FILE.csv");
    add_named(command, "--query", pose_query_names, options.query, "What to find for each pose");
    add_named(command, "--contacts", contact_shape_names, options.contacts,
              "Up to four contacts, between hulls or distance fields");
    add_named(command, "--volume", volume_names, options.volume, "The hierarchy's bounding volume");
    command.add_flag("--self", options.self, "Set A against itself");
    add_output(command, "--to", options.to, "A with its vertices moved: find the first contact on the way", "A2");
    add_output(command, "--queries", options.queries, "Moving vertices and faces, or edges: whether each pair touches",
               "FILE");
    add_output(command, "--rays", options.rays, "Cast rays at A, with the columns x,y,z,dx,dy,dz", "FILE.csv");
    add_output(command, "--boxes", options.boxes, "Count the overlaps of boxes xmin,ymin,zmin,xmax,ymax,zmax",
               "FILE.csv");
    add_named(command, "--broad", broad_method_names, options.broad, "How boxes are searched");
    command.add_flag("--pairs", options.lists_pairs, "List the pairs of triangles or boxes too");
    add_place_flags(command, options.execution, "Where batches run");
    command.add_flag("--json", options.json, "Print one JSON object");
    command.add_flag("--view", options.view, "Show the meshes in a window, where B can be moved");
    add_whole(command, "--level", 0, deepest_level_shown, options.level, "Show this level of the hierarchies");
    add_camera_flags(command, options.window);
    add_output(command, "--screenshot", options.screenshot, "Save the window, and exit", "FILE.png");
    command.callback([&command, &options] {
        check_form(command, options);
        (options.view ? collide_in_window : collide_command)(options);
    });
}

}  // namespace talus
