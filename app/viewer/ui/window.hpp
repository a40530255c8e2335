// The window, its OpenGL 3.3 context and Dear ImGui, with the user's input as a list of events.
#pragma once

#include <deque>
#include <functional>
#include <glm/glm.hpp>
#include <string>
#include <vector>

struct GLFWwindow;

namespace talus {

// Places are in the units of the window system, as Dear ImGui's are.
struct Event {
    enum class Type { key, press, release, move, scroll, drop, close };

    Type type;
    glm::dvec2 pointer;
    int code = 0;  // GLFW's number of the key or button
    int modifiers = 0;
    double amount = 0;
    std::vector<std::string> paths = {};
};

class Window {
public:
    // A zero size is the `usual` one, or else one that suits the screen. Throws, with what to do, where no such window
    // can be had.
    Window(glm::ivec2 size, bool visible, glm::ivec2 usual = {});
    ~Window();
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    // Waits up to `seconds` for input, and starts a Dear ImGui frame.
    std::vector<Event> begin_frame(double seconds);
    // Draws the panels over what is in the framebuffer.
    static void draw_panels();
    void show_frame();

    // Whether some have not been taken yet.
    bool has_keystrokes() const { return !keystrokes_.empty(); }
    bool closing() const;
    // Takes back the closing that a close event reports.
    void stay_open();
    void close();
    void set_title(const std::string& title);

    // On top of the screen's own scale, from the next frame on.
    void set_text_scale(float scale) { text_scale_ = scale; }

    glm::ivec2 size() const;
    glm::ivec2 pixels() const;
    // Of text and panels: 2 on a screen of double density whose window system does not scale by itself.
    float scale() const { return scale_; }

private:
    // A key or a letter that Dear ImGui has yet to hear of.
    struct Keystroke {
        std::function<void()> deliver;
        bool is_command;  // it acts by being down, unlike a letter
    };

    void deliver_keystrokes();
    void listen();
    void follow_scale();
    void style_panels() const;

    GLFWwindow* window_ = nullptr;
    std::vector<Event> events_;
    std::deque<Keystroke> keystrokes_;
    glm::dvec2 pointer_{-1, -1};
    std::string title_;
    float text_scale_ = 1;
    float scale_ = 0;
    float density_ = 0;
};

}  // namespace talus
