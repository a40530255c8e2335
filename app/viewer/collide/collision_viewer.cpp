#include "app/viewer/collide/collision_viewer.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/core.h>

#include "app/viewer/ui/widgets.hpp"

namespace talus {

CollisionViewer::CollisionViewer(Study& study, std::array<std::string, 2> names, const ViewSettings& settings,
                                 bool visible)
    : study_(study),
      names_(std::move(names)),
      window_({settings.size[0], settings.size[1]}, visible),
      first_zoom_(settings.zoom) {
    if (settings.angles) camera_.look_from(*settings.angles);
    window_.set_title("talus collide");
}

void CollisionViewer::run() {
    const char* status = std::getenv("TALUS_VIEW_STATUS");  // NOLINT(concurrency-mt-unsafe): nothing sets any
    while (!window_.closing()) {
        draw_frame(0.15);
        window_.show_frame();
        if (status != nullptr) write_status(status);
    }
}

Image CollisionViewer::picture() {
    // The panel finds its layout in the first frame.
    for (int frame = 0; frame < 2; ++frame) draw_frame(0);
    return read_pixels({0, 0}, window_.pixels());
}

void CollisionViewer::draw_frame(double pause) {
    const std::vector<Event> events = window_.begin_frame(pause);
    const glm::dvec2 whole = glm::max(wide(ImGui::GetIO().DisplaySize), 2.0);
    corner_ = {std::floor(std::min(20 * em(), whole.x / 2)), 0};
    camera_.size = whole - corner_;
    if (first_zoom_) {
        frame_all();
        camera_.distance /= *std::exchange(first_zoom_, std::nullopt);
    }
    try {
        for (const Event& event : events) handle(event);
        if (wanted_) study_.move_to(*std::exchange(wanted_, std::nullopt));
    } catch (const BadInput& error) {
        message_ = error.what();
    }
    control_places().clear();
    panel("side", {0, 0}, {corner_.x, whole.y}, [&] { draw_side(); });
    draw_points();

    const glm::ivec2 pixels = window_.pixels();
    const auto left = static_cast<int>(corner_.x * ImGui::GetIO().DisplayFramebufferScale.x);
    glViewport(left, 0, pixels.x - left, pixels.y);
    glClearColor(0.145F, 0.16F, 0.195F, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    drawing_.draw(study_, look, camera_);
    Window::draw_panels();
    if (!std::exchange(wants_screenshot_, false)) return;
    try {
        const std::string file = unused_name("collide", ".png");
        write_png(file, read_pixels({0, 0}, pixels));
        message_ = "Saved " + file;
    } catch (const std::exception& error) {
        message_ = error.what();
    }
}

void CollisionViewer::handle(const Event& event) {
    const glm::dvec2 pixel = event.pointer - corner_;
    const bool ours = pixel.x >= 0 && !ImGui::GetIO().WantCaptureMouse;
    if (event.type == Event::Type::key && !ImGui::GetIO().WantTextInput) press_key(event.code);
    if (event.type == Event::Type::scroll && ours) camera_.zoom_by_notches(event.amount, pixel);
    if (event.type == Event::Type::release) drag_ = Drag::none;
    if (event.type == Event::Type::move) drag_to(pixel);
    if (event.type != Event::Type::press || !ours) return;
    const bool plain = event.code == GLFW_MOUSE_BUTTON_LEFT && (event.modifiers & GLFW_MOD_SHIFT) == 0;
    const bool moves = study_.is_pair() && (event.modifiers & GLFW_MOD_CONTROL) != 0;
    drag_ = moves ? (plain ? Drag::shift : Drag::turn) : (plain ? Drag::orbit : Drag::pan);
    last_ = pixel;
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
    if (key == GLFW_KEY_F) frame_all();
    if (key == GLFW_KEY_S) wants_screenshot_ = true;
    if (key == GLFW_KEY_Q) window_.close();
}

void CollisionViewer::drag_to(const glm::dvec2& pixel) {
    const glm::dvec2 from = std::exchange(last_, pixel);
    const glm::dvec2 step = (pixel - from) / static_cast<double>(window_.scale());
    if (drag_ == Drag::orbit) camera_.orbit(step);
    if (drag_ == Drag::pan) camera_.pan(pixel - from);
    if (drag_ != Drag::shift && drag_ != Drag::turn) return;
    constexpr double turn_per_pixel = 0.008;
    const Pose pose = wanted_.value_or(study_.pose());
    const Vec3 middle = pose(study_.models()[1].mesh().bounds().centre());
    const Rotation turn = Rotation::about((camera_.up() * step.x + camera_.right() * step.y) * turn_per_pixel);
    const Pose shift{{}, camera_.point_beside(middle, pixel) - camera_.point_beside(middle, from)};
    wanted_ = (drag_ == Drag::shift ? shift : Pose::turned_about(middle, turn)) * pose;
    message_.clear();
}

void CollisionViewer::frame_all() {
    Box all = study_.bounds_of(0);
    const Box other = study_.bounds_of(study_.models().size() - 1);
    all.include(other.min);
    all.include(other.max);
    camera_.frame(all);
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
