#include "sim/io/lammps_styles.hpp"

#include <algorithm>

#include "sim/core/words.hpp"

namespace talus {
namespace {

// The columns that a style adds to a hybrid's id, type, x, y and z, by a letter each: molecule, charge, the three of a
// dipole, and diameter and density. Those that an earlier style has added come only once.
constexpr auto hybrid_columns = std::to_array<std::array<std::string_view, 2>>({
    {"sphere", "DR"},
    {"granular", "DR"},
    {"bpm/sphere", "mDR"},
    {"atomic", ""},
    {"bond", "m"},
    {"angle", "m"},
    {"molecular", "m"},
    {"charge", "q"},
    {"full", "mq"},
    {"dipole", "qxyz"},
});

constexpr std::array<std::string_view, 28> sizeless_styles{
    "amoeba", "angle",    "apip",      "atomic", "body",         "bond", "charge",   "dielectric", "dipole", "dpd",
    "edpd",   "electron", "ellipsoid", "full",   "line",         "mdpd", "meso",     "molecular",  "oxdna",  "peri",
    "rheo",   "smd",      "sph",       "spin",   "superquadric", "tdpd", "template", "tri"};

// Without the ending of an accelerated variant.
std::string_view plain_style(std::string_view word) { return word.substr(0, word.find("/kk")); }

AtomStyle hybrid_style(std::span<const std::string_view> parts, const Lines& lines) {
    if (parts.empty()) {
        lines.refuse("the atom style 'hybrid' does not say which columns follow x, y and z",
                     "add the styles of its atom_style command to this line, as in 'Atoms # hybrid sphere bond'");
    }
    std::string added;
    for (const std::string_view part : parts) {
        const auto* const style =
            std::ranges::find_if(hybrid_columns, [&](const auto& each) { return each[0] == plain_style(part); });
        if (style == hybrid_columns.end())
            lines.refuse("the atom style 'hybrid' is not read with " + in_quotes(part), "write a dump with radius");
        for (const char column : (*style)[1]) added.append(added.find(column) == std::string::npos ? 1 : 0, column);
    }
    if (added.find('D') == std::string::npos)
        lines.refuse("the atom style 'hybrid' has no diameters without sphere", "use atom_style sphere");
    return {"hybrid", 1, 5 + added.find('D'), 2, 5 + added.size()};
}

}  // namespace

AtomStyle atom_style_of(const Lines& lines) {
    const std::size_t hash = lines.text().find('#');
    const std::string comment = hash == std::string_view::npos ? "" : lower_case(lines.text().substr(hash + 1));
    std::vector<std::string_view> words;
    split_words(comment, words);
    if (!words.empty() && words[0] == "atom_style") words.erase(words.begin());
    // The argument of the style sphere, which says whether the radii change.
    std::erase_if(words, [](std::string_view word) { return word == "0" || word == "1"; });
    const std::string_view style = words.empty() ? "" : plain_style(words[0]);
    if (style == "hybrid") return hybrid_style(std::span(words).subspan(1), lines);
    if (style == "bpm/sphere") return {"bpm/sphere", 2, 3, 5, 8};
    if (find_word(style, sizeless_styles) || style.find('/') != std::string_view::npos)
        lines.refuse("the atom style " + in_quotes(style) + " has no diameters of spheres", "use atom_style sphere");
    return {};
}

}  // namespace talus
