#include "app/viewer/draw/framing.hpp"

#include <numeric>

#include "app/viewer/draw/sweep.hpp"
#include "sim/model/fill/fluid_fill.hpp"
#include "sim/model/frame_spheres.hpp"

namespace talus {
namespace {

// A few grains that fly far would dwarf the rest. A boulder is never a stray.
Box bounds_without_strays(const Frame& frame) {
    constexpr std::size_t most_sampled = 8192;
    const Box whole = bounds_of(frame);
    const float* radius = frame.find(FieldId::radius);
    const std::size_t count = frame.positions.size();
    if (count < 1000 || radius == nullptr || frame.kind == "cloth") return whole;
    Box bulk;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::vector<double> sample;
        for (std::size_t i = 0; i < count; i += count / most_sampled + 1) sample.push_back(frame.positions[i][axis]);
        std::ranges::sort(sample);
        bulk.min[axis] = sample[sample.size() / 200];
        bulk.max[axis] = sample[sample.size() - 1 - sample.size() / 200];
    }
    const double mean_radius = std::accumulate(radius, radius + count, 0.0) / static_cast<double>(count);
    const double margin = 0.06 * length(bulk.size()) + 2 * mean_radius;
    bulk = {whole.clamp(bulk.min - Vec3{margin, margin, margin}), whole.clamp(bulk.max + Vec3{margin, margin, margin})};
    for (std::size_t i = 0; i < count; ++i) {
        if (radius[i] > 3 * mean_radius) bulk.include(frame.positions[i], radius[i]);
    }
    return bulk;
}

void add_corners(const Box& box, std::vector<Vec3>& points) {
    for (unsigned corner = 0; !box.is_none() && corner < 8; ++corner) points.push_back(box.corner(corner));
}

Box box_around(std::span<const Vec3> points) {
    Box box = Box::none();
    for (const Vec3& point : points) box.include(point);
    return box;
}

// Calls `visit` with the centre and the radius of the particles but for strays, and with the vertices of surfaces.
template <class Visit>
void for_each_ball(const Frame& frame, const Box& world, const Visit& visit) {
    if (frame.corners != 1 && frame.corners != 3) return;
    // A wall may reach far beyond the world.
    const Box bounds = frame.corners == 1 ? bounds_without_strays(frame) : world.is_none() ? bounds_of(frame) : world;
    const float* radius = frame.find(FieldId::radius);
    for (std::size_t i = 0; i < frame.positions.size(); ++i) {
        if (frame.corners == 3)
            visit(bounds.clamp(frame.positions[i]), 0.0);
        else if (bounds.contains(frame.positions[i]))
            visit(frame.positions[i], radius != nullptr ? radius[i] : 0.0);
    }
}

// The outermost points of the frames, along each of the 26 directions from a cube's middle to its faces, edges and
// corners. They outline a heap far more closely than its box does.
void add_extremes(const Snapshot& snapshot, std::vector<Vec3>& points) {
    struct Extreme {
        Vec3 way;
        double reach = -HUGE_VAL;
        Vec3 point{};
    };
    std::vector<Extreme> extremes;
    for (const double x : {-1, 0, 1}) {
        for (const double y : {-1, 0, 1}) {
            for (const double z : {-1, 0, 1}) {
                if (x != 0 || y != 0 || z != 0) extremes.push_back({unit({x, y, z})});
            }
        }
    }
    for (const Frame& frame : snapshot.frames) {
        for_each_ball(frame, snapshot.scene->world.box, [&](const Vec3& centre, double radius) {
            for (Extreme& each : extremes) {
                const double reach = dot(centre, each.way) + radius;
                if (reach > each.reach) each = {each.way, reach, centre + each.way * radius};
            }
        });
    }
    for (const Extreme& each : extremes) {
        if (each.reach > -HUGE_VAL) points.push_back(each.point);
    }
}

// Where the matter falls to, or flies to if it has been thrown. At the start, matter that nothing holds is given room
// to spread on its floor.
void add_landings(const Snapshot& snapshot, std::vector<Vec3>& points) {
    const Scene& scene = *snapshot.scene;
    const Box bare = box_around(points);
    const double size = length(bare.size());
    const auto add = [&](const Vec3& point) {
        points.push_back(scene.world.box.is_none() ? point : scene.world.box.clamp(point));
    };
    const bool spreads = snapshot.step == 0 && std::ranges::all_of(scene.walls, [](const Wall& wall) {
                             return std::holds_alternative<Plane>(wall.shape) || wall.until;
                         });
    Vec3 velocity{};
    for (const Frame& frame : snapshot.frames) {
        for (std::size_t i = 0; frame.is_of_matter() && i < frame.ids.size(); ++i)
            velocity = velocity + frame.vector(FieldId::velocity, i);
    }
    for (const Wall& wall : scene.walls) {
        const auto* plane = std::get_if<Plane>(&wall.shape);
        if (plane == nullptr) continue;
        const double height = dot(bare.centre() - plane->point, plane->normal);
        const bool is_floor = dot(plane->normal, scene.world.gravity) < 0 && height < 20 * size;
        const bool is_aimed_at = dot(plane->normal, velocity) < -0.7 * length(velocity) && height < 3 * size;
        const Vec3 landing = bare.centre() - plane->normal * height;
        if (is_floor || is_aimed_at) add(landing);
        for (std::size_t axis = 0; is_floor && spreads && plane->normal[2] > 0.99 && axis < 2; ++axis) {
            Vec3 out{};
            out[axis] = bare.size()[axis] / 2 + 0.8 * bare.size()[2];
            add(landing + out);
            add(landing - out);
        }
    }
}

// Points around all that is to be seen.
std::vector<Vec3> outline_of(const Snapshot& snapshot) {
    const Scene& scene = *snapshot.scene;
    std::vector<Vec3> points;
    add_extremes(snapshot, points);
    for (const Wall& wall : scene.walls) {
        if (const auto* tank = std::get_if<Tank>(&wall.shape)) add_corners(tank->box, points);
    }
    for (const Feed& feed : scene.feeds) {
        if (!std::holds_alternative<PlacedMesh>(feed.region)) add_corners(bounds_of(feed.region), points);
    }
    for (const Fluid& fluid : scene.fluids) {
        if (std::holds_alternative<Inlet>(fluid.source)) add_corners(bounds_of(fluid, scene), points);
    }
    if (points.empty())
        add_corners(scene.world.box, points);
    else
        add_landings(snapshot, points);
    return points;
}

}  // namespace

Box contents_of(const Snapshot& snapshot) { return box_around(outline_of(snapshot)); }

void fit_in_view(const Snapshot& snapshot, Camera& camera) {
    std::vector<Vec3> points = outline_of(snapshot);
    if (points.empty()) return;
    const Sweep sweep = sweep_of(*snapshot.scene);
    for (std::size_t k = 0, count = points.size(); sweep.stretch != 1 && k < count; ++k) {
        Vec3 point = points[k];
        point[sweep.axis] = sweep.front;
        points.push_back(point);
        point[sweep.axis] = 2 * snapshot.scene->world.box.centre()[sweep.axis] - sweep.front;
        points.push_back(sweep(point));
    }
    const Box box = box_around(points);
    camera.frame(box);
    // A round heap that filled the picture would leave no room for its ground and its shadow.
    const double least = 0.78 * camera.distance;
    // What has yet to move is orbited about its own middle.
    if (snapshot.step == 0)
        camera.frame_about(points, box.centre());
    else
        camera.frame_evenly(points, box.centre());
    camera.distance = std::max(camera.distance, least);
}

std::optional<std::vector<Box>> sources_of(const Scene& scene) {
    std::vector<Box> boxes;
    // A recording's scene is read without its meshes.
    const auto add = [&](const Region& region) {
        const auto* mesh = std::get_if<PlacedMesh>(&region);
        if (mesh == nullptr) boxes.push_back(bounds_of(region));
        return mesh == nullptr;
    };
    for (const ParticleGroup& group : scene.particles) {
        if (const auto* listed = std::get_if<ListedSpheres>(&group.source)) {
            Box& box = boxes.emplace_back(Box::none());
            for (const Sphere& sphere : listed->spheres) box.include(sphere.position, sphere.radius);
            if (box.is_none()) return std::nullopt;
            continue;
        }
        const auto* filled = std::get_if<FilledSpheres>(&group.source);
        if (filled == nullptr || !add(filled->region)) return std::nullopt;
    }
    for (const Feed& feed : scene.feeds) {
        if (!add(feed.region)) return std::nullopt;
    }
    for (const Fluid& fluid : scene.fluids) {
        const auto* region = std::get_if<Region>(&fluid.source);
        if (std::holds_alternative<Inlet>(fluid.source))
            boxes.push_back(bounds_of(fluid, scene));
        else if (region == nullptr || !add(*region))
            return std::nullopt;
    }
    for (const Continuum& continuum : scene.continua) {
        const auto* region = std::get_if<Region>(&continuum.fill);
        if (const auto* ball = std::get_if<Ball>(&continuum.fill))
            boxes.push_back(Box::about(ball->centre, ball->radius));
        if (region != nullptr && !add(*region)) return std::nullopt;
    }
    return boxes;
}

std::array<double, 2> telling_angles(const Box& contents, const Scene& scene) {
    const Camera usual;
    const Vec3 size = sweep_of(scene)(contents).size();
    const bool runs_along_y = size[1] > 1.5 * size[0];
    const double depth = runs_along_y ? size[0] : size[1];
    const double run = runs_along_y ? size[1] : size[0];
    const double face = std::min(run, size[2]);
    const double roundness = face > 0 ? std::clamp(depth / face / 0.4, 0.0, 1.0) : 1;
    // A long channel fills more of the picture when it runs away from the eye, and a plane problem is read from its
    // face.
    const double slenderness = run > 0 ? std::clamp(1.5 - 4 * std::max(depth, size[2]) / run, 0.0, 1.0) : 0;
    const double turn = glm::mix(
        8.0, 90 + glm::degrees(usual.azimuth) + (sweep_of(scene).stretch == 1 ? 22 : -8) * slenderness, roundness);
    const double first = runs_along_y ? -turn : turn - 90;
    // Of that view and its mirror images, the first that has the most planes facing it.
    const auto backs_seen = [&](double azimuth) {
        const Vec3 to_eye{std::cos(glm::radians(azimuth)), std::sin(glm::radians(azimuth)), 0};
        return std::ranges::count_if(scene.walls, [&](const Wall& wall) {
            const auto* plane = std::get_if<Plane>(&wall.shape);
            return plane != nullptr && dot(plane->normal, to_eye) < -0.3;
        });
    };
    const std::array views{first, -180 - first, -first, 180 + first};
    return {*std::ranges::min_element(views, {}, backs_seen), glm::mix(10.0, glm::degrees(usual.elevation), roundness)};
}

Cut cut_through(const CutRequest& request, const Box& contents, const Camera& camera) {
    const auto k = static_cast<std::size_t>(request.axis);
    return {true, request.axis, request.at.value_or(contents.is_none() ? 0 : contents.centre()[k]),
            camera.forward()[k] < 0};
}

void place_cuts(std::span<const CutRequest> requests, const Box& contents, const Camera& camera, Look& look) {
    for (std::size_t k = 0; k < std::min(requests.size(), look.further_cuts.size() + 1); ++k)
        (k == 0 ? look.cut : look.further_cuts[k - 1]) = cut_through(requests[k], contents, camera);
}

}  // namespace talus
