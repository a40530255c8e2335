// The matter of continua as a smooth field, for particles of another kind to read and to push on.
//
// Sources spread their values over a sparse grid with quadratic B-splines, and probes read them with the same. Together
// that is nearly a Gaussian kernel, at 27 nodes for each, however many sources are in its reach. Pushes go back by the
// same weights, so momentum is kept, and a pressure does the work that its probe has read.
//
// The grid is in tiles of a few cells. Each has a patch of all the nodes that its items reach, so no two threads add to
// one node, and the sums have one order.
#pragma once

#include <unordered_map>

#include "kernels/core/vec.h"
#include "scheduler/parallel.hpp"
#include "sim/core/world_box.hpp"

namespace talus {

class VolumeGrid {
public:
    // For each unit of volume. The first says how much matter there is.
    using Values = kernels::RealLanes;
    struct Reading {
        Values value;
        std::array<Values, 3> slope;
        float curvature;  // the Laplacian of the first

        Vec3 gradient() const { return {slope[0].at[0], slope[1].at[0], slope[2].at[0]}; }
        // Where the next three are the first times a velocity.
        Vec3 velocity() const { return vec_at(&value.at[1]) * (1.0 / value.at[0]); }
    };
    // The sources get `along_gradient` times the gradient of the first value, and `along_value` times that value.
    struct Push {
        double along_gradient = 0;
        Vec3 along_value{};
    };

    // `width` is the kernel's standard deviation. Nothing changes along an axis that is across.
    VolumeGrid(Executor& executor, const char* task, const World& world, double width, std::array<bool, 3> is_across);

    double width() const { return width_; }
    double cell() const { return std::numbers::sqrt2 * width_; }
    // No source is read from further along any axis.
    double reach() const { return 3.6 * cell(); }

    // The rest come in this order, and a probe or a source is known by its place in these lists.
    void place_probes(std::span<const Vec3> positions);
    bool may_reach_probes(const Box& sources) const;
    void place_sources(std::span<const Vec3> positions);

    // `whole_of` a source gives its values times its volume.
    template <class WholeOf>
    void spread(const WholeOf& whole_of) {
        scatter(sources_, [&](std::uint32_t source, const Stencil& stencil, Values* first) {
            const kernels::real whole = whole_of(source).all * per_node_;
            for_each_row(first, [&](Values* row, std::size_t j, std::size_t k) {
                add_to_row(row, stencil.value[0], whole * (stencil.value[1][j] * stencil.value[2][k]));
            });
        });
    }

    // Visits the probes that find any matter, on several threads.
    template <class Visit>
    void read(const Visit& visit) const {
        gather(probes_, [&](std::uint32_t probe, const Stencil& stencil, const Values* first) {
            if (!(value_at(stencil, first).at[0] > least_matter)) return;
            visit(probe, reading_at(stencil, first));
        });
    }

    // It ends the readings. `push_of` a probe may give nothing.
    template <class PushOf>
    void push(const PushOf& push_of) {
        scatter(probes_, [&](std::uint32_t probe, const Stencil& stencil, Values* first) {
            if (const std::optional<Push> push = push_of(probe)) add_push(*push, stencil, first);
        });
    }
    // On each source, over the first of its whole.
    std::vector<std::array<float, 3>> forces() const;

    // Among those in its reach, of a probe that has found matter.
    std::uint32_t nearest_source(std::uint32_t probe) const;

private:
    using Index = std::array<std::int64_t, 3>;
    static constexpr float least_matter = 1e-4F;

    struct HashOfIndex {
        std::size_t operator()(const Index& index) const {
            return static_cast<std::size_t>(index[0] + index[1] * 1000003 + index[2] * 1000000007);
        }
    };
    struct Tile {
        Index index;
        std::array<std::uint32_t, 27> around;  // NONE where there is none; itself in the middle
        std::uint32_t patch = NONE;            // if it has probes and sources near each other
    };
    struct Spot {
        std::uint32_t item;
        std::array<float, 3> cells;  // from half a cell past the first node of its patch
    };
    // Probes or sources, by tile.
    struct Items {
        std::vector<std::uint32_t> tiles;  // of each item
        std::vector<std::uint32_t> starts;
        std::vector<Spot> spots;
        std::vector<Spot> unsorted;

        std::span<const Spot> in(std::uint32_t tile) const {
            if (tile == NONE || tile + 1 >= starts.size()) return {};
            return std::span(spots).subspan(starts[tile], starts[tile + 1] - starts[tile]);
        }
    };
    struct Stencil {
        std::size_t node;
        std::array<std::array<float, 3>, 3> value, slope;  // by axis
    };

    std::uint32_t tile_at(const Index& index);
    Index wrapped(Index index) const;
    void place(std::span<const Vec3> positions, Items& items);
    void choose_patches();

    Stencil stencil_of(const Spot& spot) const {
        Stencil stencil{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const int cell = std::min(static_cast<int>(spot.cells[axis]), cells_[axis] - 1);
            const float f = spot.cells[axis] - static_cast<float>(cell);
            const float per_cell = slope_unit_[axis];
            stencil.node += static_cast<std::size_t>(cell) * stride_[axis];
            stencil.value[axis] = {0.5F * (1 - f) * (1 - f), 0.5F + f * (1 - f), 0.5F * f * f};
            stencil.slope[axis] = {(f - 1) * per_cell, (1 - 2 * f) * per_cell, f * per_cell};
            if (span_[axis] == 1) stencil.value[axis] = {1, 0, 0};
        }
        return stencil;
    }

    // With each row of nodes along x, and its places along y and z.
    template <class Node, class Visit>
    void for_each_row(Node* first, const Visit& visit) const {
        for (std::size_t k = 0; k < span_[2]; ++k) {
            for (std::size_t j = 0; j < span_[1]; ++j) visit(first + k * stride_[2] + j * stride_[1], j, k);
        }
    }

    void add_to_row(Values* row, const std::array<float, 3>& weights, kernels::real gift) const {
        for (std::size_t i = 0; i < 3; ++i) row[i * stride_[0]].all += gift * weights[i];
    }
    kernels::real along_row(const Values* row, const std::array<float, 3>& weights) const {
        return row->all * weights[0] + row[stride_[0]].all * weights[1] + row[2 * stride_[0]].all * weights[2];
    }

    Values value_at(const Stencil& stencil, const Values* first) const {
        Values sum{kernels::splat(0.0F)};
        for_each_row(first, [&](const Values* row, std::size_t j, std::size_t k) {
            sum.all += along_row(row, stencil.value[0]) * (stencil.value[1][j] * stencil.value[2][k]);
        });
        return sum;
    }
    Reading reading_at(const Stencil& stencil, const Values* first) const;
    void add_push(const Push& push, const Stencil& stencil, Values* first) const;

    template <class Add>
    void scatter(const Items& items, const Add& add) {
        for_items(executor_, task_, patched_.size(), tile_grain, [&](std::uint32_t patch) {
            const std::span own = std::span(parts_).subspan(patch * nodes_, nodes_);
            const std::span spots = items.in(patched_[patch]);
            has_part_[patch] = spots.empty() ? 0 : 1;
            if (!spots.empty()) std::ranges::fill(own, Values{kernels::splat(0.0F)});
            for (const Spot& spot : spots) {
                const Stencil stencil = stencil_of(spot);
                add(spot.item, stencil, &own[stencil.node]);
            }
        });
        join_patches(&items == &probes_ ? sources_ : probes_);
    }
    void join_patches(const Items& readers);

    template <class Take>
    void gather(const Items& items, const Take& take) const {
        for_items(executor_, task_, patched_.size(), tile_grain, [&](std::uint32_t patch) {
            for (const Spot& spot : items.in(patched_[patch])) {
                const Stencil stencil = stencil_of(spot);
                take(spot.item, stencil, &sums_[patch * nodes_ + stencil.node]);
            }
        });
    }

    static constexpr std::size_t tile_grain = 16;

    Executor& executor_;
    const char* task_;
    double width_;
    Vec3 origin_;
    Vec3 per_cell_{};                    // 0 across
    std::array<float, 3> slope_unit_{};  // the same
    std::array<int, 3> cells_{};         // of a tile
    Index period_{};                     // in tiles; 0 along an open axis
    std::array<std::size_t, 3> span_{};  // of a stencil
    std::array<std::size_t, 3> stride_{};
    std::size_t nodes_ = 1;  // of a patch
    float per_node_ = 1;     // one over a node's volume

    // They only save time: no result depends on which tiles have been made.
    std::vector<Tile> tiles_;
    std::unordered_map<Index, std::uint32_t, HashOfIndex> tile_of_index_;

    Items probes_;
    Items sources_;
    std::vector<std::uint32_t> patched_;  // the tile of each patch
    std::vector<std::uint8_t> has_part_;
    std::vector<Values> parts_;  // what each patch's own items give
    std::vector<Values> sums_;
};

}  // namespace talus
