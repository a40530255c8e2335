#include "scheduler/device.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "scheduler/program.hpp"
#include "scheduler/scan.hpp"
#include "scheduler/storage.hpp"

namespace talus {
namespace {

constexpr KernelShape cpu_shape{8, 8};
constexpr KernelShape gpu_shape{1, 32};

}  // namespace

Device::Device(const ExecutorOptions& options, std::string_view program, Timeline* timeline)
    : device_(usable_devices().at(options.device.value_or(0))),
      info_(describe_device(device_)),
      shape_((options.lanes == 0 ? info_.kind == DeviceKind::cpu : options.lanes > 1) ? cpu_shape : gpu_shape),
      is_wide_(options.lanes == 16),
      grouping_(options.grouping),
      timeline_(timeline) {
    context_ = context_for(device_);
    cl_int status = CL_SUCCESS;
    const cl_command_queue_properties properties = timeline != nullptr ? CL_QUEUE_PROFILING_ENABLE : 0;
    queue_ = cl::CommandQueue(context_, device_, properties, &status);
    check_opencl(status, "make a queue");
    if (!is_checker()) blank_ = allocate("blank", 0, 4096, nullptr);
    const auto named = std::ranges::find(kernel_programs(), program, &KernelProgram::name);
    compile(named != kernel_programs().end() ? *named : kernel_programs().front());
}

const cl::Program& Device::compile(const KernelProgram& program) {
    const std::string flags =
        fmt::format("-cl-std=CL1.2 -w -DLANES={} -DBLOCK={} -DITEMS_IN_RUNS={}{}", program.is_wide ? 16 : shape_.lanes,
                    shape_.block, shape_.lanes > 1 ? 1 : 0, is_checker() ? " -cl-opt-disable -DUNOPTIMISED" : "");
    return programs_.emplace_back(program, build_program(context_, device_, program.source, flags, !is_checker()))
        .second;
}

const cl::Program& Device::program_with(const char* kernel) {
    // The name is followed by the parameters, or by a macro that stands for them.
    const std::string heading = fmt::format("KERNEL {}", kernel);
    const auto has_it = [&](const KernelProgram& program) {
        return program.source.find(heading + '(') != std::string_view::npos ||
               program.source.find(heading + ' ') != std::string_view::npos;
    };
    const bool wants_wide = is_wide_ && std::ranges::any_of(kernel_programs(), [&](const KernelProgram& program) {
                                return program.is_wide && has_it(program);
                            });
    const auto is_in = [&](const KernelProgram& program) { return program.is_wide == wants_wide && has_it(program); };
    for (const auto& [program, compiled] : programs_) {
        if (is_in(program)) return compiled;
    }
    return compile(*std::ranges::find_if(kernel_programs(), is_in));
}

Device::~Device() { queue_.finish(); }

void Device::check_size(const std::string& name, std::size_t bytes) const {
    if (bytes > info_.largest_buffer_bytes) {
        throw DeviceError(fmt::format("the {} need {} MB, and {} allows {} MB in one buffer; try --mode host", name,
                                      bytes >> 20U, info_.name, info_.largest_buffer_bytes >> 20U));
    }
}

std::shared_ptr<std::byte> Device::allocate_svm(const std::string& name, std::size_t bytes) {
    check_size(name, bytes);
    void* address = clSVMAlloc(context_(), CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, 0);
    check_opencl(address != nullptr ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE,
                 fmt::format("allocate {} bytes for the {}", bytes, name));
    return {static_cast<std::byte*>(address), [context = context_](std::byte* at) { clSVMFree(context(), at); }};
}

cl::Buffer Device::allocate(const std::string& name, cl_mem_flags flags, std::size_t bytes, void* host) {
    check_size(name, bytes);
    cl_int status = CL_SUCCESS;
    cl::Buffer buffer(context_, CL_MEM_READ_WRITE | flags, bytes, host, &status);
    check_opencl(status, fmt::format("allocate {} bytes for the {}", bytes, name));
    if (is_checker()) kept_.push_back(buffer);
    return buffer;
}

template <class Enqueue>
Ticket Device::submit(std::string_view verb, const std::string& name, SpanKind kind, std::size_t bytes,
                      bool needs_event, const Enqueue& enqueue) {
    Ticket ticket{{}, ++issued_};
    const double now = timeline_ != nullptr ? timeline_->now() : 0;
    const cl_int status = enqueue(needs_event || timeline_ != nullptr ? &ticket.event : nullptr);
    if (status != CL_SUCCESS) check_opencl(status, fmt::format("{} {}", verb, name));
    counters_.bytes_copied += bytes;
    if (timeline_ != nullptr) {
        collect_times();
        std::string label = kind == SpanKind::task ? name : fmt::format("{} {}", verb, name);
        timed_.push_back({ticket, {std::move(label), kind, Span::device_lane, step_, now, now, bytes}});
    }
    return ticket;
}

Ticket Device::map(const std::string& name, const cl::Buffer& buffer, bool writes, std::size_t bytes, void** address) {
    return submit("map", name, SpanKind::map, 0, true, [&](cl::Event* event) {
        const cl_map_flags flags = writes ? CL_MAP_WRITE : CL_MAP_READ;  // either holds the latest contents
        cl_int status = CL_SUCCESS;
        *address = queue_.enqueueMapBuffer(buffer, CL_FALSE, flags, 0, bytes, nullptr, event, &status);
        return status;
    });
}

void Device::unmap(const std::string& name, const cl::Buffer& buffer, void* address) {
    submit("unmap", name, SpanKind::map, 0, false,
           [&](cl::Event* event) { return queue_.enqueueUnmapMemObject(buffer, address, nullptr, event); });
}

Ticket Device::upload(const std::string& name, const cl::Buffer& buffer, const void* from, std::size_t bytes) {
    return submit("upload", name, SpanKind::copy, bytes, true, [&](cl::Event* event) {
        return queue_.enqueueWriteBuffer(buffer, CL_FALSE, 0, bytes, from, nullptr, event);
    });
}

Ticket Device::download(const std::string& name, const cl::Buffer& buffer, void* to, std::size_t bytes) {
    return submit("download", name, SpanKind::copy, bytes, true, [&](cl::Event* event) {
        return queue_.enqueueReadBuffer(buffer, CL_FALSE, 0, bytes, to, nullptr, event);
    });
}

Ticket Device::mark() {
    if (last_mark_.number == issued_) return last_mark_;
    last_mark_ = {{}, ++issued_};
    check_opencl(queue_.enqueueMarkerWithWaitList(nullptr, &last_mark_.event), "mark its queue");
    flush();
    return last_mark_;
}

Device::Groups Device::cut_up(const Compiled& compiled, std::size_t items, std::size_t grain) const {
    if (shape_.lanes > 1)
        return {
            std::min<std::size_t>(divide_up(items, grain), std::size_t{info_.compute_units} * grouping_.runs_per_core),
            1};
    if (compiled.own_group != 0) return {items, compiled.own_group};
    const std::size_t size = std::min<std::size_t>(grouping_.work_group, compiled.largest_group);
    return {divide_up(items, size), size};
}

void Device::launch(const std::string& name, const char* kernel, std::size_t items, std::size_t grain,
                    std::span<const RawArgument> arguments) {
    auto found = kernels_.find(kernel);
    if (found == kernels_.end()) {
        cl_int status = CL_SUCCESS;
        const cl::Kernel made(program_with(kernel), kernel, &status);
        check_opencl(status, fmt::format("find the kernel {}", kernel));
        const std::size_t largest = made.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_);
        const std::size_t own = made.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device_)[0];
        found = kernels_.emplace(kernel, Compiled{made, largest, own}).first;
    } else if (items == 0) {
        return;
    }
    Compiled& compiled = found->second;
    const Groups groups = cut_up(compiled, items, grain);
    ++counters_.launches;
    const Ticket ticket = submit("run", name, SpanKind::task, 0, journal_ != nullptr, [&](cl::Event* event) {
        cl_uint index = 0;
        const auto set_buffer = [&](const Storage* storage) {
            // With no items the buffers were not handed over, so the kernel must not be given them.
            cl_mem memory = storage != nullptr && items > 0 ? storage->device_memory() : nullptr;
            if (memory == nullptr) memory = blank_();
            return compiled.kernel.setArg(index++, sizeof(cl_mem), &memory);
        };
        const cl_uint4 launch{{static_cast<cl_uint>(items), gate_.word, items > 0 ? gate_.stamp : 0, 0}};
        cl_int status = compiled.kernel.setArg(index++, launch);
        if (status == CL_SUCCESS) status = set_buffer(gate_.halts);
        for (const RawArgument& argument : arguments) {
            if (status != CL_SUCCESS) return status;
            status = argument.storage != nullptr ? set_buffer(argument.storage)
                                                 : compiled.kernel.setArg(index++, argument.bytes, argument.value);
        }
        if (status != CL_SUCCESS) return status;
        return queue_.enqueueNDRangeKernel(compiled.kernel, cl::NullRange,
                                           std::max<std::size_t>(groups.count, 1) * groups.size, groups.size, nullptr,
                                           event);
    });
    if (journal_ == nullptr) return;
    check_opencl(ticket.event.wait(), "finish its work");
    const cl_ulong started = ticket.event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    const cl_ulong ended = std::max(started, ticket.event.getProfilingInfo<CL_PROFILING_COMMAND_END>());
    journal_->queue(Operation::Kind::kernel, static_cast<double>(ended - started) * 1e-9, 0, ticket.number);
}

void Device::note_spared(Operation::Kind kind, std::size_t bytes) {
    if (journal_ != nullptr) journal_->queue(kind, 0, bytes, issued_ + 1);
}

void Device::flush() { check_opencl(queue_.flush(), "start its work"); }

void Device::finish() {
    if (journal_ != nullptr) journal_->wait(issued_);
    check_opencl(queue_.finish(), "finish its work");
    mark_done(issued_);
    collect_times();
}

void Device::wait(const Ticket& ticket) {
    if (journal_ != nullptr) journal_->wait(ticket.number);
    if (is_done(ticket)) return;
    ++counters_.waits;
    const double start = timeline_ != nullptr ? timeline_->now() : 0;
    keep_pace_with(ticket);
    add_wait(start, step_);
}

void Device::keep_pace_with(const Ticket& ticket) {
    if (is_done(ticket)) return;
    check_opencl(ticket.event.wait(), "finish its work");
    mark_done(ticket.number);
}

void Device::when_done(Ticket ticket, std::function<void(cl_int)> then) {
    ++counters_.waits;
    using Callback = std::function<void(cl_int)>;
    const double start = timeline_ != nullptr ? timeline_->now() : 0;
    auto callback = std::make_unique<Callback>(
        [this, start, step = step_, number = ticket.number, then = std::move(then)](cl_int status) {
            mark_done(number);
            add_wait(start, step);
            then(status);
        });
    const auto call = [](cl_event, cl_int status, void* data) {
        (*std::unique_ptr<Callback>(static_cast<Callback*>(data)))(status);
    };
    check_opencl(ticket.event.setCallback(CL_COMPLETE, call, callback.get()), "set a callback");
    static_cast<void>(callback.release());  // NOLINT(bugprone-unused-return-value): the callback frees itself
}

void Device::mark_done(std::uint64_t number) {
    std::uint64_t seen = done_.load();
    while (seen < number && !done_.compare_exchange_weak(seen, number)) {
    }
}

void Device::add_wait(double start, std::int64_t step) {
    if (timeline_ != nullptr) timeline_->add({"wait", SpanKind::wait, Span::wait_lane, step, start, timeline_->now()});
}

// Drivers keep their own clocks, so a command's times count from the moment it was enqueued.
void Device::collect_times() {
    for (; !timed_.empty() && is_done(timed_.front().ticket); timed_.pop_front()) {
        auto& [ticket, span] = timed_.front();
        const cl_ulong queued = ticket.event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>();
        const cl_ulong started = std::max(queued, ticket.event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
        const cl_ulong ended = std::max(started, ticket.event.getProfilingInfo<CL_PROFILING_COMMAND_END>());
        span.start += static_cast<double>(started - queued) * 1e-9;
        span.end += static_cast<double>(ended - queued) * 1e-9;
        timeline_->add(std::move(span));
    }
}

}  // namespace talus
