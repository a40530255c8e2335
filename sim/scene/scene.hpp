// The checked description of a scene. It names its spheres' sources and does not hold what they give.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/bad_input.hpp"
#include "sim/frame.hpp"
#include "sim/geometry.hpp"
#include "sim/scene/limits.hpp"

namespace talus {

inline constexpr int scene_format = 1;

enum class Mode { automatic, hybrid, device, host };
inline constexpr std::array<std::string_view, 4> mode_names{"auto", "hybrid", "device", "host"};

enum class ContactModel { hertz_mindlin, linear };
inline constexpr std::array<std::string_view, 2> contact_model_names{"hertz-mindlin", "linear"};

struct Material {
    std::string name;
    std::optional<double> density;
    std::optional<double> young;  // given unless the material is rigid or the model is linear
    double poisson = 0.3;
    double restitution = 0.5;
    double friction = 0.5;
    bool rigid = false;
    Origin origin;
};

struct Sphere {
    Vec3 position{};
    Vec3 velocity{};
    Vec3 spin{};
    double radius = 0;
    double density = 0;     // 0 where its source gives none
    std::int32_t type = 0;  // in its file; 0 where that has none
    std::uint16_t material = 0;
    bool fixed = false;
};

struct ListedSpheres {
    std::vector<Sphere> spheres;
};

struct SpheresFromFile {
    std::filesystem::path path;
    std::vector<std::int64_t> types;  // empty: all
    std::array<std::int64_t, 3> replicate{1, 1, 1};
};

struct FilledSpheres {
    Box region;
    double radius_min = 0;
    double radius_max = 0;
    std::int64_t count = 0;
    std::int64_t seed = 1;
    Vec3 velocity{};
};

struct ParticleGroup {
    std::size_t material = 0;
    bool fixed = false;
    std::variant<ListedSpheres, SpheresFromFile, FilledSpheres> source;
    Origin origin;
};

// Solid behind the normal, which has unit length.
struct Plane {
    Vec3 point{};
    Vec3 normal{};
};

// A box with thin faces, open at the top.
struct Tank {
    Box box;
};

struct Wall {
    std::string name;
    std::size_t material = 0;
    std::variant<Plane, Tank> shape;
    std::optional<double> until;
    Origin origin;
};

struct Scene {
    Origin origin;
    World world;

    struct Time {
        std::optional<double> end;
        std::optional<double> step;
        std::optional<double> record_every;
        Origin step_origin;
    } time;

    struct Contact {
        ContactModel model = ContactModel::hertz_mindlin;
        std::optional<double> stiffness;  // given for the linear model
        std::optional<double> large_radius;
        std::optional<double> skin;
        Origin skin_origin;
    } contact;

    Mode mode = Mode::automatic;
    std::vector<FieldId> recorded_fields{FieldId::velocity, FieldId::spin, FieldId::material, FieldId::fixed,
                                         FieldId::large};
    std::vector<Material> materials;  // in the order of the file
    std::vector<ParticleGroup> particles;
    std::vector<Wall> walls;
};

// In single precision, as the solver holds radii, so that a sphere read back from a frame keeps its class.
inline bool is_large(double radius, double large_radius) {
    return static_cast<float>(radius) > static_cast<float>(large_radius);
}

// A tank has no faces along a periodic axis that it spans.
inline bool spans_period(const World& world, const Tank& tank, std::size_t axis) {
    return world.periodic[axis] && tank.box.size()[axis] >= world.box.size()[axis] * (1 - 1e-9);
}

}  // namespace talus
