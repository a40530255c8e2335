// The spheres that a scene starts with: read, copied and generated, and checked against the world.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/scene/scene.hpp"

namespace talus {

// Which group each id belongs to.
class GroupRanges {
public:
    void add(std::size_t count) { ends_.push_back(count + (ends_.empty() ? 0 : ends_.back())); }
    std::size_t begin(std::size_t group) const { return group == 0 ? 0 : ends_[group - 1]; }
    std::size_t end(std::size_t group) const { return ends_[group]; }

    std::size_t group_of(std::size_t id) const {
        return static_cast<std::size_t>(std::ranges::upper_bound(ends_, id) - ends_.begin());
    }

private:
    std::vector<std::size_t> ends_;
};

struct Population {
    std::vector<Sphere> spheres;  // by id
    GroupRanges groups;
};

// Throws BadInput.
Population populate(const Scene& scene, Notes& notes);

}  // namespace talus
