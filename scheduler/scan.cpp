#include "scheduler/scan.hpp"

#include "kernels/scheduler/scan.cl"

namespace talus {

void fill_words(Executor& executor, Place place, const Words& words, std::size_t count, std::uint32_t value) {
    words.renew(count);
    executor.launch(place, "clear", TALUS_KERNEL(fill_words), {count, 16 * Work::default_grain}, words, value);
}

Scanner::Scanner(Executor& executor, Place place)
    : executor_(executor),
      place_(place),
      sums_(executor.buffer<std::uint32_t>("partial sums")),
      total_(executor.buffer<std::uint32_t>("total")) {}

void Scanner::scan(const Words& values, std::uint32_t count) {
    // Each run adds up the sums of those before it, so there must not be too many.
    const std::uint32_t most_runs = executor_.shape(place_).lanes > 1 ? 64 : 1024;
    constexpr std::uint32_t longest_alone = 8 * SCAN_TILE;
    const std::uint32_t length =
        count <= longest_alone ? longest_alone : round_up(divide_up(count, most_runs), 2 * SCAN_TILE);
    const std::uint32_t runs = std::max(divide_up(count, length), 1U);
    const std::size_t grain = divide_up(16 * std::size_t{SCAN_TILE}, length);
    sums_.renew(runs - 1);
    total_.renew(1);
    executor_.launch(place_, "scan", TALUS_KERNEL(sum_runs), {runs - 1, grain}, values, count, length, sums_);
    executor_.launch(place_, "scan", TALUS_KERNEL(scan_runs), {runs, grain}, values, count, length, sums_, total_);
}

std::uint32_t Scanner::total() { return executor_.read(total_)[0]; }

}  // namespace talus
