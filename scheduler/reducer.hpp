// Joins the partial results of a kernel where they are, so that the host reads one record however many there were.
#pragma once

#include "kernels/core/group.h"
#include "scheduler/scan.hpp"

namespace talus {

template <class T>
class Reducer {
public:
    // The kernel is made by JOINING, of kernels/core/group.h.
    Reducer(Executor& executor, Place place, const std::string& name, Kernel<const T*, std::uint32_t, T*> kernel)
        : parts(executor.buffer<T>(name)),
          result(executor.buffer<T>(name)),
          executor_(executor),
          place_(place),
          name_(name),
          kernel_(kernel),
          spare_(executor.buffer<T>(name)) {}

    // The parts are lost.
    void join() const {
        for (; parts.size() > JOINED_RUN; parts.swap_contents(spare_)) join_into(spare_);
        parts.size() == 1 ? parts.swap_contents(result) : join_into(result);
    }

    Buffer<T> parts;
    Buffer<T> result;

private:
    void join_into(const Buffer<T>& joined) const {
        const auto count = static_cast<std::uint32_t>(parts.size());
        joined.renew(std::max(divide_up(count, JOINED_RUN), 1U));
        executor_.launch(place_, name_, kernel_, {joined.size(), 4}, parts, count, joined);
    }

    Executor& executor_;
    Place place_;
    std::string name_;
    Kernel<const T*, std::uint32_t, T*> kernel_;
    Buffer<T> spare_;
};

}  // namespace talus
