#include "sim/io/checkpoint.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <numeric>

#include "sim/io/checkpoint_migration.hpp"

namespace talus {

namespace fs = std::filesystem;

namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::string_view magic = "talus checkpoint";
constexpr std::string_view prefix = "checkpoint_";
constexpr std::string_view ending = ".ckpt";
constexpr std::size_t longest_name = 256;
// After the name of a section, for the one that holds its layout.
constexpr char layout_mark = '#';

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

// Of the ranks' runs of bytes, one after another.
unsigned long joined_checksum(Ranks& ranks, unsigned long own, std::uint64_t bytes) {
    unsigned long all = 0;
    for (const auto& [checksum, length] : ranks.gather(std::vector{std::array<std::uint64_t, 2>{own, bytes}}))
        all = crc32_combine(all, checksum, static_cast<z_off_t>(length));
    return all;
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

std::optional<fs::path> newest_checkpoint(const fs::path& folder, Notes& notes, Ranks& ranks) {
    for (std::vector<fs::path> all = list_checkpoints(folder); !all.empty(); all.pop_back()) {
        try {
            return Checkpoint(all.back(), ranks).path();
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

CheckpointWriter::CheckpointWriter(const fs::path& path, Ranks& ranks) : path_(path), ranks_(ranks) {
    if (ranks.is_first()) out_ = &file_.emplace(path).stream();
    const std::string own = file_ ? file_->temporary().string() : "";
    const std::vector<char> name = ranks.gather(std::vector(own.begin(), own.end()));
    temporary_ = std::string(name.begin(), name.end());
    put(magic);
    put(bytes_of(checkpoint_format));
}

void CheckpointWriter::put(std::string_view bytes) {
    bytes_ += bytes.size();
    if (out_ == nullptr) return;
    checksum_ = add_to_checksum(checksum_, bytes);
    *out_ << bytes;
}

// The pieces follow each other in the order of ranks, so a first pass measures them. The first rank's has the layouts.
void CheckpointWriter::from_each_rank(const std::function<void()>& write) {
    if (!ranks_.are_several()) return write();
    const auto measure = [&](std::ostream* out) {
        const auto described = described_;
        const std::uint64_t start = bytes_;
        std::swap(out, out_);
        write();
        std::swap(out, out_);
        described_ = described;
        return std::exchange(bytes_, start) - start;
    };
    const std::vector<std::uint64_t> sizes = ranks_.gather(std::vector{measure(nullptr) + (file_ ? bytes_ : 0)});
    const std::uint64_t offset = std::reduce(sizes.begin(), sizes.begin() + ranks_.rank());
    if (file_) {
        write();
    } else {
        checksum_ = 0;
        write_into(temporary_, path_, offset, [&](std::ostream& out) { measure(&out); });
    }
    checksum_ = joined_checksum(ranks_, checksum_, sizes[ranks_.rank()]);
    bytes_ = std::reduce(sizes.begin(), sizes.end());
    if (file_) out_->seekp(static_cast<std::streamoff>(bytes_));
}

void CheckpointWriter::append(const std::string& name, std::string_view layout, std::span<const std::byte> records) {
    if (file_ && !layout.empty() && described_.insert(name).second) put_section(name + layout_mark, layout);
    put_section(name, {reinterpret_cast<const char*>(records.data()), records.size()});
}

void CheckpointWriter::put_section(std::string_view name, std::string_view bytes) {
    put(bytes_of(static_cast<std::uint32_t>(name.size())));
    put(name);
    put(bytes_of(std::uint64_t{bytes.size()}));
    put(bytes);
}

void CheckpointWriter::commit() {
    put(bytes_of(static_cast<std::uint32_t>(checksum_)));
    if (file_) file_->commit(Durability::on_disk);
}

Checkpoint::Checkpoint(fs::path path, Ranks& ranks) : path_(std::move(path)) {
    check_readable(path_);
    file_.open(path_, std::ios::binary | std::ios::ate);
    const auto end = static_cast<std::int64_t>(file_.tellg()) - static_cast<std::int64_t>(sizeof(std::uint32_t));
    file_.seekg(0);
    std::string chunk(std::size_t{1} << 20U, '\0');
    if (!file_.read(chunk.data(), magic.size()) || !chunk.starts_with(magic)) damaged("it does not start as one does");
    const auto [first, last] = ranks.share_of(static_cast<std::size_t>(end));
    file_.seekg(static_cast<std::streamoff>(first));
    unsigned long checksum = 0;
    for (auto left = static_cast<std::int64_t>(last - first); left > 0 && file_; left -= file_.gcount()) {
        file_.read(chunk.data(), std::min(left, static_cast<std::int64_t>(chunk.size())));
        checksum = add_to_checksum(checksum, {chunk.data(), static_cast<std::size_t>(file_.gcount())});
    }
    checksum = joined_checksum(ranks, checksum, last - first);
    if (ranks.any(get<std::uint32_t>(file_.seekg(end)) != checksum || !file_)) damaged("its checksum is wrong");
    const auto format = get<std::uint32_t>(file_.seekg(magic.size()));
    if (format > checkpoint_format) {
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
        sections_[name].parts.push_back({static_cast<std::uint64_t>(offset), bytes});
        sections_[name].bytes += bytes;
        file_.seekg(static_cast<std::streamoff>(bytes), std::ios::cur);
    }
    format < 3 ? migrate() : read_layouts();
}

void Checkpoint::read_layouts() {
    for (auto& [name, section] : sections_) section.layout = archive().text(name + layout_mark);
}

void Checkpoint::migrate() {
    const std::map<std::string, Stored, std::less<>> old = sections_;
    for (const MigratedSection& each : migrated_sections()) {
        Stored& section = sections_[each.name] = {{each.layout}, {}};
        for (const char* old_name :
             each.old_names[0] == nullptr ? decltype(each.old_names){each.name} : each.old_names) {
            const auto found = old_name == nullptr ? old.end() : old.find(old_name);
            if (found == old.end()) continue;
            section.parts.insert(section.parts.end(), found->second.parts.begin(), found->second.parts.end());
            section.bytes += found->second.bytes;
        }
    }
}

void Checkpoint::damaged(const std::string& cause) const {
    throw BadInput({path_.string()}, "the checkpoint is damaged: " + cause, "use an earlier one");
}

ArchiveSource::Section Checkpoint::find(const std::string& name) const {
    const auto found = sections_.find(name);
    return found == sections_.end() ? Section{} : Section{found->second.layout, found->second.bytes};
}

void Checkpoint::read(const std::string& name, std::size_t skipped, std::span<std::byte> into) const {
    for (const Part& part : sections_.at(name).parts) {
        const std::size_t before = std::min(skipped, part.bytes);
        const std::size_t taken = std::min(into.size(), part.bytes - before);
        if (taken > 0 && !file_.seekg(static_cast<std::streamoff>(part.offset + before))
                              .read(reinterpret_cast<char*>(into.data()), static_cast<std::streamsize>(taken)))
            damaged("it cannot be read");
        skipped -= before;
        into = into.subspan(taken);
    }
}

}  // namespace talus
