#include "app/viewer/viewer.hpp"

#include <fmt/core.h>
#include <imgui.h>

#include "app/report/page.hpp"
#include "sim/io/files.hpp"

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
      preferences(exporting ? Preferences{} : Preferences::load()),
      window({settings.size[0], settings.size[1]}, !exporting, {preferences.size[0], preferences.size[1]}),
      look(settings.look),
      show_panels(settings.panels),
      saved_preferences_(preferences) {
    if (settings.angles) camera.look_from(*settings.angles);
}

void Viewer::open(const std::string& new_name, LiveSettings new_settings) {
    if (names_recording(new_name)) return open_recordings({new_name});
    new_settings.scene = new_name;
    start_run(new_settings);
    editor.reset();
    forget_view();
    if (std::error_code shipped; std::filesystem::is_regular_file(new_name, shipped)) preferences.add_recent(new_name);
}

void Viewer::open_recordings(const std::vector<std::string>& names) {
    show(std::make_unique<Playback>(names, settings.cache_megabytes << 20U), names[0]);
    if (names.size() > 1) second.emplace().name = names[1];
    editor.reset();
    forget_view();
    for (const std::string& each : names) preferences.add_recent(each);
}

void Viewer::start_run(const LiveSettings& new_settings) {
    Notes repeated;
    new_settings.read_scene(repeated);
    show(std::make_unique<Live>(new_settings), new_settings.scene);
    scene_settings = new_settings;
}

void Viewer::show(std::unique_ptr<Source> opened, const std::string& new_name) {
    finish_video();
    comparison.reset();
    show_comparison = false;
    source = std::move(opened);
    live = dynamic_cast<Live*>(source.get());
    playback = dynamic_cast<Playback*>(source.get());
    preview = dynamic_cast<Preview*>(source.get());
    name = new_name;
    shown_since = ImGui::GetTime();
    second.reset();
    snapshot.reset();
    selection.reset();
    gesture.reset();
    plot_marks = {};
    framed_.reset();
    show_gallery = false;
}

void Viewer::forget_view() {
    ruler.reset();
    contents = Box::none();
    picture.centre_on(contents, {});
}

void Viewer::take_snapshot() {
    if (!source) return;
    snapshot = source->poll();
    if (second) second->snapshot = playback->second();
}

Box Viewer::contents_now() const {
    Box box = contents_of(*snapshot);
    if (second && second->snapshot) grow(box, contents_of(*second->snapshot));
    return box;
}

// A scene that is reloaded or edited keeps the camera, unless what was in view has gone elsewhere.
void Viewer::frame_new_scene() {
    if (!snapshot || (editor && editor->drag)) return;
    const std::pair start(live != nullptr ? live->status().loads : 0, preview != nullptr ? snapshot->scene : nullptr);
    if (std::exchange(framed_, start) == start) return;
    const Box now = contents_now();
    picture.centre_on(now, snapshot->scene->world);
    if (second && second->snapshot) second->picture.centre_on(now, second->snapshot->scene->world);
    const double moved = length(contents.min - now.min) + length(contents.max - now.max);
    if (contents.is_none() || moved > (preview != nullptr ? 0.3 : 1) * length(contents.size())) {
        if (!settings.angles && contents.is_none()) camera.look_from(telling_angles(now, *snapshot->scene));
        frame_all();
        camera.distance /= settings.zoom;
    }
    place_cuts(std::exchange(settings.cuts, {}), contents, camera, look);
}

// In the framebuffer, whose rows count from the bottom.
std::pair<glm::ivec2, glm::ivec2> Viewer::picture_corners() const {
    const glm::dvec2 whole = window.pixels();
    const double density = ImGui::GetIO().DisplayFramebufferScale.x;
    const glm::ivec2 low(glm::round(glm::dvec2(corner.x * density, whole.y - (corner.y + camera.size.y) * density)));
    return {low, low + glm::max(glm::ivec2(glm::round(camera.size * density)), 1) * glm::ivec2(panes(), 1)};
}

// Returns whether anything was drawn anew.
bool Viewer::draw_pictures() {
    const auto [low, high] = picture_corners();
    const glm::ivec2 size = (high - low) / glm::ivec2(panes(), 1);
    const Drawing drawing = exporting ? Drawing::finest : video || wants_screenshot ? Drawing::full : Drawing::paced;
    bool redrawn = !show_gallery && picture.update(snapshot, look, camera, size, drawing);
    if (second && !show_gallery)
        redrawn = second->picture.update(second->snapshot, look, camera, size, drawing) || redrawn;
    if (second) {
        const bool has_new_scales = picture.share_scales_of(second->picture);
        second->has_new_scales = second->picture.share_scales_of(picture) || has_new_scales;
    }
    glClearColor(0.1F, 0.11F, 0.14F, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    if (show_gallery) return false;
    picture.present(low, low + size);
    if (second) second->picture.present(high - size, high);
    return redrawn;
}

void Viewer::keep_preferences() {
    if (exporting) return;
    if (settings.size[0] == 0) preferences.size = {window.size().x, window.size().y};
    window.set_text_scale(static_cast<float>(preferences.text_scale));
    if (!ImGui::IsAnyItemActive() && preferences != saved_preferences_) (saved_preferences_ = preferences).save();
}

void Viewer::draw_frame() {
    // With nothing moving, the window sleeps between looks at its source.
    constexpr int frames_to_rest = 3;
    // Steps of the live scene would spoil the comparison's timings.
    if (comparison && comparison->status().running() && source->playing()) comparison->cancel();
    const bool moving = source && (source->playing() || !settled());
    const double pause = exporting || quiet_frames_ < frames_to_rest ? 0 : moving ? 0.025 : 0.15;
    keep_preferences();
    const std::vector<Event> events = window.begin_frame(pause);
    const std::vector<Action> due = std::exchange(waiting_, {});
    for (const Action& action : due) attempt(action);
    for (const Event& event : events) attempt([&] { handle_event(*this, event); });
    if (playback == nullptr || !video || !is_drawing()) take_snapshot();  // a video misses no frame
    if (editor) attempt([&] { watch_document(*this); });
    draw_panels(*this);
    if (!show_gallery) frame_new_scene();
    const bool redrawn = draw_pictures();
    if (!settings.bare) draw_overlay(*this);
    Window::draw_panels();
    attempt([&] { save_pictures(redrawn); });

    window.set_title(name.empty() ? "talus" : "talus - " + name);
    const bool is_quiet =
        events.empty() && (due.empty() || has_dialog()) && (!ImGui::IsAnyItemActive() || ImGui::GetIO().WantTextInput);
    quiet_frames_ = is_quiet ? quiet_frames_ + 1 : 0;
    if (!exporting) window.show_frame();
}

bool Viewer::is_drawing() const {
    return !show_gallery && (picture.busy() || (second && (second->picture.busy() || second->has_new_scales)));
}

bool Viewer::settled() const {
    return (waiting_.empty() || has_dialog()) && !window.has_keystrokes() &&
           (!source || (source->settled() && !is_drawing()));
}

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
    if (!video || !snapshot || is_drawing()) return;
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

void Viewer::attempt(const Action& action) {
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
    contents = contents_now();
    second || preview != nullptr ? camera.frame(contents) : fit_in_view(*snapshot, camera);
    // Handles and outlines need room.
    if (preview != nullptr) camera.distance *= 1.1;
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
    comparison.emplace(scene_settings);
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
