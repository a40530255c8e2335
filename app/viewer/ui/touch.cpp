// Dragging and throwing in a live run.
#include "app/viewer/source/throwing.hpp"
#include "app/viewer/viewer.hpp"

namespace talus {

bool take_hold(Viewer& viewer, Gesture& gesture) {
    const auto particle = viewer.select_at(gesture.start);
    const bool solid = particle && (particle->frame->kind == "body" || particle->frame->kind == "cloth");
    if (!particle || (!solid && particle->value(FieldId::large) == 0) || particle->value(FieldId::fixed) != 0) {
        viewer.say("Only a boulder, a body or a cloth that is not fixed can be dragged");
        return false;
    }
    gesture.action = Gesture::Action::hold;
    gesture.grip = particle->position();
    viewer.live->set_playing(true);
    return true;
}

void move_hold(Viewer& viewer, const Gesture& gesture) {
    const Camera& camera = viewer.camera;
    if (viewer.selection) {
        const Vec3 target = gesture.grip + camera.point_beside(gesture.grip, gesture.last) -
                            camera.point_beside(gesture.grip, gesture.start);
        viewer.live->hold(Pull{viewer.selection->id, target});
    }
}

void let_go(Viewer& viewer) { viewer.live->hold(std::nullopt); }

void throw_at(Viewer& viewer, const glm::dvec2& pixel) {
    if (viewer.live == nullptr || !viewer.snapshot) return;
    const Ray ray = viewer.camera.ray_through(pixel);
    const auto picked = viewer.picture.first_hit(*viewer.snapshot, ray, viewer.look);
    const Vec3 target = picked ? ray.at(picked->hit.distance) : viewer.camera.point_beside(viewer.camera.target, pixel);
    viewer.live->change(
        [target, direction = ray.direction](Engine& engine) { throw_boulder_at(engine, target, direction); });
}

}  // namespace talus
