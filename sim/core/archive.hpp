// A run's state as named sections of records, on its way to a checkpoint or to another device, and back. One function
// both saves and restores a part of the run, by handing each of its members to an Archive.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <stdexcept>
#include <utility>

#include "sim/core/pose.hpp"
#include "sim/core/ranks.hpp"
#include "sim/core/record_layout.hpp"

namespace talus {

TALUS_RECORD(Box, min, max);
TALUS_RECORD(Rotation, w, v);
TALUS_RECORD(Pose, rotation, shift);

class ArchiveSink {
public:
    virtual ~ArchiveSink() = default;
    // Appending to a name again lengthens its section.
    virtual void append(const std::string& name, std::string_view layout, std::span<const std::byte> records) = 0;
    virtual void from_each_rank(const std::function<void()>& write) { write(); }
};

class ArchiveSource {
public:
    struct Section {
        std::string layout;
        std::size_t bytes = 0;
    };

    virtual ~ArchiveSource() = default;
    // Empty if there is none of that name.
    virtual Section find(const std::string& name) const = 0;
    virtual void read(const std::string& name, std::size_t skipped, std::span<std::byte> into) const = 0;
    [[noreturn]] virtual void damaged(const std::string& cause) const = 0;
};

// A handle to a sink or a source, which must outlive it.
class Archive {
public:
    static Archive saving(ArchiveSink& sink) { return {&sink, nullptr, ""}; }
    static Archive loading(const ArchiveSource& source) { return {nullptr, &source, ""}; }

    bool is_loading() const { return source_ != nullptr; }
    // For the sections whose names start with this one and a dot.
    Archive under(std::string_view name) const { return {sink_, source_, full_name(name) + "."}; }
    // False only for a section that is empty or missing in what is being loaded.
    bool has(std::string_view name) const { return !is_loading() || source_->find(full_name(name)).bytes > 0; }

    // These save or restore.

    template <class T>
    void value(std::string_view name, T& value) const {
        values(name, std::span(&value, 1));
    }

    // As many as there are now.
    template <class Records>
    void values(std::string_view name, Records&& records) const {
        using T = std::remove_cvref_t<decltype(records[0])>;
        if (!is_loading()) return put(name, records);
        if (count<T>(name) != records.size()) has_wrong_length(name);
        read(name, layout_of<T>(), sizeof(T), 0, std::as_writable_bytes(std::span(records)));
    }

    // Of any length.
    template <class T>
    void list(std::string_view name, std::vector<T>& records) const {
        if (is_loading()) records.assign(count<T>(name), T{});
        values(name, records);
    }

    // Of which each rank has a part. Each gets an even share back, whoever had it.
    template <class T>
    void list_in_shares(std::string_view name, std::vector<T>& records, const Ranks& ranks) const {
        if (!is_loading()) return from_each_rank([&] { put(name, records); });
        const auto [first, end] = ranks.share_of(count<T>(name));
        records = part<T>(name, first, end);
    }

    template <class Executor, template <class> class Buffer, class T>
    void buffer(std::string_view name, Executor& executor, const Buffer<T>& records) const {
        if (!is_loading()) return put(name, executor.read(records));
        executor.assign(records, all<T>(name));
    }

    // These only save.

    template <class Records>
    void put(std::string_view name, const Records& records) const {
        sink_->append(full_name(name), layout_of<std::remove_cvref_t<decltype(records[0])>>(),
                      std::as_bytes(std::span(records)));
    }

    // With several ranks only what the first one puts is kept, except in here. This is collective, and `write` must not
    // be. It may be called twice, and has to put the same each time.
    void from_each_rank(const std::function<void()>& write) const { sink_->from_each_rank(write); }

    // These only restore.

    template <class T>
    std::size_t count(std::string_view name) const {
        return count(name, layout_of<T>(), sizeof(T));
    }

    template <class T>
    std::vector<T> part(std::string_view name, std::size_t first, std::size_t end) const {
        if (end > count<T>(name)) has_wrong_length(name);
        std::vector<T> records(end - first);
        read(name, layout_of<T>(), sizeof(T), first, std::as_writable_bytes(std::span(records)));
        return records;
    }

    // Takes little memory.
    template <class T, class Visit>
    void for_each(std::string_view name, std::size_t first, std::size_t end, const Visit& visit) const {
        for (; first < end; first += records_at_once) {
            for (const T& record : part<T>(name, first, std::min(first + records_at_once, end))) visit(record);
        }
    }

    template <class T>
    std::vector<T> all(std::string_view name) const {
        return part<T>(name, 0, count<T>(name));
    }

    template <class T>
    T one(std::string_view name) const {
        T record{};
        value(name, record);
        return record;
    }

    std::string text(std::string_view name) const;

    static constexpr std::size_t records_at_once = 8192;

private:
    Archive(ArchiveSink* sink, const ArchiveSource* source, std::string prefix)
        : sink_(sink), source_(source), prefix_(std::move(prefix)) {}

    std::string full_name(std::string_view name) const { return prefix_ + std::string(name); }
    std::size_t count(std::string_view name, std::string_view layout, std::size_t record_bytes) const;
    void read(std::string_view name, std::string_view layout, std::size_t record_bytes, std::size_t first,
              std::span<std::byte> into) const;
    [[noreturn]] void has_wrong_length(std::string_view name) const;

    ArchiveSink* sink_;
    const ArchiveSource* source_;
    std::string prefix_;
};

// Saves a long section in parts, so that it takes little memory.
template <class Record>
class LongSection {
public:
    LongSection(const Archive& out, const char* name) : out_(out), name_(name) {}

    void add(const Record& record) {
        records_.push_back(record);
        if (records_.size() == Archive::records_at_once) finish();
    }

    void finish() { out_.put(name_, std::exchange(records_, {})); }

private:
    const Archive& out_;
    const char* name_;
    std::vector<Record> records_;
};

// For a solver to go on from where another left off.
class MemoryArchive final : public ArchiveSink, public ArchiveSource {
public:
    void append(const std::string& name, std::string_view layout, std::span<const std::byte> records) override;
    Section find(const std::string& name) const override;
    void read(const std::string& name, std::size_t skipped, std::span<std::byte> into) const override;
    [[noreturn]] void damaged(const std::string& cause) const override { throw std::logic_error(cause); }

private:
    std::map<std::string, std::pair<std::string, std::vector<std::byte>>> sections_;  // the layout and the records
};

// The checksum finds accidents. These checks are for a file that was changed and summed again: they cover whatever
// serves as a length, an index or a place in a grid.
struct DamagedState : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline void require(bool holds, std::string_view section) {
    if (!holds) throw DamagedState("its section " + std::string(section) + " does not fit the scene");
}

inline bool is_within(double value, double least, double most) { return value >= least && value <= most; }

// Numbers, or lists of them.
template <class... Values>
bool are_sane(const Values&... values) {
    const auto is_sane = []<class T>(const T& value) {
        if constexpr (std::is_arithmetic_v<T>) {
            return is_within(static_cast<double>(value), -1e18, 1e18);
        } else {
            return std::ranges::all_of(value, [](const auto& part) { return are_sane(part); });
        }
    };
    return (is_sane(values) && ...);
}

inline bool are_distinct(std::vector<std::uint32_t> ids) {
    std::ranges::sort(ids);
    return std::ranges::adjacent_find(ids) == ids.end();
}

}  // namespace talus
