#include "scheduler/executor.hpp"

#include "scheduler/machine.hpp"

namespace talus {

Executor::Executor(const ExecutorOptions& options, std::string_view program)
    : machine_(std::make_unique<Machine>(options, program)) {}

Executor::~Executor() = default;

std::shared_ptr<Storage> Executor::make_storage(std::string name) {
    return std::make_shared<Storage>(std::move(name), machine_->device.get(), machine_->memory, machine_->memory_use);
}

void Executor::run(const Task& task) {
    const std::size_t items = task.work.items();
    if (task.place == Place::device) {
        machine_->enqueue(task, items);
        machine_->device->flush();
        return;
    }
    if (items == 0) return;
    // Solvers with substeps run many thousands of tasks a second that are too small to share.
    if (!machine_->device && !machine_->timeline && items < 2 * task.work.grain())
        return task.on_threads({0, static_cast<std::uint32_t>(items), &machine_->halted, machine_->is_wide});
    std::vector<HostNeed> needs;
    Ticket last;
    for (const Access& access : task.accesses) {
        needs.push_back({access, access.writes ? HostUse::write : HostUse::read, nullptr});
        machine_->request(needs.back(), last);
    }
    if (machine_->device) machine_->device->wait(last);
    machine_->arena.execute([&] { machine_->compute(task, items, needs); });
}

void Executor::fetch(const std::vector<Access>& accesses) {
    if (!machine_->device) return;
    Ticket last;
    for (const Access& access : accesses) {
        HostNeed need{access, access.writes ? HostUse::write : HostUse::read, nullptr};
        machine_->request(need, last);
    }
    machine_->device->wait(last);
}

void* Executor::acquire(const Access& access) {
    const Ticket ticket = access.storage->hand_to_host(access.writes ? HostUse::write : HostUse::read);
    if (machine_->device) machine_->device->wait(ticket);
    return access.storage->host_address();
}

void Executor::finish() {
    if (machine_->device) machine_->device->finish();
}

KernelShape Executor::shape(Place place) const {
    return place == Place::device && machine_->device ? machine_->device->shape() : KernelShape{LANES, BLOCK};
}

unsigned Executor::threads() const { return static_cast<unsigned>(machine_->arena.max_concurrency()); }

ExecutorCounters Executor::counters() const {
    return machine_->device ? machine_->device->counters() : ExecutorCounters{};
}

MemoryUse Executor::memory_use() const { return machine_->memory_use; }

void Executor::reset_peak_memory() { machine_->memory_use.peak = machine_->memory_use.held; }

void Executor::set_grouping(const Grouping& grouping) {
    if (machine_->device) machine_->device->set_grouping(grouping);
}

void Executor::watch(Watch what) {
    finish();
    machine_->watch(what);
}

Journal Executor::journal() { return machine_->journal ? machine_->journal->journal() : Journal{}; }

void Executor::set_step(std::int64_t step) {
    machine_->step = step;
    if (machine_->device) machine_->device->set_step(step);
}

std::vector<Span> Executor::timeline(std::int64_t from_step) {
    finish();
    return machine_->timeline ? machine_->timeline->spans(from_step) : std::vector<Span>{};
}

}  // namespace talus
