#include "sim/io/lines.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "sim/core/words.hpp"
#include "sim/io/files.hpp"

namespace talus {

Lines::Lines(const std::filesystem::path& path, std::size_t longest_line)
    : path_(path), file_(nullptr, gzclose), longest_line_(longest_line) {
    check_readable(path);
    file_.reset(gzopen(path.c_str(), "rb"));
    if (!file_) refuse("cannot be opened", "check the path and its permissions");
}

Lines::Lines(std::string_view contents, std::filesystem::path path)
    : path_(std::move(path)), file_(nullptr, gzclose), contents_(contents) {
    check_is_text(contents, path_);
}

bool Lines::refill() {
    buffer_.erase(0, std::exchange(unread_, 0));
    if (!file_) {
        const std::string_view more = contents_.substr(0, longest);
        contents_.remove_prefix(more.size());
        buffer_ += more;
        return !more.empty();
    }
    const std::size_t kept = buffer_.size();
    buffer_.resize(kept + longest);
    const int got = gzread(file_.get(), buffer_.data() + kept, longest);
    int error = Z_OK;
    gzerror(file_.get(), &error);
    if (got < 0 || error != Z_OK) refuse("the file is damaged or cut off", "copy or write it again");
    buffer_.resize(kept + static_cast<std::size_t>(got));
    check_is_text(buffer_, path_);
    return got > 0;
}

bool Lines::read_line() {
    for (bool more = true;; more = refill()) {
        if (after_return_ && unread_ < buffer_.size()) {
            after_return_ = false;
            if (buffer_[unread_] == '\n') ++unread_;
        }
        const std::string_view rest = std::string_view(buffer_).substr(unread_);
        const auto* const end =
            std::ranges::find_if(rest, [](char letter) { return letter == '\n' || letter == '\r'; });
        raw_ = {rest.begin(), end};
        if (raw_.size() > longest_line_) {
            ++number_;
            refuse(fmt::format("the line is longer than {} characters", longest_line_),
                   "check that it is the right file");
        }
        if (end == rest.end() && more) continue;
        if (rest.empty()) return false;
        after_return_ = end != rest.end() && *end == '\r';
        unread_ += std::min(raw_.size() + 1, rest.size());
        return true;
    }
}

bool Lines::next() {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    while (read_line()) {
        if (++number_ == 1 && raw_.starts_with(byte_order_mark)) raw_.remove_prefix(byte_order_mark.size());
        text_ = trimmed(raw_);
        if (!text_.empty() && text_ != "\x1a") return true;
    }
    text_ = raw_ = {};
    return false;
}

void Lines::refuse(const std::string& cause, const std::string& remedy) const {
    throw BadInput(origin(), cause, remedy);
}

double Lines::number_in(std::string_view word, std::string_view what) const {
    const std::optional<double> value = parse_number(word);
    if (!value || !(std::abs(*value) <= 1e15)) {
        refuse(fmt::format("{} is {}", what, word.empty() ? "empty" : in_quotes(word)),
               "it must be a finite number, such as 0.25 or 1e-3");
    }
    return *value;
}

std::int64_t Lines::integer_in(std::string_view word, std::string_view what) const {
    const std::optional<double> value = parse_number(word);
    if (!value || !(*value >= 0 && *value <= 9e15) || *value != std::floor(*value)) {
        refuse(fmt::format("{} is {}", what, in_quotes(word)), "it must be a whole number, 0 or more");
    }
    return static_cast<std::int64_t>(*value);
}

std::optional<double> parse_number(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    if (error != std::errc()) return std::nullopt;
    if (end == word.end()) return value;
    if (*end != 'D' && *end != 'd') return std::nullopt;
    std::string plain(word);
    plain[static_cast<std::size_t>(end - word.begin())] = 'e';
    return parse_number(plain);
}

void split_words(std::string_view line, std::vector<std::string_view>& words) {
    words.clear();
    const auto is_space = [](char letter) { return letter == ' ' || letter == '\t'; };
    line = line.substr(0, line.find('#'));
    for (const auto* at = line.begin(); (at = std::find_if_not(at, line.end(), is_space)) != line.end();) {
        const auto* const end = std::find_if(at, line.end(), is_space);
        words.emplace_back(at, end);
        at = end;
    }
}

}  // namespace talus
