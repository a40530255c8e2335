// Page-aligned memory straight from the operating system: what zero-copy buffers need, given back the
// moment it is freed, and resident only where it has been touched.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace talus {

std::shared_ptr<std::byte> allocate_pages(std::size_t bytes);

// What this process may use: the least of the machine's memory, its control group's and its own limit.
std::uint64_t usable_host_memory();

}  // namespace talus
