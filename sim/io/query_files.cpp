#include "sim/io/query_files.hpp"

#include <fmt/core.h>

#include "sim/core/limits.hpp"
#include "sim/core/words.hpp"
#include "sim/io/tables/csv_file.hpp"
#include "sim/io/tables/number_table.hpp"

namespace talus {
namespace {

template <class Make>
auto made_from_rows(const NumberTable& table, const Make& make) {
    std::vector<decltype(make(table.rows[0].values, Origin{}))> made;
    made.reserve(table.rows.size());
    for (const NumberTable::Row& row : table.rows) made.push_back(make(row.values, row.origin));
    return made;
}

Vec3 three_of(std::span<const double> numbers, std::size_t first) {
    return {numbers[first], numbers[first + 1], numbers[first + 2]};
}

constexpr std::array<std::string_view, 2> feature_kinds{"vf", "ee"};
constexpr std::size_t coordinates_in_query = 24;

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
    return made_from_rows(read_pose_table(path), pose_from);
}

std::vector<Ray> read_rays(const std::filesystem::path& path) {
    return made_from_rows(read_ray_table(path), [](std::span<const double> numbers, const Origin& origin) {
        if (three_of(numbers, 3) == Vec3{}) throw BadInput(origin, "the ray has no direction", "give it one");
        return Ray{three_of(numbers, 0), three_of(numbers, 3)};
    });
}

std::vector<Box> read_boxes(const std::filesystem::path& path) {
    const auto box_from = [](std::span<const double> numbers, const Origin& origin) {
        const Box box{three_of(numbers, 0), three_of(numbers, 3)};
        if (std::ranges::min(box.size()) < 0) throw BadInput(origin, "a minimum is above its maximum", "swap them");
        return box;
    };
    return made_from_rows(read_box_table(path), box_from);
}

std::vector<collide::Features> read_features(const std::filesystem::path& path) {
    CsvFile file(path, [](std::span<const Heading>) { return 0; });
    std::vector<collide::Features> queries;
    while (file.next()) {
        const std::optional<std::size_t> kind = find_word(file.cell(0), feature_kinds);
        if (!kind) file.refuse("the query starts with " + in_quotes(file.cell(0)), "start it with vf or ee");
        if (file.width() != coordinates_in_query + 2)
            file.refuse(fmt::format("the query has {} values", file.width() - 1),
                        "give 0 or 1, and then 24 coordinates");
        if (queries.size() == most_table_rows)
            file.refuse("there are too many queries", fmt::format("the limit is {}", most_table_rows));
        collide::Features& query = queries.emplace_back();
        query.edges = kind == 1U;
        for (std::size_t k = 0; k < coordinates_in_query; ++k)
            (k < 12 ? query.from : query.to)[k / 3 % 4][k % 3] = file.number(2 + k, "a coordinate", Quantity::length);
    }
    if (queries.empty()) throw BadInput({path.string()}, "the file holds no queries", "start each line with vf or ee");
    return queries;
}

}  // namespace talus
