// A checkpoint file: named sections of plain records, with a version and a checksum. Each part of a run
// stores its state under names of its own. docs/checkpoints.md gives the layout.
#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "sim/core/bad_input.hpp"
#include "sim/core/ranks.hpp"
#include "sim/io/files.hpp"

namespace talus {

// The newest. One rank writes format 1, which earlier releases read too.
inline constexpr std::uint32_t checkpoint_format = 2;

// By its ending.
bool names_checkpoint(const std::filesystem::path& path);
std::filesystem::path checkpoint_path(const std::filesystem::path& folder, std::int64_t step);
// Nothing for a name that checkpoint_path() does not give, such as that of a user's copy.
std::optional<std::int64_t> checkpoint_step(const std::filesystem::path& path);
// The oldest first.
std::vector<std::filesystem::path> list_checkpoints(const std::filesystem::path& folder);
// Each newer one that is damaged gets a note. Throws BadInput for one from a newer talus.
std::optional<std::filesystem::path> newest_checkpoint(const std::filesystem::path& folder, Notes& notes);

// The file is there once commit() has returned, also after a loss of power, and not before.
class CheckpointWriter {
public:
    // The first rank writes the file. What the others add is dropped, except within from_each_rank().
    explicit CheckpointWriter(const std::filesystem::path& path, Ranks& ranks = Ranks::alone());

    // Collective. `write` must not be: the ranks run it one after another.
    void from_each_rank(const std::function<void()>& write);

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
    void send_to_first(std::string_view bytes);
    std::string receive_from(unsigned rank);

    Ranks& ranks_;
    std::optional<AtomicFile> file_;
    bool forwards_ = false;
    unsigned long checksum_ = 0;
};

// Writes a long section in parts, so that it takes little memory.
template <class Record>
class LongSection {
public:
    LongSection(CheckpointWriter& out, const char* name) : out_(out), name_(name) {}

    void add(const Record& record) {
        records_.push_back(record);
        if (records_.size() == 8192) finish();
    }

    void finish() { out_.add_all(name_, std::exchange(records_, {})); }

private:
    CheckpointWriter& out_;
    const char* name_;
    std::vector<Record> records_;
};

// All of these throw BadInput.
class Checkpoint {
public:
    explicit Checkpoint(std::filesystem::path path);

    const std::filesystem::path& path() const { return path_; }

    // 0 if there is no such section.
    template <class T>
    std::size_t count(std::string_view name) const {
        if (bytes_in(name) % sizeof(T) != 0) has_wrong_length(name);
        return bytes_in(name) / sizeof(T);
    }

    template <class T>
    std::vector<T> part(std::string_view name, std::size_t first, std::size_t end) const {
        if (end > count<T>(name)) has_wrong_length(name);
        std::vector<T> records(end - first);
        read(name, first * sizeof(T), records.data(), records.size() * sizeof(T));
        return records;
    }

    // Takes little memory.
    template <class T, class Visit>
    void for_each(std::string_view name, std::size_t first, std::size_t end, const Visit& visit) const {
        for (constexpr std::size_t at_once = 8192; first < end; first += at_once) {
            for (const T& record : part<T>(name, first, std::min(first + at_once, end))) visit(record);
        }
    }

    template <class T>
    std::vector<T> all(std::string_view name) const {
        return part<T>(name, 0, count<T>(name));
    }

    // Exactly that many.
    template <class T>
    std::vector<T> all(std::string_view name, std::size_t records) const {
        if (records != count<T>(name)) has_wrong_length(name);
        return all<T>(name);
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
    [[noreturn]] void has_wrong_length(std::string_view name) const;
    void read(std::string_view name, std::size_t skipped, void* into, std::size_t bytes) const;

    std::filesystem::path path_;
    mutable std::ifstream file_;  // held open, since a running simulation removes its older checkpoints
    std::map<std::string, std::vector<Part>, std::less<>> sections_;
};

}  // namespace talus
