// Reading whole files, and writing them so that no reader ever sees half of one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace talus {

// These throw BadInput.
void check_readable(const std::filesystem::path& path);
std::string read_file(const std::filesystem::path& path, std::size_t most_bytes);
void check_is_text(std::string_view text, const std::filesystem::path& path);
// That a file could be written there. Leaves what is there alone.
void check_writable(const std::filesystem::path& path);

// Empty if it is no plain file that can be read.
std::string start_of_file(const std::filesystem::path& path, std::size_t most_bytes);

// Never throws.
bool path_exists(const std::filesystem::path& path);
// Whether or not they exist, and also through links of either kind.
bool is_same_path(const std::filesystem::path& a, const std::filesystem::path& b);
// A pipe or a device, or an open descriptor such as /dev/stdout, even where that leads to a plain file.
bool is_stream(const std::filesystem::path& path);
// Whether nobody may write it. That binds root too.
bool is_read_only(const std::filesystem::path& path);
// Where symbolic links lead, also to a file that is not there yet.
std::filesystem::path link_target(std::filesystem::path path);
// Gives a file the permissions of the one that it is to replace, if there is one, and its owners where that is allowed.
void inherit_permissions(const std::filesystem::path& file, const std::filesystem::path& replaced);
// The name of the file that a hidden temporary one was to become, if that is what it is.
std::optional<std::string> half_written_name(const std::string& name);

// Whether a file need only outlive its program, or a loss of power too.
enum class Durability { in_cache, on_disk };

// Writes beside its target and takes its place on commit(). Without that, the target stays as it was.
// A link stays a link, the permissions stay, and a read-only file is not replaced.
// A target that is not a plain file, such as a pipe, is written directly.
class AtomicFile {
public:
    explicit AtomicFile(const std::filesystem::path& target);
    ~AtomicFile();
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;

    std::ostream& stream() { return stream_; }
    // Until commit().
    const std::filesystem::path& temporary() const { return temporary_; }
    void commit(Durability durability = Durability::in_cache);

private:
    [[noreturn]] void fail() const;

    std::filesystem::path target_;
    std::filesystem::path temporary_;  // empty when writing directly, and after commit()
    std::ofstream stream_;
};

// Writes into another process's AtomicFile from that offset on, and returns once that is on disk.
void write_into(const std::filesystem::path& temporary, const std::filesystem::path& target, std::uint64_t offset,
                const std::function<void(std::ostream&)>& write);

void write_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace talus
