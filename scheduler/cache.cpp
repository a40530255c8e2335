#include "scheduler/cache.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <vector>

namespace talus {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_bytes_of_a_kind = 128U << 20U;
constexpr std::size_t most_files_of_a_kind = 1000;
constexpr std::size_t hash_digits = 16;

std::string digits_of(std::string_view bytes) { return fmt::format("{:016x}", hash_of(bytes)); }

fs::path from_environment(const char* name) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): talus never sets a variable
    return value != nullptr ? value : "";
}

bool is_hash(std::string_view text) {
    return text.size() == hash_digits && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool starts_with_hash(const fs::path& file) {
    std::string start(hash_digits, '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), hash_digits);
    return is_hash(start);
}

// Removes only files that are named as ours are, and start as they do.
void make_room(const fs::path& folder) {
    std::vector<std::pair<fs::file_time_type, fs::path>> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (is_hash(entry.path().filename().string())) files.emplace_back(entry.last_write_time(), entry.path());
    }
    std::ranges::sort(files, std::greater());
    std::uintmax_t bytes = 0;
    for (std::size_t k = 0; k < files.size(); ++k) {
        bytes += fs::file_size(files[k].second);
        if ((k >= most_files_of_a_kind || bytes > most_bytes_of_a_kind) && starts_with_hash(files[k].second))
            fs::remove(files[k].second);
    }
}

}  // namespace

// FNV-1a.
std::uint64_t hash_of(std::string_view bytes) {
    std::uint64_t hash = 0xcbf29ce484222325U;
    for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
    return hash;
}

fs::path cache_folder() {
    if (fs::path own = from_environment("TALUS_CACHE"); !own.empty()) return own;
    if (const fs::path shared = from_environment("XDG_CACHE_HOME"); shared.is_absolute()) return shared / "talus";
    const fs::path home = from_environment("HOME");
    return home.empty() ? home : home / ".cache/talus";
}

// A file is the hash of its contents, and then those.
std::optional<std::string> read_cache(std::string_view kind, std::string_view key) {
    if (cache_folder().empty()) return std::nullopt;
    const fs::path path = cache_folder() / kind / digits_of(key);
    std::error_code missing;
    const std::uintmax_t size = fs::file_size(path, missing);
    if (missing || size < hash_digits || size > most_bytes_of_a_kind) return std::nullopt;
    std::string hash(hash_digits, '\0');
    std::string contents(size - hash_digits, '\0');
    std::ifstream(path, std::ios::binary).read(hash.data(), hash_digits).read(contents.data(), std::ssize(contents));
    if (hash != digits_of(contents)) return std::nullopt;
    return contents;
}

bool write_cache(std::string_view kind, std::string_view key, std::string_view contents) {
    if (cache_folder().empty()) return false;
    const fs::path folder = cache_folder() / kind;
    const fs::path partial = folder / fmt::format("{}.{}.part", digits_of(key), getpid());
    try {
        fs::create_directories(folder);
        make_room(folder);
        std::ofstream file;
        file.exceptions(std::ios::failbit | std::ios::badbit);
        file.open(partial, std::ios::binary);
        file << digits_of(contents) << contents;
        file.close();
        fs::rename(partial, folder / digits_of(key));
        return true;
    } catch (const std::system_error&) {
        std::error_code ignored;
        fs::remove(partial, ignored);
        return false;
    }
}

}  // namespace talus
