// A state as a LAMMPS text dump, or as a data file of atom style sphere. Both are in SI units.
#include <fmt/format.h>

#include <numbers>
#include <ostream>

#include "sim/engine/recording/state_writers.hpp"
#include "sim/scene/scene.hpp"

namespace talus {
namespace {

// What a header says of the rows that follow it.
struct AtomSurvey {
    std::size_t count = 0;
    std::size_t types = 1;
    World world{Box::none()};
};

// LAMMPS counts types and ids from 1.
std::size_t atom_type(const Frame& frame, std::size_t row) {
    const float* materials = frame.find(FieldId::material);
    return materials == nullptr ? 1 : 1 + static_cast<std::size_t>(std::clamp(materials[row], 0.0F, 65535.0F));
}

std::uint64_t atom_id(const Frame& frame, std::size_t row) { return std::uint64_t{frame.ids[row]} + 1; }

// The box is the world's, but LAMMPS drops an atom on or beyond a face that does not repeat.
AtomSurvey survey_atoms(const StateRows& rows) {
    AtomSurvey survey;
    if (rows.scene != nullptr) {
        survey.world = rows.scene->world;
        survey.types = std::max<std::size_t>(rows.scene->materials.size(), 1);
    }
    Box& box = survey.world.box = rows.head.world.value_or(survey.world.box);
    for_each_state_row(rows, [&](const Frame& frame, std::size_t row) {
        ++survey.count;
        survey.types = std::max(survey.types, atom_type(frame, row));
        const double radius = frame.find(FieldId::radius)[row];
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double at = frame.positions[row][axis];
            if (survey.world.periodic[axis]) continue;
            if (at <= box.min[axis]) box.min[axis] = at - radius;
            if (at >= box.max[axis]) box.max[axis] = at + radius;
        }
    });
    if (box.is_none()) box = {{}, {1, 1, 1}};
    return survey;
}

std::string_view dump_column(FieldId id, std::size_t component) {
    constexpr std::array spins{"omegax", "omegay", "omegaz"};
    constexpr std::array torques{"tqx", "tqy", "tqz"};
    if (id == FieldId::spin) return spins.at(component);
    return id == FieldId::torque ? torques.at(component) : kind_of(id).columns.at(component);
}

// For a frame that does not tell the materials apart: the density that all the scene's spheres have, if they do.
std::optional<double> density_of_all_spheres(const Scene& scene) {
    std::vector<std::optional<double>> densities;
    for (const ParticleGroup& group : scene.particles) {
        const auto* saved = std::get_if<SpheresFromCheckpoint>(&group.source);
        const bool has_several = saved != nullptr && saved->keeps_materials && scene.materials.size() > 1;
        densities.push_back(has_several ? std::nullopt : scene.materials[group.material].density);
    }
    for (const Feed& feed : scene.feeds) densities.push_back(scene.materials[feed.material].density);
    const bool same = !densities.empty() && std::ranges::count(densities, densities[0]) == std::ssize(densities);
    return same ? densities[0] : std::nullopt;
}

class AtomDensities {
public:
    explicit AtomDensities(const Scene* scene)
        : scene_(scene), of_all_(scene != nullptr ? density_of_all_spheres(*scene) : std::nullopt) {}

    double operator()(const Frame& frame, std::size_t row) const {
        const std::size_t material = atom_type(frame, row) - 1;
        const bool is_named =
            scene_ != nullptr && frame.find(FieldId::material) != nullptr && material < scene_->materials.size();
        if (const std::optional<double> given = is_named ? scene_->materials[material].density : of_all_) return *given;
        const float* mass = frame.find(FieldId::mass);
        const float* fixed = frame.find(FieldId::fixed);
        if (mass != nullptr && mass[row] > 0)
            return mass[row] / (4 * std::numbers::pi / 3 * std::pow(double{frame.find(FieldId::radius)[row]}, 3));
        // A fixed sphere needs none, and the format asks for a positive one.
        if (mass != nullptr || (fixed != nullptr && fixed[row] != 0)) return 1;
        throw BadInput({"--out"}, "a LAMMPS data file needs densities, and the recording does not tell them",
                       "record the field mass too, or write a .dump");
    }

private:
    const Scene* scene_;
    std::optional<double> of_all_;
};

// With the digits of the single precision that frames hold.
std::array<float, 3> floats_of(const Frame& frame, FieldId id, std::size_t row) {
    const Vec3 value = frame.vector(id, row);
    return {static_cast<float>(value[0]), static_cast<float>(value[1]), static_cast<float>(value[2])};
}

}  // namespace

void write_lammps_dump(std::ostream& out, const StateRows& rows) {
    const auto [count, types, world] = survey_atoms(rows);
    // The spheres of a body share its id, as the atoms of a molecule do.
    const bool members = rows.head.kind == "member";
    out << fmt::format("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS", rows.head.step, count);
    for (const bool periodic : world.periodic) out << (periodic ? " pp" : " ff");
    for (std::size_t axis = 0; axis < 3; ++axis)
        out << fmt::format("\n{:+} {:+}", world.box.min[axis], world.box.max[axis]);
    out << "\nITEM: ATOMS id type x y z" << (members ? " mol" : "");
    for (const Field& field : rows.head.fields) {
        for (std::size_t k = 0; k < kind_of(field.id).components() && field.id != FieldId::material; ++k)
            out << ' ' << dump_column(field.id, k);
    }
    out << '\n';
    std::uint64_t written = 0;
    for_each_state_row(rows, [&](const Frame& frame, std::size_t row) {
        std::string line = fmt::format("{} {} {}", members ? ++written : atom_id(frame, row), atom_type(frame, row),
                                       fmt::join(frame.positions[row], " "));
        if (members) line += fmt::format(" {}", atom_id(frame, row));
        for (const Field& field : frame.fields) {
            const std::size_t components = kind_of(field.id).components();
            if (field.id == FieldId::material) continue;
            line += fmt::format(" {}", fmt::join(std::span(field.values).subspan(row * components, components), " "));
        }
        out << line << '\n';
    });
}

void write_lammps_data(std::ostream& out, const StateRows& rows) {
    const AtomDensities density(rows.scene);
    for (std::size_t row = 0; row < rows.head.ids.size(); ++row) density(rows.head, row);
    const AtomSurvey survey = survey_atoms(rows);
    out << fmt::format("LAMMPS data file {}, timestep = {}, units = si\n\n{} atoms\n{} atom types\n\n",
                       written_by_talus, rows.head.step, survey.count, survey.types);
    for (std::size_t axis = 0; axis < 3; ++axis)
        out << fmt::format("{0} {1} {2}lo {2}hi\n", survey.world.box.min[axis], survey.world.box.max[axis],
                           axis_names[axis]);
    if (survey.count > 0) out << "\nAtoms # sphere\n\n";
    for_each_state_row(rows, [&](const Frame& frame, std::size_t row) {
        out << fmt::format("{} {} {} {} {}\n", atom_id(frame, row), atom_type(frame, row),
                           2 * frame.find(FieldId::radius)[row], density(frame, row),
                           fmt::join(frame.positions[row], " "));
    });
    const auto is_motion = [](const Field& field) { return field.id <= FieldId::spin; };
    if (std::ranges::none_of(rows.head.fields, is_motion)) return;
    if (survey.count > 0) out << "\nVelocities\n\n";
    for_each_state_row(rows, [&](const Frame& frame, std::size_t row) {
        out << fmt::format("{} {} {}\n", atom_id(frame, row), fmt::join(floats_of(frame, FieldId::velocity, row), " "),
                           fmt::join(floats_of(frame, FieldId::spin, row), " "));
    });
}

}  // namespace talus
