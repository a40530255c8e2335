// A list of tasks, built once and run many times on TBB's flow graph.
//
// The result is as if the tasks ran in the order given. Those that do not conflict run at the same
// time, and the maps, copies and waits between the device and the threads are derived.
#pragma once

#include <memory>
#include <vector>

#include "scheduler/executor.hpp"

namespace talus {

class TaskGraph {
public:
    // Compiles the device's kernels, where the driver leaves that until they first run.
    TaskGraph(Executor& executor, std::vector<Task> tasks);
    ~TaskGraph();
    TaskGraph(const TaskGraph&) = delete;
    TaskGraph& operator=(const TaskGraph&) = delete;

    // Returns when the threads have finished. The device may still be working, and later tasks queue
    // up behind it.
    void run();

    // Starts handing the threads the buffers that only they use here. After other work has given those
    // to the device, this spares the next run a wait.
    void reclaim();

private:
    class Flow;

    Machine& machine_;
    std::unique_ptr<Flow> flow_;
};

}  // namespace talus
