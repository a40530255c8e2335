#include "sim/coupling/fluid_bodies.hpp"

namespace talus {
namespace {

template <class Body>
Task task_over(const char* name, std::vector<BodyWetting>& wettings, std::vector<Access> accesses, const Body& body) {
    const auto run = [&wettings, body](kernels::ItemRange range) {
        for (std::uint32_t k = range.begin; k < range.end; ++k) body(wettings[k]);
    };
    return {name, Place::threads, {[&wettings] { return wettings.size(); }, 32}, std::move(accesses), run, nullptr, {}};
}

// Turns a face the way that the body pushes, as long as that still leads away from its nearest point.
void weigh_by_map(const SolidMap::Weights& weights, const Rotation& axes, Vec3& normal, kernels::Faces& faces,
                  std::size_t lane) {
    const Vec3 slope = axes(weights.slope);
    const double least = 0.5 * length(slope) + 0.05;
    normal = unit(slope + normal * std::max(least - dot(slope, normal), 0.0));
    faces.bare_slope[lane] = static_cast<float>(std::max(dot(slope, normal), 0.0));
    faces.bare_share[lane] = static_cast<float>(weights.share);
}

// In spacings, for a body without a map. A tube bends half as much as a sphere.
float curvature_of(const BodyView& body, double spacing) {
    const kernels::Shape& shape = body.form->shape;
    const double curvature = shape.kind == CLUMP_SHAPE   ? 1 / shape.core
                             : shape.kind == ROUND_SHAPE ? 0.5 / shape.radius
                                                         : 0;
    return static_cast<float>(std::min(curvature * spacing / body.scale, 1.0));
}

void touch_body(FluidState& fluid, BodyWetting& wetting) {
    const BodyView& body = *wetting.body;
    const double spacing = fluid.settings.spacing;
    kernels::Faces& faces = fluid.bodies.faces.on_host()[wetting.entry];
    std::array<float, CLUSTER> more_moments{};
    for (std::size_t lane = 0; lane < CLUSTER; ++lane) {
        const kernels::FluidPosition& centre =
            fluid.cloud.positions.on_host()[std::size_t{wetting.cluster} * CLUSTER + lane];
        const Vec3 way = fluid.space.world.separation(fluid.space.position_of(centre.at), body.pose.shift);
        auto [distance, normal] = body.boundary_at(way, fluid.settings.support);
        if (wetting.map != nullptr && distance < fluid.settings.support - spacing / 2) {
            const SolidMap::Weights weights = wetting.map->at(body.pose.rotation.inverse()(way));
            weigh_by_map(weights, body.pose.rotation, normal, faces, lane);
            more_moments[lane] = static_cast<float>(weights.more_moment);
        }
        wetting.arms[lane] = way - normal * distance;
        const Vec3 velocity = body.velocity_at(wetting.arms[lane]);
        faces.distance[lane] = static_cast<float>(distance / spacing);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            faces.normal[axis][lane] = static_cast<float>(normal[axis]);
            faces.velocity[axis][lane] = static_cast<float>(velocity[axis]);
        }
    }
    kernels::weigh_faces(&fluid.space.smoothing, &faces, 0, wetting.map != nullptr ? 0 : curvature_of(body, spacing));
    for (std::size_t lane = 0; lane < CLUSTER; ++lane) faces.moment[lane] += more_moments[lane];
}

}  // namespace

Task touch_bodies_task(FluidState& fluid, std::vector<BodyWetting>& wettings, const Words& clusters) {
    return task_over("fluid-body", wettings,
                     {writes(fluid.bodies.faces),
                      reads(clusters),
                      {fluid.cloud.positions.storage(), false, clusters.storage(), sizeof(kernels::ClusterPositions)}},
                     [&fluid](BodyWetting& wetting) { touch_body(fluid, wetting); });
}

Task sum_bodies_task(FluidState& fluid, std::vector<BodyWetting>& wettings, const Buffer<kernels::FaceLoad>& loads) {
    return task_over("sum on bodies", wettings, {reads(fluid.bodies.faces), writes(loads)},
                     [&fluid, loads](const BodyWetting& wetting) {
                         const kernels::Faces& faces = fluid.bodies.faces.on_host()[wetting.entry];
                         Wrench sum;
                         for (std::size_t lane = 0; lane < CLUSTER; ++lane)
                             sum.add(lane_of(faces.force, lane), wetting.arms[lane] * (1 / fluid.settings.spacing));
                         std::ranges::copy(narrowed(sum.torque), std::begin(loads.on_host()[wetting.entry].torque));
                     });
}

}  // namespace talus
