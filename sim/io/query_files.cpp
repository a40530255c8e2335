#include "sim/io/query_files.hpp"

#include <fmt/format.h>

#include <numeric>

#include "sim/io/csv.hpp"
#include "sim/io/number_table.hpp"
#include "sim/io/particle_formats.hpp"
#include "sim/scene/limits.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

using Names = std::initializer_list<std::string_view>;

std::vector<std::size_t> places_of(Names wanted, const NumberTable& table) {
    const std::string remedy = fmt::format("give the columns {}", fmt::join(wanted, ","));
    const NumberTable::Row& first = table.rows[0];
    std::vector<std::size_t> places(wanted.size());
    std::iota(places.begin(), places.end(), 0);
    if (table.names.empty()) {
        if (first.values.size() == wanted.size()) return places;
        throw BadInput(first.origin,
                       fmt::format("the row has {} numbers, and no header names them", first.values.size()), remedy);
    }
    std::vector<std::string> names;
    names.reserve(table.names.size());
    for (const std::string& name : table.names)
        names.push_back(plain_column_name(name.substr(0, name.find_first_of("(["))));
    for (std::size_t& place : places) {
        const std::string_view name = std::data(wanted)[place];
        if (const auto count = std::ranges::count(names, name); count != 1)
            throw BadInput(table.header,
                           fmt::format("{} column of numbers is named {}", count == 0 ? "no" : "more than one", name),
                           remedy);
        place = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    }
    return places;
}

template <class Make>
auto read_rows(const std::filesystem::path& path, Names columns, const Make& make) {
    const NumberTable table = read_number_table(path);
    const std::vector<std::size_t> places = places_of(columns, table);
    std::vector<double> values(places.size());
    std::vector<decltype(make(values, table.header))> rows;
    rows.reserve(table.rows.size());
    for (const NumberTable::Row& row : table.rows) {
        for (std::size_t k = 0; k < places.size(); ++k) values[k] = row.values[places[k]];
        rows.push_back(make(values, row.origin));
    }
    return rows;
}

Vec3 three_of(std::span<const double> numbers, std::size_t first) {
    return {numbers[first], numbers[first + 1], numbers[first + 2]};
}

constexpr std::array<std::string_view, 2> feature_kinds{"vf", "ee"};
constexpr std::size_t coordinates_in_query = 24;

// False for a line that does not start with a kind.
bool split_query(std::string_view line, std::vector<std::string_view>& cells) {
    line = trimmed(line.substr(0, line.find('#')));
    const std::size_t gap = line.find_first_of(std::string_view(separators.data(), separators.size()));
    if (gap == std::string_view::npos || line[gap] == ' ' || line[gap] == '\t') {
        split_words(line, cells);
    } else {
        split_cells(line, line[gap], cells);
        drop_padding(cells, 0);
    }
    return !cells.empty() && find_word(cells[0], feature_kinds);
}

}  // namespace

Pose pose_from(std::span<const double> numbers, const Origin& origin) {
    const Vec3 v = three_of(numbers, 4);
    const double size = std::sqrt(numbers[3] * numbers[3] + dot(v, v));
    if (!(size > 1e-9)) throw BadInput(origin, "the quaternion is 0", "write 1,0,0,0 for no rotation");
    // One of unit length keeps its bits, so that a resolved scene repeats its run.
    if (std::abs(size - 1) < 1e-14) return {{numbers[3], v}, three_of(numbers, 0)};
    return {{numbers[3] / size, {v[0] / size, v[1] / size, v[2] / size}}, three_of(numbers, 0)};
}

std::vector<Pose> read_poses(const std::filesystem::path& path) {
    return read_rows(path, {"x", "y", "z", "qw", "qx", "qy", "qz"}, pose_from);
}

std::vector<Ray> read_rays(const std::filesystem::path& path) {
    return read_rows(path, {"x", "y", "z", "dx", "dy", "dz"},
                     [](std::span<const double> numbers, const Origin& origin) {
                         if (three_of(numbers, 3) == Vec3{})
                             throw BadInput(origin, "the ray has no direction", "give it one");
                         return Ray{three_of(numbers, 0), three_of(numbers, 3)};
                     });
}

std::vector<Box> read_boxes(const std::filesystem::path& path) {
    const auto box_from = [](std::span<const double> numbers, const Origin& origin) {
        const Box box{three_of(numbers, 0), three_of(numbers, 3)};
        if (std::ranges::min(box.size()) < 0) throw BadInput(origin, "a minimum is above its maximum", "swap them");
        return box;
    };
    return read_rows(path, {"xmin", "ymin", "zmin", "xmax", "ymax", "zmax"}, box_from);
}

std::vector<collide::Features> read_features(const std::filesystem::path& path) {
    Lines lines(path);
    DecimalMarks marks;
    std::vector<collide::Features> queries;
    std::vector<std::string_view> cells;
    while (lines.next()) {
        if (!split_query(lines.text(), cells)) {
            // A title or a header may come first.
            const auto numbers = std::ranges::count_if(cells, [](auto cell) { return parse_number(cell).has_value(); });
            if (cells.empty() || (queries.empty() && numbers < 8 && lines.number() <= most_lines_before_header))
                continue;
            lines.refuse("the query starts with " + in_quotes(cells[0]), "start it with vf or ee");
        }
        if (cells.size() != coordinates_in_query + 2)
            lines.refuse(fmt::format("the query has {} values", cells.size() - 1),
                         "give 0 or 1, and then 24 coordinates");
        if (queries.size() == most_table_rows)
            lines.refuse("there are too many queries", fmt::format("the limit is {}", most_table_rows));
        marks.normalise(cells, lines);
        collide::Features& query = queries.emplace_back();
        query.edges = find_word(cells[0], feature_kinds) == 1U;
        for (std::size_t k = 0; k < coordinates_in_query; ++k)
            (k < 12 ? query.from : query.to)[k / 3 % 4][k % 3] = lines.number_in(cells[2 + k], "a coordinate");
    }
    if (queries.empty()) throw BadInput({path.string()}, "the file holds no queries", "start each line with vf or ee");
    return queries;
}

}  // namespace talus
