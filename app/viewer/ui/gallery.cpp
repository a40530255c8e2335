#include "app/viewer/ui/gallery.hpp"

#include <stb_image.h>

#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"
#include "sim/core/words.hpp"
#include "sim/io/files.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

constexpr double picture_aspect = 1.6;

// The comment that a scene file opens with.
std::string summary_of(std::string_view scene) {
    std::string summary;
    for (std::size_t end = 0; scene.starts_with("# ") && (end = scene.find('\n')) != std::string_view::npos;
         scene.remove_prefix(end + 1)) {
        summary += scene.substr(1, end - 1);
    }
    return std::string(trimmed(summary));
}

void open_later(Viewer& viewer, std::string name) {
    viewer.later([&viewer, name = std::move(name)] { take_file(viewer, name); });
}

void draw_recent(Viewer& viewer) {
    bool has_heading = false;
    for (const std::string& file : viewer.preferences.recent) {
        if (!path_exists(file)) continue;
        if (!std::exchange(has_heading, true)) faint_text("Recent");
        const std::string name = std::filesystem::path(file).filename().string();
        if (row_of_list("Recent " + file, name, false)) open_later(viewer, file);
        tooltip(file);
    }
}

}  // namespace

GLuint Gallery::picture_of(std::string_view scene) {
    const auto [known, is_new] = textures_.try_emplace(scene);
    const auto file = std::ranges::find(gallery_pictures(), std::string(scene) + ".jpg", &EmbeddedFile::name);
    if (!is_new || file == gallery_pictures().end()) return known->second;
    glm::ivec2 size{};
    const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
        stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(file->text.data()), static_cast<int>(file->text.size()),
                              &size.x, &size.y, nullptr, 4),
        stbi_image_free);
    glGenTextures(1, &known->second);
    glBindTexture(GL_TEXTURE_2D, known->second);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size.x, size.y, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels.get());
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glGenerateMipmap(GL_TEXTURE_2D);
    return known->second;
}

void Gallery::draw_unsaved(Viewer& viewer) {
    if (!unsaved_) unsaved_ = left_unsaved();
    std::erase_if(*unsaved_, [](const LeftUnsaved& left) { return !path_exists(left.copy); });
    if (!unsaved_->empty()) coloured_text(accent_colour, "Edits that were not saved");
    for (const LeftUnsaved& left : *unsaved_) {
        const std::string name = left.document.file().filename().string();
        ImGui::PushID(left.copy.c_str());
        if (row_of_list("Recover " + name, name, false)) {
            viewer.later([&viewer, left] {
                after_saving(viewer, [&viewer, left] {
                    open_document(viewer, left.document);
                    remove_unsaved(left.copy);
                });
            });
        }
        tooltip(left.document.file().string());
        ImGui::PopID();
    }
}

void Gallery::draw_card(Viewer& viewer, const EmbeddedFile& scene, double width) {
    const std::string name(scene.name);
    const glm::dvec2 at = wide(ImGui::GetCursorScreenPos());
    const glm::dvec2 picture(width, width / picture_aspect);
    const glm::dvec2 size = picture + glm::dvec2(0, 4.9 * em());
    if (noted(name, ImGui::InvisibleButton(name.c_str(), im(size)))) open_later(viewer, name);
    if (!ImGui::IsItemVisible()) return;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(im(at), im(at + size),
                       ImGui::GetColorU32(ImGui::IsItemHovered() ? ImGuiCol_ButtonHovered : ImGuiCol_Header));
    if (const GLuint texture = picture_of(scene.name); texture != 0)
        list.AddImage(reinterpret_cast<ImTextureID>(std::uintptr_t{texture}), im(at), im(at + picture));
    const glm::dvec2 words = at + glm::dvec2(0.5 * em(), picture.y + 0.4 * em());
    put_text(list, words, {0, 0}, text_colour, name);
    const std::string summary = summary_of(scene.text);
    const auto small = static_cast<float>(0.9 * em());
    list.PushClipRect(im(at), im(words + glm::dvec2(width, 1.3 * em() + 3 * small)), true);
    list.AddText(ImGui::GetFont(), small, im(glm::round(words + glm::dvec2(0, 1.3 * em()))), faint_colour,
                 summary.c_str(), nullptr, static_cast<float>(width - em()));
    list.PopClipRect();
    tooltip(summary);
}

void Gallery::draw(Viewer& viewer) {
    const glm::dvec2 whole = wide(ImGui::GetIO().DisplaySize);
    const double side = std::floor(std::min(15 * em(), whole.x / 3));
    panel("start", {0, 0}, {side, whole.y}, [&] {
        text("talus");
        if (marked_button("New scene", 1, true, true)) viewer.later([&viewer] { new_scene(viewer); });
        if (button("Start from a mesh", 1, true)) {
            viewer.later([&viewer] {
                after_saving(viewer, [&viewer] {
                    open_document(viewer, SceneDocument::blank());
                    browse_for_mesh(viewer);
                });
            });
        }
        if (button("Open a file", 1, true)) browse_to_open(viewer);
        if (viewer.source && button("Back", 1, true)) viewer.show_gallery = false;
        faint_text("Or drop a scene, a recording or a mesh on the window.");
        ImGui::Separator();
        draw_unsaved(viewer);
        draw_recent(viewer);
    });
    ImGui::PushStyleColor(ImGuiCol_WindowBg, well_colour);
    panel("gallery", {side, 0}, {whole.x - side, whole.y}, [&] {
        const double gap = std::round(0.7 * em());
        const double room = ImGui::GetContentRegionAvail().x + gap;
        const int columns = std::max(static_cast<int>(room / (16 * em())), 1);
        ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, im(glm::dvec2(gap)));
        for (int number = 0; const EmbeddedFile& scene : shipped_scenes()) {
            if (number++ % columns != 0) ImGui::SameLine();
            draw_card(viewer, scene, std::max(std::floor(room / columns - gap), 1.0));
        }
        ImGui::PopStyleVar();
    });
    ImGui::PopStyleColor();
}

}  // namespace talus
