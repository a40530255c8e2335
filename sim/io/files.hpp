// Reading whole files, and writing them so that no reader ever sees half of one.
#pragma once

#include <filesystem>
#include <fstream>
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
// That writing there would not replace one of the `taken` files.
void check_is_free(const std::filesystem::path& path, std::span<const std::filesystem::path> taken);

// Whether or not they exist.
bool is_same_path(const std::filesystem::path& a, const std::filesystem::path& b);

// Whether a file need only outlive its program, or a loss of power too.
enum class Durability { in_cache, on_disk };

// Writes beside its target and takes its place on commit(). Without that, the target stays as it was.
// A target that is not a plain file, such as a pipe, is written directly.
class AtomicFile {
public:
    explicit AtomicFile(const std::filesystem::path& target);
    ~AtomicFile();
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;

    std::ostream& stream() { return stream_; }
    void commit(Durability durability = Durability::in_cache);

private:
    [[noreturn]] void fail() const;

    std::filesystem::path target_;
    std::filesystem::path temporary_;  // empty when writing directly, and after commit()
    std::ofstream stream_;
};

void write_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace talus
