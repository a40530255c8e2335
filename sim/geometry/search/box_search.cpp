#include "sim/geometry/search/box_search.hpp"

#include "kernels/geometry/search/box_grid.cl"
#include "kernels/geometry/search/sweep.cl"
#include "scheduler/bins.hpp"
#include "sim/geometry/search/box_tree.hpp"

namespace talus {
namespace {

kernels::BoxGrid box_grid_of(const BoxStatistics& spread, std::uint32_t count) {
    kernels::BoxGrid grid{};
    for (std::size_t axis = 0; axis < 3; ++axis) grid.origin.at[axis] = static_cast<float>(spread.bounds.min[axis]);
    // The coarsest cell holds any box.
    const double least = 1.001 * std::ranges::max(spread.bounds.size()) / std::pow(LEVEL_RATIO, GRID_LEVELS - 1);
    double cell = std::max({2 * std::ranges::max(spread.mean_size), least, 1e-30});
    for (std::size_t level = 0; level < GRID_LEVELS; ++level, cell *= LEVEL_RATIO) {
        grid.cell[level] = static_cast<float>(cell);
        grid.per_cell[level] = static_cast<float>(1 / cell);
    }
    grid.bins = std::bit_ceil(std::max(2 * count, 64U));
    return grid;
}

class GridSearch final : public BoxSearch {
public:
    GridSearch(Executor& executor, Place place) : executor_(executor), place_(place) {}

    void find(const Boxes& boxes, PairQueue& found) override {
        const auto count = static_cast<std::uint32_t>(boxes.size());
        const kernels::BoxGrid grid = box_grid_of(reducer_.reduction(boxes), count);
        fill_words(executor_, place_, in_use_, GRID_LEVELS, 0);
        executor_.launch(place_, "grid keys", TALUS_KERNEL(box_grid_keys), count, boxes, grid, bins_.new_keys(count),
                         in_use_);
        bins_.build(grid.bins, sorted_.as<std::uint32_t>());
        sorted_.renew(count);
        executor_.launch(place_, "gather boxes", TALUS_KERNEL(gather_boxes), count, boxes, bins_.order(), sorted_);
        found.fill([&] {
            executor_.launch(place_, "grid pairs", TALUS_KERNEL(box_grid_pairs), {count, 256}, sorted_, bins_.start(),
                             in_use_, grid, found.pairs(), found.tally(), found.room());
        });
    }

private:
    Executor& executor_;
    Place place_;
    BoxReducer reducer_{executor_, place_};
    Bins bins_{executor_, place_, GridBuild::sorted};
    Words in_use_ = executor_.buffer<std::uint32_t>("levels in use");
    Boxes sorted_ = executor_.buffer<kernels::Aabb>("sorted boxes");
};

// The one along which the boxes are furthest apart for their size.
std::uint32_t sweep_axis_of(const BoxStatistics& spread) {
    Vec3 merit{};
    for (std::size_t axis = 0; axis < 3; ++axis)
        merit[axis] = spread.deviation[axis] / (spread.mean_size[axis] + 1e-6 * length(spread.deviation) + 1e-300);
    return static_cast<std::uint32_t>(std::ranges::max_element(merit) - merit.begin());
}

class SweepSearch final : public BoxSearch {
public:
    SweepSearch(Executor& executor, Place place) : executor_(executor), place_(place) {}

    void find(const Boxes& boxes, PairQueue& found) override {
        const auto count = static_cast<std::uint32_t>(boxes.size());
        const std::uint32_t axis = sweep_axis_of(reducer_.reduction(boxes));
        executor_.launch(place_, "sweep keys", TALUS_KERNEL(sweep_keys), count, boxes, axis, sorter_.new_keys(count));
        sorter_.sort(UINT32_MAX);
        blocks_.renew(divide_up(count, 8));
        ends_.renew(count);
        firsts_.renew(count);
        // Long enough that the count of pieces fits in a word, should every box meet every other.
        const std::uint32_t piece =
            std::max(1024 * executor_.shape(place_).lanes, divide_up(std::size_t{count} * count, 1U << 31U));
        executor_.launch(place_, "plan sweeps", TALUS_KERNEL(plan_sweeps), round_up(count, 8), boxes, sorter_.order(),
                         sorter_.keys(), count, axis, piece, blocks_, ends_, firsts_);
        sorter_.scanner().scan(firsts_, count);
        const std::uint32_t pieces = sorter_.scanner().total();
        found.fill([&] {
            executor_.launch(place_, "sweep", TALUS_KERNEL(sweep_pairs), {pieces, 64}, blocks_, sorter_.order(), ends_,
                             firsts_, count, piece, found.pairs(), found.tally(), found.room());
        });
    }

private:
    Executor& executor_;
    Place place_;
    BoxReducer reducer_{executor_, place_};
    Sorter sorter_{executor_, place_};
    Buffer<kernels::SweepBlock> blocks_ = executor_.buffer<kernels::SweepBlock>("swept boxes");
    Words ends_ = executor_.buffer<std::uint32_t>("ends of sweeps");
    Words firsts_ = executor_.buffer<std::uint32_t>("first pieces");
};

class TreeSearch final : public BoxSearch {
public:
    TreeSearch(Executor& executor, Place place) : executor_(executor), place_(place) {}

    void find(const Boxes& boxes, PairQueue& found) override {
        tree_.build(boxes, sorted_);
        found.fill([&] {
            executor_.launch(place_, "tree pairs", TALUS_KERNEL(box_tree_pairs), {tree_.node_count(), 256},
                             tree_.nodes(), sorted_, tree_.node_count(), found.pairs(), found.tally(), found.room());
        });
    }

private:
    Executor& executor_;
    Place place_;
    BoxTree tree_{executor_, place_};
    Boxes sorted_ = executor_.buffer<kernels::Aabb>("sorted boxes");
};

}  // namespace

std::unique_ptr<BoxSearch> make_grid_search(Executor& executor, Place place) {
    return std::make_unique<GridSearch>(executor, place);
}

std::unique_ptr<BoxSearch> make_sweep_search(Executor& executor, Place place) {
    return std::make_unique<SweepSearch>(executor, place);
}

std::unique_ptr<BoxSearch> make_tree_search(Executor& executor, Place place) {
    return std::make_unique<TreeSearch>(executor, place);
}

}  // namespace talus
