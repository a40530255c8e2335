// Owns the device and the threads, makes buffers, and runs tasks on them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "scheduler/journal.hpp"
#include "scheduler/task.hpp"
#include "scheduler/timeline.hpp"

namespace talus {

enum class MemoryStrategy {
    shared,  // one zero-copy allocation, mapped and unmapped
    copy,    // separate storage on each side and explicit transfers, as a discrete GPU needs
};

// How a launch is cut up. Neither changes a result.
struct Grouping {
    unsigned work_group = 128;  // work-items in a group, with one lane
    // With eight lanes a work-item is a group and takes a run of items. More runs even out the cores' shares,
    // and fewer stream further through memory.
    unsigned runs_per_core = 16;
};

struct ExecutorOptions {
    std::optional<std::size_t> device;  // an index into list_devices(); none for threads alone
    MemoryStrategy memory = MemoryStrategy::shared;
    unsigned threads = 0;      // 0: one for each core
    unsigned lanes = 0;        // of the hottest kernels: 1, 8 or 16; 0: as suits each processor
    std::size_t timeline = 0;  // how many of the newest spans to keep
    Grouping grouping = {};
};

struct ExecutorCounters {
    std::uint64_t bytes_copied = 0;
    std::uint64_t waits = 0;     // of the host for a result of the device
    std::uint64_t launches = 0;  // of kernels
};

// The bytes of all buffers, on both sides where they are separate, with their room to grow.
struct MemoryUse {
    std::uint64_t held = 0;
    std::uint64_t peak = 0;
};

// What an executor notes as it works. The last two need a timeline in its options.
enum class Watch { nothing, timeline, journal };

// How the kernels at a place are compiled: see kernels/core/lanes.h. A block is how many rows of a list lie side by
// side. The forms with sixteen lanes go by the shape of those with eight.
struct KernelShape {
    unsigned lanes;
    unsigned block;
};

// The number of threads that `ExecutorOptions::threads` stands for.
unsigned threads_for(unsigned asked);
// Likewise the lanes on threads, which have 8, or 16 with AVX-512.
unsigned thread_lanes_for(unsigned asked);

struct Machine;

class Executor {
public:
    // Compiles the program of that name at once, or else the first.
    explicit Executor(const ExecutorOptions& options, std::string_view program = {});
    ~Executor();
    Executor(const Executor&) = delete;
    Executor& operator=(const Executor&) = delete;

    // An empty buffer. It must not outlive the executor.
    template <class T>
    Buffer<T> buffer(std::string name) {
        return Buffer<T>(make_storage(std::move(name)));
    }

    // Runs one task after all earlier ones, for chains whose sizes depend on their own results. A
    // device task is only enqueued.
    void run(const Task& task);

    template <class... Parameters>
    void launch(Place place, std::string name, Kernel<Parameters...> kernel, Work work,
                std::type_identity_t<Argument<Parameters>>... arguments) {
        run(kernel_task(place, std::move(name), kernel.erased(), std::move(work), {arguments...}));
    }

    // Brings all of these to the host in one wait, so that reading them needs none.
    void fetch(const std::vector<Access>& accesses);

    // Wait for the contents. The span is good until a device task next uses the buffer.
    template <class T>
    std::span<const T> read(const Buffer<T>& buffer) {
        return {static_cast<const T*>(acquire(reads(buffer))), buffer.size()};
    }

    template <class T>
    std::span<T> write(const Buffer<T>& buffer) {
        return {static_cast<T*>(acquire(writes(buffer))), buffer.size()};
    }

    template <class T>
    void assign(const Buffer<T>& buffer, const std::vector<T>& values) {
        buffer.renew(values.size());
        std::ranges::copy(values, write(buffer).begin());
    }

    // Of buffers tied to their values, in one wait.
    template <class... Tied>
    void assign_all(const Tied&... tied) {
        (std::get<0>(tied).renew(std::get<1>(tied).size()), ...);
        fetch({writes(std::get<0>(tied))...});
        (std::ranges::copy(std::get<1>(tied), write(std::get<0>(tied)).begin()), ...);
    }

    // Keeps the contents, adds zeros, and gives the host the whole.
    template <class T>
    std::span<T> lengthen(const Buffer<T>& buffer, std::size_t count) {
        if (count > buffer.size()) {
            const auto held = read(buffer);
            std::vector<T> contents(held.begin(), held.end());
            contents.resize(count);
            assign(buffer, contents);
        }
        return write(buffer);
    }

    // Waits until the device is idle.
    void finish();

    KernelShape shape(Place place) const;
    unsigned threads() const;
    ExecutorCounters counters() const;
    MemoryUse memory_use() const;
    void reset_peak_memory();
    void set_grouping(const Grouping& grouping);

    // Forgets what was noted so far. An executor with a timeline starts by keeping that.
    void watch(Watch what);
    // Empty unless one is being kept, which needs a device and shared memory.
    Journal journal();

    // Labels the spans from here on.
    void set_step(std::int64_t step);
    // Empty unless the options asked for a timeline.
    std::vector<Span> timeline(std::int64_t from_step = 0);

private:
    friend class BatchRunner;
    friend class TaskGraph;

    std::shared_ptr<Storage> make_storage(std::string name);
    void* acquire(const Access& access);

    std::unique_ptr<Machine> machine_;
};

}  // namespace talus
