// Grains and boulders as ray-cast spheres, and the force chains between them.
#include <future>
#include <numeric>

#include "app/viewer/draw/camera.hpp"
#include "app/viewer/draw/renderer.hpp"

namespace talus {
namespace {

constexpr double force_decades = 3;

// All that one picture of the grains needs, made away from the window's thread.
struct Prepared {
    std::vector<glm::vec4> spheres;
    std::vector<Colour> colours;
    std::vector<glm::vec4> chain_ends;
    std::vector<Colour> chain_colours;
    Legend legend;
    double typical_radius = 0;
};

struct Order {
    Subject subject;
    Colouring colouring = Colouring::speed;
    bool chains = false;

    bool operator==(const Order&) const = default;
};

Legend force_legend(const char* title, std::span<const float> forces, const Legend& last) {
    const double top = steady_top(forces, last.title == title ? last.high : 0);
    return {title, "N", top * std::pow(10, -force_decades), top, true, {}};
}

std::vector<std::string> processor_names(Mode mode) {
    return {mode == Mode::host ? "threads: small" : "device: small",
            mode == Mode::device ? "device: large" : "threads: large"};
}

// Fills `values` with what each sphere is coloured by, and returns its legend.
Legend measure(const Order& order, std::span<const FrameContact> contacts, const Legend& last,
               std::vector<float>& values) {
    const Frame& frame = *order.subject.frame;
    const Scene& scene = *order.subject.scene;
    const float* radius = frame.find(FieldId::radius);
    const auto missing = [](const char* what) {
        return Legend{std::string(what) + " was not recorded", "", 0, 0, false, {}};
    };
    switch (order.colouring) {
        case Colouring::speed: {
            const float* velocity = frame.find(FieldId::velocity);
            if (velocity == nullptr) return missing("Velocity");
            for (std::size_t i = 0; i < values.size(); ++i)
                values[i] = glm::length(glm::vec3(velocity[3 * i], velocity[3 * i + 1], velocity[3 * i + 2]));
            return {"Speed", "m/s", 0, steady_top(values, last.title == "Speed" ? last.high : 0), false, {}};
        }
        case Colouring::radius: {
            std::copy_n(radius, values.size(), values.begin());
            const auto [low, high] = values.empty() ? std::ranges::minmax_result<float>{} : std::ranges::minmax(values);
            return {"Radius", "m", low, high, high > 3 * low, {}};
        }
        case Colouring::force:
            for (const FrameContact& contact : contacts) {
                for (const std::uint32_t row : {contact.first, contact.second}) values[row] += contact.force;
            }
            return force_legend("Contact force, summed", values, last);
        case Colouring::material: {
            const float* material = frame.find(FieldId::material);
            if (material == nullptr || scene.materials.empty()) return missing("The material");
            std::copy_n(material, values.size(), values.begin());
            Legend legend{"Material", "", 0, 0, false, {}};
            for (const Material& each : scene.materials) legend.categories.push_back(each.name);
            return legend;
        }
        case Colouring::processor:
            for (std::size_t i = 0; i < values.size(); ++i)
                values[i] = is_large(radius[i], scene.contact.large_radius.value_or(most_radius)) ? 1 : 0;
            return {"Processor", "", 0, 0, false, processor_names(scene.mode)};
    }
    return {};
}

// The contacts that carry more than the mean force, thicker as they carry more.
void add_chains(const Order& order, std::span<const FrameContact> contacts, const Legend& last, Prepared& prepared) {
    const Frame& frame = *order.subject.frame;
    std::vector<float> forces;
    for (const FrameContact& contact : contacts) forces.push_back(contact.force);
    const double mean = std::accumulate(forces.begin(), forces.end(), 0.0) /
                        static_cast<double>(std::max<std::size_t>(forces.size(), 1));
    Legend& legend = prepared.legend = force_legend("Force in a contact", forces, last);
    legend.low = std::min(round_number_above(std::max(mean / 2.5, legend.low)), legend.high / 2);
    for (const FrameContact& contact : contacts) {
        if (contact.force <= mean) continue;
        const float share = std::min(legend.share_of(contact.force), 1.0F);
        const Vec3& from = frame.positions[contact.first];
        const Vec3 to = from + order.subject.scene->world.separation(frame.positions[contact.second], from);
        prepared.chain_ends.emplace_back(relative(from, order.subject.origin),
                                         prepared.typical_radius * (0.06 + 0.6 * share * share));
        prepared.chain_ends.emplace_back(relative(to, order.subject.origin), 0);
        prepared.chain_colours.push_back(ramp_colour(share));
    }
}

Prepared prepare(const Order& order, const Legend& last) {
    const Frame& frame = *order.subject.frame;
    const std::size_t count = frame.ids.size();
    const float* radius = frame.find(FieldId::radius);
    Prepared prepared;
    prepared.spheres.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
        prepared.spheres[i] = {relative(frame.positions[i], order.subject.origin), radius[i]};
        prepared.typical_radius += radius[i] / static_cast<double>(count);
    }
    const bool needs_contacts =
        (order.chains || order.colouring == Colouring::force) && !order.subject.scene->materials.empty();
    const auto contacts = needs_contacts ? contacts_of(frame, *order.subject.scene) : std::vector<FrameContact>{};
    if (order.chains) {
        add_chains(order, contacts, last, prepared);
        prepared.colours.assign(count, {110, 114, 124, 255});
        return prepared;
    }
    std::vector<float> values(count);
    const Legend& legend = prepared.legend = measure(order, contacts, last, values);
    std::vector<Colour> palette;
    while (palette.size() < legend.categories.size()) palette.push_back(category_colour(palette.size()));
    for (const float value : values) {
        prepared.colours.push_back(
            palette.empty()
                ? ramp_colour(legend.share_of(value))
                : palette[static_cast<std::size_t>(std::clamp(value, 0.0F, static_cast<float>(palette.size() - 1)))]);
    }
    return prepared;
}

class GrainRenderer final : public Renderer {
public:
    bool update(const Subject& subject, const Look& look) override {
        // Quick work is shown in the same picture, and slow work leaves the window free.
        constexpr auto patience = std::chrono::milliseconds(8);
        wanted_ = {subject, look.colouring, look.chains};
        if (!preparing_.valid() && wanted_ != ordered_) {
            ordered_ = wanted_;
            preparing_ = std::async(std::launch::async, prepare, ordered_, legend_);
        }
        if (!preparing_.valid() || preparing_.wait_for(patience) != std::future_status::ready) return false;
        Prepared prepared = preparing_.get();
        spheres_.upload(prepared.spheres);
        colours_.upload(prepared.colours);
        chain_ends_.upload(prepared.chain_ends);
        chain_colours_.upload(prepared.chain_colours);
        legend_ = std::move(prepared.legend);
        typical_radius_ = prepared.typical_radius;
        return true;
    }

    bool busy() const override { return preparing_.valid() || wanted_ != ordered_; }

    void draw(const Viewpoint& viewpoint, const Look& look) override {
        const auto draw_all = [&](Program& program, const char* name, const RecordBuffer& shapes,
                                  const RecordBuffer& colours, int vertices) {
            if (colours.count() == 0) return;
            program.use();
            program.set("view", viewpoint.view);
            program.set("projection", viewpoint.projection);
            program.set("cut", viewpoint.cut);
            program.set("radius_scale", static_cast<float>(look.radius_scale()));
            program.bind(name, shapes);
            program.bind("colours", colours);
            glDrawArrays(GL_TRIANGLES, 0, vertices * colours.count());
            ++draw_counters().particle_draws;
        };
        draw_all(sphere_program_, "spheres", spheres_, colours_, 3);
        draw_all(chain_program_, "ends", chain_ends_, chain_colours_, 6);
    }

    const Legend& legend() const override { return legend_; }
    double detail() const override { return typical_radius_; }

    std::optional<RayHit> pick(const Frame& frame, const Ray& ray, const Look& look) const override {
        return cast_ray(frame, ray, look.radius_scale(), [&](const Vec3& centre) { return look.cut.shows(centre); });
    }

private:
    Program sphere_program_{"sphere.vert", "sphere.frag"};
    Program chain_program_{"chain.vert", "chain.frag"};
    RecordBuffer spheres_{GL_RGBA32F};
    RecordBuffer colours_{GL_RGBA8};
    RecordBuffer chain_ends_{GL_RGBA32F};
    RecordBuffer chain_colours_{GL_RGBA8};
    Order wanted_;
    Order ordered_;
    std::future<Prepared> preparing_;
    Legend legend_;
    double typical_radius_ = 0;
};

const bool registered = register_renderer<GrainRenderer>("grain");

}  // namespace
}  // namespace talus
