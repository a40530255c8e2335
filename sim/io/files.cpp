#include "sim/io/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "sim/bad_input.hpp"

namespace talus {

namespace fs = std::filesystem;

namespace {

std::string last_error() { return std::generic_category().message(errno); }

// A pipe or a device, or an open descriptor such as /dev/stdout, even where that leads to a plain file.
bool is_stream(const fs::path& path) {
    std::error_code error;
    const std::string name = path.string();
    return name.starts_with("/dev/std") || name.starts_with("/dev/fd/") || name.starts_with("/proc/") ||
           (fs::exists(path, error) && !fs::is_regular_file(path, error));
}

bool sync_to_disk(const fs::path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const bool synced = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
    if (descriptor >= 0) close(descriptor);
    return synced;
}

}  // namespace

void check_readable(const fs::path& path) {
    if (access(path.c_str(), R_OK) != 0) {
        throw BadInput({path.string()}, "cannot be read: " + last_error(), "check the path and its permissions");
    }
    if (fs::is_directory(path)) throw BadInput({path.string()}, "this is a folder", "give the path of a file");
}

std::string read_file(const fs::path& path, std::size_t most_bytes) {
    check_readable(path);
    std::error_code no_size;
    const std::uintmax_t size = fs::file_size(path, no_size);
    std::ifstream in(path, std::ios::binary);
    std::string contents;
    std::array<char, 1U << 16U> chunk{};
    bool too_long = !no_size && size > most_bytes;
    if (!no_size && !too_long) contents.reserve(size);
    while (!too_long && in.read(chunk.data(), chunk.size()).gcount() > 0) {
        contents.append(chunk.data(), static_cast<std::size_t>(in.gcount()));
        too_long = contents.size() > most_bytes;
    }
    if (too_long) {
        throw BadInput({path.string()},
                       fmt::format("the file is over the limit of {} MB for its kind", most_bytes >> 20U),
                       "check that it is the right file; docs/scenes.md lists the limits");
    }
    if (in.bad()) throw BadInput({path.string()}, "cannot be read: " + last_error(), "check the disk");
    return contents;
}

void check_is_text(std::string_view text, const fs::path& path) {
    if (text.find('\0') == std::string_view::npos) return;
    throw BadInput({path.string()}, "this is not plain text: it is binary, or UTF-16", "save it as UTF-8 text");
}

void check_writable(const fs::path& path) {
    std::error_code error;
    if (fs::is_directory(path, error)) throw BadInput({path.string()}, "this is a folder", "give the name of a file");
    const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
    const bool exists = fs::exists(path, error);
    const bool replaced = !is_stream(path);
    if ((exists && access(path.c_str(), W_OK) != 0) || (replaced && access((folder / "").c_str(), W_OK | X_OK) != 0)) {
        throw BadInput({path.string()}, "cannot be written: " + last_error(),
                       "create its folder, or choose another path");
    }
}

bool is_same_path(const fs::path& a, const fs::path& b) {
    std::error_code error;
    const auto plain = [&](const fs::path& path) {
        return fs::weakly_canonical(fs::absolute(path, error), error) / "";
    };
    return plain(a) == plain(b);
}

void check_is_free(const fs::path& path, std::span<const fs::path> taken) {
    for (const fs::path& other : taken) {
        if (!is_same_path(path, other) || fs::is_character_file(other)) continue;
        throw BadInput({path.string()}, "this command already reads or writes that file",
                       "choose another name for the output");
    }
}

AtomicFile::AtomicFile(const fs::path& target) : target_(target) {
    std::error_code error;
    if (is_stream(target)) {
        stream_.open(target_, std::ios::binary | std::ios::app);
    } else {
        // Through links, also to a file that is not there yet.
        for (int hops = 0; hops < 40 && fs::is_symlink(target_, error); ++hops)
            target_ = target_.parent_path() / fs::read_symlink(target_);
        temporary_ = target_.parent_path() / fmt::format(".{}.{}.part", target_.filename().string(), getpid());
        stream_.open(temporary_, std::ios::binary);
    }
    if (!stream_) fail();
}

AtomicFile::~AtomicFile() {
    std::error_code ignored;
    if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void AtomicFile::commit(Durability durability) {
    stream_.close();
    if (!stream_) fail();
    if (temporary_.empty()) return;
    if (durability == Durability::on_disk && !sync_to_disk(temporary_)) fail();
    fs::rename(temporary_, target_);
    temporary_.clear();
    // Not every file system lets a folder be synced.
    if (durability == Durability::on_disk) sync_to_disk(fs::absolute(target_).parent_path());
}

void AtomicFile::fail() const {
    throw std::runtime_error(fmt::format("{}: cannot be written: {}", target_.string(), last_error()));
}

void write_file(const fs::path& path, std::string_view contents) {
    AtomicFile file(path);
    file.stream() << contents;
    file.commit();
}

}  // namespace talus
