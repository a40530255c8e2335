#include "sim/coupling/volume_grid.hpp"

#include <numeric>

namespace talus {
namespace {

constexpr int usual_tile = 4;

// The cells of a tile, and the tiles, that come nearest to that many cells in a period.
std::pair<int, std::int64_t> tiles_in_period(double cells) {
    std::pair<int, std::int64_t> best;
    double least = HUGE_VAL;
    for (const int size : {usual_tile, 5, 3, 6, 7, 2}) {
        const double count = std::max(std::round(cells / size), 1.0);
        // Within a twentieth, the first will do.
        const double misfit = std::max(std::abs(count * size / cells - 1), 0.05);
        if (misfit < least) best = {size, std::llround(count)};
        least = std::min(least, misfit);
    }
    return best;
}

std::array<int, 3> offset_around(std::size_t k) {
    const auto number = static_cast<int>(k);
    return {number % 3 - 1, number / 3 % 3 - 1, number / 9 - 1};
}

}  // namespace

VolumeGrid::VolumeGrid(Executor& executor, const char* task, const World& world, double width,
                       std::array<bool, 3> is_across)
    : executor_(executor), task_(task), width_(width), origin_(world.box.min) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double size = world.box.size()[axis];
        if (is_across[axis] || (world.periodic[axis] && size < 1.5 * cell())) {
            cells_[axis] = 1;
            span_[axis] = 1;
            per_node_ /= static_cast<float>(size);
            continue;
        }
        std::tie(cells_[axis], period_[axis]) =
            world.periodic[axis] ? tiles_in_period(size / cell()) : std::pair<int, std::int64_t>{usual_tile, 0};
        per_cell_[axis] = world.periodic[axis] ? static_cast<double>(cells_[axis] * period_[axis]) / size : 1 / cell();
        slope_unit_[axis] = static_cast<float>(per_cell_[axis]);
        per_node_ *= slope_unit_[axis];
        span_[axis] = 3;
        stride_[axis] = nodes_;
        nodes_ *= static_cast<std::size_t>(cells_[axis] + 2);
    }
}

VolumeGrid::Index VolumeGrid::wrapped(Index index) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (period_[axis] > 0) index[axis] = (index[axis] % period_[axis] + period_[axis]) % period_[axis];
    }
    return index;
}

std::uint32_t VolumeGrid::tile_at(const Index& index) {
    const auto [found, is_new] = tile_of_index_.try_emplace(index, tiles_.size());
    const std::uint32_t number = found->second;
    if (!is_new) return number;
    tiles_.push_back({index, {}});
    for (std::size_t k = 0; k < 27; ++k) {
        Index near = index;
        bool is_there = true;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            near[axis] += offset_around(k)[axis];
            is_there = is_there && (span_[axis] > 1 || near[axis] == 0);
        }
        const auto other = is_there ? tile_of_index_.find(wrapped(near)) : tile_of_index_.end();
        tiles_[number].around[k] = other == tile_of_index_.end() ? NONE : other->second;
        if (other != tile_of_index_.end()) tiles_[other->second].around[26 - k] = number;
    }
    return number;
}

void VolumeGrid::place(std::span<const Vec3> positions, Items& items) {
    items.tiles.resize(positions.size());
    items.unsorted.resize(positions.size());
    const Vec3 per_tile{per_cell_[0] / cells_[0], per_cell_[1] / cells_[1], per_cell_[2] / cells_[2]};
    // The items come cell by cell, and go back and forth between a few tiles.
    std::array<std::pair<Index, std::uint32_t>, 8> recent{};
    recent.fill({{}, NONE});
    for (std::uint32_t item = 0; item < positions.size(); ++item) {
        Index index{};
        Spot& spot = items.unsorted[item] = {item, {}};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double tiles = (positions[item][axis] - origin_[axis]) * per_tile[axis];
            const double whole = std::floor(tiles);
            index[axis] = static_cast<std::int64_t>(whole);
            spot.cells[axis] = static_cast<float>((tiles - whole) * cells_[axis]);
        }
        auto& [known, tile] = recent[static_cast<std::size_t>(index[0] + 2 * index[1] + 4 * index[2]) % 8];
        if (tile == NONE || known[0] != index[0] || known[1] != index[1] || known[2] != index[2]) {
            known = index;
            tile = tile_at(wrapped(index));
        }
        items.tiles[item] = tile;
    }
    items.starts.assign(tiles_.size() + 2, 0);
    for (const std::uint32_t tile : items.tiles) ++items.starts[tile + 2];
    std::partial_sum(items.starts.begin(), items.starts.end(), items.starts.begin());
    items.spots.resize(positions.size());
    for (const Spot& spot : items.unsorted) items.spots[items.starts[items.tiles[spot.item] + 1]++] = spot;
    items.starts.pop_back();
}

void VolumeGrid::place_probes(std::span<const Vec3> positions) {
    std::size_t used = 0;
    for (std::uint32_t tile = 0; tile < tiles_.size(); ++tile)
        used += probes_.in(tile).empty() && sources_.in(tile).empty() ? 0 : 1;
    if (tiles_.size() > 2 * used + 64) {
        tiles_.clear();
        tile_of_index_.clear();
    }
    place(positions, probes_);
}

bool VolumeGrid::may_reach_probes(const Box& sources) const {
    Index low{};
    Index high{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (span_[axis] == 1) continue;
        const auto tile_of = [&](double at, double cells) {
            return std::llround(std::floor(((at - origin_[axis]) * per_cell_[axis] + cells) / cells_[axis]));
        };
        low[axis] = tile_of(sources.min[axis], -3);
        high[axis] = tile_of(sources.max[axis], 3);
    }
    for (Index at = low; at[2] <= high[2]; ++at[2]) {
        for (at[1] = low[1]; at[1] <= high[1]; ++at[1]) {
            for (at[0] = low[0]; at[0] <= high[0]; ++at[0]) {
                const auto found = tile_of_index_.find(wrapped(at));
                if (found != tile_of_index_.end() && !probes_.in(found->second).empty()) return true;
            }
        }
    }
    return false;
}

void VolumeGrid::place_sources(std::span<const Vec3> positions) {
    place(positions, sources_);
    choose_patches();
}

void VolumeGrid::choose_patches() {
    patched_.clear();
    for (std::uint32_t number = 0; number < tiles_.size(); ++number) {
        Tile& tile = tiles_[number];
        const auto meets = [&](const Items& own, const Items& others) {
            return !own.in(number).empty() &&
                   std::ranges::any_of(tile.around, [&](std::uint32_t near) { return !others.in(near).empty(); });
        };
        const bool is_patched = meets(probes_, sources_) || meets(sources_, probes_);
        tile.patch = is_patched ? static_cast<std::uint32_t>(patched_.size()) : NONE;
        if (is_patched) patched_.push_back(number);
    }
    has_part_.resize(patched_.size());
    parts_.resize(std::max(parts_.size(), patched_.size() * nodes_));
    sums_.resize(parts_.size());
}

// A patch's first two nodes along an axis are the last two of the one before.
void VolumeGrid::join_patches(const Items& readers) {
    for_items(executor_, task_, patched_.size(), tile_grain, [&](std::uint32_t patch) {
        if (readers.in(patched_[patch]).empty()) return;
        Values* sums = &sums_[patch * nodes_];
        std::fill_n(sums, nodes_, Values{kernels::splat(0.0F)});
        for (std::size_t k = 0; k < 27; ++k) {
            const std::uint32_t near = tiles_[patched_[patch]].around[k];
            if (near == NONE || tiles_[near].patch == NONE || has_part_[tiles_[near].patch] == 0) continue;
            const Values* from = &parts_[tiles_[near].patch * nodes_];
            Values* to = sums;
            std::array<std::size_t, 3> count{};
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const int way = offset_around(k)[axis];
                const auto cells = static_cast<std::size_t>(cells_[axis]);
                count[axis] = span_[axis] == 1 ? 1 : way == 0 ? cells + 2 : 2;
                from += way < 0 ? cells * stride_[axis] : 0;
                to += way > 0 ? cells * stride_[axis] : 0;
            }
            for (std::size_t z = 0; z < count[2]; ++z) {
                for (std::size_t y = 0; y < count[1]; ++y) {
                    const std::size_t row = z * stride_[2] + y * stride_[1];
                    for (std::size_t x = row; x < row + count[0]; ++x) to[x].all += from[x].all;
                }
            }
        }
    });
}

VolumeGrid::Reading VolumeGrid::reading_at(const Stencil& stencil, const Values* first) const {
    constexpr std::array bend{1.0F, -2.0F, 1.0F};
    const Values none{kernels::splat(0.0F)};
    const auto& value = stencil.value;
    const auto& slope = stencil.slope;
    Reading reading{none, {none, none, none}, 0};
    Values curvature = none;
    const auto squared = [&](std::size_t axis) { return slope_unit_[axis] * slope_unit_[axis]; };
    for_each_row(first, [&](const Values* row, std::size_t j, std::size_t k) {
        const kernels::real line = along_row(row, value[0]);
        const float across = value[1][j] * value[2][k];
        reading.value.all += line * across;
        reading.slope[0].all += along_row(row, slope[0]) * across;
        reading.slope[1].all += line * (slope[1][j] * value[2][k]);
        reading.slope[2].all += line * (value[1][j] * slope[2][k]);
        curvature.all += along_row(row, bend) * (across * squared(0)) +
                         line * (bend[j] * squared(1) * value[2][k] + bend[k] * squared(2) * value[1][j]);
    });
    reading.curvature = curvature.at[0];
    return reading;
}

void VolumeGrid::add_push(const Push& push, const Stencil& stencil, Values* first) const {
    const auto& value = stencil.value;
    const auto& slope = stencil.slope;
    Values whole{kernels::splat(0.0F)};
    std::array<Values, 3> along{whole, whole, whole};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        whole.at[axis] = static_cast<float>(push.along_value[axis]);
        along[axis].at[axis] = static_cast<float>(push.along_gradient);
    }
    for_each_row(first, [&](Values* row, std::size_t j, std::size_t k) {
        const float across = value[1][j] * value[2][k];
        add_to_row(row, value[0],
                   whole.all * across + along[1].all * (slope[1][j] * value[2][k]) +
                       along[2].all * (value[1][j] * slope[2][k]));
        add_to_row(row, slope[0], along[0].all * across);
    });
}

std::vector<std::array<float, 3>> VolumeGrid::forces() const {
    std::vector<std::array<float, 3>> all(sources_.tiles.size());
    gather(sources_, [&](std::uint32_t source, const Stencil& stencil, const Values* first) {
        const Values force{value_at(stencil, first).all * per_node_};
        all[source] = {force.at[0], force.at[1], force.at[2]};
    });
    return all;
}

std::uint32_t VolumeGrid::nearest_source(std::uint32_t probe) const {
    std::pair best{HUGE_VAL, NONE};
    const Vec3 own = vec_at(probes_.unsorted[probe].cells.data());
    for (std::size_t k = 0; k < 27; ++k) {
        const auto [x, y, z] = offset_around(k);
        const Vec3 shift = Vec3{1.0 * x * cells_[0], 1.0 * y * cells_[1], 1.0 * z * cells_[2]} - own;
        for (const Spot& spot : sources_.in(tiles_[probes_.tiles[probe]].around[k])) {
            const Vec3 way = vec_at(spot.cells.data()) + shift;
            best = std::min(best, {dot(way, way), spot.item});
        }
    }
    return best.second;
}

}  // namespace talus
