// The state of the small or of the large spheres, kept in spatial order at one place.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "kernels/dem/reorder.cl"
#include "sim/scene/population.hpp"
#include "sim/search/scan.hpp"
#include "sim/search/space.hpp"

namespace talus {

// The fewest spheres worth a thread's while.
inline constexpr std::size_t contact_grain = 512;
inline constexpr std::size_t light_grain = 2048;

struct SphereSet {
    // Takes the spheres that `belongs` accepts.
    SphereSet(Executor& executor, Place place, const std::string& name, const Space& space,
              const Population& population, const std::function<bool(const Sphere&)>& belongs);

    // Takes the rest of its memory, which can wait until the population has been freed.
    void finish_loading();

    // A rebuild starts the survey, reads its result, and then reorders.
    void start_survey();
    kernels::Survey finish_survey();
    // `order` starts with the `present` spheres. `roam` is the furthest one can go on the new lists.
    void reorder(const Words& order, std::uint32_t present, float roam);
    void renew_loads() const;

    // The items of a kernel that takes LANES spheres at a time.
    Work lanes(std::size_t spheres_in_grain) const;

    Executor& executor;
    Place place;
    std::string name;
    kernels::Lattice lattice;
    std::uint32_t count = 0;  // spheres that left since the last rebuild included

    Buffer<kernels::Position> positions;
    Buffer<kernels::Motion> motions;
    Buffer<kernels::Page> pages;
    Words anchors;
    Buffer<float> carries;
    Words ids;
    Buffer<float> loads;  // during a rebuild, the saved springs of the set's own contacts
    Buffer<kernels::Status> status;

    // For rebuilds.
    Words moved_to;  // where the last reordering put each sphere; NONE for those it dropped
    Words counts;
    Buffer<kernels::Survey> surveys;
    // Between rebuilds this holds the springs of the set's own contacts, the largest array there is.
    Words scratch;
    std::optional<Buffer<kernels::Stash>> loaded;  // until finish_loading()
};

// The items of a kernel that takes LANES of `rows` at a time. It follows the variable.
Work work_in_lanes(const Executor& executor, Place place, const std::uint32_t& rows, std::size_t rows_in_grain);

}  // namespace talus
