#include "scheduler/sort.hpp"

#include <bit>

#include "kernels/scheduler/sort.cl"

namespace talus {

Sorter::Sorter(Executor& executor, Place place)
    : executor_(executor),
      place_(place),
      scanner_(executor, place),
      keys_(executor.buffer<std::uint32_t>("keys")),
      order_(executor.buffer<std::uint32_t>("order")),
      spare_keys_(executor.buffer<std::uint32_t>("keys")),
      spare_order_(executor.buffer<std::uint32_t>("order")),
      histogram_(executor.buffer<std::uint32_t>("histogram")) {}

const Words& Sorter::new_keys(std::uint32_t count) {
    keys_.renew(count);
    return keys_;
}

void Sorter::sort(std::uint32_t largest, bool refine) {
    const auto count = static_cast<std::uint32_t>(keys_.size());
    const bool is_wide = executor_.shape(place_).lanes > 1;
    const auto into_spares = [&](const auto& launch) {
        spare_keys_.renew(count);
        spare_order_.renew(count);
        launch();
        keys_.swap_contents(spare_keys_);
        order_.swap_contents(spare_order_);
    };
    if (count <= (is_wide ? 64U : 1024U)) {
        return into_spares([&] {
            executor_.launch(place_, "rank keys", TALUS_KERNEL(rank_keys), count, keys_, order_, count,
                             refine ? 1U : 0U, spare_keys_, spare_order_);
        });
    }
    const std::uint32_t run = is_wide ? 8192 : 2048;  // a GPU needs more of them
    const std::uint32_t bits = std::max<std::uint32_t>(std::bit_width(largest), 1);
    const std::uint32_t passes = divide_up(bits, MOST_DIGIT_BITS);
    const std::uint32_t digit_bits = divide_up(bits, passes);
    kernels::RadixPass pass{count, run, divide_up(count, run), 0, 1U << digit_bits, refine ? 1U : 0U};
    const Work work(pass.runs, 1);
    for (; pass.shift < bits; pass.shift += digit_bits) {
        histogram_.renew(std::size_t{pass.digits} * pass.runs);
        executor_.launch(place_, "count digits", TALUS_KERNEL(count_digits), work, keys_, pass, histogram_);
        scanner_.scan(histogram_, pass.digits * pass.runs);
        into_spares([&] {
            executor_.launch(place_, "scatter digits", TALUS_KERNEL(scatter_digits), work, keys_, order_, histogram_,
                             pass, spare_keys_, spare_order_);
        });
        pass.has_values = 1;
    }
}

}  // namespace talus
