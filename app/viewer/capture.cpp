#include "app/viewer/capture.hpp"

#include <epoxy/gl.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <stb_image_write.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sim/core/words.hpp"
#include "sim/io/files.hpp"

namespace talus {
namespace {

// With no shell between, so a file name is only ever a file name.
pid_t start_ffmpeg(std::vector<std::string> arguments, int input) {
    arguments.insert(arguments.begin(), "ffmpeg");
    std::vector<char*> words(arguments.size() + 1);
    std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input >= 0) posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t process = 0;
    const int error = posix_spawnp(&process, "ffmpeg", &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        throw std::runtime_error("a video needs ffmpeg, which was not found; install it, or save screenshots");
    return process;
}

}  // namespace

Image read_pixels(glm::ivec2 low, glm::ivec2 high) {
    const glm::ivec2 size = high - low;
    const std::ptrdiff_t row = std::ptrdiff_t{3} * size.x;
    Image image{size, std::vector<std::uint8_t>(static_cast<std::size_t>(row * size.y))};
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(low.x, low.y, size.x, size.y, GL_RGB, GL_UNSIGNED_BYTE, image.bytes.data());
    const auto rows = image.bytes.begin();
    for (int y = 0; y < size.y / 2; ++y)
        std::swap_ranges(rows + y * row, rows + (y + 1) * row, rows + (size.y - 1 - y) * row);
    return image;
}

void write_png(const std::filesystem::path& path, const Image& image) {
    AtomicFile file(path);
    const auto write = [](void* stream, void* data, int bytes) {
        static_cast<std::ostream*>(stream)->write(static_cast<char*>(data), bytes);
    };
    if (stbi_write_png_to_func(write, &file.stream(), image.size.x, image.size.y, 3, image.bytes.data(), 0) == 0)
        throw std::bad_alloc();
    file.commit();
}

std::string unused_name(const std::string& stem, const std::string& extension) {
    for (int number = 1;; ++number) {
        std::string name = fmt::format("{}-{}{}", stem, number, extension);
        if (!std::filesystem::exists(name)) return name;
    }
}

void Video::check_ffmpeg() { waitpid(start_ffmpeg({"-version"}, -1), nullptr, 0); }

Video::Video(std::filesystem::path path, glm::ivec2 size, int frames_per_second)
    : path_(std::move(path)),
      partial_(std::filesystem::absolute(link_target(path_)).parent_path() /
               fmt::format(".talus.{}.part{}", getpid(), path_.extension().string())),
      size_(size) {
    std::vector<std::string> arguments{"-loglevel",
                                       "error",
                                       "-y",
                                       "-f",
                                       "rawvideo",
                                       "-pixel_format",
                                       "rgb24",
                                       "-video_size",
                                       fmt::format("{}x{}", size.x, size.y),
                                       "-framerate",
                                       std::to_string(frames_per_second),
                                       "-i",
                                       "-"};
    // What players expect, which needs even sides.
    if (lower_case(path_.extension().string()) != ".gif") {
        arguments.insert(arguments.end(), {"-vf", "crop=trunc(iw/2)*2:trunc(ih/2)*2:0:0", "-pix_fmt", "yuv420p"});
    }
    arguments.push_back(partial_.string());
    // A socket and not a pipe, so that writing to an ffmpeg that has died is an error and not a signal.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail();
    try {
        process_ = start_ffmpeg(arguments, ends[0]);
    } catch (...) {
        for (const int end : ends) close(end);
        throw;
    }
    close(ends[0]);
    input_ = ends[1];
}

Video::~Video() {
    stop();
    std::error_code ignored;
    std::filesystem::remove(partial_, ignored);
}

void Video::add(const Image& image) {
    for (std::size_t sent = 0; sent < image.bytes.size();) {
        const ssize_t more = send(input_, image.bytes.data() + sent, image.bytes.size() - sent, MSG_NOSIGNAL);
        if (more < 0 && errno != EINTR) fail();
        sent += static_cast<std::size_t>(std::max<ssize_t>(more, 0));
    }
    ++frames_;
}

// Whether ffmpeg ended well.
bool Video::stop() {
    if (process_ == 0) return false;
    close(input_);
    int status = 0;
    return waitpid(std::exchange(process_, 0), &status, 0) > 0 && status == 0;
}

void Video::finish() {
    if (!stop()) fail();
    inherit_permissions(partial_, path_);
    std::filesystem::rename(partial_, link_target(path_));
}

void Video::fail() {
    stop();
    throw std::runtime_error(fmt::format(
        "{}: ffmpeg failed to write the video; check the disk, and use .mp4, .webm or .gif", path_.string()));
}

}  // namespace talus
