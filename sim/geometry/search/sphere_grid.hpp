// Finds the spheres that overlap a given one, on one thread and in double precision: for placing
// spheres, and for looking into a frame. It has a hashed grid for each octave of radius, so that
// boulders and grains are both found in a few cells.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "sim/core/world_box.hpp"
#include "sim/geometry/shape/mass.hpp"
#include "sim/geometry/shape/sphere.hpp"

namespace talus {

class SphereGrid {
public:
    // Empty until spheres are added, by their places in `spheres`. They lie within the periodic faces.
    SphereGrid(const World& world, std::span<const Sphere> spheres);

    // For that many, which it holds alone and put() gives it.
    SphereGrid(const World& world, std::size_t count);

    void add(std::uint32_t id) { put(id, {spheres_[id].position, spheres_[id].radius}); }
    void put(std::uint32_t id, const Ball& ball);
    // One that has not been added has no radius.
    Ball at(std::uint32_t id) const { return {nodes_[id].position, radii_[id]}; }
    std::size_t size() const { return nodes_.size(); }
    // Adds the last of the spheres, which are the earlier ones and that one more.
    void append(std::span<const Sphere> spheres) {
        spheres_ = spheres;
        nodes_.resize(spheres.size());
        radii_.resize(spheres.size());
        add(static_cast<std::uint32_t>(spheres.size() - 1));
    }

    // Offers `accept` the spheres that overlap, with the sum of radii stretched by `margin`, until it
    // returns true. A sphere may be offered more than once.
    template <class Accept>
    bool find(const Vec3& position, double radius, const Accept& accept, double margin = 1) const {
        const auto offer = [&](std::uint32_t id) {
            const Vec3& at = nodes_[id].position;
            const double most = (nodes_[id].radius_or_more + radius) * margin;
            // Only a close call needs the exact radius, which is a further cache line.
            return is_within(at, position, most) &&
                   (is_within(at, position, most * (1 - 1e-5)) ||
                    is_within(at, position, (radii_[id] + radius) * margin)) &&
                   accept(id);
        };
        return std::ranges::any_of(levels_, [&](const auto& each) {
            return find_in(each.second, position, (radius + each.second.largest_radius) * margin, offer);
        });
    }

private:
    using Cell = std::array<std::int64_t, 3>;
    static constexpr std::uint32_t no_sphere = UINT32_MAX;

    // What a search reads of each sphere, in half a cache line.
    struct alignas(32) Node {
        Vec3 position;
        float radius_or_more;
        std::uint32_t next;
    };

    struct Level {
        double largest_radius = 0;
        Vec3 per_cell{};
        Cell cells{};
        std::vector<std::uint32_t> ids;
        std::vector<std::uint32_t> heads;
    };

    template <class Offer>
    bool find_in(const Level& level, const Vec3& position, double reach, const Offer& offer) const {
        const auto find_in_cell = [&](const Cell& cell) {
            for (std::uint32_t id = level.heads[bin_of(level, cell)]; id != no_sphere; id = nodes_[id].next) {
                if (offer(id)) return true;
            }
            return false;
        };
        // The likeliest cell first, for callers that want any one sphere.
        const Cell home = cell_of(level, position);
        if (find_in_cell(home)) return true;
        const Cell low = cell_of(level, position - Vec3{reach, reach, reach});
        const Cell high = cell_of(level, position + Vec3{reach, reach, reach});
        double cells = 1;
        for (std::size_t axis = 0; axis < 3; ++axis) cells *= static_cast<double>(high[axis] - low[axis] + 1);
        if (cells > static_cast<double>(level.ids.size())) return std::ranges::any_of(level.ids, offer);
        for (std::int64_t z = low[2]; z <= high[2]; ++z) {
            for (std::int64_t y = low[1]; y <= high[1]; ++y) {
                for (std::int64_t x = low[0]; x <= high[0]; ++x) {
                    if (const Cell cell{x, y, z}; (x != home[0] || y != home[1] || z != home[2]) && find_in_cell(cell))
                        return true;
                }
            }
        }
        return false;
    }

    bool is_within(const Vec3& a, const Vec3& b, double reach) const {
        double squared = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            double way = std::abs(a[axis] - b[axis]);
            if (world_.periodic[axis]) way = std::min(way, world_.box.max[axis] - world_.box.min[axis] - way);
            squared += way * way;
        }
        return squared < reach * reach;
    }

    // Wrapping along an axis that is not periodic only adds candidates.
    static std::size_t bin_of(const Level& level, Cell cell) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::int64_t count = level.cells[axis];
            if (cell[axis] < 0 || cell[axis] >= count) cell[axis] = (cell[axis] % count + count) % count;
        }
        const auto row = static_cast<std::uint64_t>(cell[1]) * 0x9e3779b97f4a7c15U +
                         static_cast<std::uint64_t>(cell[2]) * 0xc2b2ae3d27d4eb4fU;
        return ((row >> 24U) + static_cast<std::uint64_t>(cell[0])) & (level.heads.size() - 1);
    }

    Cell cell_of(const Level& level, const Vec3& position) const;
    void link(Level& level, std::uint32_t id);

    World world_;
    std::span<const Sphere> spheres_;
    std::map<int, Level> levels_;
    std::vector<Node> nodes_;
    std::vector<double> radii_;
};

}  // namespace talus
