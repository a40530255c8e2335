// Saves what has been drawn, as PNG or through ffmpeg as video. A file appears only when it is whole.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <glm/glm.hpp>
#include <vector>

namespace talus {

// Red, green and blue, from the top row down.
struct Image {
    glm::ivec2 size;
    std::vector<std::uint8_t> bytes;
};

// From the framebuffer, between two corners.
Image read_pixels(glm::ivec2 low, glm::ivec2 high);

void write_png(const std::filesystem::path& path, const Image& image);

// `stem`-1`extension`, or the next number that is free.
std::string unused_name(const std::string& stem, const std::string& extension);

class Video {
public:
    // Throws where ffmpeg is not installed.
    static void check_ffmpeg();

    // The file's extension picks the format.
    Video(std::filesystem::path path, glm::ivec2 size, int frames_per_second);
    ~Video();
    Video(const Video&) = delete;
    Video& operator=(const Video&) = delete;

    void add(const Image& image);
    void finish();

    glm::ivec2 size() const { return size_; }
    std::size_t frames() const { return frames_; }
    const std::filesystem::path& path() const { return path_; }

private:
    bool stop();
    [[noreturn]] void fail();

    std::filesystem::path path_;
    std::filesystem::path partial_;
    glm::ivec2 size_;
    std::size_t frames_ = 0;
    pid_t process_ = 0;
    int input_ = -1;
};

}  // namespace talus
