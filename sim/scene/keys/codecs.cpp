#include "sim/scene/keys/codecs.hpp"

namespace talus::codec {
namespace {

constexpr Array quaternion_parts{number, 4, "[w, x, y, z]"};

// A vector that is of unit length keeps its bits, so that a resolved scene repeats its run.
bool is_unit(double length) { return std::abs(length - 1) < 1e-14; }

}  // namespace

void Whole::read(const Value& value, const Keys&, std::int64_t& member) const {
    member = value.integer(least);
    if (member > most) value.refuse(fmt::format("{} is over {}", value.name(), most), "lower it");
}

ValueType Whole::type() const {
    return {Kind::whole, "", {static_cast<double>(least), most == INT64_MAX ? HUGE_VAL : static_cast<double>(most)}};
}

void File::read(const Value& value, const Keys& keys, std::filesystem::path& member) const {
    member = must_exist ? read_path(value, keys.reading()) : keys.reading().folder / value.text();
}

Node File::write(const std::filesystem::path& member, const Keys&) {
    return node_of(
        (shipped_mesh(member) ? member : std::filesystem::weakly_canonical(std::filesystem::absolute(member)))
            .string());
}

void append(toml::array& list, const Node& item) { list.push_back(std::move(*item)); }

void check_count(const Value& list, std::size_t count, std::size_t most) {
    if (count > most)
        list.refuse(fmt::format("there are {} {}", count, list.name()), fmt::format("the limit is {}", most));
}

void refuse_length(const Value& value, const ValueType& array) {
    constexpr std::array words{"two", "three", "four"};
    const Kind item = array.parts[0].kind;
    value.expected(fmt::format("a list of {} {}, {}", words.at(array.length - 2),
                               item == Kind::number || item == Kind::whole ? "numbers" : "values", array.title));
}

void Rows::read(const Value& value, const Keys& keys, NumberTable& member) const {
    if (value.is_text()) {
        member = read_file(keys.reading().table_files.emplace_back(read_path(value, keys.reading())));
        return;
    }
    for (const Value& row : value.list()) {
        member.rows.push_back({{}, row.origin()});
        for (const Value& cell : row.list()) member.rows.back().values.push_back(cell.number(any_number));
    }
    if (member.rows.empty()) value.refuse(value.name() + " is empty", fmt::format("give it rows of {}", form));
    for (const auto& [values, origin] : member.rows) {
        if (std::ranges::count(widths, values.size()) > 0 && values.size() == member.rows[0].values.size()) continue;
        throw BadInput(origin, fmt::format("a row of {} has {} values", value.name(), values.size()),
                       fmt::format("give every row {}", form));
    }
}

Node Rows::write(NumberTable& member, const Keys& keys) {
    return list_node(member.rows, Part{&NumberTable::Row::values, List{number}}, keys);
}

ValueType Rows::type() {
    return {.kind = Kind::either,
            .title = "rows, or a CSV file",
            .parts = {List<List<Number>>{{number}}.type(), File::type()}};
}

void Direction::read(const Value& value, const Keys& keys, Vec3& member) {
    vector.read(value, keys, member);
    if (!(length(member) > 1e-30)) value.refuse(value.name() + " has no length", "give a direction, such as [0, 0, 1]");
    if (!is_unit(length(member))) member = unit(member);
}

void Quaternion::read(const Value& value, const Keys& keys, Rotation& member) {
    std::array<double, 4> parts{};
    quaternion_parts.read(value, keys, parts);
    member = {parts[0], {parts[1], parts[2], parts[3]}};
    const double norm = std::hypot(member.w, length(member.v));
    if (!(norm > 1e-30)) value.refuse(value.name() + " has no length", "[1, 0, 0, 0] leaves the mesh as it is");
    if (std::ranges::any_of(parts, [](double part) { return std::abs(part) > 1.001; }))
        value.refuse(value.name() + " has a part over 1",
                     "it is a quaternion: [cos(angle / 2), and the axis times sin(angle / 2)]");
    if (!is_unit(norm)) member = {member.w / norm, member.v * (1 / norm)};
}

Node Quaternion::write(const Rotation& member, const Keys& keys) {
    std::array parts{member.w, member.v[0], member.v[1], member.v[2]};
    return quaternion_parts.write(parts, keys);
}

ValueType Quaternion::type() { return quaternion_parts.type(); }

}  // namespace talus::codec
