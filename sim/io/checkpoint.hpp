// A checkpoint file: the sections of an Archive, with a version and a checksum. docs/checkpoints.md gives the layout.
#pragma once

#include <optional>
#include <set>

#include "sim/core/archive.hpp"
#include "sim/core/bad_input.hpp"
#include "sim/core/ranks.hpp"
#include "sim/io/files.hpp"

namespace talus {

inline constexpr std::uint32_t checkpoint_format = 3;

// By its ending.
bool names_checkpoint(const std::filesystem::path& path);
std::filesystem::path checkpoint_path(const std::filesystem::path& folder, std::int64_t step);
// Nothing for a name that checkpoint_path() does not give, such as that of a user's copy.
std::optional<std::int64_t> checkpoint_step(const std::filesystem::path& path);
// The oldest first.
std::vector<std::filesystem::path> list_checkpoints(const std::filesystem::path& folder);
// Each newer one that is damaged gets a note. Throws BadInput for one from a newer talus.
std::optional<std::filesystem::path> newest_checkpoint(const std::filesystem::path& folder, Notes& notes,
                                                       Ranks& ranks = Ranks::alone());

// The file is there once commit() has returned, also after a loss of power, and not before.
class CheckpointWriter final : public ArchiveSink {
public:
    // Of several ranks each writes its own pieces of the one file, and the first all else.
    explicit CheckpointWriter(const std::filesystem::path& path, Ranks& ranks = Ranks::alone());

    void append(const std::string& name, std::string_view layout, std::span<const std::byte> records) override;
    void from_each_rank(const std::function<void()>& write) override;
    void commit();

private:
    void put_section(std::string_view name, std::string_view bytes);
    void put(std::string_view bytes);

    std::filesystem::path path_;
    Ranks& ranks_;
    std::optional<AtomicFile> file_;
    std::filesystem::path temporary_;
    std::set<std::string> described_;  // the sections whose layouts have been written
    // Of the whole file on the first rank, and else of a piece.
    std::ostream* out_ = nullptr;  // null while nothing is to be written
    std::uint64_t bytes_ = 0;
    unsigned long checksum_ = 0;
};

// Of any format. Everything here throws BadInput.
class Checkpoint final : public ArchiveSource {
public:
    // Each of several ranks checks a share of the sum.
    explicit Checkpoint(std::filesystem::path path, Ranks& ranks = Ranks::alone());

    const std::filesystem::path& path() const { return path_; }
    Archive archive() const { return Archive::loading(*this); }

    Section find(const std::string& name) const override;
    void read(const std::string& name, std::size_t skipped, std::span<std::byte> into) const override;
    [[noreturn]] void damaged(const std::string& cause) const override;

private:
    struct Part {
        std::uint64_t offset;
        std::uint64_t bytes;
    };
    struct Stored : Section {
        std::vector<Part> parts;
    };

    void read_layouts();
    void migrate();

    std::filesystem::path path_;
    mutable std::ifstream file_;  // held open, since a running simulation removes its older checkpoints
    std::map<std::string, Stored, std::less<>> sections_;
};

}  // namespace talus
