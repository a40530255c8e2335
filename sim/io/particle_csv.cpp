// Tables of spheres: a header of column names, then a row each.
#include "sim/io/particle_formats.hpp"
#include "sim/io/tables/columns.hpp"
#include "sim/io/tables/kind_column.hpp"

namespace talus {

ParticleFile read_particle_csv(const std::filesystem::path& path) {
    enum Place : std::size_t {
        position = 0,
        velocity = 3,
        spin = 6,
        size = 9,
        density = 11,
        mass,
        type,
        fixed,
        temperature
    };
    TableForm form{{}, {}, "give a CSV a header such as x,y,z,radius"};
    form.add_position()
        .add_velocity()
        .add_vector("w", Quantity::spin,
                    "w | omega spin angularvelocity angvel velocityrotational rotationalvelocity ω@",
                    WantedColumn::optional)
        .add_size()
        .add({"density", Quantity::density, "density | rho ρ", WantedColumn::spare})
        .add({"mass", Quantity::mass, "mass", WantedColumn::spare})
        .add({"type", Quantity::none, "type", WantedColumn::spare})
        .add({"fixed", Quantity::none, "fixed", WantedColumn::spare});
    CsvFile csv(path, form.known());
    if (csv.headings().empty()) {
        throw BadInput({path.string()},
                       "this is no particle file that talus knows: no line names the columns x, y and z",
                       form.remedy + ", or use a LAMMPS data or dump file, or a VTU frame");
    }
    KindColumn kinds(csv, "grain");
    // In talus's own files the material is a number, as it is in a frame.
    for (std::size_t column = 0; column < csv.width() && kinds.is_there(); ++column) {
        if (csv.headings()[column].text == "material" && csv.holds_numbers(column))
            form.columns[type].names = "type | material";
    }
    // Another program's temperature may be on any scale.
    const bool has_temperature = kinds.is_there() && std::ranges::any_of(csv.headings(), [](const auto& each) {
                                     return each.text == "temperature";
                                 });
    if (has_temperature) form.add({"temperature", Quantity::none, "temperature", WantedColumn::spare});
    ColumnMap columns(form, csv);
    columns.check_has_size(size);
    ParticleFile file{"CSV", {}, {}, columns.has(type)};
    while (csv.next()) {
        if (kinds.leaves_out_row()) continue;
        Sphere& sphere = file.spheres.emplace_back();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            sphere.position[axis] = columns.value(position + axis);
            sphere.velocity[axis] = columns.value(velocity + axis);
            sphere.spin[axis] = columns.value(spin + axis);
        }
        sphere.radius = checked_radius(columns.radius(size), csv);
        sphere.density = columns.has(density) ? checked_density(columns.value(density), csv)
                                              : density_from_mass(columns.value(mass), sphere.radius, csv);
        if (file.has_types) sphere.type = checked_type(columns.value(type), csv);
        sphere.fixed = columns.value(fixed) != 0;
        if (has_temperature) sphere.temperature = static_cast<float>(std::clamp(columns.value(temperature), 0.0, 1e30));
        if (file.spheres.size() % (1U << 20U) == 0)
            check_sphere_count(static_cast<double>(file.spheres.size()), csv.origin());
    }
    if (file.spheres.empty()) kinds.check_none_left_out();
    if (!kinds.left_out().empty())
        file.notes.push_back(fmt::format("{}: only the rows of the kind grain are spheres; the others are {}",
                                         path.string(), kinds.left_out()));
    return file;
}

}  // namespace talus
