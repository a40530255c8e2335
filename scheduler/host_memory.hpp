// Page-aligned memory straight from the operating system: what zero-copy buffers need, given back the
// moment it is freed, and resident only where it has been touched.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace talus {

std::shared_ptr<std::byte> allocate_pages(std::size_t bytes);

// What this process may use: the least of the machine's memory, its control group's and its own limit.
std::uint64_t usable_host_memory();

// For the whole ones within that memory.
void ask_for_huge_pages(void* start, std::size_t bytes);

// Filling a long list otherwise takes less time than its page faults do.
template <class T>
void reserve_in_huge_pages(std::vector<T>& list, std::size_t count) {
    list.reserve(count);
    ask_for_huge_pages(list.data(), count * sizeof(T));
}

}  // namespace talus
