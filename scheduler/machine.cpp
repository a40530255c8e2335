#include "scheduler/machine.hpp"

#include <tbb/blocked_range.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>

#include <array>
#include <cstring>

namespace talus {
namespace {

int thread_count(const ExecutorOptions& options) {
    return options.threads == 0 ? tbb::info::default_concurrency() : static_cast<int>(options.threads);
}

void keep_later(Ticket& last, Ticket other) {
    if (other.number > last.number) last = std::move(other);
}

}  // namespace

RecordTransfer::RecordTransfer(Access access, Device& device)
    : access_(std::move(access)),
      device_(device),
      packed_("named " + access_.storage->name(), &device, MemoryStrategy::copy) {}

Ticket RecordTransfer::start() {
    const auto words = static_cast<std::uint32_t>(access_.record_bytes / sizeof(std::uint32_t));
    const std::size_t count = access_.indices->bytes() / sizeof(std::uint32_t);
    Ticket last = access_.storage->reserve_on_host();
    packed_.renew(count * access_.record_bytes);
    access_.indices->hand_to_device(false);
    packed_.hand_to_device(true);
    const std::array<RawArgument, 4> arguments{
        {{access_.storage.get()}, {access_.indices.get()}, {nullptr, &words, sizeof words}, {&packed_}}};
    device_.launch("pack " + access_.storage->name(), "pack_records", count * words, 8 * Work::default_grain,
                   arguments);
    keep_later(last, packed_.hand_to_host(HostUse::read));
    started_ = true;
    return last;
}

void RecordTransfer::land() {
    if (!std::exchange(started_, false)) return;
    const std::span indices(static_cast<const std::uint32_t*>(access_.indices->host_address()),
                            access_.indices->bytes() / sizeof(std::uint32_t));
    const auto* from = static_cast<const std::byte*>(packed_.host_address());
    auto* to = static_cast<std::byte*>(access_.storage->host_address());
    for (const std::uint32_t index : indices) {
        std::memcpy(to + index * access_.record_bytes, from, access_.record_bytes);
        from += access_.record_bytes;
    }
}

Machine::Machine(const ExecutorOptions& options)
    : memory(options.memory),
      timeline(options.timeline > 0 ? std::make_unique<Timeline>(options.timeline) : nullptr),
      device(options.device ? std::make_unique<Device>(*options.device, options.lanes, timeline.get()) : nullptr),
      arena(thread_count(options)) {
    // TBB starts no more threads than there are cores unless it is told to.
    if (thread_count(options) > tbb::info::default_concurrency()) {
        thread_limit.emplace(tbb::global_control::max_allowed_parallelism, options.threads);
    }
    if (device && memory == MemoryStrategy::copy) {
        const std::uint32_t words = 1;
        Storage none("nothing", device.get(), memory);
        const std::array<RawArgument, 4> arguments{{{&none}, {&none}, {nullptr, &words, sizeof words}, {&none}}};
        device->launch("compile", "pack_records", 0, 1, arguments);
    }
}

void Machine::enqueue(const Task& task, std::size_t items) const {
    if (!device) throw std::logic_error("the task '" + task.name + "' needs a device, and the executor has none");
    if (items > 0) {
        for (const Access& access : task.accesses) access.storage->hand_to_device(access.writes);
    }
    device->launch(task.name, task.kernel, items, task.work.grain(), task.arguments);
}

void Machine::request(HostNeed& need, Ticket& last) const {
    Storage& storage = *need.access.storage;
    if (need.access.indices && need.use != HostUse::write && storage.host_is_behind()) {
        if (!need.records) need.records = std::make_unique<RecordTransfer>(need.access, *device);
        keep_later(last, need.records->start());
    } else {
        keep_later(last, storage.hand_to_host(need.use));
    }
}

void Machine::compute(const Task& task, std::size_t items, std::vector<HostNeed>& needs) const {
    const auto timed = [&](const std::string& name, const auto& body) {
        if (!timeline) return body();
        const double start = timeline->now();
        body();
        timeline->add(
            {name, SpanKind::task, tbb::this_task_arena::current_thread_index(), step, start, timeline->now()});
    };
    for (HostNeed& need : needs) {
        if (need.records) timed("unpack " + need.access.storage->name(), [&] { need.records->land(); });
    }
    const auto run_range = [&](const tbb::blocked_range<std::uint32_t>& range) {
        timed(task.name, [&] { task.on_threads({range.begin(), range.end()}); });
    };
    const tbb::blocked_range<std::uint32_t> all(0, static_cast<std::uint32_t>(items), 2 * task.work.grain());
    if (all.is_divisible() && arena.max_concurrency() > 1) {
        tbb::parallel_for(all, run_range);
    } else {
        run_range(all);
    }
}

}  // namespace talus
