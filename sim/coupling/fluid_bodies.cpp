#include "sim/coupling/fluid_bodies.hpp"

namespace talus {
namespace {

Vec3 arm_of(const FluidState& fluid, const BodyWetting& wetting, std::size_t lane) {
    const kernels::Spot& spot = fluid.cloud.spots.on_host()[std::size_t{wetting.cluster} * CLUSTER + lane];
    return fluid.space.world.separation(fluid.space.position_of(spot.at), wetting.body->pose.shift);
}

template <class Body>
Task task_over(const char* name, FluidState& fluid, const std::vector<BodyWetting>& wettings, const Words& clusters,
               std::vector<Access> accesses, const Body& body) {
    accesses.push_back(reads(clusters));
    accesses.push_back({fluid.cloud.spots.storage(), false, clusters.storage(), sizeof(kernels::ClusterSpots)});
    const auto run = [&wettings, body](kernels::ItemRange range) {
        for (std::uint32_t k = range.begin; k < range.end; ++k) body(wettings[k]);
    };
    return {name, Place::threads, {[&wettings] { return wettings.size(); }, 32}, std::move(accesses), run, nullptr, {}};
}

}  // namespace

Task touch_bodies_task(FluidState& fluid, const std::vector<BodyWetting>& wettings, const Words& clusters) {
    return task_over(
        "fluid-body", fluid, wettings, clusters, {writes(fluid.bodies.faces)}, [&fluid](const BodyWetting& wetting) {
            const BodyView& body = *wetting.body;
            const double spacing = fluid.settings.spacing;
            kernels::Faces& faces = fluid.bodies.faces.on_host()[wetting.entry];
            for (std::size_t lane = 0; lane < CLUSTER; ++lane) {
                const Vec3 arm = arm_of(fluid, wetting, lane);
                const Boundary surface = body.boundary_at(arm, fluid.settings.support);
                const Vec3 velocity = body.velocity_at(arm - surface.normal * surface.distance);
                faces.distance[lane] = static_cast<float>(surface.distance / spacing);
                for (std::size_t axis = 0; axis < 3; ++axis) {
                    faces.normal[axis][lane] = static_cast<float>(surface.normal[axis]);
                    faces.velocity[axis][lane] = static_cast<float>(velocity[axis]);
                }
            }
            const kernels::Shape& shape = body.form->shape;
            // A tube bends half as much as a sphere.
            const double curvature = shape.kind == CLUMP_SHAPE   ? 1 / shape.core
                                     : shape.kind == ROUND_SHAPE ? (shape.reach > shape.radius ? 0.5 : 1) / shape.radius
                                                                 : 0;
            kernels::weigh_faces(&fluid.space.smoothing, &faces, 0,
                                 static_cast<float>(std::min(curvature * spacing / body.scale, 1.0)));
        });
}

Task sum_bodies_task(FluidState& fluid, const std::vector<BodyWetting>& wettings, const Words& clusters,
                     const Buffer<kernels::FaceLoad>& loads) {
    return task_over(
        "sum on bodies", fluid, wettings, clusters, {reads(fluid.bodies.faces), writes(loads)},
        [&fluid, loads](const BodyWetting& wetting) {
            const kernels::Faces& faces = fluid.bodies.faces.on_host()[wetting.entry];
            Wrench sum;
            for (std::size_t lane = 0; lane < CLUSTER; ++lane) {
                const Vec3 normal{faces.normal[0][lane], faces.normal[1][lane], faces.normal[2][lane]};
                sum.add({faces.force[0][lane], faces.force[1][lane], faces.force[2][lane]},
                        arm_of(fluid, wetting, lane) * (1 / fluid.settings.spacing) - normal * faces.distance[lane]);
            }
            for (std::size_t axis = 0; axis < 3; ++axis)
                loads.on_host()[wetting.entry].torque[axis] = static_cast<float>(sum.torque[axis]);
        });
}

}  // namespace talus
