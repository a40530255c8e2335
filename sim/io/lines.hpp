// Reads a text file line by line, as people save them: any line ending, a byte order mark, gzip.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/bad_input.hpp"

struct gzFile_s;

namespace talus {

class Lines {
public:
    static constexpr std::size_t longest = std::size_t{1} << 16U;

    explicit Lines(const std::filesystem::path& path, std::size_t longest_line = longest);
    // Of a file that is in memory, which must outlive this.
    Lines(std::string_view contents, std::filesystem::path path);

    // Moves to the next line that is not blank. False at the end of the file.
    bool next();
    // Without the space at either end. Good until next().
    std::string_view text() const { return text_; }
    Origin origin() const { return {path_.string(), number_}; }
    std::size_t number() const { return number_; }
    // The line as it is in the file.
    std::string_view raw() const { return raw_; }

    [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const;

    // A finite number, or a refusal that says `what` it was to be.
    double number_in(std::string_view word, std::string_view what) const;
    std::int64_t integer_in(std::string_view word, std::string_view what) const;

private:
    bool read_line();
    bool refill();

    std::filesystem::path path_;
    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
    std::string_view contents_;  // what is left of it, where there is no file
    std::size_t longest_line_ = longest;
    std::string buffer_;
    std::size_t unread_ = 0;
    bool after_return_ = false;
    std::string_view raw_;
    std::string_view text_;
    std::size_t number_ = 0;
};

// Also takes a leading +, and Fortran's D for the exponent. NaN and infinity are numbers here.
std::optional<double> parse_number(std::string_view word);

// The words before any #.
void split_words(std::string_view line, std::vector<std::string_view>& words);

}  // namespace talus
