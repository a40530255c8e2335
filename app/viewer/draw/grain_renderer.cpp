// Grains, boulders and the spheres of clumps as ray-cast spheres, and the force chains between them.
#include <numeric>

#include "app/viewer/draw/camera.hpp"
#include "app/viewer/draw/matter_renderer.hpp"
#include "app/viewer/draw/palette.hpp"
#include "sim/scene/clumps.hpp"

namespace talus {
namespace {

constexpr double force_decades = 3;

struct GrainPicture : Prepared {
    std::vector<glm::vec4> chain_ends;
    std::vector<Colour> chain_colours;
};

Legend force_legend(const char* title, std::span<const float> forces, const Legend& last) {
    const double top = steady_top(forces, last.title == title ? last.high : 0);
    return {title, "N", top * std::pow(10, -force_decades), top, true, {}};
}

std::vector<std::string> processor_names(Mode mode) {
    return {mode == Mode::host ? "threads: small" : "device: small",
            mode == Mode::device ? "device: large" : "threads: large"};
}

// Its ramp starts at the coldest sphere, and only widens, so that colours keep their meaning.
Legend measure_temperature(const Frame& frame, const Legend& last, std::vector<float>& values) {
    Legend legend = measure_field(frame, FieldId::temperature, "Temperature", last, values);
    if (legend.unit.empty() || values.empty()) return legend;
    const auto [low, high] = std::ranges::minmax(values);
    legend.ramp = glow_colour;
    const bool goes_on = last.title == legend.title && last.high > last.low;
    legend.low = std::min<double>(std::floor(low), goes_on ? last.low : HUGE_VAL);
    legend.high = std::max<double>({std::ceil(high), legend.low + 1, goes_on ? last.high : 0});
    return legend;
}

// Fills `values` with what each sphere is coloured by, and returns its legend.
Legend measure(const Order& order, std::span<const FrameContact> contacts, const Legend& last,
               std::vector<float>& values) {
    const Frame& frame = *order.subject.frame;
    const Scene& scene = *order.subject.scene;
    const float* radius = frame.find(FieldId::radius);
    switch (order.colouring) {
        case Colouring::speed: return measure_speed(order.subject, values);
        case Colouring::radius: return measure_radius(frame, values);
        case Colouring::force:
            for (const FrameContact& contact : contacts) {
                for (const std::uint32_t row : {contact.first, contact.second}) values[row] += contact.force;
            }
            return force_legend("Contact force, summed", values, last);
        case Colouring::entry_time: return measure_field(frame, FieldId::entry_time, "Entry time", last, values);
        case Colouring::natural:
        case Colouring::temperature:
            return scene.has_heat() ? measure_temperature(frame, last, values) : measure_material(frame, scene, values);
        case Colouring::porosity:
            return scene.air ? measure_field(frame, FieldId::porosity, "Porosity", last, values)
                             : measure_material(frame, scene, values);
        case Colouring::fracture_energy:
            return scene.has_breakage()
                       ? measure_field(frame, FieldId::fracture_energy, "Fracture energy", last, values)
                       : measure_material(frame, scene, values);
        case Colouring::stress:
        case Colouring::plastic_strain:
        case Colouring::material: return measure_material(frame, scene, values);
        case Colouring::processor:
            for (std::size_t first = 0, end = 0; first < values.size(); first = end) {
                // The spheres of a clump share its id, and its processor.
                while (end < values.size() && frame.ids[end] == frame.ids[first]) ++end;
                const bool large =
                    end - first > most_members_of_small || is_large(*std::max_element(radius + first, radius + end),
                                                                    scene.contact.large_radius.value_or(most_radius));
                std::ranges::fill(std::span(values).subspan(first, end - first), large ? 1.0F : 0.0F);
            }
            return {"Processor", "", 0, 0, false, processor_names(scene.mode)};
    }
    return {};
}

// The contacts that carry more than the mean force, thicker as they carry more.
void add_chains(const Order& order, std::span<const FrameContact> contacts, const Legend& last,
                GrainPicture& prepared) {
    const Frame& frame = *order.subject.frame;
    std::vector<float> forces;
    for (const FrameContact& contact : contacts) forces.push_back(contact.force);
    const double mean = std::accumulate(forces.begin(), forces.end(), 0.0) /
                        static_cast<double>(std::max<std::size_t>(forces.size(), 1));
    Legend& legend = prepared.legend = force_legend("Force in a contact", forces, last);
    legend.low = std::min(round_number_above(std::max(mean / 2.5, legend.low)), legend.high / 2);
    legend = legend.widened(order.subject.beside);
    for (const FrameContact& contact : contacts) {
        if (contact.force <= mean) continue;
        const float share = std::min(legend.share_of(contact.force), 1.0F);
        const Vec3& from = frame.positions[contact.first];
        const Vec3 to = from + world_of(frame, *order.subject.scene).separation(frame.positions[contact.second], from);
        for (const Vec3& end : {from, to})
            prepared.chain_ends.emplace_back(relative(end, order.subject.origin),
                                             prepared.detail * (0.06 + 0.6 * share * share));
        prepared.chain_colours.push_back(ramp_colour(share));
    }
}

// Among grains of one material the coarse ones are darker and greyer, so that boulders stand out. Those that are
// fixed are darker still.
void colour_naturally(const Subject& subject, GrainPicture& prepared) {
    const Frame& frame = *subject.frame;
    prepared.colours = natural_colours(frame, material_swatches(*subject.scene), prepared.legend);
    const float* fixed = frame.find(FieldId::fixed);
    const float* material = frame.find(FieldId::material);
    const auto material_of = [&](std::size_t i) {
        return material == nullptr ? 0 : static_cast<std::uint8_t>(material[i]);
    };
    std::array<glm::dvec2, 256> sums{};
    for (std::size_t i = 0; i < frame.ids.size(); ++i) sums[material_of(i)] += glm::dvec2(prepared.spheres[i].w, 1);
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
        const glm::dvec2& sum = sums[material_of(i)];
        const auto coarseness =
            static_cast<float>(std::clamp((prepared.spheres[i].w * sum.y / sum.x - 1.1) / 1.5, 0.0, 1.0));
        Colour& colour = prepared.colours[i];
        colour = varied(weathered(colour, fixed != nullptr && fixed[i] != 0 ? 1.4F : coarseness), frame.ids[i], 0.11F);
    }
}

GrainPicture prepare(const Order& order, const Legend& last) {
    const Frame& frame = *order.subject.frame;
    const std::size_t count = frame.ids.size();
    GrainPicture prepared;
    prepared.detail = 0;
    prepared.spheres = sphere_records(order.subject);
    for (const glm::vec4& sphere : prepared.spheres) prepared.detail += sphere.w / static_cast<double>(count);
    const bool needs_contacts =
        (order.chains || order.colouring == Colouring::force) && !order.subject.scene->materials.empty();
    const auto contacts = needs_contacts ? contacts_of(frame, *order.subject.scene) : std::vector<FrameContact>{};
    if (order.chains) {
        add_chains(order, contacts, last, prepared);
        prepared.colours.assign(count, {110, 114, 124, 255});
        return prepared;
    }
    const bool shows_heat = order.subject.scene->has_heat() && frame.find(FieldId::temperature) != nullptr;
    // Beside a continuum's colour map, the bright colours of materials would be taken for values.
    const bool is_of_continua = order.colouring == Colouring::stress || order.colouring == Colouring::plastic_strain;
    if (is_of_continua || (order.colouring == Colouring::natural && !shows_heat)) {
        colour_naturally(order.subject, prepared);
        return prepared;
    }
    std::vector<float> values(count);
    prepared.legend = measure(order, contacts, last, values).widened(order.subject.beside);
    prepared.colours = colours_of(values, prepared.legend);
    return prepared;
}

class GrainRenderer final : public MatterRenderer<GrainPicture> {
public:
    GrainRenderer() : MatterRenderer(prepare) {}

    void draw(const Viewpoint& viewpoint, const Look& look) override {
        MatterRenderer::draw(viewpoint, look);
        if (chain_ends_.count() > 0)
            draw_records(*chain_program_, "ends", chain_ends_, chain_colours_, 6, viewpoint, look);
    }

private:
    Order order_for(const Subject& subject, const Look& look) const override {
        return {subject, look.colouring, look.chains};
    }

    void upload(GrainPicture& picture) override {
        chain_ends_.upload(picture.chain_ends);
        chain_colours_.upload(picture.chain_colours);
    }

    LazyProgram chain_program_{"bar.vert", "chain.frag"};
    RecordBuffer chain_ends_{GL_RGBA32F};
    RecordBuffer chain_colours_{GL_RGBA8};
};

const bool registered = register_renderer<GrainRenderer>("grain") && register_renderer<GrainRenderer>("member");

}  // namespace
}  // namespace talus
