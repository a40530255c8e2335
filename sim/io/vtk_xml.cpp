#include "sim/io/vtk_xml.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cmath>
#include <cstring>
#include <map>
#include <sstream>

#include "scheduler/host_memory.hpp"
#include "sim/core/words.hpp"
#include "sim/io/files.hpp"
#include "sim/io/lines.hpp"
#include "sim/io/vtu.hpp"

namespace talus {
namespace {

struct NumberType {
    std::size_t bytes;
    double (*read)(const char*);
};

template <class T>
constexpr NumberType number_type{sizeof(T), [](const char* at) {
                                     T value{};
                                     std::memcpy(&value, at, sizeof value);
                                     return static_cast<double>(value);
                                 }};

const NumberType* find_type(std::string_view name) {
    static const std::map<std::string_view, NumberType> types{
        {"Float32", number_type<float>},      {"Float64", number_type<double>},
        {"Int8", number_type<std::int8_t>},   {"UInt8", number_type<std::uint8_t>},
        {"Int16", number_type<std::int16_t>}, {"UInt16", number_type<std::uint16_t>},
        {"Int32", number_type<std::int32_t>}, {"UInt32", number_type<std::uint32_t>},
        {"Int64", number_type<std::int64_t>}, {"UInt64", number_type<std::uint64_t>}};
    const auto found = types.find(name);
    return found == types.end() ? nullptr : &found->second;
}

}  // namespace

// A stream of bytes, raw or in base64. VTK pads base64 in the middle of a stream too.
class VtkXml::Bytes {
public:
    Bytes(const VtkXml& file, std::string_view text, bool base64) : file_(file), text_(text), base64_(base64) {}

    std::string take(std::size_t count) {
        if (count > text_.size() + 1) file_.damaged("an array is cut off");
        std::string bytes;
        bytes.reserve(count);
        while (base64_ && bytes.size() < count && !text_.empty()) take_letter(bytes);
        if (!base64_) {
            bytes = text_.substr(0, count);
            text_.remove_prefix(bytes.size());
        }
        if (bytes.size() < count) file_.damaged("an array is cut off");
        return bytes;
    }

    std::size_t take_size(std::size_t bytes) {
        std::uint64_t size = 0;
        std::memcpy(&size, take(bytes).data(), bytes);
        return size;
    }

private:
    void take_letter(std::string& bytes) {
        constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        const char letter = text_[0];
        text_.remove_prefix(1);
        if (letter == '=') held_ = 0;
        const std::size_t digit = alphabet.find(letter);
        if (digit == std::string_view::npos) return;
        bits_ = bits_ << 6U | static_cast<unsigned>(digit);
        if ((held_ += 6) >= 8) bytes += static_cast<char>(bits_ >> (held_ -= 8));
    }

    const VtkXml& file_;
    std::string_view text_;
    bool base64_;
    unsigned bits_ = 0;
    unsigned held_ = 0;
};

VtkXml::VtkXml(const std::filesystem::path& path, std::string_view type)
    : origin_{path.string()}, contents_(read_file(path, usable_host_memory() / 4)) {
    // Raw appended data is not XML, so the parser gets only what comes before it.
    const std::string_view all = contents_;
    const std::size_t tag = all.find("<AppendedData");
    std::string xml(all.substr(0, tag));
    if (tag != std::string_view::npos) {
        const std::size_t mark = all.find('_', tag);
        if (mark == std::string_view::npos || all.rfind("</VTKFile>") == std::string_view::npos)
            damaged("it is cut off");
        appended_base64_ = all.substr(tag, mark - tag).find("base64") != std::string_view::npos;
        appended_ = all.substr(mark + 1);
        xml += "</VTKFile>";
    }
    if (const auto result = document_.load_buffer(xml.data(), xml.size()); !result) {
        damaged(fmt::format("{} at byte {}", lower_case(result.description()), result.offset));
    }
    const pugi::xml_node root = document_.child("VTKFile");
    if (const int format = root.attribute("talus_format").as_int(); format > recording_format) {
        throw BadInput(
            origin_,
            fmt::format("it has recording format {}, and this talus reads format {}", format, recording_format),
            "use a newer talus");
    }
    body_ = root.child(std::string(type).c_str());
    if (!body_)
        throw BadInput(origin_, fmt::format("this is not a VTK file of type {}", type),
                       "check that it is the right file");
    const std::string_view compressor = root.attribute("compressor").value();
    if ((!compressor.empty() && compressor != "vtkZLibDataCompressor") ||
        root.attribute("byte_order").value() == std::string_view("BigEndian")) {
        throw BadInput(origin_, "its encoding is not supported", "save it little-endian, with ZLib or no compression");
    }
}

void VtkXml::damaged(const std::string& cause) const {
    throw BadInput(origin_, "the file is damaged: " + cause, "copy or write it again");
}

std::string VtkXml::decode(Bytes& bytes, std::size_t size) const {
    const pugi::xml_node root = body_.parent();
    const std::size_t word = root.attribute("header_type").value() == std::string_view("UInt64") ? 8 : 4;
    if (root.attribute("compressor").value()[0] == '\0') {
        if (bytes.take_size(word) != size) damaged("an array has the wrong length");
        return bytes.take(size);
    }
    const std::size_t blocks = bytes.take_size(word);
    const std::size_t block_size = bytes.take_size(word);
    bytes.take_size(word);  // of the last block, which follows from `size`
    std::vector<std::size_t> packed_sizes;
    while (packed_sizes.size() < blocks) packed_sizes.push_back(bytes.take_size(word));
    std::string plain;
    for (const std::size_t packed_size : packed_sizes) {
        constexpr std::size_t best_zlib_ratio = 1040;
        const std::string packed = bytes.take(packed_size);
        const std::size_t done = plain.size();
        uLongf length = std::min({block_size, size - done, best_zlib_ratio * packed_size});
        plain.resize(done + length);
        if (uncompress(reinterpret_cast<Bytef*>(plain.data() + done), &length,
                       reinterpret_cast<const Bytef*>(packed.data()), packed.size()) != Z_OK) {
            damaged("an array does not decompress");
        }
        plain.resize(done + length);
    }
    if (plain.size() != size) damaged("an array has the wrong length");
    return plain;
}

std::vector<double> VtkXml::values(pugi::xml_node array, std::size_t count) const {
    const std::string name = in_quotes(array.attribute("Name").value());
    const std::string_view format = array.attribute("format").value();
    std::vector<double> numbers;
    if (format == "ascii") {
        std::istringstream text(array.text().get());
        for (std::string word; text >> word;) numbers.push_back(parse_number(word).value_or(NAN));
    } else {
        const NumberType* type = find_type(array.attribute("type").value());
        if (type == nullptr) damaged("the array " + name + " is missing or holds no numbers");
        const std::size_t offset = std::min<std::size_t>(array.attribute("offset").as_ullong(), appended_.size());
        Bytes bytes = format == "appended" ? Bytes(*this, appended_.substr(offset), appended_base64_)
                                           : Bytes(*this, array.text().get(), true);
        const std::string plain = decode(bytes, count * type->bytes);
        numbers.resize(count);
        for (std::size_t k = 0; k < count; ++k) numbers[k] = type->read(&plain[k * type->bytes]);
    }
    if (numbers.size() != count) damaged("the array " + name + " has the wrong length");
    if (!std::ranges::all_of(numbers, [](double x) { return std::abs(x) < 3e38; })) {
        damaged("the array " + name + " holds a value that is not a finite number");
    }
    return numbers;
}

}  // namespace talus
