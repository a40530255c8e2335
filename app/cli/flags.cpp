#include "app/cli/flags.hpp"

#include "sim/io/query_files.hpp"

namespace talus {
namespace {

// Two numbers with a separator between, such as 1920x1080.
std::array<double, 2> two_numbers(const std::string& flag, const std::string& word, char separator,
                                  const char* example) {
    const std::size_t middle = std::min(word.find(separator), word.size());
    const double first = parse_number(word.substr(0, middle)).value_or(NAN);
    const double second = parse_number(word.substr(std::min(middle + 1, word.size()))).value_or(NAN);
    if (!std::isfinite(first + second))
        throw BadInput({flag}, "the value is " + in_quotes(word), fmt::format("write it like {}", example));
    return {first, second};
}

}  // namespace

std::vector<double> numbers_in(std::string word) {
    std::ranges::replace_if(
        word, [](char letter) { return std::string_view(",;[]()").find(letter) != std::string_view::npos; }, ' ');
    std::vector<std::string_view> words;
    split_words(word, words);
    std::vector<double> numbers(words.size());
    std::ranges::transform(words, numbers.begin(),
                           [](std::string_view each) { return parse_number(each).value_or(NAN); });
    return numbers;
}

Pose pose_in(const std::string& flag, const std::string& word) {
    const std::vector<double> numbers = numbers_in(word);
    if (numbers.size() != 7 ||
        !std::ranges::all_of(numbers, [](double each) { return std::abs(each) <= collide::largest_coordinate; }))
        throw BadInput({flag}, "the value is " + in_quotes(word),
                       "write seven finite numbers, x,y,z,qw,qx,qy,qz, such as 0.5,0,0,1,0,0,0");
    return pose_from(numbers, {flag});
}

void add_place_flags(CLI::App& command, ExecutionRequest& request, const std::string& help) {
    add_choice(command, "--mode", mode_names, request.mode, help);
    add_choice(command, "--memory", memory_names, request.memory, "Zero-copy buffers or explicit transfers");
    add_whole(command, "--threads", 1, 1024, request.threads, "Host threads; by default one for each core");
    command.add_option("--device", request.device, "The OpenCL device: an index from talus devices, or part of a name")
        ->type_name("INDEX|NAME");
    command.add_option("--lanes", request.lanes, "SIMD lanes: 1 as on a GPU, 8 as on any CPU, or 16 as with AVX-512")
        ->check(CLI::IsMember({1, 8, 16}));
}

void add_camera_flags(CLI::App& command, ViewSettings& window) {
    add_read(command, "--size", "WxH", "The window's size in pixels", [&](const std::string& word) {
        const auto [width, height] = two_numbers("--size", word, 'x', "1920x1080");
        if (std::min(width, height) < 64 || std::max(width, height) > 8192)
            throw BadInput({"--size"}, "the value is " + in_quotes(word), "each side must be from 64 to 8192");
        window.size = {static_cast<int>(width), static_cast<int>(height)};
    });
    add_read(command, "--camera", "AZIMUTH,ELEVATION", "Where the eye is, in degrees from x and above level",
             [&](const std::string& word) { window.angles = two_numbers("--camera", word, ',', "-60,25"); });
    add_read(command, "--zoom", "FACTOR", "Come this many times nearer than framing all", [&](const std::string& word) {
        window.zoom = parse_number(word).value_or(NAN);
        if (!(window.zoom >= 1e-3 && window.zoom <= 1e6))
            throw BadInput({"--zoom"}, "the value is " + in_quotes(word), "it must be from 0.001 to 1e6");
    });
}

}  // namespace talus
