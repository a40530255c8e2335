#include "scheduler/scan.hpp"

#include "kernels/scheduler/scan.cl"

namespace talus {

void fill_words(Executor& executor, Place place, const Words& words, std::size_t count, std::uint32_t value) {
    words.renew(count);
    executor.launch(place, "clear", TALUS_KERNEL(fill_words), {count, 16 * Work::default_grain}, words, value);
}

Scanner::Scanner(Executor& executor, Place place)
    : executor_(executor), place_(place), total_(executor.buffer<std::uint32_t>("total")) {
    constexpr int levels = 3;  // with the last run, enough for 2^32 values
    for (int level = 0; level < levels; ++level) sums_.push_back(executor.buffer<std::uint32_t>("partial sums"));
}

void Scanner::scan(const Words& values, std::uint32_t count) { scan_level(values, count, 0); }

void Scanner::scan_level(const Words& values, std::uint32_t count, std::size_t level) {
    const std::uint32_t runs = std::max(divide_up(count, SCAN_RUN), 1U);
    const Work work(runs, 16);
    const Words& sums = runs == 1 ? total_ : sums_[level];
    sums.renew(runs);
    executor_.launch(place_, "scan", TALUS_KERNEL(sum_runs), work, values, count, sums);
    if (runs > 1) scan_level(sums, runs, level + 1);
    executor_.launch(place_, "scan", TALUS_KERNEL(scan_runs), work, values, count, sums, runs > 1 ? 1U : 0U);
}

std::uint32_t Scanner::total() { return executor_.read(total_)[0]; }

}  // namespace talus
