// One OpenCL device with its program and its in-order queue. Private to the scheduler.
//
// Only one thread at a time may call it, apart from the callbacks of when_done().
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <unordered_map>

#include "scheduler/executor.hpp"
#include "scheduler/journal_keeper.hpp"
#include "scheduler/kernel_programs.hpp"
#include "scheduler/opencl.hpp"

namespace talus {

// A place in the queue. The queue is in order, so when a ticket is done all lower ones are.
struct Ticket {
    cl::Event event;
    std::uint64_t number = 0;
};

// What the launches of a batch look at before they run: see ITEMS in kernels/core/dialect.h.
struct Gate {
    const Storage* halts = nullptr;
    std::uint32_t word = 0;
    std::uint32_t stamp = 0;
};

class Device {
public:
    // `timeline` may be null.
    Device(const ExecutorOptions& options, std::string_view program, Timeline* timeline);
    ~Device();
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    KernelShape shape() const { return shape_; }
    // Oclgrind cannot run some valid optimised code, must be driven from the thread that opened it, and
    // takes a buffer for uninitialised where a smaller one was freed before it.
    bool is_checker() const { return info_.platform == "Oclgrind"; }
    // A GPU's driver may call back late, NVIDIA's by up to 20 ms, and takes longer over each command when they come
    // from changing threads.
    bool wants_one_thread() const { return is_checker() || info_.kind != DeviceKind::cpu; }
    ExecutorCounters counters() const { return counters_; }
    void set_step(std::int64_t step) { step_ = step; }
    void set_gate(const Gate& gate) { gate_ = gate; }
    void set_grouping(const Grouping& grouping) { grouping_ = grouping; }
    // While the device is idle. Either may be null. With a journal, each kernel is waited for.
    void watch(Timeline* timeline, JournalKeeper* journal) {
        timeline_ = timeline;
        journal_ = journal;
    }
    // For the journal: what separate memory would need before the next command.
    void note_spared(Operation::Kind kind, std::size_t bytes);

    cl::Buffer allocate(const std::string& name, cl_mem_flags flags, std::size_t bytes, void* host);

    // Whether shared memory is handed over by an event alone. A CPU's maps cost no more, and let it have huge pages.
    bool needs_no_maps() const { return info_.fine_grained_svm && info_.unified_memory && shape_.lanes == 1; }
    // For that: fine-grained shared virtual memory. The device must be idle when it is freed.
    std::shared_ptr<std::byte> allocate_svm(const std::string& name, std::size_t bytes);

    // None of these block.
    Ticket map(const std::string& name, const cl::Buffer& buffer, bool writes, std::size_t bytes, void** address);
    void unmap(const std::string& name, const cl::Buffer& buffer, void* address);
    Ticket upload(const std::string& name, const cl::Buffer& buffer, const void* from, std::size_t bytes);
    Ticket download(const std::string& name, const cl::Buffer& buffer, void* to, std::size_t bytes);

    // Done once all that has been enqueued is.
    Ticket mark();

    // A launch with no items is skipped, unless it is the kernel's first: some drivers compile a
    // kernel then, and that is better done during set-up.
    void launch(const std::string& name, const char* kernel, std::size_t items, std::size_t grain,
                std::span<const RawArgument> arguments);

    void flush();
    void finish();
    bool is_done(const Ticket& ticket) const { return ticket.number <= done_.load(std::memory_order_acquire); }
    void wait(const Ticket& ticket);
    // The same for a host that needs no result, and has only got too far ahead. That is not among the counted waits.
    void keep_pace_with(const Ticket& ticket);
    // Calls `then` with the command's status from a driver thread. It must not block or call OpenCL.
    void when_done(Ticket ticket, std::function<void(cl_int)> then);

private:
    struct Compiled {
        cl::Kernel kernel;
        std::size_t largest_group;
        std::size_t own_group;  // of a kernel whose item is a whole group, as in kernels/core/group.h; otherwise 0
    };
    struct Groups {
        std::size_t count;
        std::size_t size;
    };

    Groups cut_up(const Compiled& compiled, std::size_t items, std::size_t grain) const;
    struct Timed {
        Ticket ticket;
        Span span;  // its start is when the host enqueued it
    };

    template <class Enqueue>
    Ticket submit(std::string_view verb, const std::string& name, SpanKind kind, std::size_t bytes, bool needs_event,
                  const Enqueue& enqueue);
    const cl::Program& compile(const KernelProgram& program);
    const cl::Program& program_with(const char* kernel);
    void check_size(const std::string& name, std::size_t bytes) const;
    void mark_done(std::uint64_t number);
    void add_wait(double start, std::int64_t step);
    void collect_times();

    cl::Device device_;
    DeviceInfo info_;
    KernelShape shape_;
    bool is_wide_;
    cl::Context context_;
    cl::CommandQueue queue_;
    std::vector<std::pair<KernelProgram, cl::Program>> programs_;
    std::unordered_map<std::string_view, Compiled> kernels_;
    std::vector<cl::Buffer> kept_;  // for the checker alone
    // Stands for a buffer with no contents. Intel's compiler moves loads above the tests that guard them.
    cl::Buffer blank_;
    Gate gate_;
    Ticket last_mark_;
    std::uint64_t issued_ = 0;
    std::atomic<std::uint64_t> done_ = 0;
    ExecutorCounters counters_;
    Grouping grouping_;
    Timeline* timeline_;
    JournalKeeper* journal_ = nullptr;
    std::deque<Timed> timed_;
    std::int64_t step_ = 0;
};

}  // namespace talus
