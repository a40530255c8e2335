#include "app/cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <string>

#include "app/cli/print.hpp"

namespace talus {
namespace {

using namespace std::chrono_literals;

std::string duration_text(double seconds) {
    if (seconds < 90) return fmt::format("{:.0f} s", std::ceil(seconds));
    if (seconds < 90 * 60) return fmt::format("{:.0f} min", seconds / 60);
    return seconds < 48 * 3600 ? fmt::format("{:.1f} h", seconds / 3600) : fmt::format("{:.3g} days", seconds / 86400);
}

}  // namespace

Progress::Progress(std::int64_t total_steps, bool quiet)
    : total_(total_steps),
      quiet_(quiet),
      terminal_(isatty(STDERR_FILENO) != 0),
      next_(start_ + (terminal_ ? 100ms : 2s)) {}

Progress::~Progress() {
    if (drawn_ && terminal_) static_cast<void>(std::fputs("\r\x1b[K", stderr));
}

void Progress::update(std::int64_t step) {
    const Clock::time_point now = Clock::now();
    if (quiet_ || now < next_) return;
    next_ = now + (terminal_ ? 100ms : 10s);
    constexpr std::size_t width = 28;
    const double done = static_cast<double>(step) / static_cast<double>(total_);
    const double left = std::chrono::duration<double>(now - start_).count() * (1 - done) / done;
    const std::string bar(static_cast<std::size_t>(done * width), '#');
    tell("{}[{:.<{}}] {:3.0f}%  step {} of {}, {} left{}", terminal_ ? "\r" : "", bar, width, std::floor(100 * done),
         step, total_, duration_text(left), terminal_ ? "\x1b[K" : "\n");
    drawn_ = true;
}

}  // namespace talus
