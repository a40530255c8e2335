// [[walls]] and their motions.
#include "sim/io/query_files.hpp"
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

constexpr const char* unknown_area = "the area that the stress acts on is not known";

void declare_wall_plane(Keys& keys, Plane& plane) {
    declare_plane(keys, plane);
    keys.check([&](const Section& section) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (!keys.scene().world.periodic[axis] || plane.normal[axis] == 0) continue;
            section["normal"].refuse(
                fmt::format("the plane does not repeat along the periodic axis {}", axis_names[axis]),
                fmt::format("make the normal's {} zero; for a slope, tilt world.gravity", axis_names[axis]));
        }
    });
}

void declare_turn(Keys& keys, WallMotion& motion, const Wall& wall) {
    keys.form<Turn>({"spin", "rad/s", "The wall turns at this angular velocity."}, motion.kind,
                    Part{&Turn::spin, vector});
    std::optional<double> rpm;
    keys.form({"rpm", "", "The wall turns at this many revolutions per minute."}, rpm, number);
    keys.with({"rpm"}, [&] {
        std::optional<Vec3> axis;
        keys.optional({"axis", "", "The axis of those revolutions.", "a cylinder's own; else required"}, axis,
                      Direction{});
        keys.check([&](const Section& section) {
            const auto* cylinder = std::get_if<Cylinder>(&wall.shape);
            if (cylinder == nullptr) section.require("axis");
            motion.kind = Turn{(axis ? *axis : cylinder->axis()) * (rpm.value_or(0) * std::numbers::pi / 30)};
        });
    });
    const auto* path = std::get_if<Path>(&motion.kind);
    std::optional<NumberTable> rows = path != nullptr ? rows_of(path->shifts, path->turns) : std::nullopt;
    if (keys.form({"table", "",
                   "A [table](scenes.md#tables) of `[time, x, y, z]` with the wall's shift in m. Three more columns "
                   "give a rotation vector in degrees."},
                  rows, Rows{read_motion_table, {4, 7}, "[time, x, y, z], or those and three turns in degrees"}) &&
        rows)
        motion.kind =
            Path{time_table_of(*rows, 1), rows->rows[0].values.size() == 7 ? time_table_of(*rows, 4) : TimeTable{}};
    keys.with({"spin", "rpm", "table"}, [&] {
        Vec3& centre = rows ? as<Path>(motion.kind).centre : as<Turn>(motion.kind).centre;
        keys.check([&](const Section&) { centre = pivot_of(wall); });
        keys.optional({"centre", "m", "The point that the wall turns about.", "the wall's [pivot](walls.md#motion)"},
                      centre, vector);
    });
}

void declare_vibration(Keys& keys, Vibration& shake) {
    keys.required({"frequency", "Hz", "The frequency of the vibration."}, shake.frequency, positive_number);
    keys.optional({"phase", "degrees", "Its phase at the start."}, shake.phase, number);
    if (keys.is_writing()) shake.centred = shake.centred.value_or(false);
    keys.optional(
        {"centred", "", "The wall swings about its place in the scene, instead of starting from there.", "`false`"},
        shake.centred, Flag{});
}

// No vertex is faster than the speed.
Route paced_route(const NumberTable& table, const PlacedMesh& mesh, double speed, double from) {
    double reach = 0;
    if (mesh.surface) {
        for (const Vec3& vertex : mesh.surface->mesh().vertices)
            reach = std::max(reach, length(vertex - mesh.pose.shift));
    }
    Route route{{from}, {pose_from(table.rows[0].values, table.rows[0].origin)}};
    for (const auto& [numbers, origin] : table.rows) {
        const Pose pose = pose_from(numbers, origin);
        const double time = route.times.back() + travel_between(route.poses.back(), pose, reach) / speed;
        if (!(time > route.times.back())) continue;
        route.times.push_back(time);
        route.poses.push_back(pose);
    }
    return route;
}

Route timed_route(const NumberTable& table) {
    Route route{times_of(table), {}};
    for (const auto& [numbers, origin] : table.rows)
        route.poses.push_back(pose_from(std::span(numbers).subspan(1), origin));
    return route;
}

NumberTable rows_of_route(const Route& route) {
    NumberTable table;
    for (std::size_t k = 0; k < route.times.size(); ++k) {
        const auto& [turn, at] = route.poses[k];
        table.rows.push_back({{route.times[k], at[0], at[1], at[2], turn.w, turn.v[0], turn.v[1], turn.v[2]}, {}});
    }
    return table;
}

void declare_route(Keys& keys, WallMotion& motion, const Wall& wall) {
    const auto* stored = std::get_if<Route>(&motion.kind);
    auto rows = stored != nullptr ? std::optional(rows_of_route(*stored)) : std::nullopt;
    keys.form({"poses", "",
               "Rows of `[time, x, y, z, qw, qx, qy, qz]`, or a path from [`talus plan`](planning.md#with-scenes). A "
               "mesh takes these poses in place of its own."},
              rows,
              keys.has("speed") ? Rows{read_pose_table, {7}, "[x, y, z, qw, qx, qy, qz]"}
                                : Rows{read_timed_pose_table,
                                       {8},
                                       "[time, x, y, z, qw, qx, qy, qz], or leave out the times and add speed"});
    keys.with({"poses"}, [&] {
        std::optional<double> speed;
        keys.optional({"speed", "m/s", "For poses without times, the speed of the fastest vertex."}, speed,
                      positive_number);
        keys.check([&](const Section& section) {
            const auto* mesh = std::get_if<PlacedMesh>(&wall.shape);
            if (mesh == nullptr || !rows)
                section["poses"].refuse("only a mesh can follow poses", "give the wall a mesh, or its motion a table");
            motion.kind = speed ? paced_route(*rows, *mesh, *speed, motion.span.from) : timed_route(*rows);
            as<Route>(motion.kind).unplacing = mesh->pose.inverse();
        });
    });
}

void declare_servo(Keys& keys, WallMotion& motion, const Wall& wall) {
    const std::optional<Servo> stored = held<Servo>(motion.kind);
    auto force = stored && !stored->by_stress ? std::optional(stored->load) : std::nullopt;
    auto stress = stored && stored->by_stress ? std::optional(stored->load) : std::nullopt;
    std::optional<double> area;
    keys.form({"force", "N", "A [servo](walls.md#servos) moves the wall until the matter pushes back with this force."},
              force, zero_or_more);
    keys.form({"stress", "Pa", "A servo holds this stress."}, stress, zero_or_more);
    keys.with({"stress"}, [&] {
        keys.optional({"area", "m²", "The area that the stress acts on.", "measured during the run"}, area,
                      positive_number);
    });
    keys.with({"force", "stress"}, [&] {
        Servo& servo = as<Servo>(motion.kind);
        keys.check([&](const Section& section) {
            const auto* plane = std::get_if<Plane>(&wall.shape);
            servo = {force.value_or(stress.value_or(0) * area.value_or(1)),
                     plane != nullptr ? plane->normal : section["direction"].vector(), std::nullopt, stress && !area};
        });
        keys.optional({"direction", "", "The direction in which the servo presses.", "a plane's normal; else required"},
                      servo.direction, Direction{});
        keys.optional({"max_speed", "m/s", "The servo's top speed.", "a thousandth of the smallest radius per step"},
                      servo.max_speed, positive_number);
        keys.check([&](const Section& section) {
            const auto* mesh = std::get_if<PlacedMesh>(&wall.shape);
            if (servo.by_stress && (mesh == nullptr || mesh->surface) &&
                !(projected_area(wall, keys.scene().world, servo.direction) > 0))
                section["stress"].refuse(unknown_area, "add area, in m^2");
        });
    });
}

void declare_motion(Keys& keys, WallMotion& motion, const Wall& wall) {
    auto& kind = motion.kind;
    declare_span(keys, motion.span);
    keys.form<Slide>({"velocity", "m/s", "The wall moves at this velocity."}, kind, Part{&Slide::velocity, vector});
    declare_turn(keys, motion, wall);
    keys.form<Vibration>({"amplitude", "m", "The wall vibrates with this amplitude."}, kind,
                         Part{&Vibration::amplitude, vector});
    keys.with({"amplitude"}, [&] { declare_vibration(keys, as<Vibration>(kind)); });
    declare_route(keys, motion, wall);
    keys.form<Belt>({"surface_velocity", "m/s", "The surface runs as a conveyor belt, and the wall stays in place."},
                    kind, Part{&Belt::velocity, vector});
    declare_servo(keys, motion, wall);
    declare_paddle(keys, motion, wall);
    keys.check([&](const Section& section) {
        const auto* plane = std::get_if<Plane>(&wall.shape);
        // A stored scene may have turns that were set during its run, each checked as the plane then stood.
        if (plane == nullptr || keys.reading().files == SceneFiles::skip) return;
        std::vector<Vec3> turns;
        if (const auto* turn = std::get_if<Turn>(&kind)) turns = {turn->spin};
        if (const auto* path = std::get_if<Path>(&kind)) turns = path->turns.values;
        for (const Vec3& turn : turns) {
            if (const auto axis = period_broken_by(turn, plane->normal, keys.scene().world))
                section.whole().refuse(
                    fmt::format("the plane would turn towards the periodic axis {}", axis_names[*axis]),
                    "turn it about that axis; for a slope, give world.gravity a table");
        }
    });
}

void declare_wall_shape(Keys& keys, Wall& wall) {
    auto& shape = wall.shape;
    keys.form<Plane>(
        {"plane", "", "An infinite plane, solid behind its normal, which has no part along a periodic axis."}, shape,
        table(declare_wall_plane, "plane"));
    keys.form<Tank>({"tank", "", "A box that is open at the top. It has no faces along a periodic axis that it spans."},
                    shape, Part{&Tank::box, table(declare_corners, "box")});
    keys.form<Cylinder>({"cylinder", "", "A tube. One that spans a periodic axis is endless."}, shape,
                        table(declare_cylinder, "cylinder"));
    declare_mesh_or_terrain(
        keys, shape, "An open or closed [mesh](files.md#meshes). Its triangles may face either way.", TerrainUse::wall);
    keys.with({"mesh"}, [&] { declare_placing(keys, as<PlacedMesh>(shape)); });
    keys.with({"mesh", "cylinder"}, [&] {
        keys.optional(
            {"inside", "",
             "Whether fills and feeds treat it as [a solid part or a "
             "vessel](walls.md#vessels-and-solid-parts), or an open mesh as [the ground](walls.md#the-ground).",
             "judged from each fill"},
            wall.inside, Choice{inside_names});
    });
    keys.check([&](const Section& section) {
        if (keys.has("terrain")) wall.inside = Inside::solid;
        const auto is_tank = [](const Wall& any) { return std::holds_alternative<Tank>(any.shape); };
        if (is_tank(wall) && static_cast<std::size_t>(std::ranges::count_if(keys.scene().walls, is_tank)) == most_tanks)
            section.whole().refuse("there are too many tanks", fmt::format("the limit is {}", most_tanks));
    });
}

}  // namespace

void declare_motions(Keys& keys, Wall& wall, std::string_view help) {
    const auto declare = [&](Keys& inner, WallMotion& motion) { declare_motion(inner, motion, wall); };
    keys.optional({"motion", "", help}, wall.motions,
                  List{Table<WallMotion, decltype(declare)>{"motion", declare}, SIZE_MAX, true});
}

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

void declare_wall(Keys& keys, Wall& wall) {
    declare_origin(keys, wall.origin);
    declare_name(keys, wall, &Scene::walls, "wall");
    keys.required({"material", "", "The material of the wall."}, wall.material, material_name);
    declare_wall_shape(keys, wall);
    TimeSpan span{wall.from, wall.until.value_or(HUGE_VAL)};
    declare_span(keys, span);
    wall.from = span.from;
    if (keys.has("until")) wall.until = span.until;
    keys.optional({"roughness", "m", "Nikuradse's sand roughness, [for fluids](fluids.md#friction-and-turbulence)."},
                  wall.roughness, Number{{0, 100}});
    keys.optional({"slip", "", "Fluids slide along the wall without shear, as at a plane of symmetry."}, wall.slip,
                  Flag{});
    declare_temperature(keys, wall.temperature, "It stays at this, and [conducts heat](industrial.md#heat) to spheres.",
                        "it insulates");
    keys.check([&](const Section& section) {
        if (wall.slip && wall.roughness > 0)
            section["roughness"].refuse("a wall with slip = true has no roughness", "remove one of the two");
    });
    declare_motions(keys, wall, "How the wall moves. In a list, each motion moves what those before it give.");
}

}  // namespace talus::codec
