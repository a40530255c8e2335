#include "app/viewer/collide/collision_viewer.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/core.h>

namespace talus {

CollisionViewer::CollisionViewer(Study& study, std::array<std::string, 2> names, const ViewSettings& settings,
                                 bool visible)
    : OrbitWindow("collide", settings, visible), study_(study), names_(std::move(names)) {}

bool CollisionViewer::update() {
    if (wanted_) study_.move_to(*std::exchange(wanted_, std::nullopt));
    return false;
}

void CollisionViewer::draw_meshes() {
    draw_points();
    drawing_.draw(study_, look, camera_);
}

bool CollisionViewer::grabs(int modifiers, bool plain) {
    drag_shifts_ = plain;
    return study_.is_pair() && (modifiers & GLFW_MOD_CONTROL) != 0;
}

void CollisionViewer::press_key(int key) {
    if (key == GLFW_KEY_UP || key == GLFW_KEY_DOWN)
        look.level = std::clamp(look.level + (key == GLFW_KEY_UP ? 1 : -1), -1, deepest_level_shown);
    if (key == GLFW_KEY_RIGHT || key == GLFW_KEY_LEFT) {
        const int way = key == GLFW_KEY_RIGHT ? 1 : -1;
        if (study_.is_pair()) go_to(index_ + way);
        if (study_.deforms()) study_.set_time(std::clamp(study_.time() + 0.02 * way, 0.0, 1.0));
    }
    if (key == GLFW_KEY_HOME && study_.is_pair()) go_to(index_);
    if (key == GLFW_KEY_SPACE && study_.is_pair()) separate();
    if (key == GLFW_KEY_X) look.see_through = !look.see_through;
}

void CollisionViewer::drag_grabbed(const glm::dvec2& from, const glm::dvec2& to) {
    const glm::dvec2 step = (to - from) / static_cast<double>(window_.scale());
    constexpr double turn_per_pixel = 0.008;
    const Pose pose = wanted_.value_or(study_.pose());
    const Vec3 middle = pose(study_.models()[1].mesh().bounds().centre());
    const Rotation turn = Rotation::about((camera_.up() * step.x + camera_.right() * step.y) * turn_per_pixel);
    const Pose shift{{}, camera_.point_beside(middle, to) - camera_.point_beside(middle, from)};
    wanted_ = (drag_shifts_ ? shift : Pose::turned_about(middle, turn)) * pose;
    message_.clear();
}

Box CollisionViewer::bounds() const {
    Box all = study_.bounds_of(0);
    const Box other = study_.bounds_of(study_.models().size() - 1);
    all.include(other.min);
    all.include(other.max);
    return all;
}

void CollisionViewer::separate() {
    const collide::Penetration found = study_.separate();
    message_ = fmt::format("Moved B by a depth of {:.6g}", found.depth);
}

void CollisionViewer::go_to(int index) {
    index_ = std::clamp(index, 0, static_cast<int>(study_.given_poses().size()) - 1);
    study_.move_to(study_.given_poses()[static_cast<std::size_t>(index_)]);
    message_.clear();
}

}  // namespace talus
