// [[walls]] and their motions.
#include "sim/io/query_files.hpp"
#include "sim/scene/reading.hpp"

namespace talus {
namespace {

constexpr const char* unknown_area = "the area that the stress acts on is not known";

Plane read_plane(const Value& value, const World& world) {
    const Section section = value.section({"point", "normal"});
    const Vec3 normal = read_direction(section["normal"]);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!world.periodic[axis] || normal[axis] == 0) continue;
        section["normal"].refuse(
            fmt::format("the plane does not repeat along the periodic axis {}", axis_names[axis]),
            fmt::format("make the normal's {} zero; for a slope, tilt world.gravity", axis_names[axis]));
    }
    return {section["point"].vector(), normal};
}

Servo read_servo(const Section& section, const Wall& wall, const World& world) {
    const auto* plane = std::get_if<Plane>(&wall.shape);
    Servo servo{0,
                plane != nullptr && !section.find("direction") ? plane->normal : read_direction(section["direction"]),
                section.number("max_speed", positive)};
    if (section.find("force")) {
        servo.load = section["force"].number(not_negative);
        return servo;
    }
    const std::optional<double> area = section.number("area", positive);
    servo.load = section["stress"].number(not_negative) * area.value_or(1);
    servo.by_stress = !area;
    const auto* mesh = std::get_if<PlacedMesh>(&wall.shape);
    if (servo.by_stress && (mesh == nullptr || mesh->surface) && !(projected_area(wall, world, servo.direction) > 0))
        section["stress"].refuse(unknown_area, "add area, in m^2");
    return servo;
}

Vec3 read_spin(const Section& section, const Wall& wall) {
    if (section.find("spin")) return section["spin"].vector();
    const auto* cylinder = std::get_if<Cylinder>(&wall.shape);
    const Vec3 axis = cylinder != nullptr && !section.find("axis") ? cylinder->axis() : read_direction(section["axis"]);
    return axis * (section["rpm"].number(any_number) * std::numbers::pi / 30);
}

Route timed_route(const Value& value, const Reading& reading) {
    const NumberTable table = read_rows(value, reading, read_timed_pose_table, {8},
                                        "[time, x, y, z, qw, qx, qy, qz], or leave out the times and add speed");
    Route route;
    for (const auto& [numbers, origin] : table.rows) {
        if (!route.times.empty() && !(numbers[0] > route.times.back()))
            throw BadInput(origin, fmt::format("the time {:g} follows {:g}", numbers[0], route.times.back()),
                           "give the rows rising times");
        route.times.push_back(numbers[0]);
        route.poses.push_back(pose_from(std::span(numbers).subspan(1), origin));
    }
    return route;
}

Route paced_route(const Section& section, const PlacedMesh& mesh, const Reading& reading) {
    const Value value = section["poses"];
    const double speed = section["speed"].number(positive);
    std::vector<Pose> poses;
    for (const auto& [numbers, origin] :
         read_rows(value, reading, read_pose_table, {7}, "[x, y, z, qw, qx, qy, qz]").rows)
        poses.push_back(pose_from(numbers, origin));
    double reach = 0;
    if (mesh.surface) {
        for (const Vec3& vertex : mesh.surface->mesh().vertices)
            reach = std::max(reach, length(vertex - mesh.pose.shift));
    }
    Route route{{read_span(section).from}, {poses[0]}};
    for (const Pose& pose : poses) {
        const double time = route.times.back() + travel_between(route.poses.back(), pose, reach) / speed;
        if (!(time > route.times.back())) continue;
        route.times.push_back(time);
        route.poses.push_back(pose);
    }
    return route;
}

Route read_route(const Section& section, const Wall& wall, const Reading& reading) {
    const auto* mesh = std::get_if<PlacedMesh>(&wall.shape);
    if (mesh == nullptr)
        section["poses"].refuse("only a mesh can follow poses", "give the wall a mesh, or its motion a table");
    Route route = section.find("speed") ? paced_route(section, *mesh, reading) : timed_route(section["poses"], reading);
    route.unplacing = mesh->pose.inverse();
    return route;
}

WallMotion read_motion(const Value& value, const Wall& wall, const Reading& reading) {
    const Section section = value.section(
        {"velocity",  "spin",      "rpm",   "axis",  "centre",           "amplitude", "frequency", "phase",
         "centred",   "table",     "poses", "speed", "surface_velocity", "force",     "stress",    "area",
         "direction", "max_speed", "from",  "until"});
    const std::string_view kind = section.one_of(
        {"velocity", "spin", "rpm", "amplitude", "table", "poses", "surface_velocity", "force", "stress"});
    check_company(section, kind, {"rpm"}, {"axis"});
    check_company(section, kind, {"spin", "rpm", "table"}, {"centre"});
    check_company(section, kind, {"amplitude"}, {"frequency", "phase", "centred"});
    check_company(section, kind, {"force", "stress"}, {"direction", "max_speed"});
    check_company(section, kind, {"stress"}, {"area"});
    check_company(section, kind, {"poses"}, {"speed"});
    const TimeSpan span = read_span(section);
    const Vec3 centre = section.vector_or("centre", pivot_of(wall));
    if (kind == "velocity") return {Slide{section[kind].vector()}, span};
    if (kind == "surface_velocity") return {Belt{section[kind].vector()}, span};
    if (kind == "spin" || kind == "rpm") return {Turn{read_spin(section, wall), centre}, span};
    if (kind == "amplitude") {
        return {Vibration{section[kind].vector(), section["frequency"].number(positive),
                          section.number("phase", any_number).value_or(0),
                          section.find("centred") ? std::optional(section.flag("centred")) : std::nullopt},
                span};
    }
    if (kind == "poses") return {read_route(section, wall, reading), span};
    if (kind != "table") return {read_servo(section, wall, reading.scene.world), span};
    const NumberTable rows = read_rows(section[kind], reading, read_motion_table, {4, 7},
                                       "[time, x, y, z], or those and three turns in degrees");
    return {
        Path{time_table_of(rows, 1), rows.rows[0].values.size() == 7 ? time_table_of(rows, 4) : TimeTable{}, centre},
        span};
}

// A plane that tilted towards a periodic axis would not meet itself across it.
void check_repeats(const Value& value, const Plane& plane, const WallMotion& motion, const World& world) {
    std::vector<Vec3> turns;
    if (const auto* turn = std::get_if<Turn>(&motion.kind)) turns = {turn->spin};
    if (const auto* path = std::get_if<Path>(&motion.kind)) turns = path->turns.values;
    for (const Vec3& turn : turns) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const bool about_it = turn[(axis + 1) % 3] == 0 && turn[(axis + 2) % 3] == 0;
            if (!world.periodic[axis] || about_it || length(cross(turn, plane.normal)) == 0) continue;
            value.refuse(fmt::format("the plane would turn towards the periodic axis {}", axis_names[axis]),
                         "turn it about that axis; for a slope, give world.gravity a table");
        }
    }
}

}  // namespace

void check_servos(const Scene& scene) {
    for (const Wall& wall : scene.walls) {
        const auto* plane = std::get_if<Plane>(&wall.shape);
        if (plane == nullptr || !has_stress_servo(wall) || std::ranges::count(scene.world.periodic, true) == 2)
            continue;
        const auto may_bound_it = [&](const Wall& other) {
            const auto* side = std::get_if<Plane>(&other.shape);
            return side == nullptr || length(cross(side->normal, plane->normal)) > 1e-9;
        };
        if (std::ranges::none_of(scene.walls, may_bound_it))
            throw BadInput(wall.origin, fmt::format("{}, since no other wall bounds the plane", unknown_area),
                           "add area, in m^2");
    }
}

Wall read_wall(const Value& value, const Reading& reading) {
    const Scene& scene = reading.scene;
    const Section section = value.section({"name", "material", "plane", "tank", "cylinder", "mesh", "scale", "position",
                                           "orientation", "from", "until", "motion", "inside", "roughness", "slip"});
    Wall wall;
    wall.origin = value.origin();
    wall.name = read_name(section, scene.walls, "wall");
    wall.material = index_named(section["material"], scene.materials, "material");
    wall.from = read_span(section).from;
    wall.until = section.number("until", not_negative);
    const std::string_view shape = section.one_of({"plane", "tank", "cylinder", "mesh"});
    check_company(section, shape, {"mesh"}, {"scale", "position", "orientation"});
    check_company(section, shape, {"mesh", "cylinder"}, {"inside"});
    if (const auto inside = section.find("inside")) wall.inside = static_cast<Inside>(inside->choice(inside_names));
    wall.roughness = section.number("roughness", {0, 100, "from 0 to 100 m"}).value_or(0);
    wall.slip = section.flag("slip");
    if (wall.slip && wall.roughness > 0)
        section["roughness"].refuse("a wall with slip = true has no roughness", "remove one of the two");
    if (shape == "plane") wall.shape = read_plane(section[shape], scene.world);
    if (shape == "cylinder") wall.shape = read_cylinder(section[shape].section({"ends", "radius", "caps"}));
    if (shape == "mesh") wall.shape = read_placed_mesh(section, reading);
    if (shape == "tank") {
        wall.shape = Tank{read_corners(section[shape].section({"min", "max"}))};
        const auto tanks = std::ranges::count_if(
            scene.walls, [](const Wall& other) { return std::holds_alternative<Tank>(other.shape); });
        if (static_cast<std::size_t>(tanks) == most_tanks)
            value.refuse("there are too many tanks", fmt::format("the limit is {}", most_tanks));
    }
    const std::optional<Value> motions = section.find("motion");
    if (!motions) return wall;
    for (const Value& motion : motions->is_table() ? std::vector{*motions} : motions->list()) {
        wall.motions.push_back(read_motion(motion, wall, reading));
        if (const auto* plane = std::get_if<Plane>(&wall.shape))
            check_repeats(motion, *plane, wall.motions.back(), scene.world);
    }
    return wall;
}

}  // namespace talus
