#include "app/viewer/draw/palette.hpp"

#include <fmt/core.h>

#include <cctype>
#include <sstream>

namespace talus {
namespace {

struct Stuff {
    std::string_view words;  // each between spaces
    Colour colour;
};

constexpr auto solid_stuffs = std::to_array<Stuff>({
    {" sand sandstone ", {226, 192, 134, 255}},
    {" gravel pebbles ballast aggregate ", {190, 174, 152, 255}},
    {" rock stone granite basalt boulder boulders ", {146, 143, 142, 225}},
    {" soil earth loam peat ", {132, 104, 82, 255}},
    {" clay ", {190, 134, 92, 255}},
    {" ore rust ", {176, 98, 68, 255}},
    {" coal ", {66, 66, 72, 170}},
    {" brick bricks ", {190, 98, 72, 255}},
    {" concrete cement limestone ", {200, 196, 186, 255}},
    {" wood oak pine timber ", {196, 138, 78, 215}},
    {" cork ", {222, 152, 84, 255}},
    {" grain wheat corn seed seeds ", {232, 186, 84, 225}},
    {" steel iron metal aluminium aluminum ", {170, 182, 198, 80}},
    {" copper brass bronze ", {208, 130, 80, 80}},
    {" glass ", {160, 212, 200, 50}},
    {" ice ", {204, 232, 246, 60}},
    {" snow salt sugar powder flour ", {240, 243, 250, 255}},
    {" rubber ", {214, 92, 62, 190}},
    {" jelly gel ", {226, 56, 110, 50}},
});

constexpr auto liquid_stuffs = std::to_array<Stuff>({
    {" water sea ", water_colour},
    {" mud slurry ", {150, 106, 62, 170}},
    {" concrete cement mortar ", {176, 174, 168, 170}},
    {" oil honey syrup ", {226, 166, 44, 60}},
    {" lava ", {240, 92, 30, 150}},
});

// For what has no such name. None is blue, which is water's.
constexpr auto dyes = std::to_array<Colour>({{226, 88, 74, 150},
                                             {244, 200, 96, 150},
                                             {104, 190, 112, 150},
                                             {164, 120, 214, 150},
                                             {236, 230, 216, 150},
                                             {238, 140, 178, 150}});
constexpr auto cloth_dyes = std::to_array<Colour>({{56, 172, 156, 255}, {232, 224, 204, 255}, {150, 92, 160, 255}});
constexpr Colour machine_yellow{244, 178, 40, 130};

// Hands out each colour once.
class Paints {
public:
    Paints(std::span<const Stuff> stuffs, std::span<const Colour> spare) : stuffs_(stuffs), spare_(spare) {}

    Colour for_name(std::string name) {
        for (char& letter : name) {
            const auto code = static_cast<unsigned char>(letter);
            letter = std::isalpha(code) != 0 ? static_cast<char>(std::tolower(code)) : ' ';
        }
        std::istringstream words(name);
        for (std::string word; words >> word;) {
            for (const Stuff& stuff : stuffs_) {
                if (stuff.words.find(' ' + word + ' ') != std::string_view::npos &&
                    std::ranges::count(given_, stuff.colour) == 0)
                    return given_.emplace_back(stuff.colour);
            }
        }
        for (const Colour& colour : spare_) {
            if (std::ranges::count(given_, colour) == 0) return given_.emplace_back(colour);
        }
        return given_.emplace_back(category_colour(given_.size()));
    }

private:
    std::span<const Stuff> stuffs_;
    std::span<const Colour> spare_;
    std::vector<Colour> given_;
};

}  // namespace

std::vector<Swatch> material_swatches(const Scene& scene) {
    Paints paints(solid_stuffs, dyes);
    std::vector<Swatch> swatches;
    // Only walls and fixed things can do without a density.
    for (const Material& material : scene.materials)
        swatches.push_back(
            {material.name, material.density ? paints.for_name(material.name) : Colour{150, 158, 172, 170}});
    return swatches;
}

std::vector<Swatch> body_swatches(const Scene& scene) {
    std::vector<Swatch> swatches = material_swatches(scene);
    for (const BodyGroup& group : scene.bodies) {
        if (group.is_of_robot) swatches[group.material] = {"robot", machine_yellow};
    }
    // A ball that was thrown in has a material beyond those of a recording's scene.
    if (!swatches.empty()) swatches.push_back({"ball", dyes[4]});
    return swatches;
}

std::vector<Swatch> continuum_swatches(const Scene& scene) {
    std::vector<Swatch> swatches = material_swatches(scene);
    for (const Continuum& continuum : scene.continua) {
        const bool is_matt = continuum.model == ContinuumModel::sand || continuum.model == ContinuumModel::snow;
        swatches[continuum.material].colour.a = is_matt ? 255 : 60;
    }
    return swatches;
}

std::vector<Swatch> fluid_swatches(const Scene& scene) {
    constexpr std::array spare{water_colour, liquid_stuffs[3].colour, dyes[2], dyes[0], dyes[3]};
    Paints paints(liquid_stuffs, spare);
    std::vector<Swatch> swatches;
    for (std::size_t k = 0; k < scene.fluids.size(); ++k) {
        const std::size_t substance = substance_of(scene.fluids, k);
        const std::string name =
            scene.fluids.size() == 1 && scene.fluids[0].name.empty() ? "fluid" : fluid_name(scene.fluids, k);
        swatches.push_back(substance < k ? swatches[substance] : Swatch{name, paints.for_name(name)});
    }
    return swatches;
}

std::vector<Swatch> cloth_swatches(const Scene& scene) {
    Paints paints({}, cloth_dyes);
    std::vector<Swatch> swatches;
    swatches.reserve(scene.cloths.size());
    for (const Cloth& cloth : scene.cloths)
        swatches.push_back({!cloth.name.empty()        ? cloth.name
                            : scene.cloths.size() == 1 ? "cloth"
                                                       : fmt::format("cloth {}", swatches.size() + 1),
                            paints.for_name("")});
    return swatches;
}

std::vector<Colour> natural_colours(const Frame& frame, std::span<const Swatch> swatches, Legend& legend) {
    std::vector<Colour> colours(frame.ids.size(), swatches.empty() ? solid_stuffs[0].colour : swatches[0].colour);
    const float* material = frame.find(FieldId::material);
    if (material == nullptr || swatches.empty()) return colours;
    std::vector<bool> is_used(swatches.size());
    for (std::size_t i = 0; i < colours.size(); ++i) {
        const std::size_t k =
            material[i] > 0 ? static_cast<std::size_t>(std::min(material[i], static_cast<float>(swatches.size() - 1)))
                            : 0;
        colours[i] = swatches[k].colour;
        is_used[k] = true;
    }
    legend = {std::string(natural_title), "", 0, 0, false, {}};
    for (std::size_t k = 0; k < swatches.size(); ++k) {
        if (!is_used[k]) continue;
        legend.categories.push_back(swatches[k].name);
        legend.swatches.emplace_back(glm::u8vec3(swatches[k].colour), 255);
    }
    return colours;
}

float scatter_of(std::uint32_t id) {
    std::uint64_t mixed = (id + std::uint64_t{1}) * 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 29U) * 0xbf58476d1ce4e5b9U;
    return static_cast<float>(mixed >> 40U) / (1U << 24U);
}

Colour varied(Colour colour, std::uint32_t id, float share) {
    const float lighter = 2 * scatter_of(id) - 1;
    const float warmer = 2 * scatter_of(~id) - 1;
    const glm::vec3 factor = 1.0F + share * (lighter + warmer * glm::vec3(0.25F, 0, -0.4F));
    return {glm::min(glm::vec3(colour) * factor, 255.0F), colour.a};
}

Colour weathered(Colour colour, float amount) {
    const glm::vec3 own(colour);
    return {glm::mix(own, glm::vec3((own.r + own.g + own.b) / 3), 0.55F * amount) * (1 - 0.33F * amount), colour.a};
}

}  // namespace talus
