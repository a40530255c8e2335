// The viewer: a window, what is open in it, and all that its keys and panels can do.
#pragma once

#include "app/viewer/capture.hpp"
#include "app/viewer/draw/picture.hpp"
#include "app/viewer/editor/editor.hpp"
#include "app/viewer/preferences.hpp"
#include "app/viewer/settings.hpp"
#include "app/viewer/source/comparison.hpp"
#include "app/viewer/source/live.hpp"
#include "app/viewer/source/playback.hpp"
#include "app/viewer/source/preview.hpp"
#include "app/viewer/ui/dialogs.hpp"
#include "app/viewer/ui/gallery.hpp"
#include "app/viewer/ui/plot.hpp"
#include "app/viewer/ui/window.hpp"

namespace talus {

struct Selection {
    std::string kind;
    std::uint32_t id = 0;
};

// A particle in the snapshot on show.
struct PickedParticle {
    const Frame* frame;
    std::size_t row;

    const Vec3& position() const { return frame->positions[row]; }
    // 0 for a field that the frame lacks.
    float value(FieldId field) const { return frame->find(field) != nullptr ? frame->find(field)[row] : 0; }
};

// A drag of the pointer that began in the picture.
struct Gesture {
    enum class Action { orbit, pan, hold, handle };

    Action action;
    int button;
    glm::dvec2 start;
    glm::dvec2 last;
    bool moved = false;
    Vec3 grip{};  // where the held thing was
};

// The right half of the window, where a second recording plays beside the first, seen from the same place.
struct SecondPane {
    std::string name;
    Picture picture;
    SnapshotPtr snapshot;
    bool has_new_scales = false;  // that the pictures do not show yet
};

struct Viewer {
    // An `exporting` viewer is hidden, draws finer and slower, and neither reads nor writes the preferences.
    Viewer(ViewSettings settings, bool exporting);

    // A scene file, a shipped scene or a recording. These throw BadInput, and then keep what was open.
    void open(const std::string& new_name, LiveSettings new_settings);
    // One, or two to play side by side.
    void open_recordings(const std::vector<std::string>& names);
    void start_run(const LiveSettings& new_settings);
    // In place of the source. The camera stays if the scene is much the same.
    void show(std::unique_ptr<Source> opened, const std::string& new_name);
    // So that the next source is framed anew.
    void forget_view();

    // Takes input and draws. An exporting viewer leaves the frame in the back buffer, to be read.
    void draw_frame();
    // Whether the frame just drawn shows all that has been asked for.
    bool settled() const;
    Image whole_window() const;
    Image picture_alone() const;

    // Runs an action of the user's; what it throws is shown in the window.
    void attempt(const Action& action);
    // At the start of the next frame, since it replaces what the panels are being drawn from.
    void later(Action action) { waiting_.push_back(std::move(action)); }
    void say(std::string text, bool is_error = false);
    bool has_dialog() const { return question || file_dialog; }
    int panes() const { return second ? 2 : 1; }

    void frame_all();
    void set_cut(bool on, int axis);
    // Pixels count from the picture's corner. Selects what is there, or nothing.
    std::optional<PickedParticle> select_at(const glm::dvec2& pixel);
    std::optional<PickedParticle> selected() const;
    void toggle_recording();
    void toggle_video();
    void finish_video();
    void toggle_comparison();
    void start_comparison();
    void save_comparison(const Results& results, const Link& link);

    ViewSettings settings;
    bool exporting;
    Preferences preferences;
    Window window;
    Picture picture;
    std::optional<SecondPane> second;

    std::string name;
    LiveSettings live_settings;   // what the next scene is opened with
    LiveSettings scene_settings;  // what the live scene was opened with
    std::unique_ptr<Source> source;
    double shown_since = 0;
    Live* live = nullptr;  // one of these is the source
    Playback* playback = nullptr;
    Preview* preview = nullptr;
    std::optional<Editor> editor;          // with a preview, or with a run of its scene
    std::optional<Comparison> comparison;  // of the live scene
    SnapshotPtr snapshot;
    Box contents = Box::none();  // when last framed

    Look look;
    Camera camera;        // its size is that of one pane
    glm::dvec2 corner{};  // of the picture in the window
    std::optional<Selection> selection;
    std::optional<Gesture> gesture;
    std::optional<std::vector<Vec3>> ruler;  // its ends so far, while it is out
    std::optional<Question> question;
    std::optional<FileDialog> file_dialog;
    std::filesystem::path last_folder = ".";
    Gallery gallery;
    PlotMarks plot_marks;
    bool show_panels;
    bool show_comparison = false;
    bool show_help = false;
    bool show_gallery = true;
    bool wants_screenshot = false;
    std::optional<Video> video;
    std::string message;
    bool message_is_error = false;
    double message_until = 0;

private:
    std::pair<glm::ivec2, glm::ivec2> picture_corners() const;
    Box contents_now() const;
    bool is_drawing() const;
    void take_snapshot();
    void frame_new_scene();
    bool draw_pictures();
    void save_pictures(bool redrawn);
    void keep_preferences();

    std::vector<Action> waiting_;
    Preferences saved_preferences_;
    std::optional<std::pair<int, std::shared_ptr<const Scene>>>
        framed_;  // the start of a run, or the scene of a preview
    int quiet_frames_ = 0;
    std::optional<std::int64_t> filmed_step_;
};

// In ui/.
void handle_event(Viewer& viewer, const Event& event);
// Also sets the picture's corner and size to the space that the panels leave.
void draw_panels(Viewer& viewer);
void draw_side_panel(Viewer& viewer);
void draw_selected_particle(const Viewer& viewer);
void draw_look_controls(Viewer& viewer);
void press_look_key(Viewer& viewer, int key);
void draw_live_controls(Viewer& viewer, Live& live, const Scene& scene);
// Of what is where the gesture starts. False if that cannot be dragged.
bool take_hold(Viewer& viewer, Gesture& gesture);
void move_hold(Viewer& viewer, const Gesture& gesture);
void let_go(Viewer& viewer);
void throw_at(Viewer& viewer, const glm::dvec2& pixel);
void toggle_ruler(Viewer& viewer);
void place_ruler(Viewer& viewer, const glm::dvec2& pixel, bool in_second);
void draw_ruler(const Viewer& viewer, const glm::dvec2& corner);
void draw_timeline(const LiveStatus& status);
void draw_probes(Viewer& viewer);
void draw_comparison(Viewer& viewer, Comparison& comparison);
void draw_overlay(Viewer& viewer);
void draw_help(const Viewer& viewer);
// The state as JSON, for tests that drive the window.
void write_status(const Viewer& viewer, const std::string& path);

}  // namespace talus
