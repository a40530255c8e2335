#include "scheduler/storage.hpp"

#include "scheduler/host_memory.hpp"

namespace talus {

Storage::Storage(std::string name, Device* device, MemoryStrategy strategy, MemoryUse& use)
    : name_(std::move(name)),
      device_(device),
      copies_(device != nullptr && strategy == MemoryStrategy::copy),
      is_svm_(device != nullptr && !copies_ && device->needs_no_maps()),
      use_(use) {}

Storage::~Storage() {
    try {
        release();
    } catch (const DeviceError&) {
        // A lost device has been reported by the call that met it first.
    }
}

void Storage::renew(std::size_t bytes) {
    host_behind_ = false;
    device_behind_ = false;
    bytes_ = bytes;
    if (bytes <= capacity_) return;
    release();
    // Room to grow costs little: pages that nothing touches are not resident.
    constexpr std::size_t page = 4096;
    const std::size_t roomy = (bytes + bytes / 8 + page - 1) / page * page;
    if (!copies_) {
        pages_ = is_svm_ ? device_->allocate_svm(name_, roomy) : allocate_pages(roomy);
        if (device_ == nullptr || is_svm_) address_ = pages_.get();
    }
    capacity_ = roomy;
    if (!copies_) count_allocation();
    if (device_ != nullptr && !copies_) allocate_shared();
}

void Storage::swap(Storage& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(capacity_, other.capacity_);
    std::swap(held_, other.held_);
    std::swap(address_, other.address_);
    std::swap(pages_, other.pages_);
    std::swap(memory_, other.memory_);
    std::swap(pinned_, other.pinned_);
    std::swap(mapping_, other.mapping_);
    std::swap(host_behind_, other.host_behind_);
    std::swap(device_behind_, other.device_behind_);
    std::swap(pending_, other.pending_);
}

void Storage::allocate_shared() {
    memory_ = device_->allocate(name_, CL_MEM_USE_HOST_PTR, capacity_, pages_.get());
    if (is_svm_) return;
    // The driver may hold the buffer longer than we do, so the pages go when it lets go.
    using Pages = std::shared_ptr<std::byte>;
    auto held = std::make_unique<Pages>(std::move(pages_));
    const auto let_go = [](cl_mem, void* data) { const std::unique_ptr<Pages> pages(static_cast<Pages*>(data)); };
    check_opencl(memory_.setDestructorCallback(let_go, held.get()), "set a callback");
    static_cast<void>(held.release());  // NOLINT(bugprone-unused-return-value): the callback frees it
}

void Storage::count_allocation() {
    held_ += capacity_;
    use_.held += capacity_;
    use_.peak = std::max(use_.peak, use_.held);
}

void Storage::unmap() {
    if (mapping_ == Mapping::none) return;
    mapping_ = Mapping::none;
    if (!is_svm_) device_->unmap(name_, copies_ ? pinned_ : memory_, std::exchange(address_, nullptr));
}

// Waits, so that the old memory is gone before its larger successor is allocated.
void Storage::release() {
    use_.held -= std::exchange(held_, 0);
    if (device_ != nullptr && capacity_ > 0) {
        unmap();
        device_->finish();
    }
    pending_ = {};
    memory_ = cl::Buffer();
    pinned_ = cl::Buffer();
    pages_.reset();
    address_ = nullptr;
    capacity_ = 0;
}

void Storage::hand_to_device(bool writes) {
    if (bytes_ == 0) return;
    if (copies_) {
        if (memory_() == nullptr) {
            memory_ = device_->allocate(name_, 0, capacity_, nullptr);
            count_allocation();
        }
        if (device_behind_) pending_ = device_->upload(name_, memory_, address_, bytes_);
    } else {
        if (device_behind_) device_->note_spared(Operation::Kind::transfer, bytes_);
        if (writes || mapping_ == Mapping::write) unmap();
    }
    device_behind_ = false;
    host_behind_ = host_behind_ || writes;
}

Ticket Storage::reserve_on_host() {
    if (pinned_() == nullptr) {
        // Discrete cards transfer fastest to and from memory that the driver allocated.
        pinned_ = device_->allocate(name_, CL_MEM_ALLOC_HOST_PTR, capacity_, nullptr);
        count_allocation();
        device_->wait(device_->map(name_, pinned_, true, capacity_, &address_));
        mapping_ = Mapping::write;
    }
    return pending_;
}

Ticket Storage::hand_to_host(HostUse use) {
    if (device_ == nullptr || bytes_ == 0) return {};
    if (copies_) {
        reserve_on_host();
        if (host_behind_) pending_ = device_->download(name_, memory_, address_, bytes_);
    } else {
        if (host_behind_) device_->note_spared(Operation::Kind::transfer, bytes_);
        map_for_host(use);
    }
    host_behind_ = false;
    device_behind_ = device_behind_ || use == HostUse::write;
    return pending_;
}

Ticket Storage::map_for_host(HostUse use) {
    const bool writes = use == HostUse::write;
    const Mapping wanted = writes ? Mapping::write : Mapping::read;
    if (mapping_ != wanted && !(mapping_ == Mapping::write && use == HostUse::read)) {
        unmap();
        pending_ = is_svm_ ? device_->mark() : device_->map(name_, memory_, writes, capacity_, &address_);
        mapping_ = wanted;
    }
    return pending_;
}

void renew_storage(Storage& storage, std::size_t bytes) { storage.renew(bytes); }
void shorten_storage(Storage& storage, std::size_t bytes) { storage.shorten(bytes); }
void swap_storage(Storage& a, Storage& b) { a.swap(b); }
std::size_t storage_bytes(const Storage& storage) { return storage.bytes(); }
void* host_address(const Storage& storage) { return storage.host_address(); }

}  // namespace talus
