#include "sim/coupling/wet_spheres.hpp"

namespace talus {

WetSpheres::WetSpheres(FluidState& fluid, Place place, const Space& space, const Sizes& radii, bool has_bodies)
    : samples(fluid.executor.buffer<kernels::ParticleSample>("wet spheres")),
      loads(fluid.executor.buffer<OutsideLoad>("fluid on spheres")),
      fluid_(fluid),
      parted_at_(place),
      boulder_rows_(fluid.executor.buffer<std::uint32_t>("rows of boulders")) {
    const kernels::SampleScale scale = scale_between(space, fluid.space.quantum);
    if (is_resolved(radii.max, fluid.settings.spacing))
        boulders = std::make_unique<WetBoulders>(fluid, place, scale, has_bodies);
    if (!is_resolved(radii.min, fluid.settings.spacing)) {
        grains_.emplace(fluid, scale);
        parted_at_ = fluid.cloud.place;
    }
    fluid.step.has_bodies = boulders ? 1 : 0;
    fluid.step.has_grains = grains_ ? 1 : 0;
}

void WetSpheres::set_rows(const std::vector<OutsideLoad>& last, std::span<const BodyView> bodies) {
    Executor& executor = fluid_.executor;
    executor.assign(loads, last);
    if (!boulders) return;
    const auto sizes = grains_ ? executor.read(samples) : std::span<const kernels::ParticleSample>();
    std::vector<std::uint32_t> rows;
    std::vector<OutsideLoad> on_boulders;
    std::vector<std::optional<BodyView>> views;
    for (std::uint32_t row = 0; row < last.size(); ++row) {
        if (grains_ && !is_resolved(sizes[row].radius, fluid_.settings.spacing)) continue;
        rows.push_back(row);
        on_boulders.push_back(last[row]);
        const auto body = std::ranges::lower_bound(bodies, last[row].id, {}, &BodyView::id);
        views.push_back(body != bodies.end() && body->id == last[row].id ? std::optional(*body) : std::nullopt);
    }
    executor.assign(boulder_rows_, rows);
    boulders->set_rows(on_boulders);
    boulders->see_bodies(std::move(views));
}

void WetSpheres::take_boulders() const {
    boulders->samples.renew(boulder_rows_.size());
    fluid_.executor.launch(parted_at_, "take boulders", TALUS_KERNEL(take_boulders), boulder_rows_.size(),
                           boulder_rows_, samples, boulders->samples);
}

void WetSpheres::before_forces(double early) {
    if (boulders) {
        take_boulders();
        boulders->find(early);
    }
    if (!grains_ || early != 0) return;
    // The porosity is of the room that boulders leave.
    for (const Task& task : tasks_before()) fluid_.executor.run(task);
    grains_->exchange(samples, loads.as<kernels::LoadOnId>());
}

void WetSpheres::after_forces(bool starts_span, bool ends_span) {
    if (!boulders) return;
    boulders->take_reactions(starts_span, ends_span);
    if (ends_span)
        fluid_.executor.launch(parted_at_, "load boulders", TALUS_KERNEL(give_boulder_loads), boulder_rows_.size(),
                               boulder_rows_, boulders->loads.as<kernels::LoadOnId>(), loads.as<kernels::LoadOnId>());
}

void WetSpheres::serialize(const Archive& archive) const {
    if (boulders) boulders->serialize(archive);
}

}  // namespace talus
