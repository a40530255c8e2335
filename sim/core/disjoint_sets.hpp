// Items that are joined into sets, each known by one of its members.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace talus {

class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

    std::uint32_t of(std::uint32_t item) {
        while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
        return item;
    }

    // False if they were in one already.
    bool join(std::uint32_t a, std::uint32_t b) {
        const std::uint32_t first = of(a);
        const std::uint32_t second = of(b);
        parents_[second] = first;
        return first != second;
    }

private:
    std::vector<std::uint32_t> parents_;
};

}  // namespace talus
