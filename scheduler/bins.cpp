#include "scheduler/bins.hpp"

#include "kernels/scheduler/bins.cl"

namespace talus {
namespace {

constexpr const char* task_name = "grid build";

}  // namespace

Bins::Bins(Executor& executor, Place place, GridBuild build)
    : executor_(executor),
      place_(place),
      build_(build),
      sorter_(executor, place),
      start_(executor.buffer<std::uint32_t>("bin starts")),
      heads_(executor.buffer<std::uint32_t>("list heads")),
      fullest_(executor.buffer<std::uint32_t>("fullest cell")) {}

void Bins::build(std::uint32_t bins, const Words& scratch) {
    const auto count = static_cast<std::uint32_t>(sorter_.keys().size());
    switch (build_) {
        case GridBuild::cells:
            order().renew(count);
            build_cells(bins, scratch);
            break;
        case GridBuild::linked:
            order().renew(count);
            build_linked(bins, scratch);
            break;
        case GridBuild::sorted:
            sorter_.sort(bins);
            start_.renew(bins + 1);
            executor_.launch(place_, "find bin starts", TALUS_KERNEL(find_starts), count + 1, sorter_.keys(), count,
                             bins, start_);
            break;
    }
}

void Bins::build_cells(std::uint32_t bins, const Words& cells) {
    const Words& keys = sorter_.keys();
    cell_room_ = std::min<std::size_t>(cell_room_, 32 * keys.size() / bins + 4);
    for (;;) {
        cells.renew(std::size_t{bins} * cell_room_);
        fill_words(executor_, place_, start_, bins + 1, 0);
        fill_words(executor_, place_, fullest_, 1, 0);
        executor_.launch(place_, task_name, TALUS_KERNEL(fill_cells), keys.size(), keys, bins, cell_room_, start_,
                         cells, fullest_);
        const std::uint32_t needed = executor_.read(fullest_)[0];
        if (needed == 0) break;
        // A few crowded cells among many empty ones would take memory out of all proportion.
        if (std::size_t{bins} * needed > 32 * keys.size() + (1U << 18U)) return build_linked(bins, cells);
        cell_room_ = needed + 1;
    }
    sorter_.scanner().scan(start_, bins + 1);
    executor_.launch(place_, task_name, TALUS_KERNEL(empty_cells), bins, cells, cell_room_, start_, order());
}

void Bins::build_linked(std::uint32_t bins, const Words& next) {
    const Words& keys = sorter_.keys();
    next.renew(keys.size());
    start_.renew(bins + 1);
    fill_words(executor_, place_, heads_, bins + 1, NONE);
    executor_.launch(place_, task_name, TALUS_KERNEL(link_items), keys.size(), keys, bins, heads_, next);
    executor_.launch(place_, task_name, TALUS_KERNEL(measure_links), bins + 1, heads_, next, start_);
    sorter_.scanner().scan(start_, bins + 1);
    executor_.launch(place_, task_name, TALUS_KERNEL(follow_links), bins, heads_, next, start_, order());
}

}  // namespace talus
