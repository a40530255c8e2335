#include "app/viewer/draw/spheres.hpp"

#include "app/viewer/draw/camera.hpp"

namespace talus {

std::vector<glm::vec4> sphere_records(const Subject& subject) {
    const Frame& frame = *subject.frame;
    const float* radius = frame.find(FieldId::radius);
    std::vector<glm::vec4> spheres(frame.ids.size());
    for (std::size_t i = 0; i < spheres.size(); ++i)
        spheres[i] = {relative(frame.positions[i], subject.origin), radius[i]};
    return spheres;
}

std::vector<Colour> colours_of(std::span<const float> values, const Legend& legend) {
    std::vector<Colour> palette;
    while (palette.size() < legend.categories.size()) palette.push_back(legend.colour_of(palette.size()));
    std::vector<Colour> colours(values.size());
    std::ranges::transform(values, colours.begin(), [&](float value) {
        return palette.empty()
                   ? legend.ramp(legend.share_of(value))
                   : palette[static_cast<std::size_t>(std::clamp(value, 0.0F, static_cast<float>(palette.size() - 1)))];
    });
    return colours;
}

Legend missing_legend(const std::string& what) { return {what + " was not recorded", "", 0, 0, false, {}}; }

Legend speed_legend(const Subject& subject) { return {speed_title, "m/s", 0, subject.top_speed, false, {}}; }

double top_speed_in(const Snapshot& snapshot, double last_top) {
    constexpr std::size_t most_sampled = 4096;
    // A body on a joint stands still but for rounding.
    float top = 1e-3F;
    for (const Frame& frame : snapshot.frames) {
        if (!frame.is_of_matter()) continue;
        std::vector<float> speeds;
        for (std::size_t i = 0; i < frame.ids.size(); i += frame.ids.size() / most_sampled + 1)
            speeds.push_back(static_cast<float>(length(frame.vector(FieldId::velocity, i))));
        top = std::max(top, nearly_highest(speeds));
    }
    return steady_top({&top, 1}, last_top);
}

Legend measure_speed(const Subject& subject, std::vector<float>& values) {
    const Frame& frame = *subject.frame;
    const float* velocity = frame.find(FieldId::velocity);
    if (velocity == nullptr && !values.empty()) return missing_legend("Velocity");
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = glm::length(glm::vec3(velocity[3 * i], velocity[3 * i + 1], velocity[3 * i + 2]));
    return speed_legend(subject);
}

Legend measure_field(const Frame& frame, FieldId field, const std::string& title, const Legend& last,
                     std::vector<float>& values) {
    const float* found = frame.find(field);
    if (found == nullptr && !values.empty()) return missing_legend(title);
    std::copy_n(found, values.size(), values.begin());
    return {title, std::string(kind_of(field).unit), 0, steady_top(values, last.title == title ? last.high : 0), false,
            {}};
}

Legend measure_radius(const Frame& frame, std::vector<float>& values) {
    std::copy_n(frame.find(FieldId::radius), values.size(), values.begin());
    const auto [low, high] = values.empty() ? std::ranges::minmax_result<float>{} : std::ranges::minmax(values);
    return {"Radius", "m", low, high, high > 3 * low, {}};
}

Legend measure_material(const Frame& frame, const Scene& scene, std::vector<float>& values) {
    const float* material = frame.find(FieldId::material);
    if (material == nullptr || scene.materials.empty()) return missing_legend("The material");
    std::copy_n(material, values.size(), values.begin());
    Legend legend{"Material", "", 0, 0, false, {}};
    for (const Material& each : scene.materials) legend.categories.push_back(each.name);
    return legend;
}

void draw_records(Program& program, const char* name, const RecordBuffer& records, const RecordBuffer& colours,
                  int vertices, const Viewpoint& viewpoint, const Look& look) {
    if (colours.count() == 0) return;
    viewpoint.use(program);
    program.set("radius_scale", static_cast<float>(look.radius_scale()));
    program.set("least_slope", viewpoint.pixel_slope * 0.75F);
    program.bind(name, records);
    program.bind("colours", colours);
    glDrawArrays(GL_TRIANGLES, 0, vertices * colours.count());
    if (!viewpoint.is_of_sun()) ++draw_counters().particle_draws;
}

}  // namespace talus
