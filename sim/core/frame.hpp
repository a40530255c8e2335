// The things of one kind at one moment: particles, the triangles of walls, or contacts. Every solver shows its state
// this way, so that recording, export and drawing need no case for each solver.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/vectors.hpp"

namespace talus {

// A quantity that particles can have.
struct FieldKind {
    std::string_view name;
    std::string_view unit;
    std::array<std::string_view, 3> columns;  // in a CSV; the first alone for a scalar
    bool whole;                               // its values are integers

    std::size_t components() const { return columns[1].empty() ? 1 : 3; }
};

// In the order of a CSV's columns.
inline constexpr auto field_kinds = std::to_array<FieldKind>({
    {"velocity", "m/s", {"vx", "vy", "vz"}, false},
    {"spin", "rad/s", {"wx", "wy", "wz"}, false},
    {"radius", "m", {"radius"}, false},
    {"material", "", {"material"}, true},
    {"fixed", "", {"fixed"}, true},
    {"large", "", {"large"}, true},
    {"force", "N", {"fx", "fy", "fz"}, false},
    {"torque", "N m", {"tx", "ty", "tz"}, false},
    {"mass", "kg", {"mass"}, false},
    {"entry_time", "s", {"entry_time"}, false},
    {"temperature", "K", {"temperature"}, false},
    {"porosity", "", {"porosity"}, false},
    {"fracture_energy", "J/kg", {"fracture_energy"}, false},
    {"pressure", "Pa", {"pressure"}, false},
    {"wear", "J/m^2", {"wear"}, false},
    {"impact_wear", "J/m^2", {"impact_wear"}, false},
    {"contacts", "", {"contacts"}, false},  // asks for a frame of them
    {"bonds", "", {"bonds"}, false},        // likewise
    {"wall", "", {"wall"}, true},
    {"turn", "rad", {"turn_x", "turn_y", "turn_z"}, false},  // a body's orientation, as a rotation vector
    {"asleep", "", {"asleep"}, true},
    {"stress", "Pa", {"stress"}, false},  // von Mises' equivalent, or the greatest tension in a bond
    {"plastic_strain", "", {"plastic_strain"}, false},
    {"density", "kg/m^3", {"density"}, false},
    {"normal_stress", "Pa", {"stress_xx", "stress_yy", "stress_zz"}, false},
    {"shear_stress", "Pa", {"stress_xy", "stress_xz", "stress_yz"}, false},
    // No frame has these attributes.
    {"temperature_remainder", "K", {"temperature_remainder"}, false},
    {"peak_energy", "J/kg", {"peak_energy"}, false},
    {"broken", "", {"broken"}, true},
});

// Indices into field_kinds.
enum class FieldId : std::size_t {
    velocity,
    spin,
    radius,
    material,
    fixed,
    large,
    force,
    torque,
    mass,
    entry_time,
    temperature,
    porosity,
    fracture_energy,
    pressure,
    wear,
    impact_wear,
    contacts,
    bonds,
    wall,
    turn,
    asleep,
    stress,
    plastic_strain,
    density,
    normal_stress,
    shear_stress,
    temperature_remainder,
    peak_energy,
    broken
};

// The others are of triangles and of contacts, but fluids and continua have a pressure too.
constexpr bool is_of_particles(FieldId id) { return id < FieldId::pressure; }

constexpr const FieldKind& kind_of(FieldId id) { return field_kinds.at(static_cast<std::size_t>(id)); }

// Those that a user can ask for.
inline std::vector<std::string_view> field_names() {
    std::vector<std::string_view> names(field_kinds.size());
    std::ranges::transform(field_kinds, names.begin(), &FieldKind::name);
    names.resize(static_cast<std::size_t>(FieldId::wall));  // the frames that have the rest always have them
    return names;
}

struct Field {
    FieldId id;
    std::vector<float> values;  // particle by particle
};

// Of a row in a frame of that kind.
constexpr unsigned corners_of(std::string_view kind) {
    if (kind == "grid") return 8;
    return kind == "wall" || kind == "surface" ? 3 : kind == "contact" || kind == "bond" ? 2 : 1;
}

struct Frame {
    std::string kind;
    std::int64_t step = 0;
    double time = 0;
    std::vector<std::uint32_t> ids;  // ascending, unless the request says otherwise
    std::vector<Vec3> positions;
    std::vector<Field> fields;  // in the order of field_kinds
    // A particle is one position. A line has two corners, a triangle three and a grid's cell eight, which `cells` names
    // among the positions. Ids and fields belong to the whole of each.
    unsigned corners = 1;
    std::vector<std::uint32_t> cells = {};
    std::vector<std::uint32_t> partners = {};  // of contacts: the other sphere's id, or UINT32_MAX for a wall
    std::vector<std::array<std::uint32_t, 3>> triangles = {};  // of a cloth, between its particles
    std::optional<Box> world = std::nullopt;                   // at that moment, where it deforms

    // Of a grid's cell.
    Vec3 centre_of(std::size_t row) const { return (positions[cells[8 * row]] + positions[cells[8 * row + 7]]) * 0.5; }

    // Whether its rows are things of their own. Others show walls, contacts, or the parts of bodies.
    bool is_of_matter() const { return corners == 1 && kind != "member"; }

    // Whether each of several ranks has a part of it. Otherwise the first has all.
    bool is_split() const { return corners < 3 && kind != "cloth"; }

    // Null if the frame does not have it.
    const float* find(FieldId id) const {
        const auto found = std::ranges::find(fields, id, &Field::id);
        return found == fields.end() ? nullptr : found->values.data();
    }

    // One particle's value of a field of three components; zero if the frame does not have it.
    Vec3 vector(FieldId id, std::size_t i) const {
        const float* values = find(id);
        return values == nullptr ? Vec3{} : Vec3{values[3 * i], values[3 * i + 1], values[3 * i + 2]};
    }
};

// The places of distinct ids, by rising id.
std::vector<std::uint32_t> order_of(std::span<const std::uint32_t> ids);
// The other way round: for each id, how many are lower.
std::vector<std::uint32_t> ranks_by_id(std::span<const std::uint32_t> ids);
// For a frame of particles.
void order_by_id(Frame& frame);

// Which part of the state a frame is to hold. It always has the radius.
struct FrameRequest {
    std::vector<FieldId> fields{FieldId::velocity, FieldId::spin};
    std::uint32_t first_id = 0;
    std::uint32_t end_id = UINT32_MAX;
    bool by_id = true;     // the solver's own order is quicker to take
    bool members = false;  // whether the spheres of clumps are among the grains
    bool grid = false;     // whether the scene's coarse-grained fields are among the frames
    bool smoothed = true;  // whether points of solids have the stresses that the grid feels, or their own
};

// With those of the fields that spheres have.
Frame empty_grain_frame(const FrameRequest& request);

}  // namespace talus
