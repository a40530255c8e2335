// The collision and proximity library. docs/collide.md is its manual.
//
// A pose moves the second of two shapes, and answers are in the frame of the first. Touching counts as intersecting.
// Functions without an Engine run on the calling thread, and any number of threads may share the shapes. Input that is
// empty, not finite, or beyond `largest_coordinate` throws BadInput.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "sim/core/bad_input.hpp"
#include "sim/core/pose.hpp"
#include "sim/geometry/shape/mesh.hpp"

namespace talus {

class Executor;
enum class Place;

namespace collide {

inline constexpr double largest_coordinate = 1e15;

using IndexPair = std::array<std::uint32_t, 2>;

// Where batches run. Copies share one device or set of threads, which takes one call at a time.
class Engine {
public:
    // With 0, one thread for each core.
    static Engine on_threads(unsigned threads = 0);
    // By its index or part of its name; by default the best.
    static Engine on_device(const std::string& device = {}, unsigned threads = 0);

    // For talus's own solvers.
    Engine(std::shared_ptr<Executor> executor, Place place) : executor_(std::move(executor)), place_(place) {}
    Executor& executor() const { return *executor_; }
    Place place() const { return place_; }

private:
    std::shared_ptr<Executor> executor_;
    Place place_;
};

// What the classes below hold. Those with constant parts are cheap to copy; the others can only be moved.
template <class Parts>
using Owned = std::unique_ptr<Parts, void (*)(Parts*)>;

// Many boxes

enum class BroadMethod { grid, sweep, tree };

class BroadPhase {
public:
    explicit BroadPhase(const Engine& engine, BroadMethod method = BroadMethod::tree);

    // Each pair once, with the lower index first, in no set order.
    std::vector<IndexPair> overlaps(std::span<const Box> boxes);

private:
    struct Parts;
    Owned<Parts> parts_;
};

// Rigid meshes

enum class Volume { aabb, obb, rss };

// A mesh, open or closed, with its hierarchy.
class Model {
public:
    explicit Model(Mesh mesh, Volume volume = Volume::obb);

    const Mesh& mesh() const;
    bool closed() const;

    struct Parts;
    const Parts& parts() const { return *parts_; }

private:
    std::shared_ptr<const Parts> parts_;
};

struct Separation {
    double distance = 0;  // 0 where they intersect, and then both points are one that they share
    std::array<Vec3, 2> points{};
    IndexPair triangles{};
};

// Moving the second mesh by `depth` along `direction` leaves the two apart, with neither inside the other.
struct Penetration {
    double depth = 0;
    Vec3 direction{0, 0, 1};
};

enum class Containment { neither, first_inside, second_inside };

bool intersect(const Model& a, const Model& b, const Pose& pose);
// In ascending order.
std::vector<IndexPair> intersecting_triangles(const Model& a, const Model& b, const Pose& pose);
Separation separation(const Model& a, const Model& b, const Pose& pose);
// Whether one, or a separate piece of it, lies wholly inside the other, which is closed, without touching it.
Containment containment(const Model& a, const Model& b, const Pose& pose);
// No translation near it is shorter.
Penetration penetration(const Model& a, const Model& b, const Pose& pose);
// Negative inside a closed mesh.
double signed_distance(const Model& model, const Vec3& point);

class ModelPair {
public:
    // With `tracking`, a query of one pose starts where the last one's walk ended.
    ModelPair(const Engine& engine, const Model& a, const Model& b, bool tracking = true);

    // A pose in which one is contained in the other counts as intersecting, and has the distance 0.
    std::vector<bool> intersect(std::span<const Pose> poses);
    std::vector<double> distances(std::span<const Pose> poses);

    // One large query, shared among all work-items.
    std::vector<IndexPair> intersecting_triangles(const Pose& pose);
    Separation separation(const Pose& pose);

private:
    struct Parts;
    Owned<Parts> parts_;
};

// Rays

struct Hit {
    std::uint32_t triangle = 0;
    double distance = 0;
};

// The first hit, on either side of a triangle. The direction may have any length but 0.
std::optional<Hit> cast(const Model& model, const Ray& ray);

class RayCaster {
public:
    RayCaster(const Engine& engine, Mesh mesh);

    // Refits the tree.
    void move(std::span<const Vec3> vertices);
    std::vector<std::optional<Hit>> cast(std::span<const Ray> rays);

private:
    struct Parts;
    Owned<Parts> parts_;
};

// Deforming meshes. From time 0 to 1, every point moves along a straight line.

// A vertex and the three of a face, or the ends of two edges.
struct Features {
    bool edges = false;
    std::array<Vec3, 4> from{};
    std::array<Vec3, 4> to{};
};

// Never later than the true one. Features that pass within rounding of each other may count as touching.
std::optional<double> first_contact(const Features& features);
std::vector<std::optional<double>> first_contacts(const Engine& engine, std::span<const Features> features);

struct Impact {
    double time = 0;
    bool edges = false;
    std::array<std::uint32_t, 4> vertices{};

    auto operator<=>(const Impact&) const = default;  // NOLINT(modernize-use-nullptr): the compiler writes the 0
};

// None of these changes an answer.
struct Culling {
    bool representatives = true;  // each vertex and edge is tested through one triangle
    bool cones = true;            // a patch whose normals agree cannot touch itself
    bool filters = true;          // tests in single precision ahead of the exact one
    bool tracking = true;         // the walk starts where the last one ended
};

// Of the last query.
struct Effort {
    std::size_t triangle_pairs = 0;
    std::size_t exact_tests = 0;
};

// Every face once, the inner ones too.
Mesh faces_of(std::vector<Vec3> vertices, std::span<const std::array<std::uint32_t, 4>> tetrahedra);

// A mesh against itself. Triangles are neighbours where they have a vertex's index in common.
class DeformingMesh {
public:
    DeformingMesh(const Engine& engine, const Mesh& mesh, const Culling& culling = {});

    // The triangles that meet in more than the vertices and edges that they share, in ascending order.
    std::vector<IndexPair> intersecting_triangles(std::span<const Vec3> vertices);
    // Each pair of features once, the earliest first. An intersection that is there at time 0 is no impact.
    std::vector<Impact> impacts(std::span<const Vec3> from, std::span<const Vec3> to);
    Effort effort() const;

private:
    struct Parts;
    Owned<Parts> parts_;
};

// Contacts

struct Contact {
    Vec3 point{};
    Vec3 normal{};  // out of the first shape
    double depth = 0;
};

// Up to four, the deepest first.
using Contacts = std::vector<Contact>;

// The hull of some points, swollen by a radius: one point makes a sphere, and two a capsule.
class Convex {
public:
    explicit Convex(std::span<const Vec3> points, double radius = 0);

    struct Parts;
    const Parts& parts() const { return *parts_; }

private:
    std::shared_ptr<const Parts> parts_;
};

struct Gap {
    double distance = 0;  // negative where they overlap: the shortest translation that parts them
    Vec3 normal{};        // out of the first shape
    std::array<Vec3, 2> points{};
};

struct ConvexPair {
    IndexPair shapes{};
    Pose pose{};
};

Gap gap(const Convex& a, const Convex& b, const Pose& pose);
Contacts contacts(const Convex& a, const Convex& b, const Pose& pose);
std::vector<Contacts> contacts(const Engine& engine, std::span<const Convex> shapes, std::span<const ConvexPair> pairs);

// A closed mesh as signed distances on a lattice, with `cells` along its longest side, and points on its surface.
class Field {
public:
    Field(const Engine& engine, const Model& model, unsigned cells = 64);

    struct Parts;
    const Parts& parts() const { return *parts_; }

private:
    std::shared_ptr<const Parts> parts_;
};

Contacts contacts(const Field& a, const Field& b, const Pose& pose);
std::vector<Contacts> contacts(const Engine& engine, const Field& a, const Field& b, std::span<const Pose> poses);

}  // namespace collide
}  // namespace talus
