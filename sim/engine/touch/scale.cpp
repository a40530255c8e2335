#include "sim/engine/touch/scale.hpp"

#include "sim/model/fluid_settings.hpp"
#include "sim/scene/added_ball.hpp"

namespace talus {
namespace {

bool is_thinner_than_ball(const World& world, std::size_t axis, double radius) {
    return world.periodic[axis] && world.box.size()[axis] < 1.9 * radius;
}

// Along its longest axis. Quantiles leave out what has splashed or rolled away.
double width_of_matter(std::span<const Frame> matter) {
    constexpr std::size_t samples_of_frame = 2000;
    double widest = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        double low = HUGE_VAL;
        double high = -HUGE_VAL;
        for (const Frame& frame : matter) {
            std::vector<double> places;
            for (std::size_t k = 0; k < frame.ids.size(); k += frame.ids.size() / samples_of_frame + 1)
                places.push_back(frame.positions[k][axis]);
            if (places.empty()) continue;
            std::ranges::sort(places);
            low = std::min(low, places[places.size() / 50]);
            high = std::max(high, places[places.size() - 1 - places.size() / 50]);
        }
        widest = std::max(widest, high - low);
    }
    return widest;
}

// The median, of the spheres with their volumes. Balls that were thrown do not count.
double usual_body_radius(const Scene& scene) {
    std::vector<double> radii;
    for (const BodyGroup& body : scene.bodies) {
        if (!body.fixed && !body.form->across && !is_added_ball(scene, body)) radii.push_back(body.form->mass.radius());
    }
    std::ranges::sort(radii);
    return radii.empty() ? 0 : radii[radii.size() / 2];
}

}  // namespace

std::vector<Frame> matter_of(Engine& engine) {
    std::vector<Frame> frames = engine.frames(
        {.fields = {FieldId::material, FieldId::fixed, FieldId::mass}, .by_id = false, .smoothed = false});
    std::erase_if(frames, [](const Frame& frame) { return !frame.is_of_matter(); });
    return frames;
}

double touch_radius(const Model& model, std::span<const Frame> matter) {
    const Scene& scene = model.scene;
    Vec3 sides = scene.world.box.size();
    std::ranges::sort(sides);
    double radius = std::max({width_of_matter(matter) / 16, sides[1] / 50, usual_body_radius(scene) / 2.5});
    if (!scene.fluids.empty()) radius = std::max(radius, 3 * scene.fluids[0].spacing);
    for (const Continuum& continuum : scene.continua) radius = std::max(radius, 3 * continuum.cell);
    // A few spheres are boulders, whose size says nothing of a resolution.
    constexpr std::size_t fewest_grains = 100;
    const auto is_granular = [](const Frame& frame) {
        return frame.kind == "grain" && frame.ids.size() >= fewest_grains;
    };
    if (!scene.feeds.empty() || std::ranges::any_of(matter, is_granular))
        radius = std::max(radius, 4 * model.settings.typical_radius);
    double most = radius;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!scene.has_spheres() && is_thinner_than_ball(scene.world, axis, radius)) continue;
        // Two balls must not touch on both sides of a period.
        most = std::min(most, scene.world.box.size()[axis] / (scene.world.periodic[axis] ? 4.2 : 8));
    }
    return most;
}

double top_touch_speed(const Model& model, double radius) {
    const Scene& scene = model.scene;
    double speed = 0.1 * radius / model.step();
    if (scene.has_spheres()) speed = std::min(speed, 0.05 * model.settings.radius_min / model.step());
    if (!scene.fluids.empty()) speed = std::min(speed, fluid_settings(scene).sound_speed / 10);
    for (const Continuum& continuum : scene.continua) {
        const double span = model.step() * static_cast<double>(model.continuum_period);
        speed = std::min(speed, continuum.cell / (8 * span));
        // An impact strains a solid by about its speed over that of sound, and an elastic one must not tear.
        const Material& material = scene.materials[continuum.material];
        if (continuum.model == ContinuumModel::elastic)
            speed = std::min(speed, 0.5 * std::sqrt(material.young.value_or(0) / material.density.value_or(0)));
    }
    return speed;
}

Vec3 within_plane(Vec3 vector, const World& world, double radius) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (is_thinner_than_ball(world, axis, radius)) vector[axis] = 0;
    }
    return vector;
}

}  // namespace talus
