#include "sim/engine/probes/sample_sums.hpp"

#include "sim/world/wall_tables.hpp"

namespace talus {
namespace {

Sums sums_of(const kernels::SampleTotals& totals) {
    Sums sums{};
    for (std::size_t k = 0; k < TOTALS; ++k) sums[k] = double{totals.of[k].high} + totals.of[k].low;
    return sums;
}

}  // namespace

kernels::Outlet everywhere() { return {{}, 0, 0, {FAR_AWAY, FAR_AWAY, FAR_AWAY}, 0, 0, 0}; }

kernels::Outlet probed_region(const Region& region, const World& world, const Space& space) {
    kernels::Outlet shape = kernel_region(region, world, space);
    if (const auto* cylinder = std::get_if<Cylinder>(&region)) {
        if (is_endless(world, *cylinder)) shape.half_length = FAR_AWAY;
        return shape;
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        // What lies on a face is inside, however that is rounded.
        shape.extent[axis] =
            spans_period(world, bounds_of(region), axis) ? FAR_AWAY : shape.extent[axis] * (1 + 0x1p-22F);
    }
    return shape;
}

SampleSums::SampleSums(Executor& owner, Place where, const World& world, Matter matter, SampleSource* source)
    : executor(owner),
      place(where),
      space(source != nullptr ? source->sample_space() : Space(world, length(world.box.size()) / 1024)),
      world_(world),
      matter_(matter),
      source_(source),
      of_source_(owner.buffer<kernels::ParticleSample>("samples")),
      of_host_(owner.buffer<kernels::ParticleSample>("samples of bodies")) {}

void SampleSums::look(const std::vector<kernels::ParticleSample>& of_host) {
    in_use_ = 0;
    if (source_ != nullptr) source_->sample(of_source_);
    executor.assign(of_host_, of_host);
}

kernels::SampleView SampleSums::view_of(const Samples& samples, std::optional<std::size_t> material,
                                        bool by_volume) const {
    return {space.lattice(), static_cast<std::uint32_t>(samples.size()),
            material ? static_cast<std::uint32_t>(*material) : NONE, matter_ != Matter::spheres ? 1U : 0U,
            by_volume ? 1U : 0U};
}

const Reducer<kernels::SampleTotals>& SampleSums::next_reducer() {
    if (in_use_ == reducers_.size())
        reducers_.emplace_back(executor, place, "probes", TALUS_KERNEL(join_sample_totals));
    return reducers_[in_use_++];
}

SampleSums::Pending SampleSums::joined(const Reducer<kernels::SampleTotals>& reducer) const {
    reducer.join();
    return [this, &reducer] { return sums_of(executor.read(reducer.result)[0]); };
}

// Only the host can tell what a mesh encloses.
Sums SampleSums::in_mesh(const Region& region, const Samples& samples, const kernels::SampleView& view) const {
    kernels::SampleTotals totals = kernels::no_totals();
    for (const kernels::ParticleSample& sample : executor.read(samples)) {
        if (!kernels::is_seen(&view, &sample)) continue;
        const double share =
            share_inside(region, world_, space.to_position(sample.point, {}), view.by_volume != 0 ? sample.radius : 0);
        if (share > 0) kernels::add_sample(&totals, &view, &sample, static_cast<float>(share));
    }
    return sums_of(totals);
}

SampleSums::Pending SampleSums::in_region(const RegionProbe& probe, std::optional<std::size_t> material) {
    const auto of = [&](const Samples& samples) -> Pending {
        const kernels::SampleView view =
            view_of(samples, material, probe.quantity == RegionProbe::Quantity::packing_fraction);
        if (std::holds_alternative<PlacedMesh>(probe.region))
            return [sums = in_mesh(probe.region, samples, view)] { return sums; };
        return sum(TALUS_KERNEL(total_in_region), samples, view, probed_region(probe.region, world_, space));
    };
    return [first = of(of_source_), second = of(of_host_)] {
        Sums sums = first();
        std::ranges::transform(sums, second(), sums.begin(), std::plus());
        return sums;
    };
}

SampleSums::Pending SampleSums::of_whole_source() {
    return sum(TALUS_KERNEL(total_in_region), of_source_, view_of(of_source_, std::nullopt, false), everywhere());
}

std::vector<Access> SampleSums::results() const {
    std::vector<Access> all;
    all.reserve(in_use_);
    for (std::size_t k = 0; k < in_use_; ++k) all.push_back(reads(reducers_[k].result));
    return all;
}

}  // namespace talus
