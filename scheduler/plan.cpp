#include "scheduler/plan.hpp"

#include <algorithm>

namespace talus {
namespace {

// Whether the two tasks use a buffer in common in a way that `matters`.
template <class Matters>
bool share(const Task& a, const Task& b, const Matters& matters) {
    return std::ranges::any_of(a.accesses, [&](const Access& first) {
        return std::ranges::any_of(b.accesses, [&](const Access& second) {
            return first.storage == second.storage && matters(first, second);
        });
    });
}

bool conflict(const Task& a, const Task& b) {
    return share(a, b, [](const Access& first, const Access& second) { return first.writes || second.writes; });
}

template <class Test>
std::vector<std::size_t> earlier_on_threads(std::span<const Task> tasks, std::size_t index, const Test& test) {
    std::vector<std::size_t> found;
    for (std::size_t earlier = 0; earlier < index; ++earlier) {
        if (tasks[earlier].place == Place::threads && test(tasks[earlier], tasks[index])) found.push_back(earlier);
    }
    return found;
}

// Puts the hand-over for a task as early in the queue as it can go, so that the device tasks behind it
// overlap the task. Hand-overs that meet become one, and cost one wait.
std::size_t place_hand_over(std::span<const Task> tasks, std::size_t index, std::vector<QueueTurn>& queue) {
    std::size_t turn = queue.size();
    while (turn > 0 && !queue[turn - 1].hands_over && !conflict(tasks[queue[turn - 1].tasks[0]], tasks[index])) --turn;
    // Remapping a buffer that the device uses too has to wait for the threads that hold it.
    auto after = earlier_on_threads(tasks, index, [&](const Task& a, const Task& b) {
        return share(a, b, [&](const Access& first, const Access& second) {
            return (first.writes || second.writes) && used_at(tasks, Place::device, first.storage.get(), false);
        });
    });
    if (turn > 0 && queue[turn - 1].hands_over && after.empty()) {
        queue[turn - 1].tasks.push_back(index);
        return turn - 1;
    }
    queue.insert(queue.begin() + static_cast<std::ptrdiff_t>(turn), {true, {index}, std::move(after)});
    return turn;
}

}  // namespace

bool used_at(std::span<const Task> tasks, Place place, const Storage* storage, bool writing) {
    return std::ranges::any_of(tasks, [&](const Task& task) {
        return task.place == place && std::ranges::any_of(task.accesses, [&](const Access& access) {
                   return access.storage.get() == storage && (access.writes || !writing);
               });
    });
}

Plan plan_tasks(std::span<const Task> tasks) {
    Plan plan;
    plan.after_tasks.resize(tasks.size());
    plan.hand_over.resize(tasks.size());
    for (std::size_t index = 0; index < tasks.size(); ++index) {
        auto conflicts = earlier_on_threads(tasks, index, conflict);
        if (tasks[index].place == Place::device) {
            plan.queue.push_back({false, {index}, std::move(conflicts)});
            continue;
        }
        plan.after_tasks[index] = std::move(conflicts);
        // No later hand-over is put before this one, so its turn stays as it is.
        plan.hand_over[index] = place_hand_over(tasks, index, plan.queue);
    }
    return plan;
}

}  // namespace talus
