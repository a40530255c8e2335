#include "sim/coupling/fluid_boulders.hpp"

namespace talus {

WetBoulders::WetBoulders(FluidState& fluid, Place place, bool has_bodies)
    : fluid_(fluid),
      place_(place),
      has_bodies_(has_bodies),
      wettings_(fluid.executor.buffer<kernels::Wetting>("wet boulders")),
      clusters_(fluid.executor.buffer<std::uint32_t>("clusters at boulders")),
      loads_(fluid.executor.buffer<kernels::FaceLoad>("fluid on boulders")) {}

void WetBoulders::see(const Frame& spheres, std::span<const BodyView> bodies) {
    spheres_ = &spheres;
    boulders_.clear();
    const float* radii = spheres.find(FieldId::radius);
    for (std::size_t row = 0; row < spheres.ids.size(); ++row) {
        if (!is_resolved(radii[row], fluid_.settings.spacing)) continue;
        const auto body = std::ranges::lower_bound(bodies, spheres.ids[row], {}, &BodyView::id);
        const bool shaped =
            body != bodies.end() && body->id == spheres.ids[row] && body->reach() > 1.0001 * body->radius();
        boulders_.push_back({row, shaped ? std::optional(*body) : std::nullopt});
    }
}

void WetBoulders::find(double early) {
    const FluidSettings& settings = fluid_.settings;
    std::vector<kernels::Wetting> wettings;
    for (std::uint32_t k = 0; k < boulders_.size(); ++k) {
        const std::size_t row = boulders_[k].row;
        const std::optional<BodyView>& body = boulders_[k].body;
        if (body) boulders_[k].moved = body->after(-early);
        const double radius = body ? settings.spacing : spheres_->find(FieldId::radius)[row];
        const Vec3 velocity = spheres_->vector(FieldId::velocity, row);
        const Vec3 centre = spheres_->positions[row] - velocity * early;
        const double reach = (body ? 0 : radius) + settings.support - settings.spacing / 2 + fluid_.progress.travel;
        fluid_.cloud.for_each_cluster_near(
            body ? boulders_[k].moved.bounds() : Box{centre, centre}, reach,
            [&](std::uint32_t cluster, const Vec3& shift) {
                kernels::Wetting& wetting = wettings.emplace_back(kernels::Wetting{
                    {}, static_cast<float>(radius / settings.spacing), {}, {}, cluster, k, fluid_.ghosts_in(cluster)});
                for (std::size_t axis = 0; axis < 3; ++axis) {
                    wetting.at[axis] = fluid_.space.coordinate_of(centre + shift, axis);
                    wetting.velocity[axis] = static_cast<float>(velocity[axis]);
                    wetting.spin[axis] = spheres_->find(FieldId::spin)[3 * row + axis];
                }
            });
    }
    std::ranges::stable_sort(wettings, {}, &kernels::Wetting::cluster);
    Executor& executor = fluid_.executor;
    fluid_.bodies.ranges.renew(fluid_.cloud.clusters());
    const auto ranges = executor.write(fluid_.bodies.ranges);
    std::ranges::fill(ranges, kernels::FaceRange{});
    std::vector<std::uint32_t> clusters;
    body_wettings_.clear();
    for (std::uint32_t k = 0; k < wettings.size(); ++k) {
        if (const Boulder& boulder = boulders_[wettings[k].boulder]; boulder.body)
            body_wettings_.push_back({k, wettings[k].cluster, &boulder.moved});
        kernels::FaceRange& range = ranges[wettings[k].cluster];
        if (range.count++ > 0) continue;
        range.first = k;
        clusters.push_back(wettings[k].cluster);
    }
    executor.assign(wettings_, wettings);
    executor.assign(clusters_, clusters);
    fluid_.bodies.faces.renew(wettings.size());
    loads_.renew(wettings.size());
}

std::vector<Task> WetBoulders::touch_tasks() const {
    std::vector tasks{kernel_task(place_, "fluid-boulder", TALUS_KERNEL(touch_boulders),
                                  {[this] { return wettings_.size(); }, 128}, fluid_.space.smoothing, wettings_,
                                  only(fluid_.cloud.spots.as<kernels::ClusterSpots>(), clusters_),
                                  fluid_.bodies.faces)};
    if (has_bodies_) tasks.push_back(touch_bodies_task(fluid_, body_wettings_, clusters_));
    return tasks;
}

std::vector<Task> WetBoulders::sum_tasks() const {
    std::vector tasks{kernel_task(place_, "sum on boulders", TALUS_KERNEL(sum_boulder_faces),
                                  {[this] { return wettings_.size(); }, 256}, wettings_, fluid_.bodies.faces, loads_)};
    if (has_bodies_) tasks.push_back(sum_bodies_task(fluid_, body_wettings_, clusters_, loads_));
    return tasks;
}

void WetBoulders::collect() {
    const auto wettings = fluid_.executor.read(wettings_);
    const auto loads = fluid_.executor.read(loads_);
    const double scale = -std::pow(fluid_.settings.spacing, 3) * fluid_.step.kick;
    for (std::size_t k = 0; k < loads.size(); ++k) {
        Boulder& boulder = boulders_[wettings[k].boulder];
        for (std::size_t axis = 0; axis < 3; ++axis) {
            boulder.impulse[axis] += scale * loads[k].force[axis];
            boulder.turn[axis] += scale * loads[k].torque[axis] * wettings[k].radius * fluid_.settings.spacing;
        }
    }
}

void WetBoulders::give_loads(std::span<OutsideLoad> loads) const {
    const double span = fluid_.plan.span();
    const double density = std::ranges::max(fluid_.liquids, {}, &kernels::Liquid::density).density;
    for (const Boulder& boulder : boulders_) {
        // An incompressible fluid answers a change of speed at once and in full, which would throw a light sphere to
        // and fro. Its load is then approached over as many spans as that fluid outweighs it, and none of it is lost.
        const double mass = spheres_->find(FieldId::mass)[boulder.row];
        // A plate carries about as much fluid along as the sphere with its area does.
        const double radius = boulder.body && !boulder.body->form->surface.triangles.empty()
                                  ? std::sqrt(boulder.body->form->surface.area() / (4 * std::numbers::pi))
                                  : spheres_->find(FieldId::radius)[boulder.row];
        const double fluid = density * 4 * std::numbers::pi / 3 * std::pow(radius + fluid_.settings.spacing, 3);
        const double share = mass == 0 ? 1 : fluid_.settings.method == SphMethod::dfsph ? mass / (mass + 2 * fluid) : 1;
        OutsideLoad& load = loads[boulder.row];
        for (std::size_t axis = 0; axis < 3; ++axis) {
            load.force[axis] += static_cast<float>(share * (boulder.impulse[axis] / span - load.force[axis]));
            load.torque[axis] += static_cast<float>(share * (boulder.turn[axis] / span - load.torque[axis]));
        }
    }
}

}  // namespace talus
