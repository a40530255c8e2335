// The natural colouring: a colour for each material, fluid and cloth of a scene. One that is named after a common
// stuff, such as "wet sand" or "oak", has that stuff's colour, and no two of a scene are alike.
#pragma once

#include "app/viewer/draw/colours.hpp"
#include "sim/scene/scene.hpp"

namespace talus {

struct Swatch {
    std::string name;
    Colour colour;
};

inline constexpr Colour water_colour{52, 146, 205, 60};
// The legends with this title are shown as one.
inline constexpr std::string_view natural_title = "Matter";

// By the numbers in the material field of each kind of frame.
std::vector<Swatch> material_swatches(const Scene& scene);
std::vector<Swatch> body_swatches(const Scene& scene);
std::vector<Swatch> continuum_swatches(const Scene& scene);
std::vector<Swatch> fluid_swatches(const Scene& scene);
std::vector<Swatch> cloth_swatches(const Scene& scene);

// For each row. The legend gets the swatches that are used.
std::vector<Colour> natural_colours(const Frame& frame, std::span<const Swatch> swatches, Legend& legend);

// From 0 to 1, the same for an id each time, and unrelated from one id to the next.
float scatter_of(std::uint32_t id);
// Lighter or darker by up to that share, and a little warmer or cooler.
Colour varied(Colour colour, std::uint32_t id, float share);
// Darker and greyer as the amount goes from 0 to about 1.
Colour weathered(Colour colour, float amount);

}  // namespace talus
