// A typed handle to memory that both the device and the threads can use. Tasks hold handles, which stay
// good when the memory grows; the scheduler moves or maps the contents as tasks need them.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

namespace talus {

class Storage;

void renew_storage(Storage& storage, std::size_t bytes);
void shorten_storage(Storage& storage, std::size_t bytes);
void swap_storage(Storage& a, Storage& b);
std::size_t storage_bytes(const Storage& storage);
// Good only while the scheduler has handed the storage to the host.
void* host_address(const Storage& storage);

template <class T>
class Buffer {
public:
    explicit Buffer(std::shared_ptr<Storage> storage) : storage_(std::move(storage)) {}

    // Sets the length and forgets the contents. Not to be called while a graph runs.
    void renew(std::size_t count) const { renew_storage(*storage_, count * sizeof(T)); }
    // Keeps the first so many.
    void shorten(std::size_t count) const { shorten_storage(*storage_, count * sizeof(T)); }
    std::size_t size() const { return storage_bytes(*storage_) / sizeof(T); }

    // Trades memory with another buffer, for all handles to both. Not to be called while a graph runs.
    void swap_contents(const Buffer& other) const { swap_storage(*storage_, *other.storage_); }

    // The same memory under another type, for scratch use while its own contents are dead.
    template <class U>
    Buffer<U> as() const {
        return Buffer<U>(storage_);
    }

    // Within a task on threads that has named it.
    T* on_host() const { return static_cast<T*>(host_address(*storage_)); }

    const std::shared_ptr<Storage>& storage() const { return storage_; }

private:
    std::shared_ptr<Storage> storage_;
};

}  // namespace talus
