#include "sim/coupling/fluid_bodies.hpp"

#include "sim/geometry/shape/closest_point.hpp"

namespace talus {
namespace {

template <class Body>
Task task_over(const char* name, std::vector<BodyWetting>& wettings, std::vector<Access> accesses, const Body& body) {
    const auto run = [&wettings, body](kernels::ItemRange range) {
        for (std::uint32_t k = range.begin; k < range.end; ++k) body(wettings[k]);
    };
    return {name, Place::threads, {[&wettings] { return wettings.size(); }, 32}, std::move(accesses), run, nullptr, {}};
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
    for (std::size_t lane = 0; lane < CLUSTER; ++lane) {
        const kernels::FluidPosition& centre =
            fluid.cloud.positions.on_host()[std::size_t{wetting.cluster} * CLUSTER + lane];
        const Vec3 way = fluid.space.world.separation(fluid.space.position_of(centre.at), body.pose.shift);
        auto [distance, normal] = body.boundary_at(way, fluid.settings.support);
        for (std::size_t axis = 0; axis < 3; ++axis) faces.normal[axis][lane] = static_cast<float>(normal[axis]);
        if (wetting.map != nullptr && distance < fluid.settings.support - spacing / 2) {
            const SolidMap::Weights weights = wetting.map->at(body.pose.rotation.inverse()(way));
            kernels::shape_face(&faces, static_cast<std::uint32_t>(lane), xyz_of<float>(normal),
                                {xyz_of<float>(body.pose.rotation(weights.slope)), static_cast<float>(weights.share),
                                 static_cast<float>(weights.more_moment)});
            normal = lane_of(faces.normal, lane);
        }
        wetting.arms[lane] = way - normal * distance;
        const Vec3 velocity = body.velocity_at(wetting.arms[lane]);
        faces.distance[lane] = static_cast<float>(distance / spacing);
        for (std::size_t axis = 0; axis < 3; ++axis) faces.velocity[axis][lane] = static_cast<float>(velocity[axis]);
    }
    kernels::weigh_faces(&fluid.space.smoothing, &faces, 0, wetting.map != nullptr ? 0 : curvature_of(body, spacing));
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
