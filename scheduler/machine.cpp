#include "scheduler/machine.hpp"

#include <tbb/info.h>
#include <tbb/parallel_for.h>

#include <array>
#include <cstring>

#include "scheduler/shares.hpp"
#include "scheduler/stopwatch.hpp"
#include "scheduler/wide_kernels.hpp"

namespace talus {
namespace {

void keep_later(Ticket& last, Ticket other) {
    if (other.number > last.number) last = std::move(other);
}

}  // namespace

unsigned threads_for(unsigned asked) {
    return asked == 0 ? static_cast<unsigned>(tbb::info::default_concurrency()) : asked;
}

unsigned thread_lanes_for(unsigned asked) { return asked != 8 && has_wide_lanes() ? 16 : 8; }

RecordTransfer::RecordTransfer(Access access, Device& device, MemoryUse& use)
    : access_(std::move(access)),
      device_(device),
      packed_("named " + access_.storage->name(), &device, MemoryStrategy::copy, use) {}

Ticket RecordTransfer::start() {
    const auto words = static_cast<std::uint32_t>(access_.record_bytes / sizeof(std::uint32_t));
    const std::size_t count = access_.indices->bytes() / sizeof(std::uint32_t);
    Ticket last = access_.storage->reserve_on_host();
    packed_.renew(count * access_.record_bytes);
    access_.indices->hand_to_device(false);
    packed_.hand_to_device(true);
    const std::array<RawArgument, 4> arguments{
        {{access_.storage.get()}, {access_.indices.get()}, {nullptr, &words, sizeof words}, {&packed_}}};
    device_.launch("pack " + access_.storage->name(), "pack_records", count, Work::default_grain, arguments);
    keep_later(last, packed_.hand_to_host(HostUse::read));
    started_ = true;
    return last;
}

void RecordTransfer::land() {
    if (!std::exchange(started_, false)) return;
    const std::span indices(static_cast<const std::uint32_t*>(access_.indices->host_address()),
                            access_.indices->bytes() / sizeof(std::uint32_t));
    const auto* from = static_cast<const std::uint32_t*>(packed_.host_address());
    auto* to = static_cast<std::uint32_t*>(access_.storage->host_address());
    const std::size_t words = access_.record_bytes / sizeof(std::uint32_t);
    // Most records are one or two of these, and a copy of a fixed size is a single instruction.
    constexpr std::size_t quad = 4;
    for (const std::uint32_t index : indices) {
        std::size_t word = 0;
        for (; word + quad <= words; word += quad)
            std::memcpy(to + index * words + word, from + word, quad * sizeof *to);
        for (; word < words; ++word) to[index * words + word] = from[word];
        from += words;
    }
}

Machine::Machine(const ExecutorOptions& options, std::string_view program)
    : memory(options.memory),
      most_spans(options.timeline),
      timeline(options.timeline > 0 ? std::make_unique<Timeline>(options.timeline) : nullptr),
      device(options.device ? std::make_unique<Device>(options, program, timeline.get()) : nullptr),
      arena(static_cast<int>(threads_for(options.threads))),
      is_wide(thread_lanes_for(options.lanes) == 16) {
    // TBB starts no more threads than there are cores unless it is told to.
    if (options.threads > threads_for(0)) {
        thread_limit.emplace(tbb::global_control::max_allowed_parallelism, options.threads);
    }
    if (device && memory == MemoryStrategy::copy) {
        const std::uint32_t words = 1;
        Storage none("nothing", device.get(), memory, memory_use);
        const std::array<RawArgument, 4> arguments{{{&none}, {&none}, {nullptr, &words, sizeof words}, {&none}}};
        device->launch("compile", "pack_records", 0, 1, arguments);
    }
}

void Machine::watch(Watch what) {
    if (what != Watch::nothing && most_spans == 0) throw std::logic_error("the executor was made without a timeline");
    timeline = what == Watch::timeline ? std::make_unique<Timeline>(most_spans) : nullptr;
    const bool keeps_journal = what == Watch::journal && device && memory == MemoryStrategy::shared;
    journal = keeps_journal ? std::make_unique<JournalKeeper>() : nullptr;
    if (device) device->watch(timeline.get(), journal.get());
}

void Machine::enqueue(const Task& task, std::size_t items) const {
    if (!device) throw std::logic_error("the task '" + task.name + "' needs a device, and the executor has none");
    if (items > 0) {
        for (const Access& access : task.accesses) access.storage->hand_to_device(access.writes);
    }
    device->launch(task.name, task.kernel, items, task.work.grain(), task.arguments);
}

void Machine::request(HostNeed& need, Ticket& last) {
    Storage& storage = *need.access.storage;
    if (!need.access.indices || need.use == HostUse::write || !storage.host_is_behind()) {
        keep_later(last, storage.hand_to_host(need.use));
    } else if (memory == MemoryStrategy::copy) {
        if (!need.records) need.records = std::make_unique<RecordTransfer>(need.access, *device, memory_use);
        keep_later(last, need.records->start());
    } else {
        const std::size_t bytes = need.access.indices->bytes() / sizeof(std::uint32_t) * need.access.record_bytes;
        device->note_spared(Operation::Kind::pack, bytes);
        device->note_spared(Operation::Kind::transfer, bytes);
        keep_later(last, storage.map_for_host(need.use));
    }
}

void Machine::compute(const Task& task, std::size_t items, std::vector<HostNeed>& needs) const {
    const Stopwatch watch;
    spread(task, items, needs);
    if (journal) journal->compute(watch.seconds());
}

void Machine::spread(const Task& task, std::size_t items, std::vector<HostNeed>& needs) const {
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
    const auto count = static_cast<std::uint32_t>(items);
    const auto helpers = std::min<std::size_t>(items / task.work.grain(), arena.max_concurrency());
    if (helpers < 2) return timed(task.name, [&] { task.on_threads({0, count, &halted, is_wide}); });
    Shares shares(count, task.work.grain(), arena.max_concurrency());
    const auto help = [&](std::size_t) {
        const int thread = tbb::this_task_arena::current_thread_index();
        auto range = shares.take(thread);
        if (!range) return;
        timed(task.name, [&] {
            for (; range; range = shares.take(thread)) task.on_threads({range->begin, range->end, &halted, is_wide});
        });
    };
    tbb::parallel_for(std::size_t{0}, helpers, help, tbb::simple_partitioner());
}

}  // namespace talus
