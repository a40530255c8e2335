#include "sim/core/archive.hpp"

#include <fmt/core.h>

namespace talus {

std::size_t Archive::count(std::string_view name, std::string_view layout, std::size_t record_bytes) const {
    const ArchiveSource::Section section = source_->find(full_name(name));
    if (section.bytes == 0) return 0;
    if (section.layout != layout) record_bytes = RecordConversion(section.layout, layout).stored_bytes();
    if (record_bytes == 0) source_->damaged(fmt::format("its section {} has unknown fields", full_name(name)));
    if (section.bytes % record_bytes != 0) has_wrong_length(name);
    return section.bytes / record_bytes;
}

void Archive::read(std::string_view name, std::string_view layout, std::size_t record_bytes, std::size_t first,
                   std::span<std::byte> into) const {
    if (into.empty()) return;
    const std::string stored_layout = source_->find(full_name(name)).layout;
    if (stored_layout == layout) return source_->read(full_name(name), first * record_bytes, into);
    const RecordConversion convert(stored_layout, layout);
    const std::size_t records = into.size() / record_bytes;
    std::vector<std::byte> stored(records * convert.stored_bytes());
    source_->read(full_name(name), first * convert.stored_bytes(), stored);
    for (std::size_t k = 0; k < records; ++k) convert(&stored[k * convert.stored_bytes()], &into[k * record_bytes]);
}

void Archive::has_wrong_length(std::string_view name) const {
    source_->damaged(fmt::format("its section {} has the wrong length", full_name(name)));
    std::terminate();
}

std::string Archive::text(std::string_view name) const {
    const std::vector<char> letters = all<char>(name);
    return {letters.begin(), letters.end()};
}

void MemoryArchive::append(const std::string& name, std::string_view layout, std::span<const std::byte> records) {
    auto& [kept_layout, bytes] = sections_[name];
    kept_layout = layout;
    bytes.insert(bytes.end(), records.begin(), records.end());
}

ArchiveSource::Section MemoryArchive::find(const std::string& name) const {
    const auto found = sections_.find(name);
    return found == sections_.end() ? Section{} : Section{found->second.first, found->second.second.size()};
}

void MemoryArchive::read(const std::string& name, std::size_t skipped, std::span<std::byte> into) const {
    std::ranges::copy(std::span(sections_.at(name).second).subspan(skipped, into.size()), into.begin());
}

}  // namespace talus
