// The checked description of a scene. It names its spheres' sources and does not hold what they give.
// Copies share its meshes.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/core/bad_input.hpp"
#include "sim/core/frame.hpp"
#include "sim/core/limits.hpp"
#include "sim/core/world_box.hpp"
#include "sim/geometry/shape/sphere.hpp"
#include "sim/scene/air.hpp"
#include "sim/scene/body.hpp"
#include "sim/scene/cloth.hpp"
#include "sim/scene/continuum.hpp"
#include "sim/scene/fluid.hpp"
#include "sim/scene/probe.hpp"
#include "sim/scene/robot.hpp"
#include "sim/scene/sizes.hpp"
#include "sim/scene/wall.hpp"

namespace talus {

inline constexpr int scene_format = 1;

enum class Mode { automatic, hybrid, device, host };
inline constexpr std::array<std::string_view, 4> mode_names{"auto", "hybrid", "device", "host"};

// Those of kernels/solvers/dem/laws/table.h.
std::span<const std::string_view> contact_law_names();

inline constexpr double default_restitution = 0.5;
inline constexpr double default_friction = 0.5;

// That of the bridges between surfaces. It has one of the first two.
struct Liquid {
    std::optional<double> bridge_volume;
    std::optional<double> content;  // over the volume of the solid
    double surface_tension = 0.072;
    double contact_angle = 0;  // degrees
    double viscosity = 1e-3;
};

struct Plasticity {
    double unloading_ratio = 1;
    double adhesion_ratio = 0;
    double pull_off = 0;
};

// Tavares's model. Energies are in J/kg.
struct Breakage {
    double energy = 0;  // the median, of coarse grains
    double smallest_radius = 0;
    double deviation = 0.8;  // of the logarithm
    double size = 0;         // the diameter at which the median is twice as high
    double size_exponent = 1;
    double damage_constant = 5;
    double t10_limit = 0.6;
    double t10_rate = 0.03;

    double median_for(double radius) const { return energy * (1 + std::pow(size / (2 * radius), size_exponent)); }
    // Whether it has the volume of two fragments.
    bool can_break(double radius) const { return std::pow(radius / smallest_radius, 3) >= 2; }
};

// What a material, or a pair of them, states about its contacts. pair_properties() gives the values in force.
struct ContactValues {
    std::optional<double> restitution;
    std::optional<double> friction;
    std::optional<double> rolling_friction;
    std::optional<double> twisting_friction;
    std::optional<double> surface_energy;
    std::optional<Liquid> liquid;
    std::optional<Plasticity> plasticity;
};

struct Material : ContactValues {
    std::string name;
    std::optional<double> density;
    std::optional<double> young;  // given unless the material is rigid or the model is linear
    double poisson = 0.3;
    bool rigid = false;
    Origin origin;
    std::optional<double> conductivity = std::nullopt;
    std::optional<double> heat_capacity = std::nullopt;
    std::optional<double> real_young = std::nullopt;  // where `young` has been lowered
    std::optional<Breakage> breakage = std::nullopt;
};

// What is given here holds between two materials, in place of theirs.
struct MaterialPair : ContactValues {
    std::array<std::size_t, 2> materials{};  // the lower first
};

struct ListedSpheres {
    std::vector<Sphere> spheres;
};

struct SpheresFromFile {
    std::filesystem::path path;
    std::vector<std::int64_t> types;  // empty: all
    std::array<std::int64_t, 3> replicate{1, 1, 1};
};

// A kind of clump in a checkpoint, with the least and the largest radius of a sphere of its volume.
struct ClumpKind {
    std::optional<ClumpTemplate> clump;
    Sizes sizes;
};

struct SpheresFromCheckpoint {
    std::filesystem::path path;
    bool keeps_materials = true;  // by their names; otherwise all take the group's
    bool is_newest = false;       // the scene named only its folder
    bool grains_only = false;     // the scene does not want its bonds, bodies, cloths, fluids and continua
    std::vector<ClumpKind> clumps = {};
};

struct FilledSpheres {
    Region region;
    Sizes sizes;
    std::int64_t count =
        0;  // with a mass or a solid fraction, as many of the mean size as give that in the whole region
    std::int64_t seed = 1;
    Vec3 velocity{};
    std::optional<ClumpTemplate> clump = std::nullopt;  // each then has the volume of a sphere of the sizes
    std::optional<double> mass = std::nullopt;
    std::optional<double> solid_fraction = std::nullopt;
};

// Of the spheres of a fill by mass or solid fraction, if no wall takes any of its region.
inline double whole_volume_of(const FilledSpheres& fill, const Material& material, const World& world) {
    return fill.mass ? *fill.mass / material.density.value_or(0)
                     : fill.solid_fraction.value_or(0) * volume_of(fill.region, world);
}

// Of the bonds within a group.
struct Bonding {
    double young = 0;
    double poisson = 0.25;
    double tensile_strength = HUGE_VAL;
    double shear_strength = HUGE_VAL;
    double radius_ratio = 1;
    double damping = 0.05;
    std::optional<double> gap;

    double shear_modulus() const { return young / (2 + 2 * poisson); }
};

struct ParticleGroup {
    std::size_t material = 0;
    bool fixed = false;
    std::variant<ListedSpheres, SpheresFromFile, FilledSpheres, SpheresFromCheckpoint> source;
    Origin origin;
    std::optional<Bonding> bonds = std::nullopt;
    std::optional<double> temperature = std::nullopt;
};

struct Feed {
    std::string name;
    std::size_t material = 0;
    Region region;
    Sizes sizes;
    double rate = 0;  // spheres a second, or kg/s
    bool by_mass = false;
    std::optional<std::int64_t> count;  // it stops at whichever of these it reaches first
    std::optional<double> mass;
    Vec3 velocity{};
    std::int64_t seed = 1;
    TimeSpan span;
    std::optional<double> every;  // the time between batches
    std::optional<ClumpTemplate> clump;
    Origin origin;
    std::optional<double> temperature = std::nullopt;
    RateTable rates = {};  // if there is one, `rate` is its peak
    std::vector<WallMotion> motions = {};

    // A wall that has its bounds and its motions.
    Wall carrier() const { return {"", 0, Tank{bounds_of(region)}, std::nullopt, origin, 0, motions}; }
    // How long it would take at `rate` to bring what it does between its start and that time.
    double seconds_fed(double time) const {
        return rates.empty() ? time - span.from : (rates.amount_at(time) - rates.amount_at(span.from)) / rate;
    }
};

inline double top_speed_of(const Feed& feed, const World& world) {
    return length(feed.velocity) + (feed.motions.empty() ? 0 : top_speed_of(feed.carrier(), world));
}

struct Outlet {
    std::string name;
    Region region;  // no mesh
    TimeSpan span;
    bool is_recorded = false;
    std::optional<double> level = std::nullopt;  // of the tailwater
};

// What a periodic axis does for a while. It has one of the first two.
struct CellStage {
    std::optional<double> strain_rate;  // logarithmic; stretching is positive
    std::optional<double> stress;       // compression is positive
    std::optional<double> max_strain_rate;
    TimeSpan span;
};

// A periodic world that deforms.
struct CellLoading {
    std::array<std::vector<CellStage>, 3> axes;
    Origin origin;
};

// For coarse-grained fields.
struct FieldGrid {
    double cell = 0;
    std::optional<Box> box;  // otherwise the world's
};

struct Scene {
    Origin origin;
    World world;
    TimeTable gravity_table;  // if there is one, the world has its value at time 0

    struct Time {
        std::optional<double> end = std::nullopt;
        std::optional<double> step = std::nullopt;
        std::optional<double> longest_step = std::nullopt;
        std::optional<double> record_every = std::nullopt;
        std::optional<double> probe_every = std::nullopt;
        std::optional<double> checkpoint_every = std::nullopt;
        Origin step_origin = {};
    } time;

    struct Contact {
        std::uint32_t model = 0;          // among contact_law_names()
        std::optional<double> stiffness;  // of a linear normal spring
        std::optional<double> large_radius;
        std::optional<double> skin;
        Origin skin_origin;
        double max_overlap = 0.1;  // of a diameter, for more than a few contacts

        bool is_hertzian() const;
    } contact;

    Mode mode = Mode::automatic;
    std::vector<FieldId> recorded_fields{FieldId::velocity, FieldId::spin, FieldId::material, FieldId::fixed,
                                         FieldId::large};
    std::optional<FieldGrid> grid;
    std::int64_t kept_checkpoints = 3;
    std::vector<Material> materials;  // in the order of the file
    std::vector<MaterialPair> pairs;
    std::vector<ParticleGroup> particles;
    std::vector<Feed> feeds;
    std::vector<Outlet> outlets;
    std::vector<Wall> walls;
    std::optional<Air> air;
    std::optional<CellLoading> cell;
    std::vector<Fluid> fluids;  // all of one spacing
    std::vector<Absorber> absorbers;
    SphChoices sph;
    std::vector<BodyGroup> bodies;
    std::vector<Vec3> body_nudges;  // for each body, or empty: see part_bodies()
    std::vector<Joint> joints;
    std::vector<std::array<std::size_t, 2>> passing_bodies;  // groups of one that do not collide
    std::vector<SceneRobot> robots;                          // their links and joints come last among those
    RigidChoices rigid;
    std::vector<Cloth> cloths;
    std::vector<Continuum> continua;
    MpmChoices mpm;
    std::vector<Probe> probes;
    std::vector<std::filesystem::path> table_files;  // that its tables were read from

    // Those of bodies count.
    bool has_spheres() const {
        return !particles.empty() || !feeds.empty() || std::ranges::any_of(bodies, &BodyGroup::is_particles);
    }
    bool has_bonds() const {
        return std::ranges::any_of(particles, [](const ParticleGroup& group) { return group.bonds.has_value(); });
    }
    bool has_heat() const {
        const auto is_warm = [](const auto& each) { return each.temperature.has_value(); };
        return std::ranges::any_of(materials, [](const Material& each) { return each.heat_capacity.has_value(); }) ||
               std::ranges::any_of(particles, is_warm) || std::ranges::any_of(feeds, is_warm) ||
               std::ranges::any_of(walls, is_warm) || (air && air->temperature);
    }
    bool has_breakage() const {
        return has_spheres() &&
               std::ranges::any_of(materials, [](const Material& each) { return each.breakage.has_value(); });
    }
    bool gains_spheres() const { return !feeds.empty() || has_breakage(); }
    bool records(FieldId field) const { return std::ranges::count(recorded_fields, field) > 0; }
    bool records_exits() const { return std::ranges::any_of(outlets, &Outlet::is_recorded); }
    // Those that its spheres have, and that outputs show without being asked.
    std::vector<FieldId> usual_attributes() const {
        std::vector<FieldId> fields;
        if (has_heat()) fields.push_back(FieldId::temperature);
        if (air) fields.push_back(FieldId::porosity);
        if (has_breakage()) fields.push_back(FieldId::fracture_energy);
        return fields;
    }
    bool has_exact_bodies() const { return !std::ranges::all_of(bodies, &BodyGroup::is_particles); }
    double density_of(const BodyGroup& body) const {
        return body.density.value_or(materials[body.material].density.value_or(0));
    }
    // In radians or metres. The joints that mimic it follow.
    void set_target(std::size_t joint, double target) {
        joints.at(joint).target = {{0}, {{target / joints.at(joint).unit(), 0, 0}}};
        for (const auto& [other, multiplier, shift] : joints[joint].mimics)
            set_target(other, target * multiplier + shift);
    }
    // Exact bodies or cloths.
    bool has_solids() const { return has_exact_bodies() || !cloths.empty(); }
    std::size_t body_count() const { return bodies.empty() ? 0 : bodies.back().first + bodies.back().count(); }
    const BodyGroup& group_of_body(std::size_t body) const {
        return *(std::ranges::upper_bound(bodies, body, {}, &BodyGroup::first) - 1);
    }
    Vec3 gravity_at(double seconds) const { return gravity_table.empty() ? world.gravity : gravity_table.at(seconds); }
};

// The first that is open at that time and holds the point.
inline std::optional<std::size_t> outlet_at(const Scene& scene, const Vec3& point, double time) {
    for (std::size_t k = 0; k < scene.outlets.size(); ++k) {
        const Outlet& outlet = scene.outlets[k];
        if (time >= outlet.span.from && time < outlet.span.until && contains(outlet.region, scene.world, point))
            return k;
    }
    return std::nullopt;
}

// In single precision, as the solver holds radii, so that a sphere read back from a frame keeps its class.
inline bool is_large(double radius, double large_radius) {
    return static_cast<float>(radius) > static_cast<float>(large_radius);
}

}  // namespace talus
