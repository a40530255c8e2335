#include "app/viewer/viewer.hpp"

#include <fmt/core.h>
#include <imgui.h>

#include "app/report/page.hpp"
#include "sim/io/files.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

std::string stem_of(const std::string& name) {
    const std::filesystem::path path = (std::filesystem::absolute(name) / "").lexically_normal().parent_path();
    return path.extension() == ".pvd" ? path.parent_path().filename().string() : path.stem().string();
}

}  // namespace

Viewer::Viewer(ViewSettings settings, bool exporting)
    : settings(settings),
      exporting(exporting),
      window({settings.size[0], settings.size[1]}, !exporting),
      look(settings.look),
      show_panels(settings.panels) {
    if (settings.angles) camera.look_from(*settings.angles);
}

void Viewer::open(const std::string& new_name, LiveSettings new_settings) {
    std::unique_ptr<Source> opened;
    if (names_recording(new_name)) {
        opened = std::make_unique<Playback>(new_name, settings.cache_megabytes << 20U);
    } else {
        Notes repeated;
        new_settings.scene = new_name;
        new_settings.read_scene(repeated);
        opened = std::make_unique<Live>(new_settings);
        scene_settings_ = std::move(new_settings);
    }
    finish_video();
    comparison.reset();
    show_comparison = false;
    source = std::move(opened);
    live = dynamic_cast<Live*>(source.get());
    playback = dynamic_cast<Playback*>(source.get());
    name = new_name;
    snapshot.reset();
    selection.reset();
    gesture.reset();
    contents = Box::none();
    framed_loads = -1;
    show_chooser = false;
    picture.centre_on(contents, {});
}

void Viewer::open_another(const std::string& new_name) {
    open(new_name, live_settings);
    source->set_playing(true);
}

void Viewer::take_snapshot() {
    if (!source) return;
    snapshot = source->poll();
    const int loads = live != nullptr ? live->status().loads : 0;
    if (!snapshot || std::exchange(framed_loads, loads) == loads) return;
    // A reloaded scene keeps the camera, unless what was in view has gone elsewhere.
    const Box before = std::exchange(contents, contents_of(*snapshot));
    picture.centre_on(contents, snapshot->scene->world);
    if (before.is_none() ||
        length(before.min - contents.min) + length(before.max - contents.max) > length(before.size())) {
        if (!settings.angles && before.is_none()) camera.look_from(telling_angles(contents, *snapshot->scene));
        fit_in_view(*snapshot, camera);
        camera.distance /= settings.zoom;
    }
    place_cuts(std::exchange(settings.cuts, {}), contents, camera, look);
}

// In the framebuffer, whose rows count from the bottom.
std::pair<glm::ivec2, glm::ivec2> Viewer::picture_corners() const {
    const glm::dvec2 whole = window.pixels();
    const double density = ImGui::GetIO().DisplayFramebufferScale.x;
    const glm::ivec2 low(glm::round(glm::dvec2(corner.x * density, whole.y - (corner.y + camera.size.y) * density)));
    return {low, low + glm::max(glm::ivec2(glm::round(camera.size * density)), 1)};
}

void Viewer::draw_frame() {
    // With nothing moving, the window sleeps between looks at its source.
    constexpr int frames_to_rest = 3;
    // Steps of the live scene would spoil the comparison's timings.
    if (comparison && comparison->status().running() && source->playing()) comparison->cancel();
    const bool moving = source && (source->playing() || !settled());
    const double pause = exporting || quiet_frames_ < frames_to_rest ? 0 : moving ? 0.025 : 0.15;
    const std::vector<Event> events = window.begin_frame(pause);
    for (const Event& event : events) attempt([&] { handle_event(*this, event); });
    draw_panels(*this);
    if (playback == nullptr || !video || !picture.busy()) take_snapshot();  // a video misses no frame

    const auto [low, high] = picture_corners();
    const Effort effort = exporting ? Effort::finest : video || wants_screenshot ? Effort::full : Effort::paced;
    const bool redrawn = picture.update(snapshot, look, camera, high - low, effort);
    if (!settings.bare) draw_overlay(*this);
    glClearColor(0.1F, 0.11F, 0.14F, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    picture.present(low, high);
    Window::draw_panels();
    attempt([&] { save_pictures(redrawn); });

    window.set_title(name.empty() ? "talus" : "talus - " + name);
    quiet_frames_ = events.empty() && !ImGui::IsAnyItemActive() ? quiet_frames_ + 1 : 0;
    if (!exporting) window.show_frame();
}

bool Viewer::settled() const { return !source || (source->settled() && !picture.busy()); }

Image Viewer::whole_window() const { return read_pixels({0, 0}, window.pixels()); }

Image Viewer::picture_alone() const {
    const auto [low, high] = picture_corners();
    return read_pixels(low, high);
}

void Viewer::save_pictures(bool redrawn) {
    if (std::exchange(wants_screenshot, false)) {
        const std::string file = unused_name(name.empty() ? "talus" : stem_of(name), ".png");
        write_png(file, whole_window());
        say("Saved " + file);
    }
    if (!video || !snapshot || picture.busy()) return;
    if (std::exchange(filmed_step_, snapshot->step) == snapshot->step && !redrawn) return;
    const Image image = picture_alone();
    if (image.size != video->size()) return finish_video();
    try {
        video->add(image);
    } catch (...) {
        video.reset();
        throw;
    }
}

void Viewer::attempt(const std::function<void()>& action) {
    try {
        action();
    } catch (const std::exception& error) {
        say(error.what(), true);
    }
}

void Viewer::say(std::string text, bool is_error) {
    static_cast<void>(std::fputs(("talus: " + text + "\n").c_str(), stderr));  // the terminal may have closed
    message = std::move(text);
    message_is_error = is_error;
    message_until = ImGui::GetTime() + (is_error ? 12 : 4);
}

void Viewer::frame_all() {
    if (!snapshot) return;
    contents = contents_of(*snapshot);
    fit_in_view(*snapshot, camera);
}

// The plane starts in the middle, and hides the half that is nearer the eye.
void Viewer::set_cut(bool on, int axis) {
    const auto k = static_cast<std::size_t>(axis);
    look.cut = {on, axis, contents.is_none() ? 0 : contents.centre()[k], camera.forward()[k] < 0};
}

std::optional<PickedParticle> Viewer::select_at(const glm::dvec2& pixel) {
    selection.reset();
    const auto picked = snapshot ? picture.first_hit(*snapshot, camera.ray_through(pixel), look) : std::nullopt;
    if (!picked) return std::nullopt;
    const Frame& frame = snapshot->frames[picked->frame];
    selection = {frame.is_of_matter() ? frame.kind : "body", frame.ids[picked->hit.row]};
    return selected();
}

std::optional<PickedParticle> Viewer::selected() const {
    if (!selection || !snapshot) return std::nullopt;
    for (const Frame& frame : snapshot->frames) {
        const auto found = std::ranges::find(frame.ids, selection->id);
        if (frame.kind == selection->kind && found != frame.ids.end())
            return PickedParticle{&frame, static_cast<std::size_t>(found - frame.ids.begin())};
    }
    return std::nullopt;
}

void Viewer::toggle_recording() {
    if (live == nullptr) return;
    const std::string running = live->status().recording;
    const std::string folder = running.empty() ? unused_name(stem_of(name) + "-recording", "") : "";
    live->record(folder);
    say(running.empty() ? "Recording into " + folder : "The recording is in " + running);
}

void Viewer::toggle_comparison() {
    show_comparison = live != nullptr && !show_comparison;
    if (!show_comparison) return;
    if (!comparison || !comparison->status().error.empty()) start_comparison();
}

void Viewer::start_comparison() {
    if (live == nullptr) return;
    live->set_playing(false);
    comparison.emplace(scene_settings_);
}

void Viewer::save_comparison(const Results& results, const Link& link) {
    const std::string page = unused_name(stem_of(name) + "-comparison", ".html");
    const std::string file = unused_name(stem_of(name) + "-comparison", ".json");
    write_file(page, report_page({&results, 1}, link));
    write_file(file, results_to_json(results));
    say(fmt::format("Saved {} and {}", page, file));
}

void Viewer::toggle_video() {
    if (video || !source) return finish_video();
    const auto [low, high] = picture_corners();
    video.emplace(unused_name(stem_of(name), ".mp4"), high - low, settings.frames_per_second);
    filmed_step_.reset();
    message_until = 0;
    if (playback != nullptr) playback->skips = false;
}

void Viewer::finish_video() {
    if (!video) return;
    if (playback != nullptr) playback->skips = true;
    attempt([&] {
        video->finish();
        say(fmt::format("Saved {}, {} frames", video->path().string(), video->frames()));
    });
    video.reset();
}

}  // namespace talus
