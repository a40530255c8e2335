// A piece of work: where it runs, and which buffers it reads and writes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernels/core/dialect.h"
#include "scheduler/buffer.hpp"

namespace talus {

enum class Place { device, threads };

struct Access {
    std::shared_ptr<Storage> storage;
    bool writes = false;
    // When set, a task on threads reads only the records at these indices, and only they are copied.
    std::shared_ptr<Storage> indices = nullptr;
    std::size_t record_bytes = 0;
};

template <class T>
Access reads(const Buffer<T>& buffer) {
    return {buffer.storage(), false};
}

template <class T>
Access writes(const Buffer<T>& buffer) {
    return {buffer.storage(), true};
}

// How many items a task has, and the fewest that are worth giving to a thread or a CPU work-item. The
// count may be a function, which a graph calls at the start of each run. A task with none is skipped.
class Work {
public:
    static constexpr std::size_t default_grain = 2048;

    Work(std::size_t items, std::size_t grain = default_grain) : items_([items] { return items; }), grain_(grain) {}
    Work(std::function<std::size_t()> items, std::size_t grain) : items_(std::move(items)), grain_(grain) {}

    std::size_t items() const { return items_(); }
    std::size_t grain() const { return grain_; }

private:
    std::function<std::size_t()> items_;
    std::size_t grain_;
};

// One argument of a kernel, as OpenCL takes it: a buffer, or the bytes of a value.
struct RawArgument {
    Storage* storage = nullptr;
    const void* value = nullptr;
    std::size_t bytes = 0;
};

struct Task {
    std::string name;
    Place place = Place::threads;
    Work work = 1;
    std::vector<Access> accesses;
    std::function<void(kernels::ItemRange)> on_threads;
    const char* kernel = nullptr;  // its name in the device's program
    std::vector<RawArgument> arguments;
};

template <class T>
requires std::is_same_v<T, Task> || std::is_same_v<T, Access> std::vector<T>
operator+(std::vector<T> first, const std::vector<T>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

// Plain C++ on one thread.
inline Task host_task(std::string name, std::vector<Access> accesses, std::function<void()> body) {
    auto whole = [body = std::move(body)](kernels::ItemRange) { body(); };
    return {std::move(name), Place::threads, 1, std::move(accesses), std::move(whole), nullptr, {}};
}

template <class T>
struct NamedRecords {
    Buffer<T> buffer;
    Buffer<std::uint32_t> indices;
};

// A kernel argument of which only the records at `indices` are read.
template <class T>
NamedRecords<T> only(const Buffer<T>& buffer, const Buffer<std::uint32_t>& indices) {
    static_assert(sizeof(T) % sizeof(std::uint32_t) == 0);
    return {buffer, indices};
}

// An argument of any type, on its way into a task. There are hundreds of kernels, so little is compiled for each.
struct AnyArgument {
    RawArgument raw;
    bool is_live = false;
    const std::shared_ptr<Storage>* storage = nullptr;
    bool writes = false;
    const std::shared_ptr<Storage>* indices = nullptr;
    std::size_t record_bytes = 0;
};

// A value parameter takes a value, or std::cref of one that is read each time the task runs.
template <class T>
struct Argument : AnyArgument {
    Argument(const T& value) : AnyArgument{{nullptr, &value, sizeof(T)}} {}
    Argument(std::reference_wrapper<const T> live) : AnyArgument{{nullptr, &live.get(), sizeof(T)}, true} {}

    static const T& from(const RawArgument& raw) { return *static_cast<const T*>(raw.value); }
};

// A pointer parameter takes a buffer of its type, which the task writes unless the pointer is to const.
template <class T>
struct Argument<T*> : AnyArgument {
    using Element = std::remove_const_t<T>;

    Argument(const Buffer<Element>& buffer) : AnyArgument{{}, false, &buffer.storage(), !std::is_const_v<T>} {}
    Argument(const NamedRecords<Element>& named)
        : AnyArgument{{}, false, &named.buffer.storage(), false, &named.indices.storage(), sizeof(T)} {
        static_assert(std::is_const_v<T>);
    }

    static T* from(const RawArgument& raw) { return static_cast<T*>(host_address(*raw.storage)); }
};

// A kernel of any signature, and the function that calls one of that signature.
struct AnyKernel {
    const char* name;
    void (*function)();
    void (*call)(void (*function)(), kernels::ItemRange, const RawArgument*);
};

Task kernel_task(Place place, std::string name, const AnyKernel& kernel, Work work,
                 std::initializer_list<AnyArgument> arguments);

template <class... Parameters>
struct Kernel {
    const char* name;
    void (*function)(kernels::ItemRange, Parameters...);

    AnyKernel erased() const {
        return {name, reinterpret_cast<void (*)()>(function), call_with(std::index_sequence_for<Parameters...>())};
    }

    template <std::size_t... k>
    static constexpr auto call_with(std::index_sequence<k...>) {
        static_assert(((alignof(Parameters) <= alignof(std::max_align_t)) && ...));
        return [](void (*any)(), kernels::ItemRange items, const RawArgument* arguments) {
            reinterpret_cast<decltype(function)>(any)(items, Argument<Parameters>::from(arguments[k])...);
        };
    }
};

template <class... Parameters>
Kernel(const char*, void (*)(kernels::ItemRange, Parameters...)) -> Kernel<Parameters...>;

#define TALUS_KERNEL(name) (::talus::Kernel{#name, &::talus::kernels::name})

// A kernel as a task for either place. The compiler checks the arguments against its signature.
template <class... Parameters>
Task kernel_task(Place place, std::string name, Kernel<Parameters...> kernel, Work work,
                 std::type_identity_t<Argument<Parameters>>... arguments) {
    return kernel_task(place, std::move(name), kernel.erased(), std::move(work), {arguments...});
}

}  // namespace talus
