// The shapes of a scene's parts as they are written in its file, and how moving, turning and sizing rewrites them.
#pragma once

#include <filesystem>
#include <map>

#include "app/editing/toml_file.hpp"
#include "sim/core/pose.hpp"

namespace talus {

// Reads each mesh file once, and again if it changes.
class MeshBounds {
public:
    // In its own units. None if it cannot be read.
    Box of(const std::filesystem::path& scene_file, const std::string& name);

private:
    std::map<std::filesystem::path, std::pair<std::filesystem::file_time_type, Box>> known_;
};

struct Figure {
    // A box lies along the axes. A cylinder's axis and a plane's normal are their own z. A posed shape has a position.
    enum class Kind { box, cylinder, plane, ball, posed, sheet, point };

    Kind kind;
    KeyPath table;  // that has its keys
    Pose pose;
    Box local;             // its bounds before the pose
    std::string key = {};  // of its one point, if it has just one
    bool turns = false;
    bool sizes = false;

    Vec3 centre() const { return pose(local.centre()); }
    Box bounds() const;
    // The ends of its lines.
    std::vector<std::array<Vec3, 2>> outline() const;
    // Whether its bounds are in the ray's way.
    bool is_hit_by(const Ray& ray) const;
};

// That of [world], or a metre's cube while that is not valid.
Box world_in(const TomlFile& scene);
// None if it is missing or wrong.
Rotation orientation_at(const TomlFile& scene, const KeyPath& path);
// Nothing for a part that has no place, such as a material.
std::optional<Figure> figure_of(const TomlFile& scene, const KeyPath& part, const std::filesystem::path& file,
                                MeshBounds& meshes);

// Lengths are rounded to a millionth of the world, or finer.
double resolution_in(const TomlFile& scene);

// These take the figure as it is in the scene.
void move_figure(TomlFile& scene, const Figure& figure, const Vec3& by);
// About its centre.
void turn_figure(TomlFile& scene, const Figure& figure, const Rotation& by);
// Moves one face of its bounds outwards. A shape that keeps its proportions grows about its centre.
void size_figure(TomlFile& scene, const Figure& figure, std::size_t axis, bool is_upper, double by);

}  // namespace talus
