// Dragging and throwing in a live run.
#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

std::optional<Vec3> point_under(const Viewer& viewer, const glm::dvec2& pixel) {
    return viewer.picture.point_hit(*viewer.snapshot, viewer.camera.ray_through(pixel), viewer.look);
}

}  // namespace

bool take_hold(Viewer& viewer, Gesture& gesture) {
    const auto particle = viewer.select_at(gesture.start);
    if (!particle || particle->value(FieldId::fixed) != 0) {
        viewer.say(particle ? "That is fixed, and cannot be dragged" : "There is nothing to drag there");
        return false;
    }
    gesture.action = Gesture::Action::hold;
    gesture.grip = point_under(viewer, gesture.start).value_or(particle->position());
    viewer.live->take_hold({particle->frame->kind, particle->frame->ids[particle->row],
                            viewer.snapshot->scene->world.separation(gesture.grip, particle->position())});
    viewer.live->set_playing(true);
    return true;
}

void move_hold(Viewer& viewer, const Gesture& gesture) {
    const Camera& camera = viewer.camera;
    if (viewer.live == nullptr) return;
    viewer.live->move_hand(gesture.grip + camera.point_beside(gesture.grip, gesture.last) -
                           camera.point_beside(gesture.grip, gesture.start));
}

void let_go(Viewer& viewer) {
    if (viewer.live != nullptr) viewer.live->let_go();
}

void throw_at(Viewer& viewer, const glm::dvec2& pixel) {
    if (viewer.live == nullptr || !viewer.snapshot) return;
    const Camera& camera = viewer.camera;
    viewer.live->throw_ball(point_under(viewer, pixel).value_or(camera.point_beside(camera.target, pixel)),
                            camera.ray_through(pixel).direction);
}

}  // namespace talus
