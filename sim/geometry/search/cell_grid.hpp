// Points in a hashed grid of cubes, on the host. Things with a size go in by their middles, and a query grows by it.
#pragma once

#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "sim/core/vectors.hpp"

namespace talus {

class CellGrid {
public:
    CellGrid() = default;

    CellGrid(std::span<const Vec3> points, double cell)
        : per_cell_(1 / cell), entries_(points.size()), starts_(std::bit_ceil(2 * points.size()) + 2) {
        for (const Vec3& point : points) bounds_.include(point);
        std::vector<std::uint32_t> bins(points.size());
        for (std::size_t k = 0; k < points.size(); ++k) {
            const Cell home = cell_of(points[k]);
            bins[k] = (row_of(home[1], home[2]) + home[0]) & mask();
            ++starts_[bins[k] + 2];
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (std::uint32_t k = 0; k < points.size(); ++k) {
            const Cell home = cell_of(points[k]);
            entries_[starts_[bins[k] + 1]++] = {points[k], k, row_of(home[1], home[2])};
        }
    }

    // Each point within reach of another, once, with its index.
    template <class Visit>
    void for_each_near(const Vec3& centre, double reach, const Visit& visit) const {
        const Box box = Box::about(centre, reach);
        if (entries_.empty() || !box.meets(bounds_)) return;
        const auto offer = [&](const Entry& entry) {
            if (dot(entry.at - centre, entry.at - centre) <= reach * reach) visit(entry.index);
        };
        const Cell low = cell_of(box.min);
        const Cell high = cell_of(box.max);
        const std::uint32_t span = high[0] - low[0] + 1;
        if (span > mask() || std::uint64_t{high[1] - low[1] + 1} * (high[2] - low[2] + 1) > entries_.size()) {
            std::ranges::for_each(entries_, offer);
            return;
        }
        for (std::uint32_t z = low[2]; z <= high[2]; ++z) {
            for (std::uint32_t y = low[1]; y <= high[1]; ++y) {
                const std::uint32_t row = row_of(y, z);
                const std::uint32_t first = (row + low[0]) & mask();
                const auto scan = [&](std::uint32_t from, std::uint32_t to) {
                    for (std::uint32_t k = starts_[from]; k < starts_[to]; ++k) {
                        if (entries_[k].row == row) offer(entries_[k]);
                    }
                };
                scan(first, std::min(first + span, mask() + 1));
                if (first + span > mask() + 1) scan(0, (first + span) & mask());
            }
        }
    }

private:
    using Cell = std::array<std::uint32_t, 3>;

    struct Entry {
        Vec3 at;
        std::uint32_t index;
        std::uint32_t row;
    };

    std::uint32_t mask() const { return static_cast<std::uint32_t>(starts_.size() - 3); }

    // Points beyond 65535 cells share the last.
    Cell cell_of(const Vec3& point) const {
        const Vec3 place = (bounds_.clamp(point) - bounds_.min) * per_cell_;
        return {static_cast<std::uint32_t>(std::min(place[0], 65535.0)),
                static_cast<std::uint32_t>(std::min(place[1], 65535.0)),
                static_cast<std::uint32_t>(std::min(place[2], 65535.0))};
    }

    // No two rows have the same.
    static std::uint32_t row_of(std::uint32_t y, std::uint32_t z) {
        return std::rotl((y | z << 16U) * 0x9e3779b1U, 19);
    }

    double per_cell_ = 1;
    Box bounds_ = Box::none();
    std::vector<Entry> entries_;
    std::vector<std::uint32_t> starts_;
};

}  // namespace talus
