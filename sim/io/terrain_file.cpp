#include "sim/io/terrain_file.hpp"

#include <fmt/core.h>

#include <map>

#include "sim/core/words.hpp"
#include "sim/io/lines.hpp"

namespace talus {
namespace {

constexpr double most_elevations = 1e8;
constexpr std::size_t longest_grid_row = std::size_t{1} << 22U;
constexpr auto grid_keywords = std::to_array<std::string_view>(
    {"ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodata_value"});
constexpr const char* grid_remedy =
    "export it as an ESRI ASCII grid, whose header has ncols, nrows, xllcorner, yllcorner and cellsize";

using GridHeader = std::map<std::string, double, std::less<>>;

// GIS programs write the decimal sign of their user's language.
std::optional<double> grid_number(std::string_view word) {
    std::string plain(word);
    std::ranges::replace(plain, ',', '.');
    return parse_number(plain);
}

// Ends on the first row.
GridHeader read_grid_header(Lines& lines) {
    GridHeader header;
    std::vector<std::string_view> words;
    while (lines.next()) {
        split_words(lines.text(), words);
        if (words.empty()) continue;
        if (grid_number(words[0]) || (!header.empty() && std::isalpha(static_cast<unsigned char>(words[0][0])) == 0))
            break;
        const std::string keyword = lower_case(words[0]);
        if (std::ranges::count(grid_keywords, keyword) == 0) {
            if (header.empty() && lines.number() < 10) continue;
            lines.refuse(fmt::format("{} is no keyword of an elevation grid", in_quotes(words[0])), grid_remedy);
        }
        const std::optional<double> value = words.size() == 2 ? grid_number(words[1]) : std::nullopt;
        if (!value || (keyword != "nodata_value" && !(std::abs(*value) < 1e15)))
            lines.refuse(keyword + " is not followed by one number", grid_remedy);
        if (!header.try_emplace(keyword, *value).second) lines.refuse(keyword + " comes twice", "remove one");
    }
    return header;
}

ElevationGrid empty_terrain(const GridHeader& header, const Lines& lines) {
    const auto first_of = [&](const std::string& usual, const std::string& other) {
        if (header.contains(usual)) return header.at(usual);
        if (!header.contains(other)) lines.refuse("the header has no " + usual, grid_remedy);
        return header.at(other);
    };
    const std::array counts{first_of("ncols", ""), first_of("nrows", "")};
    if (counts[0] * counts[1] > most_elevations)
        lines.refuse(
            fmt::format("the grid has {:.3g} cells, and the limit is {:g}", counts[0] * counts[1], most_elevations),
            "clip it to the site");
    ElevationGrid terrain;
    for (std::size_t axis = 0; axis < 2; ++axis) {
        const std::string name(1, "xy"[axis]);
        if (counts[axis] < 1 || counts[axis] != std::floor(counts[axis]))
            lines.refuse("ncols or nrows is not a whole number above 0", grid_remedy);
        terrain.cells[axis] = std::llround(counts[axis]);
        terrain.cell[axis] = first_of("cellsize", "d" + name);
        if (!(terrain.cell[axis] > 1e-12)) lines.refuse("cellsize is not above 0", grid_remedy);
        terrain.corner[axis] = first_of(name + "llcorner", name + "llcenter") -
                               (header.contains(name + "llcorner") ? 0 : terrain.cell[axis] / 2);
    }
    return terrain;
}

void check_is_projected(const ElevationGrid& terrain, const std::filesystem::path& path) {
    Box relief = Box::none();
    for (const double height : terrain.heights) {
        if (!std::isnan(height)) relief.include({0, 0, height});
    }
    if (relief.is_none())
        throw BadInput({path.string()}, "no cell of the grid has data", "check NODATA_value, and where it was clipped");
    const double width = std::max(terrain.cell[0] * static_cast<double>(terrain.cells[0]),
                                  terrain.cell[1] * static_cast<double>(terrain.cells[1]));
    if (std::abs(terrain.corner[0]) <= 360 && std::abs(terrain.corner[1]) <= 90 && relief.size()[2] > 20 * width)
        throw BadInput({path.string()},
                       fmt::format("the grid is {:.3g} wide and its heights span {:.3g}, so it seems to be in degrees",
                                   width, relief.size()[2]),
                       "project it to metres, such as UTM, and check NODATA_value");
}

}  // namespace

ElevationGrid read_terrain(const std::filesystem::path& path) {
    Lines lines(path, longest_grid_row);
    const GridHeader header = read_grid_header(lines);
    ElevationGrid terrain = empty_terrain(header, lines);
    const double no_data = header.contains("nodata_value") ? header.at("nodata_value") : -9999;
    const auto count = static_cast<std::size_t>(terrain.cells[0] * terrain.cells[1]);
    const auto refuse_count = [&](std::string_view found) {
        lines.refuse(fmt::format("the header promises {} rows of {} heights, and there are {}", terrain.cells[1],
                                 terrain.cells[0], found),
                     "check ncols and nrows, or export it again");
    };
    std::vector<std::string_view> words;
    do {
        split_words(lines.text(), words);
        for (const std::string_view word : words) {
            const std::optional<double> height = grid_number(word);
            // The lowest number of single precision is written with more digits or fewer.
            const bool is_missing =
                height && (std::isnan(*height) || *height == no_data || (*height < -1e38 && no_data < -1e38));
            if (!is_missing && !(height && std::abs(*height) < 1e9))
                lines.refuse(fmt::format("a height is {}", in_quotes(word)),
                             "give numbers parted by spaces, and NODATA_value where there is none");
            if (terrain.heights.size() == count) refuse_count("more");
            terrain.heights.push_back(is_missing ? NAN : height.value_or(0));
        }
    } while (lines.next());
    if (terrain.heights.size() < count) refuse_count(fmt::format("only {} heights", terrain.heights.size()));
    // The file's rows run from north to south.
    std::ranges::reverse(terrain.heights);
    for (auto row = terrain.heights.begin(); row != terrain.heights.end(); row += terrain.cells[0])
        std::reverse(row, row + terrain.cells[0]);
    check_is_projected(terrain, path);
    return terrain;
}

}  // namespace talus
