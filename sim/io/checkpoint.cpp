#include "sim/io/checkpoint.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace talus {

namespace fs = std::filesystem;

namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::string_view magic = "talus checkpoint";
constexpr std::string_view prefix = "checkpoint_";
constexpr std::string_view ending = ".ckpt";
constexpr std::size_t longest_name = 256;

struct NewerFormat : BadInput {
    using BadInput::BadInput;
};

template <class T>
std::string_view bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
T get(std::istream& in) {
    T value{};
    in.read(reinterpret_cast<char*>(&value), sizeof value);
    return value;
}

unsigned long add_to_checksum(unsigned long checksum, std::string_view bytes) {
    return bytes.empty() ? checksum : crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace

bool names_checkpoint(const fs::path& path) { return path.extension() == ending; }

fs::path checkpoint_path(const fs::path& folder, std::int64_t step) {
    return folder / fmt::format("{}{:012}{}", prefix, step, ending);
}

std::optional<std::int64_t> checkpoint_step(const fs::path& path) {
    const std::string name = path.filename().string();
    std::int64_t step = 0;
    if (name.starts_with(prefix)) std::from_chars(name.data() + prefix.size(), name.data() + name.size(), step);
    return step >= 0 && checkpoint_path("", step) == name ? std::optional(step) : std::nullopt;
}

std::vector<fs::path> list_checkpoints(const fs::path& folder) {
    std::vector<fs::path> all;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        if (checkpoint_step(entry.path())) all.push_back(entry.path());
    }
    std::ranges::sort(all, {}, checkpoint_step);
    return all;
}

std::optional<fs::path> newest_checkpoint(const fs::path& folder, Notes& notes) {
    for (std::vector<fs::path> all = list_checkpoints(folder); !all.empty(); all.pop_back()) {
        try {
            return Checkpoint(all.back()).path();
        } catch (const NewerFormat&) {
            throw;
        } catch (const BadInput& error) {
            const std::string_view message = error.what();
            notes.push_back(fmt::format("{}; {}", message.substr(0, message.rfind(';')),
                                        all.size() > 1 ? "the one before it is tried" : "there is none before it"));
        }
    }
    return std::nullopt;
}

CheckpointWriter::CheckpointWriter(const fs::path& path, Ranks& ranks) : ranks_(ranks) {
    if (!ranks.is_first()) return;
    file_.emplace(path);
    put(magic);
    put(bytes_of(ranks.are_several() ? checkpoint_format : 1U));
}

void CheckpointWriter::put(std::string_view bytes) {
    if (forwards_ && !bytes.empty()) send_to_first(bytes);
    if (!file_) return;
    checksum_ = add_to_checksum(checksum_, bytes);
    file_->stream() << bytes;
}

void CheckpointWriter::send_to_first(std::string_view bytes) {
    const std::uint64_t size = bytes.size();
    ranks_.post(
        std::array<Ranks::Letter, 2>{{{0, std::as_bytes(std::span(&size, 1))}, {0, std::as_bytes(std::span(bytes))}}},
        {});
    ranks_.collect();
}

std::string CheckpointWriter::receive_from(unsigned rank) {
    const auto receive = [&](std::span<std::byte> into) {
        ranks_.post({}, std::array<Ranks::Slot, 1>{{{rank, into}}});
        ranks_.collect();
    };
    std::uint64_t size = 0;
    receive(std::as_writable_bytes(std::span(&size, 1)));
    std::string bytes(size, '\0');
    receive(std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

// A rank ends its turn by sending nothing.
void CheckpointWriter::from_each_rank(const std::function<void()>& write) {
    forwards_ = !ranks_.is_first();
    write();
    if (std::exchange(forwards_, false)) return send_to_first({});
    for (unsigned rank = 1; rank < ranks_.count(); ++rank) {
        for (std::string bytes; !(bytes = receive_from(rank)).empty();) put(bytes);
    }
}

void CheckpointWriter::add_bytes(std::string_view name, std::string_view bytes) {
    put(bytes_of(static_cast<std::uint32_t>(name.size())));
    put(name);
    put(bytes_of(std::uint64_t{bytes.size()}));
    put(bytes);
}

void CheckpointWriter::commit() {
    put(bytes_of(static_cast<std::uint32_t>(checksum_)));
    if (file_) file_->commit(Durability::on_disk);
}

Checkpoint::Checkpoint(fs::path path) : path_(std::move(path)) {
    check_readable(path_);
    file_.open(path_, std::ios::binary | std::ios::ate);
    const auto end = static_cast<std::int64_t>(file_.tellg()) - static_cast<std::int64_t>(sizeof(std::uint32_t));
    file_.seekg(0);
    std::string chunk(std::size_t{1} << 20U, '\0');
    if (!file_.read(chunk.data(), magic.size()) || !chunk.starts_with(magic)) damaged("it does not start as one does");
    file_.seekg(0);
    unsigned long checksum = 0;
    for (std::int64_t left = end; left > 0 && file_; left -= file_.gcount()) {
        file_.read(chunk.data(), std::min(left, static_cast<std::int64_t>(chunk.size())));
        checksum = add_to_checksum(checksum, {chunk.data(), static_cast<std::size_t>(file_.gcount())});
    }
    if (get<std::uint32_t>(file_) != checksum || !file_) damaged("its checksum is wrong");
    if (const auto format = get<std::uint32_t>(file_.seekg(magic.size())); format > checkpoint_format) {
        throw NewerFormat(
            {path_.string()},
            fmt::format("the checkpoint has format {}, and this talus reads format {}", format, checkpoint_format),
            "use a newer talus");
    }
    while (file_.tellg() < end) {
        std::string name(std::min<std::size_t>(get<std::uint32_t>(file_), longest_name), '\0');
        const auto bytes = get<std::uint64_t>(file_.read(name.data(), static_cast<std::streamsize>(name.size())));
        const std::int64_t offset = file_.tellg();
        if (!file_ || offset > end || bytes > static_cast<std::uint64_t>(end - offset))
            damaged("a section runs past its end");
        sections_[name].push_back({static_cast<std::uint64_t>(offset), bytes});
        file_.seekg(static_cast<std::streamoff>(bytes), std::ios::cur);
    }
}

void Checkpoint::damaged(const std::string& cause) const {
    throw BadInput({path_.string()}, "the checkpoint is damaged: " + cause, "use an earlier one");
}

std::size_t Checkpoint::bytes_in(std::string_view name) const {
    const auto section = sections_.find(name);
    std::size_t bytes = 0;
    for (std::size_t k = 0; section != sections_.end() && k < section->second.size(); ++k)
        bytes += section->second[k].bytes;
    return bytes;
}

void Checkpoint::has_wrong_length(std::string_view name) const {
    damaged(fmt::format("its section {} has the wrong length", name));
}

void Checkpoint::read(std::string_view name, std::size_t skipped, void* into, std::size_t bytes) const {
    if (bytes == 0) return;
    auto* at = static_cast<char*>(into);
    for (const Part& part : sections_.find(name)->second) {
        const std::size_t before = std::min(skipped, part.bytes);
        const std::size_t taken = std::min(bytes, part.bytes - before);
        if (taken > 0 && !file_.seekg(static_cast<std::streamoff>(part.offset + before))
                              .read(at, static_cast<std::streamsize>(taken)))
            damaged("it cannot be read");
        skipped -= before;
        bytes -= taken;
        at += taken;
    }
}

std::string Checkpoint::text(std::string_view name) const {
    const std::vector<char> letters = all<char>(name);
    return {letters.begin(), letters.end()};
}

}  // namespace talus
