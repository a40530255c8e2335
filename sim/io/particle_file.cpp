#include "sim/io/particle_file.hpp"

#include <fstream>

#include "sim/core/words.hpp"
#include "sim/io/particle_formats.hpp"
#include "sim/io/tables/layout.hpp"
#include "sim/io/vtu.hpp"

namespace talus {
namespace {

ParticleFile read_particle_vtu(const std::filesystem::path& path) {
    const Frame frame = read_vtu(path);
    if (frame.corners > 1)
        throw BadInput({path.string()}, "this frame holds no spheres", "give one whose name starts with grain");
    ParticleFile file{"VTU frame", spheres_of(frame), {}, frame.find(FieldId::material) != nullptr, frame.kind};
    for (Sphere& sphere : file.spheres) sphere.type = sphere.material;
    return file;
}

bool starts_like_xml(const std::filesystem::path& path) {
    std::string start(64, ' ');
    std::ifstream(path, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
    return start.find("<?xml") != std::string::npos || start.find("<VTKFile") != std::string::npos;
}

ParticleFile read_any(const std::filesystem::path& path) {
    if (starts_like_xml(path)) return read_particle_vtu(path);
    Lines lines(path);
    std::vector<std::string_view> words;
    bool has_atoms_section = false;
    for (std::size_t seen = 0; seen < most_lines_before_header && lines.next(); ++seen) {
        const std::string line = lower_case(lines.text());
        split_words(line, words);
        if (line.starts_with("item:")) return read_lammps_dump(path);
        if (words.size() == 2 && words[1] == "atoms" && parse_number(words[0])) return read_lammps_data(path);
        has_atoms_section = has_atoms_section || (!words.empty() && (words.back() == "xhi" || line == "atoms"));
    }
    return has_atoms_section || lower_case(path.extension().string()) == ".data" ? read_lammps_data(path)
                                                                                 : read_particle_csv(path);
}

}  // namespace

ParticleFile read_particle_file(const std::filesystem::path& path) {
    ParticleFile file = read_any(path);
    if (file.spheres.empty()) throw BadInput({path.string()}, "the file holds no spheres", "check that it is whole");
    Box tight = Box::none();
    for (const Sphere& sphere : file.spheres) tight.include(sphere.position, sphere.radius);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (file.box.max[axis] > file.box.min[axis]) continue;
        file.box.min[axis] = tight.min[axis];
        file.box.max[axis] = tight.max[axis];
    }
    return file;
}

}  // namespace talus
