#include "sim/coupling/fluid_bodies.hpp"

#include "sim/geometry/shape/closest_point.hpp"

namespace talus {
namespace {

// In spacings, for a body without a map. A tube bends half as much as a sphere.
float curvature_of(const BodyView& body, double spacing) {
    const kernels::Shape& shape = body.form->shape;
    const double curvature = shape.kind == CLUMP_SHAPE   ? 1 / shape.core
                             : shape.kind == ROUND_SHAPE ? 0.5 / shape.radius
                                                         : 0;
    return static_cast<float>(std::min(curvature * spacing / body.scale, 1.0));
}

void touch_body(FluidState& fluid, const BodyWetting& wetting, kernels::WetPatches& patches) {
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
        const Vec3 arm = way - normal * distance;
        const Vec3 velocity = body.velocity_at(arm);
        faces.distance[lane] = static_cast<float>(distance / spacing);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            faces.velocity[axis][lane] = static_cast<float>(velocity[axis]);
            patches.arm[axis][lane] = static_cast<float>(arm[axis]);
        }
    }
    kernels::weigh_faces(&fluid.space.smoothing, &faces, 0, wetting.map != nullptr ? 0 : curvature_of(body, spacing));
}

}  // namespace

Task touch_bodies_task(FluidState& fluid, const std::vector<BodyWetting>& wettings, const Words& clusters,
                       const Buffer<kernels::WetPatches>& patches) {
    const auto touch = [&fluid, &wettings, patches](kernels::ItemRange range) {
        for (std::uint32_t k = range.begin; k < range.end; ++k)
            touch_body(fluid, wettings[k], patches.on_host()[wettings[k].entry]);
    };
    return {"fluid-body",
            Place::threads,
            {[&wettings] { return wettings.size(); }, 32},
            {writes(fluid.bodies.faces),
             writes(patches),
             reads(clusters),
             {fluid.cloud.positions.storage(), false, clusters.storage(), sizeof(kernels::ClusterPositions)}},
            touch,
            nullptr,
            {}};
}

}  // namespace talus
