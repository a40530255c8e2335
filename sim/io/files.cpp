#include "sim/io/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "sim/core/bad_input.hpp"

namespace talus {

namespace fs = std::filesystem;

namespace {

std::string last_error() { return std::generic_category().message(errno); }

bool sync_to_disk(const fs::path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const bool synced = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
    if (descriptor >= 0) close(descriptor);
    return synced;
}

[[noreturn]] void fail_to_write(const fs::path& target) {
    throw std::runtime_error(fmt::format("{}: cannot be written: {}", target.string(), last_error()));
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
    if (path_exists(path) && (is_read_only(path) || access(path.c_str(), W_OK) != 0))
        throw BadInput({path.string()}, "cannot be written: it is read-only", "choose another path, or allow writing");
    const fs::path folder = fs::absolute(link_target(path), error).parent_path();
    if (!is_stream(path) && access((folder / "").c_str(), W_OK | X_OK) != 0) {
        throw BadInput({path.string()}, "cannot be written: " + last_error(),
                       "create its folder, or choose another path");
    }
}

std::string start_of_file(const fs::path& path, std::size_t most_bytes) {
    if (std::error_code error; !fs::is_regular_file(path, error)) return "";
    std::string start(most_bytes, '\0');
    start.resize(
        static_cast<std::size_t>(std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount()));
    return start;
}

bool path_exists(const fs::path& path) {
    std::error_code error;
    return fs::exists(path, error);
}

bool is_same_path(const fs::path& a, const fs::path& b) {
    std::error_code error;
    const auto plain = [&](const fs::path& path) {
        return fs::weakly_canonical(fs::absolute(link_target(path), error), error) / "";
    };
    return fs::equivalent(a, b, error) || plain(a) == plain(b);
}

bool is_stream(const fs::path& path) {
    std::error_code error;
    const std::string name = path.string();
    return name.starts_with("/dev/std") || name.starts_with("/dev/fd/") || name.starts_with("/proc/") ||
           (path_exists(path) && !fs::is_regular_file(path, error));
}

bool is_read_only(const fs::path& path) {
    std::error_code error;
    constexpr fs::perms writing = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    return !is_stream(path) && path_exists(path) &&
           (fs::status(path, error).permissions() & writing) == fs::perms::none;
}

fs::path link_target(fs::path path) {
    std::error_code error;
    for (int hops = 0; hops < 40 && fs::is_symlink(path, error); ++hops)
        path = path.parent_path() / fs::read_symlink(path, error);
    return path;
}

void inherit_permissions(const fs::path& file, const fs::path& replaced) {
    struct stat before {};
    if (stat(replaced.c_str(), &before) != 0) return;
    // Only root may give a file away, and others may still give it to a group of theirs.
    const bool has_group = chown(file.c_str(), before.st_uid, before.st_gid) == 0 ||
                           chown(file.c_str(), static_cast<uid_t>(-1), before.st_gid) == 0;
    // Another group gets no more than everyone had.
    const mode_t allowed = has_group ? 0777U : 0707U | (before.st_mode & 07U) << 3U;
    chmod(file.c_str(), before.st_mode & allowed);
}

std::optional<std::string> half_written_name(const std::string& name) {
    const fs::path bare = fs::path(name).stem();
    const std::string process = bare.extension().string();
    const bool is_one = name.starts_with('.') && name.ends_with(".part") && process.size() > 1 &&
                        process.find_first_not_of("0123456789", 1) == std::string::npos;
    return is_one ? std::optional(bare.stem().string().substr(1)) : std::nullopt;
}

AtomicFile::AtomicFile(const fs::path& target) : target_(target) {
    if (is_stream(target)) {
        stream_.open(target_, std::ios::binary | std::ios::app);
        if (!stream_) fail();
        return;
    }
    target_ = link_target(target);
    if (is_read_only(target_)) throw std::runtime_error(target_.string() + ": cannot be written: it is read-only");
    temporary_ = target_.parent_path() / fmt::format(".{}.{}.part", target_.filename().string(), getpid());
    stream_.open(temporary_, std::ios::binary);
    if (!stream_) fail();
    inherit_permissions(temporary_, target_);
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

void AtomicFile::fail() const { fail_to_write(target_); }

void write_into(const fs::path& temporary, const fs::path& target, std::uint64_t offset,
                const std::function<void(std::ostream&)>& write) {
    std::ofstream stream(temporary, std::ios::binary | std::ios::in);
    if (!stream.seekp(static_cast<std::streamoff>(offset))) fail_to_write(target);
    write(stream);
    stream.close();
    if (!stream || !sync_to_disk(temporary)) fail_to_write(target);
}

void write_file(const fs::path& path, std::string_view contents) {
    AtomicFile file(path);
    file.stream() << contents;
    file.commit();
}

}  // namespace talus
