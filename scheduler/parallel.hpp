// Loops of plain C++ on an executor's threads. They touch no buffer, so the device goes on meanwhile.
#pragma once

#include "scheduler/executor.hpp"

namespace talus {

// The body must not throw.
template <class Body>
void for_items(Executor& executor, const char* name, std::size_t items, std::size_t grain, const Body& body) {
    const auto run = [&](kernels::ItemRange range) {
        for (std::uint32_t k = range.begin; k < range.end; ++k) body(k);
    };
    if (items < 2 * grain) return run({0, static_cast<std::uint32_t>(items)});
    executor.run({name, Place::threads, {items, grain}, {}, run, nullptr, {}});
}

// What the body appends for each item, in the order of the items. `spread` calls a function with each number of a run.
template <class T, class Body, class Spread>
std::vector<T> collect(std::size_t items, std::size_t grain, const Body& body, const Spread& spread) {
    std::vector<std::vector<T>> runs((items + grain - 1) / grain);
    spread(runs.size(), [&](std::size_t run) {
        std::vector<T> found;
        for (std::size_t k = run * grain; k < std::min(items, (run + 1) * grain); ++k)
            body(static_cast<std::uint32_t>(k), found);
        runs[run] = std::move(found);
    });
    if (runs.size() == 1) return std::move(runs[0]);
    std::size_t count = 0;
    for (const auto& run : runs) count += run.size();
    std::vector<T> all;
    all.reserve(count);
    for (const auto& run : runs) all.insert(all.end(), run.begin(), run.end());
    return all;
}

template <class T, class Body>
std::vector<T> collect(Executor& executor, const char* name, std::size_t items, std::size_t grain, const Body& body) {
    return collect<T>(items, grain, body,
                      [&](std::size_t runs, const auto& fill) { for_items(executor, name, runs, 1, fill); });
}

}  // namespace talus
