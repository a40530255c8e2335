#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/report/results_format.hpp"
#include "sim/core/words.hpp"

namespace talus {
namespace {

using OrderedJson = nlohmann::ordered_json;

struct Writer {
    template <class T>
    static OrderedJson json_of(T& value) {
        if constexpr (std::is_enum_v<T>) {
            return name_of(names_of(value), value);
        } else if constexpr (std::is_same_v<T, std::optional<std::size_t>>) {
            return value ? OrderedJson(*value) : OrderedJson();
        } else if constexpr (std::is_floating_point_v<T>) {
            return std::strtod(fmt::format("{:.6g}", value).c_str(), nullptr);  // more digits would be noise
        } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
            return value;
        } else if constexpr (is_list<T>) {
            OrderedJson list = OrderedJson::array();
            for (auto& each : value) list.push_back(json_of(each));
            return list;
        } else {
            Writer inner;
            each_field(value, inner);
            return inner.object;
        }
    }

    Writer& operator()(const char* key, auto& value) {
        object[key] = json_of(value);
        return *this;
    }

    void optional(const char* key, auto& value) { (*this)(key, value); }

    OrderedJson object = OrderedJson::object();
};

// Indented, but with each object of plain values on a line of its own.
void append(std::string& text, const OrderedJson& value, std::size_t depth) {
    if (!value.is_structured() ||
        std::none_of(value.begin(), value.end(), [](const OrderedJson& each) { return each.is_structured(); })) {
        text += value.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
        return;
    }
    text += value.is_object() ? "{" : "[";
    for (auto each = value.begin(); each != value.end(); ++each) {
        text += fmt::format("{}\n{:{}}", each == value.begin() ? "" : ",", "", depth + 1);
        if (value.is_object()) text += fmt::format("\"{}\": ", each.key());
        append(text, *each, depth + 1);
    }
    text += fmt::format("\n{:{}}{}", "", depth, value.is_object() ? "}" : "]");
}

}  // namespace

std::string results_to_json(const Results& results) {
    Writer writer{{{"format", results_format}, {"version", results_version}}};
    Results copy = results;
    each_field(copy, writer);
    std::string text;
    append(text, writer.object, 0);
    return text + "\n";
}

}  // namespace talus
