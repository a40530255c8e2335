#include "app/viewer/draw/viewpoint.hpp"

#include "app/viewer/draw/camera.hpp"
#include "app/viewer/draw/sunlight.hpp"

namespace talus {

void Viewpoint::use(Program& program) const {
    // OpenGL need not know infinity.
    const Box shown = cuts.part_of(Box::about(origin, 1e30));
    program.use();
    program.set("view", view);
    program.set("projection", projection);
    program.set("shown_low", relative(shown.min, origin));
    program.set("shown_high", relative(shown.max, origin));
    glm::vec3 front(0);
    glm::vec3 stretch(1);
    if (sweep.stretch != 1) front[static_cast<int>(sweep.axis)] = static_cast<float>(sweep.front - origin[sweep.axis]);
    stretch[static_cast<int>(sweep.axis)] = static_cast<float>(sweep.stretch);
    program.set("sweep_front", front);
    program.set("sweep_stretch", stretch);
}

void Viewpoint::use_lit(Program& program) const {
    use(program);
    program.set("shadow_taps", shadow_taps);
    sun->shine_on(program, view);
}

}  // namespace talus
