// Shows on standard error how far a run is: a bar on a terminal, and a line now and then in a log.
#pragma once

#include <chrono>
#include <cstdint>

namespace talus {

class Progress {
public:
    Progress(std::int64_t total_steps, bool quiet);
    ~Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    // Cheap enough to call after every step.
    void update(std::int64_t step);

private:
    using Clock = std::chrono::steady_clock;

    std::int64_t total_;
    bool quiet_;
    bool terminal_;
    bool drawn_ = false;
    Clock::time_point start_ = Clock::now();
    Clock::time_point next_;
};

}  // namespace talus
