#include "scheduler/task.hpp"

#include <cstring>

#include "scheduler/wide_kernels.hpp"

namespace talus {

Task kernel_task(Place place, std::string name, const AnyKernel& kernel, Work work,
                 std::initializer_list<AnyArgument> arguments) {
    const auto slots_for = [](const AnyArgument& argument) {
        return argument.is_live ? 0 : (argument.raw.bytes + sizeof(std::max_align_t) - 1) / sizeof(std::max_align_t);
    };
    std::size_t slots = 0;
    for (const AnyArgument& argument : arguments) slots += slots_for(argument);
    const auto values = std::make_shared<std::max_align_t[]>(slots);
    std::max_align_t* next = values.get();

    Task task{std::move(name), place, std::move(work), {}, {}, kernel.name, {}};
    task.arguments.reserve(arguments.size());
    task.accesses.reserve(arguments.size());
    for (const AnyArgument& argument : arguments) {
        RawArgument& raw = task.arguments.emplace_back(argument.raw);
        if (argument.storage != nullptr) {
            const std::shared_ptr<Storage> indices = argument.indices != nullptr ? *argument.indices : nullptr;
            if (indices) task.accesses.push_back({indices, false});
            task.accesses.push_back({*argument.storage, argument.writes, indices, argument.record_bytes});
            raw.storage = argument.storage->get();
        } else if (!argument.is_live) {
            raw.value = std::memcpy(next, raw.value, raw.bytes);
            next += slots_for(argument);
        }
    }
    task.on_threads = [kernel, wide = wide_form_of(kernel.name), values,
                       raw = task.arguments](kernels::ItemRange items) {
        kernel.call(items.is_wide && wide != nullptr ? wide : kernel.function, items, raw.data());
    };
    return task;
}

}  // namespace talus
