// The memory behind a buffer, and which side may use it now. Private to the scheduler.
//
// Shared: one allocation. The host holds it mapped; kernels may read it while it is mapped for reading,
// and for anything more it is unmapped first. With fine-grained SVM the same rules hold, but a map is only a place in
// the queue, and an unmap is nothing. Copy: device memory and pinned host memory, each
// allocated on first use and marked when it is out of date. Shared storage keeps those marks too, for
// the journal.
#pragma once

#include <memory>
#include <string>

#include "scheduler/device.hpp"

namespace talus {

enum class HostUse {
    read,
    read_beside_device,  // kernels may be reading too, so a mapping for writing will not do
    write,
};

class Storage {
public:
    // `device` is null where only threads run.
    Storage(std::string name, Device* device, MemoryStrategy strategy, MemoryUse& use);
    ~Storage();
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;

    void renew(std::size_t bytes);
    void shorten(std::size_t bytes) { bytes_ = std::min(bytes_, bytes); }
    void swap(Storage& other) noexcept;

    // Enqueues what the device needs before a kernel uses the contents.
    void hand_to_device(bool writes);
    // Enqueues what the host needs. It may use the contents once the returned ticket is done.
    Ticket hand_to_host(HostUse use);

    // In shared memory, for a task that reads only some records: the rest still count as the device's.
    Ticket map_for_host(HostUse use);

    // Whether handing it to the host would copy it, if memory were separate.
    bool host_is_behind() const { return host_behind_; }
    // Gives the host its memory without the contents, for a transfer of some records.
    Ticket reserve_on_host();

    const std::string& name() const { return name_; }
    std::size_t bytes() const { return bytes_; }
    void* host_address() const { return address_; }
    cl_mem device_memory() const { return memory_(); }

private:
    enum class Mapping { none, read, write };

    void allocate_shared();
    void count_allocation();
    void unmap();
    void release();

    std::string name_;
    Device* device_;
    bool copies_;
    bool is_svm_;
    MemoryUse& use_;
    std::size_t held_ = 0;
    std::size_t bytes_ = 0;
    std::size_t capacity_ = 0;
    void* address_ = nullptr;
    std::shared_ptr<std::byte> pages_;
    cl::Buffer memory_;
    cl::Buffer pinned_;
    Mapping mapping_ = Mapping::none;
    bool host_behind_ = false;
    bool device_behind_ = false;
    Ticket pending_;  // the last command that uses the host's memory or makes it usable
};

}  // namespace talus
