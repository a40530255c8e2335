// Points in clusters of eight: a fluid's particles, or the grains within it.
#pragma once

#include "scheduler/sort.hpp"
#include "sim/solvers/sph/smoothing.hpp"

namespace talus {

using Quads = Buffer<kernels::Quad>;

// The fewest particles worth a thread's while, in a sum over neighbours and in anything else.
inline constexpr std::size_t neighbour_grain = 64;
inline constexpr std::size_t particle_grain = 1024;

class Cloud {
public:
    Cloud(Executor& executor, Place place, const std::string& name, const FluidSpace& space);

    // Sorts the spots and their ids, which need not be in clusters yet, and drops those that have left. A point
    // outside `occupied` costs time, but is not lost. The contents of `scratch` are.
    void sort(const Box& occupied, std::int64_t step, const Buffer<kernels::Outlet>& outlets, const Quads& scratch);
    // The same in two parts, with a wait for survey_results() between. The first changes nothing, and may be dropped.
    void survey(const Box& occupied, std::int64_t step, const Buffer<kernels::Outlet>& outlets);
    std::vector<Access> survey_results() { return {reads(sorter_.scanner().total_word()), reads(totals_)}; }
    void sort_as_surveyed(const Quads& scratch);
    // Puts more of their values into the order of the last sort.
    void reorder(const Quads& values, const Quads& scratch) const;

    // The place that each one was in before that sort, or NONE.
    const Words& sources() const { return sources_; }

    // The items of a kernel that takes LANES places at a time. It follows their number.
    Work lanes(std::size_t places_in_grain) const;
    std::uint32_t places() const { return static_cast<std::uint32_t>(positions.size()); }
    std::uint32_t clusters() const { return places() / CLUSTER; }

    Executor& executor;
    Place place;
    const FluidSpace& space;
    Buffer<kernels::FluidPosition> positions;
    Words ids;  // NONE for padding
    Buffer<kernels::ClusterBox> boxes;
    Words first_clusters;              // of each column, and then the end
    Buffer<kernels::Drained> drained;  // by the last sort
    kernels::Columns columns{};
    std::uint32_t count = 0;  // without the padding

private:
    Sorter sorter_;
    kernels::Columns surveyed_{};
    Words surveyed_clusters_;
    Words starts_;
    Words sources_;
    Words totals_;
};

}  // namespace talus
