// A list of pairs of spheres as the host sees it, whatever its form. Spheres are places in their sets.
#pragma once

#include <functional>

#include "kernels/solvers/dem/history.cl"
#include "scheduler/buffer.hpp"
#include "sim/model/fill/population.hpp"

namespace talus {

class ListedPairs {
public:
    using Visit = std::function<void(std::uint32_t owner, std::uint32_t partner, const History&)>;
    using Recall = std::function<History(std::uint32_t owner, std::uint32_t partner)>;

    virtual ~ListedPairs() = default;

    // Every entry, touching or not, with what the last pass left it. A pair may be listed from both sides,
    // and its two histories may differ in the last bits.
    virtual void for_each_pair(const Visit& visit) const = 0;
    // For a list that has just been built: as if the last pass had left these.
    virtual void set_histories(const Recall& recall) = 0;

    // During a rebuild.
    virtual const Buffer<kernels::SavedSpring>& saved() const = 0;
    // At its end: restores springs in that form.
    virtual void revive(const Buffer<kernels::SavedSpring>& records, const Buffer<std::uint32_t>& partner_moved_to) = 0;
};

}  // namespace talus
