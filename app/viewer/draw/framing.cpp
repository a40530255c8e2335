#include "app/viewer/draw/framing.hpp"

#include <numeric>

#include "sim/model/fill/fluid_fill.hpp"
#include "sim/model/frame_spheres.hpp"

namespace talus {
namespace {

// A few grains that fly far would dwarf the rest. A boulder is never a stray.
Box bounds_without_strays(const Frame& frame) {
    constexpr std::size_t most_sampled = 8192;
    const Box whole = bounds_of(frame);
    const float* radius = frame.find(FieldId::radius);
    const std::size_t count = frame.positions.size();
    if (count < 1000 || radius == nullptr || frame.kind == "cloth") return whole;
    Box bulk;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::vector<double> sample;
        for (std::size_t i = 0; i < count; i += count / most_sampled + 1) sample.push_back(frame.positions[i][axis]);
        std::ranges::sort(sample);
        bulk.min[axis] = sample[sample.size() / 100];
        bulk.max[axis] = sample[sample.size() - 1 - sample.size() / 100];
    }
    const double mean_radius = std::accumulate(radius, radius + count, 0.0) / static_cast<double>(count);
    const double margin = 0.06 * length(bulk.size()) + 2 * mean_radius;
    bulk = {whole.clamp(bulk.min - Vec3{margin, margin, margin}), whole.clamp(bulk.max + Vec3{margin, margin, margin})};
    for (std::size_t i = 0; i < count; ++i) {
        if (radius[i] > 3 * mean_radius) bulk.include(frame.positions[i], radius[i]);
    }
    return bulk;
}

// Where the matter falls to, or flies to if it has been thrown.
void include_landings(const Snapshot& snapshot, Box& all) {
    const Scene& scene = *snapshot.scene;
    const Box bare = all;
    const double size = length(bare.size());
    Vec3 velocity{};
    for (const Frame& frame : snapshot.frames) {
        for (std::size_t i = 0; frame.is_of_matter() && i < frame.ids.size(); ++i)
            velocity = velocity + frame.vector(FieldId::velocity, i);
    }
    for (const Wall& wall : scene.walls) {
        const auto* plane = std::get_if<Plane>(&wall.shape);
        if (plane == nullptr) continue;
        const double height = dot(bare.centre() - plane->point, plane->normal);
        const bool is_floor = dot(plane->normal, scene.world.gravity) < 0 && height < 20 * size;
        const bool is_aimed_at = dot(plane->normal, velocity) < -0.7 * length(velocity) && height < 3 * size;
        const Vec3 landing = bare.centre() - plane->normal * height;
        if (is_floor || is_aimed_at) all.include(scene.world.box.is_none() ? landing : scene.world.box.clamp(landing));
    }
}

}  // namespace

Box contents_of(const Snapshot& snapshot) {
    const Scene& scene = *snapshot.scene;
    const Box& world = scene.world.box;
    Box all = Box::none();
    for (const Frame& frame : snapshot.frames) {
        if (frame.corners == 2 || frame.corners == 8) continue;
        const Box box = frame.corners == 1 ? bounds_without_strays(frame) : bounds_of(frame);
        // A wall may reach far beyond the world.
        grow(all, frame.corners == 1 || box.is_none() || world.is_none()
                      ? box
                      : Box{world.clamp(box.min), world.clamp(box.max)});
    }
    for (const Wall& wall : scene.walls) {
        if (const auto* tank = std::get_if<Tank>(&wall.shape)) grow(all, tank->box);
    }
    for (const Feed& feed : scene.feeds) {
        if (!std::holds_alternative<PlacedMesh>(feed.region)) grow(all, bounds_of(feed.region));
    }
    for (const Fluid& fluid : scene.fluids) {
        if (std::holds_alternative<Inlet>(fluid.source)) grow(all, bounds_of(fluid, scene));
    }
    if (all.is_none()) return world;
    include_landings(snapshot, all);
    return all;
}

std::optional<std::vector<Box>> sources_of(const Scene& scene) {
    std::vector<Box> boxes;
    // A recording's scene is read without its meshes.
    const auto add = [&](const Region& region) {
        const auto* mesh = std::get_if<PlacedMesh>(&region);
        if (mesh == nullptr) boxes.push_back(bounds_of(region));
        return mesh == nullptr;
    };
    for (const ParticleGroup& group : scene.particles) {
        if (const auto* listed = std::get_if<ListedSpheres>(&group.source)) {
            Box& box = boxes.emplace_back(Box::none());
            for (const Sphere& sphere : listed->spheres) box.include(sphere.position, sphere.radius);
            continue;
        }
        const auto* filled = std::get_if<FilledSpheres>(&group.source);
        if (filled == nullptr || !add(filled->region)) return std::nullopt;
    }
    for (const Feed& feed : scene.feeds) {
        if (!add(feed.region)) return std::nullopt;
    }
    for (const Fluid& fluid : scene.fluids) {
        const auto* region = std::get_if<Region>(&fluid.source);
        if (std::holds_alternative<Inlet>(fluid.source))
            boxes.push_back(bounds_of(fluid, scene));
        else if (region == nullptr || !add(*region))
            return std::nullopt;
    }
    for (const Continuum& continuum : scene.continua) {
        const auto* region = std::get_if<Region>(&continuum.fill);
        if (const auto* ball = std::get_if<Ball>(&continuum.fill))
            boxes.push_back(Box::about(ball->centre, ball->radius));
        if (region != nullptr && !add(*region)) return std::nullopt;
    }
    return boxes;
}

std::array<double, 2> telling_angles(const Box& contents) {
    const Camera usual;
    const Vec3 size = contents.size();
    const bool runs_along_y = size[1] > 1.5 * size[0];
    const double depth = runs_along_y ? size[0] : size[1];
    const double breadth = std::max(runs_along_y ? size[1] : size[0], size[2]);
    const double roundness = breadth > 0 ? std::clamp(depth / breadth / 0.4, 0.0, 1.0) : 1;
    const double turn = glm::mix(8.0, 90 + glm::degrees(usual.azimuth), roundness);
    return {runs_along_y ? -turn : turn - 90, glm::mix(10.0, glm::degrees(usual.elevation), roundness)};
}

Cut cut_through(const CutRequest& request, const Box& contents, const Camera& camera) {
    const auto k = static_cast<std::size_t>(request.axis);
    return {true, request.axis, request.at.value_or(contents.is_none() ? 0 : contents.centre()[k]),
            camera.forward()[k] < 0};
}

void place_cuts(std::span<const CutRequest> requests, const Box& contents, const Camera& camera, Look& look) {
    for (std::size_t k = 0; k < std::min(requests.size(), look.further_cuts.size() + 1); ++k)
        (k == 0 ? look.cut : look.further_cuts[k - 1]) = cut_through(requests[k], contents, camera);
}

}  // namespace talus
