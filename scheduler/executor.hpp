// Owns the device and the threads, makes buffers, and runs tasks on them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scheduler/task.hpp"
#include "scheduler/timeline.hpp"

namespace talus {

enum class MemoryStrategy {
    shared,  // one zero-copy allocation, mapped and unmapped
    copy,    // separate storage on each side and explicit transfers, as a discrete GPU needs
};

struct ExecutorOptions {
    std::optional<std::size_t> device;  // an index into list_devices(); none for threads alone
    MemoryStrategy memory = MemoryStrategy::shared;
    unsigned threads = 0;      // 0: one for each core
    unsigned lanes = 0;        // particles for each work-item, 1 or 8; 0: as suits the device
    std::size_t timeline = 0;  // how many of the newest spans to keep
};

struct ExecutorCounters {
    std::uint64_t bytes_copied = 0;
    std::uint64_t waits = 0;  // of the host for the device
};

// How the kernels at a place are compiled: see kernels/lanes.h and kernels/dem/records.h.
struct KernelShape {
    unsigned lanes;
    unsigned block;
};

struct Machine;

class Executor {
public:
    explicit Executor(const ExecutorOptions& options);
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
        run(kernel_task(place, std::move(name), kernel, std::move(work), std::move(arguments)...));
    }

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

    // Waits until the device is idle.
    void finish();

    KernelShape shape(Place place) const;
    unsigned threads() const;
    ExecutorCounters counters() const;

    // Labels the spans from here on.
    void set_step(std::int64_t step);
    // Empty unless the options asked for a timeline.
    std::vector<Span> timeline(std::int64_t from_step = 0);

private:
    friend class TaskGraph;

    std::shared_ptr<Storage> make_storage(std::string name);
    void* acquire(const Access& access);

    std::unique_ptr<Machine> machine_;
};

}  // namespace talus
