// talus collide --view.
#include "app/cli/collide.hpp"

#ifdef TALUS_VIEWER

#include "app/viewer/collide/collision_viewer.hpp"
#include "sim/engine/execution.hpp"
#include "sim/engine/recording/outputs.hpp"
#include "sim/io/mesh_file.hpp"
#include "sim/io/query_files.hpp"

namespace talus {

void collide_in_window(const CollideOptions& options) {
    Outputs().add("--screenshot", options.screenshot, output_kinds::screenshot);
    // One query at a time is too little for a GPU.
    ExecutionRequest request = options.execution;
    if (request.mode == Mode::automatic && !asks_for_device(request)) request.mode = Mode::host;
    std::string device;
    const collide::Engine engine = collide::engine_for(for_queries(request), device);
    Study study = options.self ? Study(engine, read_moving_mesh(options.a, options.to))
                               : Study(engine, collide::Model(read_mesh(options.a), options.volume),
                                       collide::Model(read_mesh(options.b), options.volume),
                                       options.poses.empty() ? std::vector{options.pose} : read_poses(options.poses));
    CollisionViewer viewer(study, {options.a, options.b}, options.window, options.screenshot.empty());
    viewer.look.level = options.level;
    if (options.screenshot.empty()) return viewer.run();
    write_png(options.screenshot, viewer.picture());
}

}  // namespace talus

#else

#include "app/cli/commands.hpp"

void talus::collide_in_window(const CollideOptions& /*options*/) { view_command({}); }

#endif
