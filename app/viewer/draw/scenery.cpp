#include "app/viewer/draw/scenery.hpp"

#include "sim/model/fill/fluid_fill.hpp"
#include "sim/world/wall_frame.hpp"

namespace talus {
namespace {

// Calls `visit` with the ends of each of a box's twelve edges.
template <class Visit>
void for_each_edge(const Box& box, const Visit& visit) {
    for (const auto& [from, to] : box_edges) visit(box.corner(from), box.corner(to));
}

// A convex polygon, anticlockwise about the normal, from its corners in any order.
std::vector<Vec3> ring_of(std::vector<Vec3> corners, const Vec3& normal) {
    if (corners.size() < 3) return {};
    Vec3 middle{};
    for (const Vec3& corner : corners) middle = middle + corner * (1 / static_cast<double>(corners.size()));
    const Vec3 first = corners[0] - middle;
    std::ranges::sort(corners, {}, [&](const Vec3& corner) {
        return std::atan2(dot(cross(first, corner - middle), normal), dot(first, corner - middle));
    });
    return corners;
}

std::optional<Vec3> crossing(const Vec3& a, const Vec3& b, const Plane& plane) {
    const double from = dot(a - plane.point, plane.normal);
    const double to = dot(b - plane.point, plane.normal);
    return (from < 0) != (to < 0) ? std::optional(a + (b - a) * (from / (from - to))) : std::nullopt;
}

// The part of a plane that is within the box, and in front of the other planes.
std::vector<Vec3> polygon_of(const Plane& plane, const Box& extent, std::span<const Plane* const> planes) {
    // A plane often lies exactly in a face of the box, so the box is grown a little.
    const double hair = 1e-6 * length(extent.size());
    std::vector<Vec3> ring;
    for_each_edge({extent.min - Vec3{hair, hair, hair}, extent.max + Vec3{hair, hair, hair}},
                  [&](const Vec3& a, const Vec3& b) {
                      if (const auto point = crossing(a, b, plane)) ring.push_back(*point);
                  });
    ring = ring_of(ring, plane.normal);
    for (const Plane* other : planes) {
        if (length(cross(other->normal, plane.normal)) < 1e-6) continue;
        std::vector<Vec3> kept;
        for (std::size_t k = 0; k < ring.size(); ++k) {
            if (dot(ring[k] - other->point, other->normal) >= 0) kept.push_back(ring[k]);
            if (const auto point = crossing(ring[k], ring[(k + 1) % ring.size()], *other)) kept.push_back(*point);
        }
        ring = std::move(kept);
    }
    return ring;
}

class Shapes : public WallShapes {
public:
    explicit Shapes(const Vec3& origin) : origin_(origin) {}

    void line(const Vec3& from, const Vec3& to, Colour colour) { lines.add_line(from, to, colour, origin_); }

    // Its front is the side that the normal points to.
    void face(std::span<const Vec3> ring, const Vec3& normal, bool is_solid) {
        for (std::size_t k = 2; k < ring.size(); ++k) {
            for (const Vec3& corner : {ring[0], ring[k - 1], ring[k]})
                (is_solid ? solid : glass).add_corner(corner, normal, is_solid ? panel_colour : glass_colour, origin_);
        }
        for (std::size_t k = 0; k < ring.size(); ++k) line(ring[k], ring[(k + 1) % ring.size()], edge_colour);
    }

    // Its sides are glass, since there may be things behind them.
    void tank(const World& world, const Box& box) {
        constexpr unsigned sides = 5;
        for (unsigned side = 0; side < sides; ++side) {
            const unsigned axis = side / 2;
            if (spans_period(world, box, axis)) continue;
            std::vector<Vec3> corners;
            for (unsigned corner = 0; corner < 8; ++corner) {
                if (((corner >> axis) & 1U) == side % 2) corners.push_back(box.corner(corner));
            }
            Vec3 inward{};
            inward[axis] = side % 2 == 0 ? 1 : -1;
            face(ring_of(corners, inward), inward, axis == 2);
        }
    }

    void outline(const Region& region, Colour colour) {
        const auto* cylinder = std::get_if<Cylinder>(&region);
        if (const auto* box = std::get_if<Box>(&region))
            for_each_edge(*box, [&](const Vec3& a, const Vec3& b) { line(a, b, colour); });
        constexpr int sides = 48;
        const auto out = [&](int k) {
            return Rotation::about(cylinder->axis() * (2 * std::numbers::pi * k / sides))(across(cylinder->axis())) *
                   cylinder->radius;
        };
        for (int k = 0; cylinder != nullptr && k < sides; ++k) {
            for (const Vec3& end : cylinder->ends) line(end + out(k), end + out(k + 1), colour);
            if (k % (sides / 4) == 0) line(cylinder->ends[0] + out(k), cylinder->ends[1] + out(k), colour);
        }
    }

private:
    Vec3 origin_;
};

// A wall that was set moving during a run is in its frames, though the recording's scene has it at rest.
bool has_triangles_of(const Snapshot& snapshot, std::size_t wall) {
    const auto frame = std::ranges::find(snapshot.frames, "wall", &Frame::kind);
    const float* walls = frame == snapshot.frames.end() ? nullptr : frame->find(FieldId::wall);
    return walls != nullptr && std::binary_search(walls, walls + frame->ids.size(), static_cast<float>(wall));
}

// Draws the planes and the tanks that are there at that moment, and returns the ground.
Backdrop add_walls(const Snapshot& snapshot, const Box& contents, const Box& extent, Shapes& shapes) {
    const Scene& scene = *snapshot.scene;
    const double time = snapshot.time + scene.time.step.value_or(0) / 2;
    const double size = length(contents.size());
    Backdrop ground{std::max(scene.world.box.min[2], contents.min[2] - 0.3 * size)};
    std::vector<const Plane*> planes;
    for (std::size_t index = 0; index < scene.walls.size(); ++index) {
        const Wall& wall = scene.walls[index];
        if (has_triangles_of(snapshot, index) || is_in_frames(wall) || time < wall.from ||
            time > wall.until.value_or(HUGE_VAL))
            continue;
        if (const auto* plane = std::get_if<Plane>(&wall.shape)) planes.push_back(plane);
        const auto* tank = std::get_if<Tank>(&wall.shape);
        if (tank == nullptr) continue;
        shapes.tank(scene.world, tank->box);
        if (tank->box.min[2] < contents.min[2] + 0.02 * size) ground.height = tank->box.min[2];
    }
    const auto floor_height = [](const Plane* plane) {
        return plane->normal[2] > 1 - 1e-9 ? plane->point[2] : HUGE_VAL;
    };
    const auto lowest = std::ranges::min_element(planes, {}, floor_height);
    const Plane* floor = lowest != planes.end() && floor_height(*lowest) < HUGE_VAL ? *lowest : nullptr;
    for (const Plane* plane : planes) {
        if (plane != floor) shapes.face(polygon_of(*plane, extent, planes), plane->normal, true);
    }
    return floor != nullptr ? Backdrop{floor->point[2], round_number_above(size / 16)} : ground;
}

void add_sources(const Snapshot& snapshot, Shapes& shapes) {
    constexpr Colour green{128, 217, 140, 110};
    const Scene& scene = *snapshot.scene;
    for (const Feed& feed : scene.feeds) {
        if (feed.motions.empty()) shapes.outline(feed.region, green);
        if (feed.motions.empty() || std::holds_alternative<PlacedMesh>(feed.region)) continue;
        const Pose pose = pose_after(feed.motions, snapshot.time);
        for_each_edge(bounds_of(feed.region),
                      [&](const Vec3& a, const Vec3& b) { shapes.line(pose(a), pose(b), green); });
    }
    for (const Fluid& fluid : scene.fluids) {
        if (std::holds_alternative<Inlet>(fluid.source)) shapes.outline(bounds_of(fluid, scene), green);
    }
}

void add_world(const Snapshot& snapshot, Shapes& shapes) {
    const Scene& scene = *snapshot.scene;
    for (const Outlet& outlet : scene.outlets) {
        shapes.outline(outlet.region, {242, 128, 115, 130});
        if (!outlet.level) continue;
        Box surface = bounds_of(outlet.region);
        surface.min[2] = surface.max[2] = *outlet.level;
        shapes.outline(surface, {115, 178, 242, 180});
    }
    for (const Absorber& absorber : scene.absorbers) shapes.outline(absorber.region, {242, 204, 102, 130});
    if (scene.world.box.is_none()) return;
    shapes.outline(snapshot.frames.empty() ? scene.world.box : world_of(snapshot.frames[0], scene).box,
                   {170, 180, 200, 110});
}

}  // namespace

bool Scenery::update(const Snapshot& snapshot, const Look& look, const Box& contents, const Box& extent,
                     const Vec3& origin) {
    Shapes shapes(origin);
    std::optional<Backdrop> ground;
    if (look.walls && !contents.is_none()) ground = add_walls(snapshot, contents, extent, shapes);
    if (look.walls || look.world_box) add_sources(snapshot, shapes);
    // A cell that deforms is the apparatus of its test.
    if (look.world_box || (look.walls && snapshot.scene->cell)) add_world(snapshot, shapes);
    const bool has_moved = std::exchange(ground_, ground) != ground;
    if (shapes == uploaded_) return has_moved;
    drawing_.upload(uploaded_ = shapes);
    return true;
}

void Scenery::draw(const Viewpoint& viewpoint, const Camera& camera) {
    if (ground_) {
        const Vec3& origin = viewpoint.origin;
        const double square = ground_->square;
        const auto crossing_near = [&](std::size_t axis) {
            return square > 0 ? -std::fmod(origin[axis], 2 * square) : 0;
        };
        Program& program = *ground_program_;
        viewpoint.use(program);
        program.set("height", static_cast<float>(ground_->height - origin[2]));
        program.set("middle", glm::vec3(glm::vec2(relative(camera.target, origin)), 0.85 * camera.distance));
        program.set("grid", glm::vec3(crossing_near(0), crossing_near(1), square));
        glDisable(GL_DEPTH_TEST);
        draw_everywhere();
        glEnable(GL_DEPTH_TEST);
    }
    drawing_.draw(viewpoint);
}

}  // namespace talus
