// The panel that times the open scene in every variant.
#include <fmt/core.h>

#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

constexpr ImU32 compute_colour = IM_COL32(46, 140, 205, 255);
constexpr ImU32 transfer_colour = IM_COL32(230, 159, 0, 255);
constexpr ImU32 wait_colour = IM_COL32(105, 114, 128, 255);
constexpr ImU32 modelled_colour = IM_COL32(213, 94, 0, 255);

using Parts = std::initializer_list<std::pair<ImU32, double>>;

void legend(std::initializer_list<std::pair<ImU32, const char*>> keys) {
    for (const auto& [colour, name] : keys) {
        const glm::dvec2 at = wide(ImGui::GetCursorScreenPos());
        ImGui::GetWindowDrawList()->AddRectFilled(im(at + 0.15 * em()), im(at + 0.85 * em()), colour);
        ImGui::Dummy(im(glm::dvec2(0.6, 1) * em()));
        ImGui::SameLine();
        ImGui::TextDisabled("%s", name);
        ImGui::SameLine();
    }
    ImGui::NewLine();
}

// `longest` is the time that fills the width.
void bar(const std::string& name, Parts parts, double longest, const std::string& figure) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    glm::dvec2 at = wide(ImGui::GetCursorScreenPos());
    const double room = ImGui::GetContentRegionAvail().x - 21 * em();
    put_text(list, at, {0, 0}, text_colour, name);
    at.x += 12 * em();
    for (const auto& [colour, seconds] : parts) {
        const double width = std::max(seconds, 0.0) / longest * room;
        list.AddRectFilled(im(at), im(at + glm::dvec2(width, em())), colour);
        at.x += width;
    }
    put_text(list, at + glm::dvec2(0.5 * em(), 0), {0, 0}, text_colour, figure);
    ImGui::Dummy(im(glm::dvec2(1, em())));
}

void link_controls(Link& link) {
    const auto slider = [](const char* name, double& value, double unit, float least, float most, const char* format) {
        auto shown = static_cast<float>(value / unit);
        ImGui::SetNextItemWidth(static_cast<float>(11 * em()));
        if (noted(name, ImGui::SliderFloat(name, &shown, least, most, format,
                                           ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp)))
            value = shown * unit;
    };
    slider("Bandwidth", link.bytes_per_second, 1e9, 0.1F, 200, "%.1f GB/s");
    ImGui::SameLine();
    slider("Latency", link.latency, 1e-6, 0.1F, 1000, "%.1f µs");
}

void show_results(const Results& results, Link& link) {
    const std::span machines(&results, 1);
    text(verdict_of(machines));
    const auto variants = best_variants(results);
    const std::vector<Projection> projections = projections_of(results);
    double longest = results.variants[0].step.low;
    for (const VariantResult* variant : variants) longest = std::max(longest, variant->step.median);
    for (const Projection& each : projections) longest = std::max(longest, each.over(link));
    legend({{compute_colour, "compute"}, {transfer_colour, "transfer or map"}, {wait_colour, "wait"}});
    for (const VariantResult* each : variants) {
        bar(name_of(results, each->setup),
            {{compute_colour, each->compute}, {transfer_colour, each->transfer}, {wait_colour, each->wait}}, longest,
            time_text(each->step.median));
    }
    if (!projections.empty()) {
        ImGui::Separator();
        legend({{compute_colour, "in shared memory"}, {modelled_colour, "added by a PCIe link, modelled"}});
        for (const Projection& each : projections) {
            bar(each.name,
                {{compute_colour, each.in_shared_memory()},
                 {modelled_colour, each.over(link) - each.in_shared_memory()}},
                longest, time_text(each.over(link)) + ", modelled");
        }
        link_controls(link);
    }
    ImGui::Separator();
    for (const std::string& caution : cautions_of(machines)) faint_text(caution);
}

}  // namespace

void draw_comparison(Viewer& viewer, Comparison& comparison) {
    const Comparison::Status status = comparison.status();
    ImGui::SetNextWindowPos(im(viewer.corner + glm::dvec2(viewer.camera.size.x / 2, em())), ImGuiCond_Always,
                            {0.5F, 0});
    const auto width = static_cast<float>(42 * em());
    ImGui::SetNextWindowSizeConstraints({width, 0},
                                        {width, ImGui::GetIO().DisplaySize.y - static_cast<float>(2 * em())});
    ImGui::Begin("comparison", nullptr, fixed_window | ImGuiWindowFlags_AlwaysAutoResize);
    if (status.running()) {
        text("Timing the scene in every mode, with the simulation paused: " + status.stage);
        ImGui::ProgressBar(static_cast<float>(status.done), {-1, static_cast<float>(0.4 * em())}, "");
        if (noted("Cancel comparison", ImGui::Button("Cancel"))) comparison.cancel();
        ImGui::End();
        return;
    }
    if (status.results) {
        show_results(*status.results, comparison.link);
        if (noted("Save page", ImGui::Button("Save page")))
            viewer.attempt([&] { viewer.save_comparison(*status.results, comparison.link); });
        ImGui::SameLine();
    } else {
        text(status.error);
    }
    const bool again = noted("Run again", ImGui::Button("Run again"));
    ImGui::SameLine();
    if (noted("Close", ImGui::Button("Close"))) viewer.show_comparison = false;
    ImGui::End();
    if (again) viewer.start_comparison();
}

}  // namespace talus
