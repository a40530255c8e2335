#include "app/viewer/ui/window.hpp"

#include <epoxy/gl.h>
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/core.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <array>
#include <filesystem>
#include <utility>

namespace talus {
namespace {

std::string glfw_error() {
    const char* description = nullptr;
    glfwGetError(&description);
    return description != nullptr ? description : "no reason was given";
}

void add_font(float size, float density) {
    // Latin, Greek and Cyrillic for users' names, and the signs of units.
    static constexpr std::array<ImWchar, 9> letters{0x20, 0x17f, 0x370, 0x4ff, 0x2010, 0x2026, 0x2070, 0x208f, 0};
    ImGuiIO& io = ImGui::GetIO();
    io.FontGlobalScale = 1 / density;
    for (const char* folder : {"truetype/dejavu", "dejavu", "dejavu-sans-fonts", "TTF"}) {
        const std::string file = fmt::format("/usr/share/fonts/{}/DejaVuSans.ttf", folder);
        if (std::filesystem::exists(file) &&
            io.Fonts->AddFontFromFileTTF(file.c_str(), size * density, nullptr, letters.data()) != nullptr)
            return;
    }
    ImFontConfig config;
    config.SizePixels = std::round(0.87F * size * density);
    io.Fonts->AddFontDefault(&config);
}

}  // namespace

Window::Window(glm::ivec2 size, bool visible, glm::ivec2 usual) {
    if (glfwInit() == GLFW_FALSE) {
        throw std::runtime_error(
            fmt::format("there is no display to open a window on ({}); use talus run, which needs none, or "
                        "put xvfb-run before this command",
                        glfw_error()));
    }
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_VISIBLE, visible ? GLFW_TRUE : GLFW_FALSE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, size.x == 0 && usual.x == 0 ? GLFW_TRUE : GLFW_FALSE);
    if (size.x == 0) {
        size = usual.x == 0 ? glm::ivec2(1280, 800) : usual;
        const GLFWvidmode* screen =
            glfwGetPrimaryMonitor() != nullptr ? glfwGetVideoMode(glfwGetPrimaryMonitor()) : nullptr;
        if (screen != nullptr && visible) size = glm::min(size, {screen->width, screen->height});
    }
    window_ = glfwCreateWindow(size.x, size.y, "talus", nullptr, nullptr);
    if (window_ == nullptr) {
        const std::string cause = glfw_error();
        glfwTerminate();
        throw std::runtime_error(
            fmt::format("this display does not offer OpenGL 3.3 ({}); update the graphics driver, set "
                        "LIBGL_ALWAYS_SOFTWARE=1, or record with talus run --out and open that in ParaView",
                        cause));
    }
    glfwMakeContextCurrent(window_);
    glfwSwapInterval(1);
    listen();

    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window_, false);
    ImGui_ImplOpenGL3_Init("#version 330 core");
}

Window::~Window() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
    glfwTerminate();
}

void Window::listen() {
    static constexpr auto self = [](GLFWwindow* window) -> Window& {
        return *static_cast<Window*>(glfwGetWindowUserPointer(window));
    };
    static constexpr auto add = [](GLFWwindow* window, Event event) {
        if (event.type == Event::Type::move) self(window).pointer_ = event.pointer;
        event.pointer = self(window).pointer_;
        self(window).events_.push_back(std::move(event));
    };
    glfwSetWindowUserPointer(window_, this);
    glfwGetCursorPos(window_, &pointer_.x, &pointer_.y);
    glfwSetWindowFocusCallback(window_, ImGui_ImplGlfw_WindowFocusCallback);
    glfwSetCharCallback(window_, [](GLFWwindow* window, unsigned letter) {
        self(window).keystrokes_.push_back({[=] { ImGui_ImplGlfw_CharCallback(window, letter); }, false});
    });
    glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int scancode, int action, int modifiers) {
        // Letters and signs go by what is printed on the key, whatever the keyboard's layout.
        const char* name = key == GLFW_KEY_UNKNOWN ? nullptr : glfwGetKeyName(key, scancode);
        const char printed = name != nullptr ? name[0] : '\0';
        if (printed >= 'a' && printed <= 'z') key = GLFW_KEY_A + (printed - 'a');
        if (printed == '+' || printed == '-') key = printed == '+' ? GLFW_KEY_EQUAL : GLFW_KEY_MINUS;
        const bool repeats = key >= GLFW_KEY_RIGHT && key <= GLFW_KEY_UP;
        const bool acts = action == GLFW_PRESS || (action == GLFW_REPEAT && repeats);
        const Event event{Event::Type::key, {}, key, modifiers};
        // In a field, Ctrl S must wait for the letters before it.
        const bool waits = ImGui::GetIO().WantTextInput;
        if (acts && !waits) add(window, event);
        const auto deliver = [=] {
            ImGui_ImplGlfw_KeyCallback(window, key, scancode, action, modifiers);
            if (acts && waits) add(window, event);
        };
        const bool is_command = (key >= GLFW_KEY_ESCAPE && key <= GLFW_KEY_END) || key == GLFW_KEY_KP_ENTER ||
                                (modifiers & GLFW_MOD_CONTROL) != 0;
        if (action != GLFW_REPEAT) self(window).keystrokes_.push_back({deliver, is_command});
    });
    glfwSetMouseButtonCallback(window_, [](GLFWwindow* window, int button, int action, int modifiers) {
        ImGui_ImplGlfw_MouseButtonCallback(window, button, action, modifiers);
        add(window, {action == GLFW_PRESS ? Event::Type::press : Event::Type::release, {}, button, modifiers});
    });
    glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) {
        add(window, {Event::Type::move, {x, y}});
    });
    glfwSetScrollCallback(window_, [](GLFWwindow* window, double x, double y) {
        ImGui_ImplGlfw_ScrollCallback(window, x, y);
        add(window, {Event::Type::scroll, {}, 0, 0, y});
    });
    glfwSetDropCallback(window_, [](GLFWwindow* window, int count, const char** paths) {
        add(window, {Event::Type::drop, {}, 0, 0, 0, {paths, paths + count}});
    });
    glfwSetWindowCloseCallback(window_, [](GLFWwindow* window) { add(window, {Event::Type::close, {}}); });
}

// The window may have been moved to another screen.
void Window::follow_scale() {
    // Some window systems scale for us and give a larger framebuffer; others leave it all to us.
    float content_scale = 1;
    glfwGetWindowContentScale(window_, &content_scale, nullptr);
    const float density =
        std::max(std::round(4 * static_cast<float>(pixels().x) / static_cast<float>(size().x)) / 4, 1.0F);
    const float scale = std::max(content_scale / density, 1.0F) * text_scale_;
    if (scale == scale_ && density == density_) return;
    const bool has_fonts = scale_ > 0;
    scale_ = scale;
    density_ = density;
    ImGui::GetIO().Fonts->Clear();
    add_font(std::round(15 * scale_), density);
    style_panels();
    if (!has_fonts) return;
    ImGui_ImplOpenGL3_DestroyFontsTexture();
    ImGui_ImplOpenGL3_CreateFontsTexture();
}

void Window::style_panels() const {
    ImGuiStyle& style = ImGui::GetStyle() = {};
    ImGui::StyleColorsDark();
    style.WindowPadding = {12, 10};
    style.FramePadding = {7, 3};
    style.ItemSpacing = {6, 5};
    style.FrameRounding = style.GrabRounding = style.PopupRounding = 4;
    style.WindowBorderSize = 0;
    const auto paint = [&](const ImVec4& colour, std::initializer_list<ImGuiCol> parts) {
        for (const ImGuiCol part : parts) style.Colors[part] = colour;
    };
    paint({0.105F, 0.115F, 0.14F, 1}, {ImGuiCol_WindowBg});
    paint({0.13F, 0.143F, 0.175F, 1}, {ImGuiCol_PopupBg});
    paint({0.88F, 0.89F, 0.92F, 1}, {ImGuiCol_Text});
    paint({0.58F, 0.61F, 0.68F, 1}, {ImGuiCol_TextDisabled});
    paint({0.18F, 0.2F, 0.245F, 1}, {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Separator});
    paint({0.17F, 0.2F, 0.25F, 1}, {ImGuiCol_Header});
    paint({0.25F, 0.285F, 0.35F, 1}, {ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered});
    paint({0.31F, 0.36F, 0.45F, 1}, {ImGuiCol_FrameBgActive, ImGuiCol_ButtonActive, ImGuiCol_HeaderActive});
    paint({0.3F, 0.6F, 0.66F, 1}, {ImGuiCol_CheckMark, ImGuiCol_PlotHistogram});
    // The value is written over it.
    paint({0.2F, 0.43F, 0.49F, 1}, {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
    paint({0.03F, 0.035F, 0.05F, 0.5F}, {ImGuiCol_ModalWindowDimBg});
    style.IndentSpacing = 10;
    style.ScaleAllSizes(scale_);
}

// Dear ImGui sees only which keys are down at each frame. So that a slow frame loses none, and keeps their order, a
// command gets a frame to itself.
void Window::deliver_keystrokes() {
    for (bool is_first = true; !keystrokes_.empty(); is_first = false) {
        const bool is_command = keystrokes_.front().is_command;
        if (is_command && !is_first) return;
        keystrokes_.front().deliver();
        keystrokes_.pop_front();
        if (is_command) return;
    }
}

std::vector<Event> Window::begin_frame(double seconds) {
    if (events_.empty() && !has_keystrokes() && seconds > 0) {
        glfwWaitEventsTimeout(seconds);
    } else {
        glfwPollEvents();
    }
    deliver_keystrokes();
    follow_scale();
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    // The back end forgets the pointer in a window that does not have the keyboard.
    ImGui::GetIO().MousePos = {static_cast<float>(pointer_.x), static_cast<float>(pointer_.y)};
    ImGui::NewFrame();
    return std::exchange(events_, {});
}

void Window::draw_panels() {
    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void Window::show_frame() { glfwSwapBuffers(window_); }
bool Window::closing() const { return glfwWindowShouldClose(window_) == GLFW_TRUE; }

void Window::stay_open() { glfwSetWindowShouldClose(window_, GLFW_FALSE); }

void Window::close() {
    glfwSetWindowShouldClose(window_, GLFW_TRUE);
    glfwHideWindow(window_);
}

void Window::set_title(const std::string& title) {
    if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_, title.c_str());
}

glm::ivec2 Window::size() const {
    glm::ivec2 size{};
    glfwGetWindowSize(window_, &size.x, &size.y);
    return glm::max(size, 1);
}

glm::ivec2 Window::pixels() const {
    glm::ivec2 size{};
    glfwGetFramebufferSize(window_, &size.x, &size.y);
    return glm::max(size, 1);
}

}  // namespace talus
