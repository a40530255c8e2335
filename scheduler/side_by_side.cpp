#include "scheduler/side_by_side.hpp"

#include <array>

#include "kernels/core/side_by_side.h"
#include "scheduler/scan.hpp"

namespace talus {
namespace {

struct JoinedParts {
    std::vector<Task> tasks;  // which own the values of the arguments
    std::array<std::uint32_t, MOST_PARTS> firsts{};
    std::array<std::uint32_t, MOST_PARTS> counts{};

    // Returns the number of items in all.
    std::size_t lay_out() {
        std::uint32_t end = 0;
        for (std::size_t k = 0; k < tasks.size(); ++k) {
            firsts.at(k) = end;
            counts.at(k) = static_cast<std::uint32_t>(tasks[k].work.items());
            end += round_up(counts.at(k), PART_ALIGNMENT);
        }
        return end;
    }
};

}  // namespace

Task side_by_side(const char* kernel, std::vector<Task> parts) {
    const auto joined = std::make_shared<JoinedParts>(JoinedParts{std::move(parts)});
    Task task{{},
              Place::device,
              {[joined] { return joined->lay_out(); }, Work::default_grain},
              {},
              {},
              kernel,
              {{nullptr, &joined->firsts, sizeof joined->firsts}, {nullptr, &joined->counts, sizeof joined->counts}}};
    for (const Task& part : joined->tasks) {
        task.name += (task.name.empty() ? "" : " + ") + part.name;
        task.accesses = task.accesses + part.accesses;
        task.arguments.insert(task.arguments.end(), part.arguments.begin(), part.arguments.end());
    }
    return task;
}

}  // namespace talus
