#include "app/viewer/draw/scenery.hpp"

#include "app/viewer/draw/camera.hpp"
#include "sim/model/fill/fluid_fill.hpp"
#include "sim/world/wall_frame.hpp"

namespace talus {
namespace {

// Calls `visit` with the ends of each of a box's twelve edges.
template <class Visit>
void for_each_edge(const Box& box, const Visit& visit) {
    for (const auto& [from, to] : box_edges) visit(box.corner(from), box.corner(to));
}

class Shapes {
public:
    explicit Shapes(const Vec3& origin) : origin_(origin) {}

    void line(const Vec3& from, const Vec3& to, const glm::vec4& colour) {
        for (const Vec3& end : {from, to}) lines.insert(lines.end(), {{relative(end, origin_), 1}, colour});
    }

    // A convex polygon from its corners in any order. Its front is the side that the normal points to.
    void face(std::vector<Vec3> corners, const Vec3& normal) {
        if (corners.size() < 3) return;
        Vec3 middle{};
        for (const Vec3& corner : corners) middle = middle + corner * (1 / static_cast<double>(corners.size()));
        const Vec3 first = corners[0] - middle;
        std::ranges::sort(corners, {}, [&](const Vec3& corner) {
            return std::atan2(dot(cross(first, corner - middle), normal), dot(first, corner - middle));
        });
        const auto light = static_cast<float>(0.8 + 0.2 * normal[2] + 0.1 * normal[0]);
        const glm::vec4 colour(glm::vec3(0.46F, 0.50F, 0.58F) * light, 0.42F);
        for (std::size_t k = 0; k < corners.size(); ++k) {
            const Vec3& next = corners[(k + 1) % corners.size()];
            for (const Vec3& point : {middle, corners[k], next})
                faces.insert(faces.end(), {{relative(point, origin_), 1}, colour});
            line(corners[k], next, {0.72F, 0.76F, 0.84F, 0.45F});
        }
    }

    void wall(const Plane& plane, const Box& extent) {
        // A floor often lies exactly in a face of the box, so the box is grown a little.
        const double hair = 1e-6 * length(extent.size());
        const Box box{extent.min - Vec3{hair, hair, hair}, extent.max + Vec3{hair, hair, hair}};
        std::vector<Vec3> corners;
        for_each_edge(box, [&](const Vec3& a, const Vec3& b) {
            const double from = dot(a - plane.point, plane.normal);
            const double to = dot(b - plane.point, plane.normal);
            if ((from < 0) != (to < 0)) corners.push_back(a + (b - a) * (from / (from - to)));
        });
        face(corners, plane.normal);
    }

    void wall(const World& world, const Tank& tank) {
        constexpr unsigned sides = 5;
        for (unsigned side = 0; side < sides; ++side) {
            const unsigned axis = side / 2;
            if (spans_period(world, tank.box, axis)) continue;
            std::vector<Vec3> corners;
            for (unsigned corner = 0; corner < 8; ++corner) {
                if (((corner >> axis) & 1U) == side % 2) corners.push_back(tank.box.corner(corner));
            }
            Vec3 inward{};
            inward[axis] = side % 2 == 0 ? 1 : -1;
            face(corners, inward);
        }
    }

    void outline(const Region& region, const glm::vec4& colour) {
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

    // A position, then a colour, for each vertex.
    std::vector<glm::vec4> faces;
    std::vector<glm::vec4> lines;

private:
    Vec3 origin_;
};

// A wall that was set moving during a run is in its frames, though the recording's scene has it at rest.
bool has_triangles_of(const Snapshot& snapshot, std::size_t wall) {
    const auto frame = std::ranges::find(snapshot.frames, "wall", &Frame::kind);
    const float* walls = frame == snapshot.frames.end() ? nullptr : frame->find(FieldId::wall);
    return walls != nullptr && std::binary_search(walls, walls + frame->ids.size(), static_cast<float>(wall));
}

}  // namespace

Box contents_of(const Snapshot& snapshot) {
    Box all = Box::none();
    const auto include = [&](const Box& box) {
        if (box.is_none()) return;
        all.include(box.min);
        all.include(box.max);
    };
    const Box& world = snapshot.scene->world.box;
    for (const Frame& frame : snapshot.frames) {
        const Box box = bounds_of(frame);
        // A wall may reach far beyond the world.
        include(frame.corners == 1 || box.is_none() || world.is_none()
                    ? box
                    : Box{world.clamp(box.min), world.clamp(box.max)});
    }
    for (const Wall& wall : snapshot.scene->walls) {
        if (const auto* tank = std::get_if<Tank>(&wall.shape)) include(tank->box);
    }
    for (const Feed& feed : snapshot.scene->feeds) {
        if (!std::holds_alternative<PlacedMesh>(feed.region)) include(bounds_of(feed.region));
    }
    for (const Fluid& fluid : snapshot.scene->fluids) {
        if (std::holds_alternative<Inlet>(fluid.source)) include(bounds_of(fluid, *snapshot.scene));
    }
    if (all.is_none()) return snapshot.scene->world.box;
    const Box bare = all;
    for (const Wall& wall : snapshot.scene->walls) {
        const auto* plane = std::get_if<Plane>(&wall.shape);
        if (plane == nullptr || dot(plane->normal, snapshot.scene->world.gravity) >= 0) continue;
        const double height = dot(bare.centre() - plane->point, plane->normal);
        if (height < 20 * length(bare.size())) all.include(bare.centre() - plane->normal * height);
    }
    return all;
}

bool Scenery::update(const Snapshot& snapshot, const Look& look, const Box& extent, const Vec3& origin) {
    const Scene& scene = *snapshot.scene;
    Shapes shapes(origin);
    for (std::size_t index = 0; index < scene.walls.size(); ++index) {
        const Wall& wall = scene.walls[index];
        if (has_triangles_of(snapshot, index)) continue;
        const double time = snapshot.time + scene.time.step.value_or(0) / 2;
        if (!look.walls || is_in_frames(wall) || time < wall.from || time > wall.until.value_or(HUGE_VAL)) continue;
        if (const auto* plane = std::get_if<Plane>(&wall.shape)) shapes.wall(*plane, extent);
        if (const auto* tank = std::get_if<Tank>(&wall.shape)) shapes.wall(scene.world, *tank);
    }
    for (const Feed& feed : scene.feeds) {
        constexpr glm::vec4 green{0.5F, 0.85F, 0.55F, 0.55F};
        if (!look.world_box) continue;
        if (feed.motions.empty()) shapes.outline(feed.region, green);
        if (feed.motions.empty() || std::holds_alternative<PlacedMesh>(feed.region)) continue;
        const Pose pose = pose_after(feed.motions, snapshot.time);
        for_each_edge(bounds_of(feed.region),
                      [&](const Vec3& a, const Vec3& b) { shapes.line(pose(a), pose(b), green); });
    }
    for (const Fluid& fluid : scene.fluids) {
        if (look.world_box && std::holds_alternative<Inlet>(fluid.source))
            shapes.outline(bounds_of(fluid, scene), {0.5F, 0.85F, 0.55F, 0.55F});
    }
    for (const Outlet& outlet : scene.outlets) {
        if (look.world_box) shapes.outline(outlet.region, {0.95F, 0.5F, 0.45F, 0.45F});
        if (!look.world_box || !outlet.level) continue;
        Box surface = bounds_of(outlet.region);
        surface.min[2] = surface.max[2] = *outlet.level;
        shapes.outline(surface, {0.45F, 0.7F, 0.95F, 0.7F});
    }
    for (const Absorber& absorber : scene.absorbers) {
        if (look.world_box) shapes.outline(absorber.region, {0.95F, 0.8F, 0.4F, 0.45F});
    }
    if (look.world_box && !scene.world.box.is_none()) {
        for_each_edge(snapshot.frames.empty() ? scene.world.box : world_of(snapshot.frames[0], scene).box,
                      [&](const Vec3& a, const Vec3& b) {
                          shapes.line(a, b, {0.55F, 0.6F, 0.7F, 0.22F});
                      });
    }
    if (shapes.faces == uploaded_faces_ && shapes.lines == uploaded_lines_) return false;
    faces_.upload(uploaded_faces_ = std::move(shapes.faces));
    lines_.upload(uploaded_lines_ = std::move(shapes.lines));
    return true;
}

void Scenery::draw(const Viewpoint& viewpoint) { draw_clear_shapes(program_, viewpoint, faces_, lines_, false); }

void draw_clear_shapes(Program& program, const Viewpoint& viewpoint, const RecordBuffer& faces,
                       const RecordBuffer& lines, bool two_sided) {
    program.use();
    program.set("view", viewpoint.view);
    program.set("projection", viewpoint.projection);
    program.set("two_sided", two_sided ? 1.0F : 0.0F);
    const Blending blending;
    for (const auto& [mode, vertices] :
         {std::pair<GLenum, const RecordBuffer*>{GL_TRIANGLES, &faces}, {GL_LINES, &lines}}) {
        if (vertices->count() == 0) continue;
        program.bind("vertices", *vertices);
        glDrawArrays(mode, 0, vertices->count() / 2);
    }
}

}  // namespace talus
