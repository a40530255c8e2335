#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/report/results_format.hpp"
#include "sim/core/words.hpp"
#include "sim/io/files.hpp"
#include "sim/io/nesting.hpp"

namespace talus {
namespace {

using Json = nlohmann::json;

constexpr std::size_t most_bytes = 32U << 20U;
constexpr double largest_number = 1e18;
constexpr const char* remedy = "make it again with talus bench --out";

// Unknown keys are passed over, so that a later release can add some within a version.
struct Reader {
    [[noreturn]] void refuse(const std::string& where, const std::string& fault) const {
        throw BadInput(origin, fmt::format("the result file is damaged: {} {}", where, fault), remedy);
    }

    double number(const Json& json, const std::string& where, double least) const {
        if (!json.is_number()) refuse(where, "is not a number");
        const auto value = json.get<double>();
        if (!(value >= least && value <= largest_number))
            refuse(where, fmt::format("is {:g}, which is out of range", value));
        return value;
    }

    template <class T>
    void read(const Json& json, const std::string& where, T& value) const {
        if constexpr (std::is_enum_v<T>) {
            const auto names = names_of(value);
            const auto found = std::ranges::find(
                names, json.is_string() ? lower_case(trimmed(json.get<std::string>())) : "", lower_case);
            if (found == names.end()) refuse(where, "is not " + alternatives(names));
            value = static_cast<T>(found - names.begin());
        } else if constexpr (std::is_same_v<T, std::optional<std::size_t>>) {
            if (!json.is_null()) read(json, where, value.emplace());
        } else if constexpr (std::is_same_v<T, bool>) {
            if (!json.is_boolean()) refuse(where, "is not true or false");
            value = json.get<bool>();
        } else if constexpr (std::is_same_v<T, int>) {
            value = static_cast<int>(std::min(number(json, where, Span::wait_lane), 1e6));
        } else if constexpr (std::is_arithmetic_v<T>) {
            value = static_cast<T>(number(json, where, 0));
        } else if constexpr (std::is_same_v<T, std::string>) {
            if (!json.is_string()) refuse(where, "is not text");
            value = json.get<std::string>();
        } else if constexpr (is_list<T>) {
            if (!json.is_array()) refuse(where, "is not a list");
            for (const Json& each : json) {
                const std::string element = fmt::format("{}[{}]", where, value.size());
                read(each, element, value.emplace_back());
            }
        } else {
            if (!json.is_object()) refuse(where, "is not an object");
            Reader inner{origin, json, where + "."};
            each_field(value, inner);
        }
    }

    Reader& operator()(const char* key, auto& value) {
        if (!object.contains(key)) refuse(prefix + key, "is missing");
        read(object[key], prefix + key, value);
        return *this;
    }

    void optional(const char* key, auto& value) {
        if (object.contains(key)) (*this)(key, value);
    }

    const Origin& origin;
    const Json& object;
    std::string prefix;
};

Json parse(const std::filesystem::path& path) {
    const std::string text = read_file(path, most_bytes);
    check_is_text(text, path);
    check_nesting(text, Notation::json, path);
    try {
        return Json::parse(text, nullptr, true, true);
    } catch (const Json::parse_error& error) {
        const std::string_view before = std::string_view(text).substr(0, error.byte);
        throw BadInput({path.string(), static_cast<std::size_t>(std::ranges::count(before, '\n')) + 1},
                       error.byte > text.size() ? "the result file is damaged: it is cut short"
                                                : "the result file is damaged, or is not one: this is not JSON",
                       remedy);
    } catch (const Json::exception&) {
        throw BadInput({path.string()}, "the result file is damaged: a number is out of range", remedy);
    }
}

// What the tables and charts divide by, and look up.
void check_sense(const Results& results, const Reader& reader) {
    constexpr double least = 1e-12;
    const auto require = [&](bool holds, const std::string& where, const char* fault) {
        if (!holds) reader.refuse(where, fault);
    };
    const auto check = [&](const Setup& setup, const Spread& step, const std::string& where) {
        require(step.low >= least && step.low <= step.median && step.median <= step.high, where + ".step_seconds",
                "is zero or out of order");
        const bool has_device =
            setup.device && *setup.device < results.devices.size() && results.devices[*setup.device].error.empty();
        require(setup.mode == Mode::host ? !setup.device : setup.mode != Mode::automatic && has_device, where,
                "has a mode and a device that do not go together");
    };
    require(!results.variants.empty() && results.variants[0].setup.mode == Mode::host, "variants",
            "does not start with host mode");
    require(results.scene.steps > 0 && results.scene.timed_spheres > 0, "scene", "has no steps or no spheres");
    require(std::min(results.host.bytes_per_second, results.host.flops) >= 1, "host", "has a rate of zero");
    for (std::size_t k = 0; k < results.variants.size(); ++k)
        check(results.variants[k].setup, results.variants[k].step, fmt::format("variants[{}]", k));
    for (std::size_t k = 0; k < results.sweeps.size(); ++k) {
        check(results.sweeps[k].setup, results.sweeps[k].step, fmt::format("sweeps[{}]", k));
        require(results.sweeps[k].spheres > 0, fmt::format("sweeps[{}]", k), "has no spheres");
    }
    for (std::size_t k = 0; k < results.devices.size(); ++k) {
        const DeviceResult& device = results.devices[k];
        const double slowest = std::min({device.limits.bytes_per_second, device.costs.upload_bytes_per_second,
                                         device.costs.download_bytes_per_second});
        require(!device.error.empty() || slowest >= 1, fmt::format("devices[{}]", k), "has a rate of zero");
    }
}

}  // namespace

Results read_results(const std::filesystem::path& path) {
    const Origin origin{path.string()};
    const Json json = parse(path);
    if (!json.is_object() || !json.contains("format") || json["format"] != results_format)
        throw BadInput(origin, "this is not a result file of talus bench", "make one with talus bench --out");
    Reader reader{origin, json, ""};
    double version = 0;
    reader("version", version);
    if (version > results_version) {
        throw BadInput(origin,
                       fmt::format("the result file is of version {:g}, newer than version {} that this talus reads",
                                   version, results_version),
                       "use a newer talus");
    }
    if (version != results_version) reader.refuse("version", "is not one that there has been");
    Results results;
    each_field(results, reader);
    check_sense(results, reader);
    return results;
}

}  // namespace talus
