// The one error type for input that the user has to change. The program exits with status 2 on it.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace talus {

// Where a value came from: a file and a line in it, or a flag.
struct Origin {
    std::string source;
    std::size_t line = 0;  // from 1; 0 for none

    std::string text() const { return line == 0 ? source : source + ":" + std::to_string(line); }
};

class BadInput : public std::runtime_error {
public:
    // For one that has already been worded.
    explicit BadInput(const std::string& message) : std::runtime_error(message) {}
    BadInput(const Origin& origin, const std::string& cause, const std::string& remedy)
        : std::runtime_error(origin.text() + ": " + cause + "; " + remedy) {}
};

// Things that the user should know and that do not stop the run.
using Notes = std::vector<std::string>;

}  // namespace talus
