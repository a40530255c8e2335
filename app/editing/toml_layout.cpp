#include "app/editing/toml_layout.hpp"

#include <map>
#include <utility>

namespace talus {
namespace {

class LayoutScanner {
public:
    explicit LayoutScanner(std::string_view text) : text_(text), at_(text.starts_with("\xef\xbb\xbf") ? 3 : 0) {}

    std::vector<TomlPlace> scan() && {
        std::optional<std::size_t> header;
        for (skip_gaps(); at_ < text_.size(); skip_gaps()) {
            if (text_[at_] == '[') {
                header = places_.size();
                scan_header();
                continue;
            }
            scan_entry(TomlPlace::Kind::statement, header ? places_[*header].path : KeyPath{}, 0);
            if (header) places_[*header].end = at_;
        }
        return std::move(places_);
    }

private:
    void skip_to(std::string_view stops) { at_ = std::min(text_.find_first_of(stops, at_), text_.size()); }

    // White space, comments and commas.
    void skip_gaps() {
        while ((at_ = std::min(text_.find_first_not_of(" \t\r\n,", at_), text_.size())) < text_.size() &&
               text_[at_] == '#')
            skip_to("\n");
    }

    void skip_string() {
        const char quote = text_[at_];
        const std::string fence(text_.substr(at_, 3) == std::string(3, quote) ? 3 : 1, quote);
        for (at_ += fence.size(); !text_.substr(at_).starts_with(fence); ++at_) {
            if (quote == '"' && text_[at_] == '\\') ++at_;
        }
        at_ += fence.size();
        // A long string may end in quotes of its own.
        while (fence.size() == 3 && at_ < text_.size() && text_[at_] == quote) ++at_;
    }

    // Up to the = or the ].
    KeyPath scan_keys() {
        KeyPath keys;
        while (at_ = text_.find_first_not_of(" \t.", at_), text_[at_] != '=' && text_[at_] != ']') {
            const std::size_t begin = at_;
            const bool is_quoted = text_[at_] == '"' || text_[at_] == '\'';
            is_quoted ? skip_string() : skip_to(" \t.=]");
            const std::string key(text_.substr(begin, at_ - begin));
            keys.push_back(is_quoted ? toml::parse("key = " + key)["key"].value_or(std::string()) : key);
            extents_.push_back({begin, at_});
        }
        return keys;
    }

    void scan_header() {
        const std::size_t begin = at_;
        const bool is_list = text_[at_ + 1] == '[';
        at_ += is_list ? 2 : 1;
        const KeyPath keys = scan_keys();
        at_ += is_list ? 2 : 1;
        KeyPath path;
        for (const std::string& key : keys) {
            path.push_back(key);
            if (is_list && &key == &keys.back()) ++lengths_[path];
            if (const auto list = lengths_.find(path); list != lengths_.end()) path = path / (list->second - 1);
        }
        places_.push_back({TomlPlace::Kind::header, path, 0, begin, at_, at_, std::exchange(extents_, {})});
    }

    void scan_entry(TomlPlace::Kind kind, KeyPath path, std::size_t number) {
        const std::size_t begin = at_;
        const std::size_t depth = path.size();
        if (kind == TomlPlace::Kind::item) {
            path = path / number;
        } else {
            std::ranges::copy(scan_keys(), std::back_inserter(path));
            ++at_;
            skip_gaps();
        }
        const std::size_t own = places_.size();
        places_.push_back({kind, path, depth, begin, at_, 0, std::exchange(extents_, {})});
        scan_value(path);
        places_[own].end = at_;
    }

    void scan_value(const KeyPath& path) {
        const char first = text_[at_];
        if (first == '"' || first == '\'') return skip_string();
        if (first != '[' && first != '{') {
            skip_to(",]}#\r\n");
            at_ = text_.find_last_not_of(" \t", at_ - 1) + 1;
            return;
        }
        ++at_;
        skip_gaps();
        for (std::size_t number = 0; text_[at_] != ']' && text_[at_] != '}'; skip_gaps())
            scan_entry(first == '[' ? TomlPlace::Kind::item : TomlPlace::Kind::member, path, number++);
        ++at_;
    }

    std::string_view text_;
    std::size_t at_;
    std::vector<TomlPlace> places_;
    std::vector<std::array<std::size_t, 2>> extents_;  // of the keys just scanned
    std::map<KeyPath, std::size_t> lengths_;           // of the lists of tables so far
};

}  // namespace

std::vector<TomlPlace> layout_of(std::string_view text) { return LayoutScanner(text).scan(); }

}  // namespace talus
