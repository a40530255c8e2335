// The steps of running a task, which an executor takes at once and a graph spreads over its nodes.
// Private to the scheduler.
#pragma once

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <memory>
#include <optional>
#include <vector>

#include "scheduler/storage.hpp"

namespace talus {

// Brings only the records that an access names to the host: a kernel packs them, one transfer moves
// them, and the host spreads them to their places in its own copy.
class RecordTransfer {
public:
    RecordTransfer(Access access, Device& device, MemoryUse& use);

    Ticket start();
    // Once the ticket is done, and the host has the indices. Does nothing unless started.
    void land();

private:
    Access access_;
    Device& device_;
    Storage packed_;
    bool started_ = false;
};

// One buffer that a task on threads needs.
struct HostNeed {
    Access access;
    HostUse use;
    std::unique_ptr<RecordTransfer> records;
};

struct Machine {
    Machine(const ExecutorOptions& options, std::string_view program);

    void watch(Watch what);
    void enqueue(const Task& task, std::size_t items) const;
    // Enqueues the maps or transfers, and moves `last` on to the ticket to wait for.
    void request(HostNeed& need, Ticket& last);
    // Within the arena, once the needs have been met.
    void compute(const Task& task, std::size_t items, std::vector<HostNeed>& needs) const;

    MemoryStrategy memory;
    MemoryUse memory_use;
    std::size_t most_spans;
    std::unique_ptr<Timeline> timeline;
    std::unique_ptr<JournalKeeper> journal;
    std::unique_ptr<Device> device;
    std::optional<tbb::global_control> thread_limit;
    tbb::task_arena arena;
    bool is_wide;
    std::int64_t step = 0;
    mutable std::uint32_t halted = 0;  // by a kernel on threads

private:
    void spread(const Task& task, std::size_t items, std::vector<HostNeed>& needs) const;
};

}  // namespace talus
