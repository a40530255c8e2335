// A piece of work: where it runs, and which buffers it reads and writes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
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

inline std::vector<Task> operator+(std::vector<Task> first, const std::vector<Task>& second) {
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

// A value parameter takes a value, or std::cref of one that is read each time the task runs.
template <class T>
class Argument {
public:
    Argument(const T& value) : value_(value) {}
    Argument(std::reference_wrapper<const T> live) : live_(&live.get()) {}

    const T& get() const { return live_ != nullptr ? *live_ : value_; }
    void declare(Task& task) const { task.arguments.push_back({nullptr, &get(), sizeof(T)}); }

private:
    T value_{};
    const T* live_ = nullptr;
};

// A pointer parameter takes a buffer of its type, which the task writes unless the pointer is to const.
template <class T>
class Argument<T*> {
public:
    using Element = std::remove_const_t<T>;

    Argument(const Buffer<Element>& buffer) : access_{buffer.storage(), !std::is_const_v<T>} {}
    Argument(const NamedRecords<Element>& named)
        : access_{named.buffer.storage(), false, named.indices.storage(), sizeof(T)} {
        static_assert(std::is_const_v<T>);
    }

    T* get() const { return static_cast<T*>(host_address(*access_.storage)); }

    void declare(Task& task) const {
        if (access_.indices) task.accesses.push_back({access_.indices, false});
        task.accesses.push_back(access_);
        task.arguments.push_back({access_.storage.get()});
    }

private:
    Access access_;
};

template <class... Parameters>
struct Kernel {
    const char* name;
    void (*function)(kernels::ItemRange, Parameters...);
};

template <class... Parameters>
Kernel(const char*, void (*)(kernels::ItemRange, Parameters...)) -> Kernel<Parameters...>;

#define TALUS_KERNEL(name) (::talus::Kernel{#name, &::talus::kernels::name})

// A kernel as a task for either place. The compiler checks the arguments against its signature.
template <class... Parameters>
Task kernel_task(Place place, std::string name, Kernel<Parameters...> kernel, Work work,
                 std::type_identity_t<Argument<Parameters>>... arguments) {
    const auto held = std::make_shared<const std::tuple<Argument<Parameters>...>>(std::move(arguments)...);
    auto body = [held, function = kernel.function](kernels::ItemRange items) {
        std::apply([&](const auto&... each) { function(items, each.get()...); }, *held);
    };
    Task task{std::move(name), place, std::move(work), {}, std::move(body), kernel.name, {}};
    std::apply([&](const auto&... each) { (each.declare(task), ...); }, *held);
    return task;
}

}  // namespace talus
