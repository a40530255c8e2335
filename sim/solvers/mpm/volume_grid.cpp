#include "sim/solvers/mpm/volume_grid.hpp"

#include "sim/solvers/mpm/state.hpp"

// SPREAD_PARAMETERS
#define SPREAD_POINTS spreading_, blocks_, chosen_, matters_, set_.places, set_.points

namespace talus {
namespace {

constexpr std::size_t spread_grain = 1024;

// A stencil lies in two bricks at most, so the last of several may not be of one node.
int nodes_in_period(double cells) {
    const int nearest = std::max(static_cast<int>(std::lround(cells)), 2);
    return nearest < 9 || nearest % 4 != 1 ? nearest : cells < nearest ? nearest - 1 : nearest + 1;
}

// The bricks and their hash table, while they are laid out.
struct BrickTable {
    explicit BrickTable(kernels::VolumeLayout& of) : layout(of) { make_room(); }

    std::uint32_t& slot_of(const Block& at) {
        return slots[kernels::slot_of_brick(&layout, slots.data(), bricks.data(), at[0], at[1], at[2])];
    }

    std::uint32_t add(const Block& at) {
        if (const std::uint32_t known = slot_of(at)) return known;
        bricks.push_back({{at[0], at[1], at[2]}, {}});
        if (2 * bricks.size() > slots.size()) make_room();
        return slot_of(at) = static_cast<std::uint32_t>(bricks.size() - 1);
    }

    void make_room() {
        slots.assign(std::bit_ceil(4 * bricks.size()), 0);
        layout.last_slot = static_cast<std::uint32_t>(slots.size() - 1);
        for (std::uint32_t k = 1; k < bricks.size(); ++k) slot_of(std::to_array(bricks[k].at)) = k;
    }

    // Adds those of all these nodes, and lists them.
    void cover(const Block& low, const Block& high, std::vector<std::uint32_t>& listed) {
        std::array<std::vector<int>, 3> along;
        for (int axis = 0; axis < 3; ++axis) {
            for (int node = low[axis]; node <= high[axis]; ++node) {
                const int own = layout.bits[axis] == 0 ? 0 : kernels::wrapped_node(&layout, axis, node);
                layout.low[axis] = std::min(layout.low[axis], own);
                layout.high[axis] = std::max(layout.high[axis], own);
                if (std::ranges::count(along[axis], own >> 2) == 0) along[axis].push_back(own >> 2);
            }
        }
        for (const int z : along[2]) {
            for (const int y : along[1]) {
                for (const int x : along[0]) listed.push_back(add({x, y, z}));
            }
        }
    }

    void link() {
        for (kernels::VolumeBrick& brick : std::span(bricks).subspan(1)) {
            for (std::uint32_t side = 0; side < 8; ++side) {
                Block next = moved_by_eighth(std::to_array(brick.at), side, 1);
                for (std::size_t axis = 0; axis < 3; ++axis) {
                    if (layout.period[axis] > 0 && 4 * next[axis] >= layout.period[axis]) next[axis] = 0;
                }
                brick.around[side] = slot_of(next);
            }
        }
    }

    kernels::VolumeLayout& layout;
    std::vector<std::uint32_t> slots;
    std::vector<kernels::VolumeBrick> bricks{{}};
};

}  // namespace

VolumeGrid::VolumeGrid(ContinuumSolver& continua, const VolumeProbing& probing, std::span<const VolumeMatter> matters)
    : slots(continua.state().set.executor.buffer<std::uint32_t>("slots of volume bricks")),
      bricks(continua.state().set.executor.buffer<kernels::VolumeBrick>("volume bricks")),
      kinds(continua.state().set.executor.buffer<kernels::VolumeKind>("kinds of volumes")),
      words(continua.state().set.executor.buffer<std::uint32_t>("volume grid")),
      continua_(continua),
      set_(continua.state().set),
      probing_(probing),
      blocks_(set_.executor.buffer<kernels::SpreadBlock>("spread blocks")),
      block_bricks_(set_.executor.buffer<std::uint32_t>("bricks of spread blocks")),
      chosen_(set_.executor.buffer<std::uint32_t>("chosen blocks")),
      matters_(set_.executor.buffer<kernels::SpreadMatter>("spread continua")) {
    const double node_volume = fit_to_world();
    layout.ignored = probing.ignored_bits;
    layout.width = static_cast<float>(probing.width);
    layout.crowd = static_cast<float>(4 * std::max(node_volume / probing.volume, 2.0));
    take_matters(matters, node_volume);
    if (set_.shared) traffic_.emplace(set_, words);
}

double VolumeGrid::fit_to_world() {
    const Scene& scene = continua_.environment().scene;
    const double quanta = std::ldexp(probing_.quantum, PLACE_BITS);
    double volume = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double size = scene.world.box.size()[axis];
        const bool repeats = scene.world.periodic[axis];
        const bool is_across = set_.grid.is_across[axis];
        spreading_.parts[axis] =
            is_across ? 1 : static_cast<std::uint32_t>(std::ceil(finest_cell(scene.continua) / 2 / cell()));
        if (is_across || (repeats && size < 1.5 * cell())) {
            volume *= size;
            continue;
        }
        layout.period[axis] = repeats ? nodes_in_period(size / cell()) : 0;
        layout.per_quantum[axis] = std::lround(quanta * (repeats ? layout.period[axis] / size : 1 / cell()));
        per_cell_[axis] = static_cast<double>(layout.per_quantum[axis]) / quanta;
        layout.per_cell[axis] = static_cast<float>(per_cell_[axis]);
        layout.bits[axis] = 2;
        spreading_.per_place[axis] = static_cast<float>(per_cell_[axis] * set_.grid.cell[axis] / ONE_CELL);
        volume /= per_cell_[axis];
    }
    return volume;
}

void VolumeGrid::take_matters(std::span<const VolumeMatter> matters, double node_volume) {
    const double parts = spreading_.parts[0] * spreading_.parts[1] * spreading_.parts[2];
    std::vector<kernels::SpreadMatter> spread(matters.size());
    std::vector<kernels::VolumeKind> all;
    for (std::uint32_t k = 0; k < matters.size(); ++k) {
        if (matters[k].solid == 0) continue;
        const auto like = std::ranges::find(first_of_kinds_, matters[k].properties,
                                            [&](std::uint32_t first) { return matters[first].properties; });
        const PointSize size = continua_.point_of(k);
        spread[k] = {static_cast<float>(matters[k].solid * size.volume / (parts * node_volume)),
                     static_cast<float>(2 * size.radius), static_cast<std::uint32_t>(like - first_of_kinds_.begin())};
        if (like != first_of_kinds_.end()) continue;
        first_of_kinds_.push_back(k);
        all.push_back(std::bit_cast<kernels::VolumeKind>(matters[k].properties));
    }
    layout.kinds = static_cast<std::uint32_t>(all.size());
    set_.executor.assign(kinds, all);
    set_.executor.assign(matters_, spread);
}

kernels::SpreadBlock VolumeGrid::place_block(const Block& at, Block& low, Block& high) const {
    const Vec3 corner = position_in(set_.grid, at, {}) - set_.grid.origin;
    kernels::SpreadBlock block{};

    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double cells = corner[axis] * per_cell_[axis];
        const double each = set_.grid.cell[axis] * per_cell_[axis];
        // For the parts of a point, and for where it was earlier.
        const double margin = 0.25 * each + 0.25;
        block.corner[axis] = static_cast<int>(std::floor(cells));
        block.past_corner[axis] = static_cast<float>(cells - std::floor(cells));
        low[axis] = static_cast<int>(std::floor(cells - margin)) - 2;
        high[axis] = static_cast<int>(std::floor(cells + PATCH_CELLS * each + margin)) + 2;
    }
    return block;
}

std::vector<std::vector<Block>> VolumeGrid::blocks_to_lend() const {
    // From a block's middle: its points with their parts and their way, and then the stencils of a point and a probe.
    double reach = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (per_cell_[axis] > 0) reach = std::max(reach, 3.5 * set_.grid.cell[axis] + 3.5 / per_cell_[axis]);
    }
    reach += probing_.stray();
    std::vector<std::vector<Block>> lent(set_.ranks.count());
    std::vector<unsigned> near;
    for (const Block& block : set_.blocks) {
        set_.partition->list_ranks_near(continua_.environment().scene.world.wrap(set_.middle_of(block)), reach, near);
        for (const unsigned rank : near) {
            if (rank != set_.ranks.rank()) lent[rank].push_back(block);
        }
    }
    return lent;
}

void VolumeGrid::add_layer(VolumeTraffic::Way way, std::uint32_t layer) {
    if (traffic_) traffic_->add(way, 4 * kernels::first_of_layer(&layout, layer), 4 * kernels::nodes_in_brick(&layout));
}

void VolumeGrid::follow_points() {
    if (traffic_ ? std::exchange(laid_at_, set_.layouts()) == set_.layouts() : laid_for_ == set_.blocks) return;
    laid_for_ = set_.blocks;
    continua_.state().first_load_of(probing_.source);
    spreading_.first_id = set_.first_id;
    std::ranges::fill(layout.low, INT32_MAX);
    std::ranges::fill(layout.high, INT32_MIN);
    BrickTable table(layout);
    std::vector<kernels::SpreadBlock> blocks;
    std::vector<std::uint32_t> listed;
    for (std::uint32_t k = 0; k < set_.blocks.size(); ++k) {
        Block low{};
        Block high{};
        kernels::SpreadBlock block = place_block(set_.blocks[k], low, high);
        block.first = static_cast<std::uint32_t>(listed.size());
        table.cover(low, high, listed);
        block.end = static_cast<std::uint32_t>(listed.size());
        blocks.push_back(block);
    }
    if (traffic_) {
        // Both ranks go through the same blocks, and so meet their bricks in the same order.
        const auto bricks_around = [&](std::span<const Block> some) {
            std::vector<std::uint32_t> found;
            for (const Block& block : some) {
                Block low{};
                Block high{};
                place_block(block, low, high);
                table.cover(low, high, found);
            }
            std::vector<bool> is_met(table.bricks.size());
            std::erase_if(found, [&](std::uint32_t brick) {
                const bool was_met = is_met[brick];
                is_met[brick] = true;
                return was_met;
            });
            return found;
        };
        const std::vector<std::vector<Block>> own = blocks_to_lend();
        std::vector<std::size_t> counts;
        const std::vector<Block> theirs = set_.ranks.exchange(own, &counts);
        VolumeTraffic::Lists lent;
        VolumeTraffic::Lists borrowed;
        for (std::size_t rank = 0, first = 0; rank < counts.size(); first += counts[rank++]) {
            lent.push_back(bricks_around(own[rank]));
            borrowed.push_back(bricks_around(std::span(theirs).subspan(first, counts[rank])));
        }
        traffic_->relist(lent, borrowed);
    }
    table.link();
    layout.first_node = static_cast<std::uint32_t>(divide_up(FIRST_MARK_WORD + table.bricks.size(), 4));
    layout.nodes = static_cast<std::uint32_t>(table.bricks.size() * kernels::nodes_in_brick(&layout));
    set_.executor.assign_all(std::tie(slots, table.slots), std::tie(bricks, table.bricks), std::tie(blocks_, blocks),
                             std::tie(block_bricks_, listed));
    chosen_.renew(blocks.size());
}

void VolumeGrid::spread(const Buffer<kernels::VolumeProbe>& probes, double early) {
    follow_points();
    Executor& executor = set_.executor;
    const std::uint32_t layers = KINDS_LAYER + (layout.kinds > 1 ? (layout.kinds + 3) / 4 : 0);
    spreading_.early = static_cast<float>(early);
    fill_words(executor, set_.place, words, 4 * (layout.first_node + std::size_t{layers} * layout.nodes), 0);
    executor.launch(set_.place, probing_.task, TALUS_KERNEL(mark_probed_bricks), {probes.size(), 4 * spread_grain},
                    GRID_OF(*this), probes, words);
    if (traffic_) traffic_->add(VolumeTraffic::Way::to_points, FIRST_MARK_WORD, 1);
    executor.launch(set_.place, probing_.task, TALUS_KERNEL(choose_spread_blocks), {blocks_.size(), 32}, blocks_,
                    block_bricks_, set_.starts, set_.points, words, chosen_);
    if (traffic_) traffic_->raise(MOST_SPEED_WORD);
    for (std::uint32_t layer = 0; layer < layers; ++layer) {
        if (layer == PUSH_LAYER) continue;
        executor.launch(set_.place, probing_.task, TALUS_KERNEL(spread_points), {set_.count(), spread_grain},
                        GRID_OF(*this), SPREAD_POINTS, layer, words);
        add_layer(VolumeTraffic::Way::to_probes, layer);
    }
}

void VolumeGrid::push(const Buffer<kernels::VolumeProbe>& probes, const Buffer<kernels::VolumePush>& pushes,
                      double factor, bool adds) {
    Executor& executor = set_.executor;
    const auto count = static_cast<std::uint32_t>(probes.size());
    executor.launch(set_.place, probing_.task, TALUS_KERNEL(size_pushes), {divide_up(count, PUSHES_IN_RUN), 16}, layout,
                    count, pushes, words);
    if (traffic_) traffic_->raise(MOST_PUSH_WORD);
    executor.launch(set_.place, probing_.task, TALUS_KERNEL(spread_pushes), {count, spread_grain}, GRID_OF(*this),
                    probes, pushes, words);
    add_layer(VolumeTraffic::Way::to_points, PUSH_LAYER);
    executor.launch(set_.place, probing_.task, TALUS_KERNEL(load_spread_points), {set_.count(), spread_grain},
                    GRID_OF(*this), SPREAD_POINTS, static_cast<float>(factor), adds ? 1U : 0U,
                    continua_.state().first_load_of(probing_.source), words, set_.loads);
}

}  // namespace talus
