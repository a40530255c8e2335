// The named columns of dumps and CSV files.
#include <fmt/core.h>

#include <cctype>
#include <numbers>

#include "sim/io/particle_formats.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

struct Spelling {
    std::string_view names;  // plain, with a space at each end; the earlier wins where a file has several
    std::string_view units;
};

constexpr std::string_view metres = " m ";
constexpr std::string_view speed = " ms ms1 ";
constexpr std::string_view rate = " rads rads1 1s ";

// By Columns::Quantity.
constexpr std::array<Spelling, Columns::quantities> spellings{{
    {" x xu xs xsu points0 posx positionx ", metres},
    {" y yu ys ysu points1 posy positiony ", metres},
    {" z zu zs zsu points2 posz positionz ", metres},
    {" vx velocity0 velocityx velx v0 ", speed},
    {" vy velocity1 velocityy vely v1 ", speed},
    {" vz velocity2 velocityz velz v2 ", speed},
    {" wx omegax spin0 spinx omega0 ", rate},
    {" wy omegay spin1 spiny omega1 ", rate},
    {" wz omegaz spin2 spinz omega2 ", rate},
    {" radius r rad radii ", metres},
    {" diameter d diam ", metres},
    {" density rho ", " kgm3 kgm "},
    {" mass ", " kg "},
    {" type ", "  "},
}};

std::size_t find_in(std::string_view list, const std::string& word) { return list.find(" " + word + " "); }

}  // namespace

std::string plain_column_name(std::string_view name) {
    std::string plain = lower_case(name);
    std::erase_if(plain, [](unsigned char letter) { return std::isalnum(letter) == 0; });
    return plain;
}

Columns::Columns(std::span<const std::string_view> names) : names_(names.begin(), names.end()) {
    std::array<std::size_t, quantities> rank{};
    for (std::size_t place = 0; place < names.size(); ++place) {
        const std::size_t bracket = std::min(names[place].find_first_of("(["), names[place].size());
        const std::string name = plain_column_name(names[place].substr(0, bracket));
        const std::string_view unit = names[place].substr(bracket);
        for (std::size_t quantity = 0; quantity < quantities; ++quantity) {
            const std::size_t found = find_in(spellings[quantity].names, name);
            if (found == std::string_view::npos || (place_[quantity] && found > rank[quantity])) continue;
            if (place_[quantity] && found == rank[quantity]) {
                fault_ = fmt::format("there are two columns named {}", in_quotes(names[place]));
                remedy_ = "remove or rename one";
            }
            const bool micro =
                unit.find('\xb5') != std::string_view::npos || unit.find("\xce\xbc") != std::string_view::npos;
            if (!unit.empty() &&
                (micro || find_in(spellings[quantity].units, plain_column_name(unit)) == std::string_view::npos)) {
                fault_ = fmt::format("the column {} is not in SI units", in_quotes(names[place]));
                remedy_ = "convert it to metres, seconds, kilograms and radians";
            }
            place_[quantity] = place;
            rank[quantity] = found;
            if (quantity <= z) scaled_[quantity] = name.size() <= 3 && name.find('s') == 1;
        }
    }
}

void Columns::check(const Lines& lines) const {
    if (!fault_.empty()) lines.refuse(fault_, remedy_);
    if (!has_position()) lines.refuse("there are no x, y and z columns", "write the file again with them");
    if (!has(radius) && !has(diameter))
        lines.refuse("there is no radius or diameter column", "write the file again with one");
}

Sphere Columns::read(std::span<const std::string_view> cells, const Lines& lines) const {
    if (cells.size() != names_.size()) {
        lines.refuse(fmt::format("the row has {} values, and the header names {}", cells.size(), names_.size()),
                     cells.size() < names_.size()
                         ? "complete it; the file may be cut off"
                         : "remove the extra ones; with commas between values, write decimals with a point");
    }
    const auto value = [&](std::size_t quantity) {
        const auto place = place_[quantity];
        return place ? lines.number_in(cells[*place], names_[*place]) : 0.0;
    };
    Sphere sphere;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        sphere.position[axis] = value(x + axis);
        sphere.velocity[axis] = value(vx + axis);
        sphere.spin[axis] = value(wx + axis);
    }
    sphere.radius = checked_radius(has(radius) ? value(radius) : value(diameter) / 2, lines);
    const double volume = 4 * std::numbers::pi / 3 * std::pow(sphere.radius, 3);
    if (has(density) || has(mass))
        sphere.density = checked_density(has(density) ? value(density) : value(mass) / volume, lines);
    if (const auto place = place_[type]) {
        sphere.type =
            static_cast<std::int32_t>(std::min<std::int64_t>(lines.integer_in(cells[*place], "type"), INT32_MAX));
    }
    return sphere;
}

}  // namespace talus
