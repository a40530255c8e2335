// The values of the particle, the body or the vertex that was clicked.
#include <fmt/format.h>

#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

void particle_rows(const Viewer& viewer, const Selection& selection) {
    const auto particle = viewer.selected();
    text(fmt::format("{} {}{}", selection.kind, selection.id, particle ? "" : " is not in the world"));
    if (!particle) return;
    const auto row = [](std::string_view name, const std::string& value) {
        ImGui::TextDisabled("%s", std::string(name).c_str());
        ImGui::SameLine(
            std::max(static_cast<float>(5 * em()), ImGui::GetItemRectSize().x + static_cast<float>(1.2 * em())));
        text(value);
    };
    row("position", fmt::format("{:.4g} m", fmt::join(particle->position(), ", ")));
    const Scene& scene = *viewer.snapshot->scene;
    const bool fluid = selection.kind == "fluid";
    const std::size_t materials = fluid ? scene.fluids.size() : selection.kind == "cloth" ? 0 : scene.materials.size();
    for (const Field& field : particle->frame->fields) {
        const FieldKind& kind = kind_of(field.id);
        const auto values = std::span(field.values).subspan(particle->row * kind.components(), kind.components());
        const bool named = field.id == FieldId::material && values[0] >= 0 && values[0] < static_cast<float>(materials);
        if (named) {
            const auto index = static_cast<std::size_t>(values[0]);
            row(kind.name, fluid ? fluid_name(scene.fluids, index) : scene.materials[index].name);
        } else if (field.id != FieldId::material || selection.kind != "cloth") {
            row(kind.name, kind.whole && field.id != FieldId::material
                               ? (values[0] != 0 ? "yes" : "no")
                               : fmt::format("{:.3g} {}", fmt::join(values, ", "), kind.unit));
        }
    }
}

}  // namespace

void draw_selected_particle(const Viewer& viewer) {
    if (!viewer.selection) return;
    ImGui::SetNextWindowPos(im(viewer.corner + glm::dvec2(1, 2.6) * em()));
    ImGui::SetNextWindowSize({static_cast<float>(23 * em()), 0});
    ImGui::SetNextWindowBgAlpha(0.85F);
    ImGui::Begin("particle", nullptr, fixed_window | ImGuiWindowFlags_NoInputs | ImGuiWindowFlags_NoFocusOnAppearing);
    particle_rows(viewer, *viewer.selection);
    ImGui::End();
}

}  // namespace talus
