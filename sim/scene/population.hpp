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

// A stretched friction spring, between two spheres by their ids, or a sphere and a wall face.
struct Spring {
    std::uint32_t owner = 0;
    std::uint32_t partner = 0;
    bool wall = false;
    std::array<float, 3> stretch{};
};

// What a solver starts from: a scene's beginning, or where another solver left off.
struct Population {
    std::vector<Sphere> spheres;
    std::vector<std::uint32_t> ids;  // ascending
    std::vector<Spring> springs;
    std::int64_t step = 0;
    GroupRanges groups;
};

// Throws BadInput.
Population populate(const Scene& scene, Notes& notes);

}  // namespace talus
