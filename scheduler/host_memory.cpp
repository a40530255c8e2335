#include "scheduler/host_memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <new>

namespace talus {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

void ask_for_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
    if (std::align(huge_page, huge_page, start, bytes) != nullptr)
        madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

std::shared_ptr<std::byte> allocate_pages(std::size_t bytes) {
    // A step streams through tens of megabytes, which huge pages spare most of its address lookups.
    const bool huge = bytes >= huge_page;
    const std::size_t mapped = huge ? bytes + huge_page : bytes;
    void* const base = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED) throw std::bad_alloc();
    void* start = base;
    if (huge) {
        std::size_t room = mapped;
        std::align(huge_page, bytes, start, room);
        ask_for_huge_pages(start, bytes);
    }
    return {static_cast<std::byte*>(start), [base, mapped](std::byte*) { munmap(base, mapped); }};
}

static std::uint64_t find_usable_memory() {
    auto bytes =
        static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
    for (const char* file : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
        if (std::uint64_t limit = 0; std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
    }
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
    return bytes;
}

std::uint64_t usable_host_memory() {
    static const std::uint64_t bytes = find_usable_memory();
    return bytes;
}

}  // namespace talus
