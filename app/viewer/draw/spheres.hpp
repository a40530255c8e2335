// What the renderers of particles share: ray-cast spheres, their colours, and the legends that any kind can have.
#pragma once

#include "app/viewer/draw/renderer.hpp"

namespace talus {

inline constexpr const char* speed_title = "Speed";

// The centre and the radius of each particle.
std::vector<glm::vec4> sphere_records(const Subject& subject);
std::vector<Colour> colours_of(std::span<const float> values, const Legend& legend);

// These fill `values` with what each particle is coloured by, and return its legend.
Legend measure_speed(const Subject& subject, std::vector<float>& values);
Legend measure_field(const Frame& frame, FieldId field, const std::string& title, const Legend& last,
                     std::vector<float>& values);
Legend measure_radius(const Frame& frame, std::vector<float>& values);
Legend measure_material(const Frame& frame, const Scene& scene, std::vector<float>& values);
Legend speed_legend(const Subject& subject);
Legend missing_legend(const std::string& what);

// The top of a scale for the speeds of all kinds, which is steady as steady_top() is.
double top_speed_in(const Snapshot& snapshot, double last_top);

// With `vertices` for each colour. The program has the records under `name`.
void draw_records(Program& program, const char* name, const RecordBuffer& records, const RecordBuffer& colours,
                  int vertices, const Viewpoint& viewpoint, const Look& look);

}  // namespace talus
