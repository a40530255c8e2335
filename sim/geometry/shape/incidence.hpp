#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace talus {

// For each vertex, the edges or the triangles that have it.
class Incidence {
public:
    Incidence() = default;

    template <class Features>
    Incidence(const Features& features, std::size_t vertices) : starts_(vertices + 2) {
        for (const auto& corners : features) {
            for (const std::uint32_t vertex : corners) ++starts_[vertex + 2];
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        features_.resize(starts_.back());
        for (std::uint32_t k = 0; k < features.size(); ++k) {
            for (const std::uint32_t vertex : features[k]) features_[starts_[vertex + 1]++] = k;
        }
    }

    std::span<const std::uint32_t> of(std::uint32_t vertex) const {
        return {features_.begin() + starts_[vertex], features_.begin() + starts_[vertex + 1]};
    }

private:
    std::vector<std::uint32_t> starts_;
    std::vector<std::uint32_t> features_;
};

}  // namespace talus
