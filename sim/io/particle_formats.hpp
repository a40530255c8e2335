// The readers behind read_particle_file(), and the named columns that dumps and CSV files both have.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "sim/io/lines.hpp"
#include "sim/io/particle_file.hpp"

namespace talus {

// How many lines a file may have before its header.
inline constexpr std::size_t most_lines_before_header = 200;

ParticleFile read_lammps_data(const std::filesystem::path& path);
ParticleFile read_lammps_dump(const std::filesystem::path& path);
ParticleFile read_particle_csv(const std::filesystem::path& path);

// These refuse what is not positive or is past the limits.
double checked_radius(double radius, const Lines& lines);
double checked_density(double density, const Lines& lines);

// A column's name without letter case, spaces and punctuation: "Velocity:0" is "velocity0".
std::string plain_column_name(std::string_view name);

class Columns {
public:
    enum Quantity { x, y, z, vx, vy, vz, wx, wy, wz, radius, diameter, density, mass, type, quantities };

    // Columns with other names are passed over. A unit in brackets must be the SI one.
    explicit Columns(std::span<const std::string_view> names);

    bool has(Quantity quantity) const { return place_[quantity].has_value(); }
    bool has_position() const { return has(x) && has(y) && has(z); }
    // Refuses a header without a size, or with a doubled column or another unit.
    void check(const Lines& lines) const;
    // Whether the position along an axis is a fraction of the box.
    bool is_scaled(std::size_t axis) const { return scaled_[axis]; }

    Sphere read(std::span<const std::string_view> cells, const Lines& lines) const;

private:
    std::vector<std::string> names_;
    std::array<std::optional<std::size_t>, quantities> place_;
    std::array<bool, 3> scaled_{};
    std::string fault_;
    std::string remedy_;
};

}  // namespace talus
