// Derives, from what tasks read and write, what waits for what and where in the device's queue the
// host is handed its buffers. Pure logic, private to the scheduler.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "scheduler/task.hpp"

namespace talus {

// One turn in the device's queue: a device task, or a hand-over of buffers to tasks on threads.
struct QueueTurn {
    bool hands_over = false;
    std::vector<std::size_t> tasks;  // the device task, or the tasks that the hand-over serves
    std::vector<std::size_t> after;  // tasks on threads that must have finished
};

struct Plan {
    std::vector<QueueTurn> queue;
    // For each task on threads: the tasks on threads that it waits for, and the turn of its hand-over.
    std::vector<std::vector<std::size_t>> after_tasks;
    std::vector<std::size_t> hand_over;
};

// The result is as if the tasks ran in the order given.
Plan plan_tasks(std::span<const Task> tasks);

// Whether any of the tasks at `place` uses the storage, or with `writing`, writes it.
bool used_at(std::span<const Task> tasks, Place place, const Storage* storage, bool writing);

}  // namespace talus
