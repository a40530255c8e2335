// A checkpoint file: named sections of plain records, with a version and a checksum. Each part of a run
// stores its state under names of its own. docs/checkpoints.md gives the layout.
#pragma once

#include <cstring>
#include <map>
#include <optional>
#include <vector>

#include "sim/bad_input.hpp"
#include "sim/io/files.hpp"

namespace talus {

inline constexpr std::uint32_t checkpoint_format = 1;

// By its ending.
bool names_checkpoint(const std::filesystem::path& path);
std::filesystem::path checkpoint_path(const std::filesystem::path& folder, std::int64_t step);
// The oldest first.
std::vector<std::filesystem::path> list_checkpoints(const std::filesystem::path& folder);
// Each newer one that is damaged gets a note. Throws BadInput for one from a newer talus.
std::optional<std::filesystem::path> newest_checkpoint(const std::filesystem::path& folder, Notes& notes);

// The file is there once commit() has returned, also after a loss of power, and not before.
class CheckpointWriter {
public:
    explicit CheckpointWriter(const std::filesystem::path& path);

    // Records have no padding. Adding to a name again lengthens its section, so a long one can go in parts.
    template <class Records>
    void add_all(std::string_view name, const Records& records) {
        static_assert(std::is_trivially_copyable_v<typename Records::value_type>);
        add_bytes(name, {reinterpret_cast<const char*>(records.data()), std::span(records).size_bytes()});
    }

    template <class T>
    void add(std::string_view name, const T& value) {
        add_all(name, std::span(&value, 1));
    }

    void commit();

private:
    void add_bytes(std::string_view name, std::string_view bytes);
    void put(std::string_view bytes);

    AtomicFile file_;
    unsigned long checksum_ = 0;
};

// All of these throw BadInput.
class Checkpoint {
public:
    explicit Checkpoint(std::filesystem::path path);

    const std::filesystem::path& path() const { return path_; }

    // Empty if there is no such section.
    template <class T>
    std::vector<T> all(std::string_view name) const {
        std::vector<T> records(bytes_in(name) / sizeof(T));
        read(name, records.data(), records.size() * sizeof(T));
        return records;
    }

    // Exactly that many.
    template <class T>
    std::vector<T> all(std::string_view name, std::size_t count) const {
        std::vector<T> records(count);
        read(name, records.data(), count * sizeof(T));
        return records;
    }

    template <class T>
    T one(std::string_view name) const {
        return all<T>(name, 1)[0];
    }

    std::string text(std::string_view name) const;
    [[noreturn]] void damaged(const std::string& cause) const;

private:
    struct Part {
        std::uint64_t offset;
        std::uint64_t bytes;
    };

    std::size_t bytes_in(std::string_view name) const;
    void read(std::string_view name, void* into, std::size_t bytes) const;

    std::filesystem::path path_;
    mutable std::ifstream file_;  // held open, since a running simulation removes its older checkpoints
    std::map<std::string, std::vector<Part>, std::less<>> sections_;
};

}  // namespace talus
