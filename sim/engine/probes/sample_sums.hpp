// Sums over the particles of one kind of matter. They are taken where the particles are, and only the totals cross to
// the host.
#pragma once

#include <deque>

#include "kernels/engine/totals.cl"
#include "scheduler/reducer.hpp"
#include "sim/scene/probe.hpp"
#include "sim/world/samples.hpp"

namespace talus {

using Sums = std::array<double, TOTALS>;

class SampleSums {
public:
    // Sums that are under way. Calling it waits for them, unless results() have been fetched.
    using Pending = std::function<Sums()>;

    // `source` is null where all is on the host.
    SampleSums(Executor& owner, Place where, const World& world, Matter matter, SampleSource* source);

    // Takes the source's samples, beside those of what the host has. What was pending before is lost.
    void look(const std::vector<kernels::ParticleSample>& of_host);
    // Of the last look.
    std::array<Samples, 2> samples() const { return {of_source_, of_host_}; }

    kernels::SampleView view_of(const Samples& samples, std::optional<std::size_t> material, bool by_volume) const;
    // The kernel takes the view, then the arguments, and then the samples and their parts.
    template <class Summer, class... Arguments>
    Pending sum(Summer kernel, const Samples& samples, const kernels::SampleView& view, const Arguments&... arguments) {
        if (view.count == 0) return [] { return Sums{}; };
        const Reducer<kernels::SampleTotals>& reducer = next_reducer();
        reducer.parts.renew(divide_up(view.count, SAMPLES_IN_RUN));
        executor.launch(place, "probes", kernel, {reducer.parts.size(), 2}, view, arguments..., samples, reducer.parts);
        return joined(reducer);
    }
    // With the samples of the host.
    Pending in_region(const RegionProbe& probe, std::optional<std::size_t> material);
    Pending of_whole_source();
    std::vector<Access> results() const;

    Executor& executor;
    const Place place;
    const Space space;

private:
    const Reducer<kernels::SampleTotals>& next_reducer();
    Pending joined(const Reducer<kernels::SampleTotals>& reducer) const;
    Sums in_mesh(const Region& region, const Samples& samples, const kernels::SampleView& view) const;

    const World& world_;
    Matter matter_;
    SampleSource* source_;
    Samples of_source_;
    Samples of_host_;
    std::deque<Reducer<kernels::SampleTotals>> reducers_;
    std::size_t in_use_ = 0;
};

// A box or a cylinder for share_in_region(). It has no faces across a period that it spans.
kernels::Outlet probed_region(const Region& region, const World& world, const Space& space);
kernels::Outlet everywhere();

}  // namespace talus
