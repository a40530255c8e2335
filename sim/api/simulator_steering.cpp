// Checks what a Simulator is told to change, and hands it to the engine.
#include <fmt/core.h>

#include <numeric>

#include "sim/api/simulator_parts.hpp"
#include "sim/core/words.hpp"
#include "sim/solvers/dem/solver.hpp"

namespace talus {
namespace {

// So that its square is within single precision.
constexpr double largest_value = 1e15;
constexpr double most_gravity = 1e9;

void check_numbers(const std::string& argument, std::span<const double> values, std::size_t count) {
    if (values.size() != count)
        throw BadInput({argument}, fmt::format("there are {} numbers", values.size()), fmt::format("give {}", count));
    const auto wild = std::ranges::find_if_not(values, [](double value) { return std::abs(value) <= largest_value; });
    if (wild != values.end())
        throw BadInput({argument}, fmt::format("a value is {}", *wild), "give finite numbers, within 1e15");
}

Vec3 vector_in(std::span<const double> values, std::size_t row) {
    return {values[3 * row], values[3 * row + 1], values[3 * row + 2]};
}

bool is_grain(const std::string& kind) {
    return choice_of("kind", kind, std::array<std::string_view, 2>{"grain", "body"}) == 0;
}

// The rows of the ids among those that are there, which ascend.
std::vector<std::size_t> rows_of_ids(std::span<const std::int64_t> ids, std::span<const std::uint32_t> present,
                                     const std::string& kind) {
    std::vector<std::size_t> rows;
    std::vector<bool> is_taken(present.size());
    for (const std::int64_t id : ids) {
        const auto row =
            static_cast<std::size_t>(std::lower_bound(present.begin(), present.end(), id) - present.begin());
        if (row == present.size() || present[row] != id)
            throw BadInput({"ids"}, fmt::format("there is no {} with the id {}", kind, id), "take them from the state");
        if (is_taken[row]) throw BadInput({"ids"}, fmt::format("{} is there twice", id), "give each once");
        is_taken[row] = true;
        rows.push_back(row);
    }
    return rows;
}

template <class Thing>
std::vector<Thing> at_rows(const std::vector<Thing>& all, std::span<const std::size_t> rows) {
    std::vector<Thing> some(rows.size());
    std::ranges::transform(rows, some.begin(), [&](std::size_t row) { return all[row]; });
    return some;
}

std::vector<BodyView> bodies_with(const Engine& engine, std::span<const std::int64_t> ids) {
    const std::vector<BodyView> all = engine.bodies();
    std::vector<std::uint32_t> present(all.size());
    std::ranges::transform(all, present.begin(), &BodyView::id);
    return at_rows(all, rows_of_ids(ids, present, "body"));
}

std::vector<std::uint32_t> checked_ids(const Engine& engine, const std::string& kind,
                                       std::span<const std::int64_t> ids) {
    if (is_grain(kind)) {
        rows_of_ids(ids, engine.frame({.fields = {}}).ids, kind);
    } else {
        bodies_with(engine, ids);
    }
    return {ids.begin(), ids.end()};
}

class NewColumns {
public:
    NewColumns(const NewValues& values, std::size_t count, std::span<const std::string_view> known) : values_(values) {
        for (const auto& [name, numbers] : values) {
            if (std::ranges::count(known, name) == 0)
                throw BadInput({name}, "no such column can be written", "use " + alternatives(known));
            const bool is_vector = name == "position" || name == "velocity" || name == "spin" || name == "turn";
            check_numbers(name, numbers, is_vector ? 3 * count : count);
        }
    }

    std::optional<double> number(const char* name, std::size_t row) const {
        const auto found = values_.find(name);
        return found != values_.end() ? std::optional(found->second[row]) : std::nullopt;
    }

    std::optional<Vec3> vector(const char* name, std::size_t row) const {
        const auto found = values_.find(name);
        return found != values_.end() ? std::optional(vector_in(found->second, row)) : std::nullopt;
    }

private:
    const NewValues& values_;
};

void change_grains(std::span<Sphere> spheres, const NewValues& values, const Scene& scene) {
    constexpr std::array<std::string_view, 7> known{"position", "velocity", "spin", "radius",
                                                    "mass",     "material", "fixed"};
    const NewColumns columns(values, spheres.size(), known);
    for (std::size_t row = 0; row < spheres.size(); ++row) {
        Sphere& sphere = spheres[row];
        const bool was_fixed = sphere.fixed;
        sphere.fixed = columns.number("fixed", row).value_or(sphere.fixed ? 1 : 0) != 0;
        if (sphere.fixed && !was_fixed) sphere.velocity = sphere.spin = {};
        sphere.position = columns.vector("position", row).value_or(sphere.position);
        sphere.velocity = columns.vector("velocity", row).value_or(sphere.velocity);
        sphere.spin = columns.vector("spin", row).value_or(sphere.spin);
        sphere.radius = columns.number("radius", row).value_or(sphere.radius);
        if (const auto material = columns.number("material", row)) {
            if (!is_within(*material, 0, static_cast<double>(scene.materials.size()) - 1) ||
                *material != std::floor(*material))
                throw BadInput({"material"}, fmt::format("there is no material {}", *material), "count them from 0");
            if (std::exchange(sphere.material, static_cast<std::uint16_t>(*material)) != *material) sphere.density = 0;
        }
        if (const auto mass = columns.number("mass", row); mass && !sphere.fixed) {
            sphere.density = *mass / sphere_mass({.radius = sphere.radius, .density = 1});
            if (sphere.radius > 0 && !is_within(sphere.density, 1e-6, 1e9))
                throw BadInput({"mass"}, fmt::format("{} kg makes a density of {:g} kg/m^3", *mass, sphere.density),
                               "keep that from 1e-6 to 1e9");
        }
    }
}

void change_bodies(std::span<BodyView> bodies, const NewValues& values) {
    const NewColumns columns(values, bodies.size(),
                             std::array<std::string_view, 4>{"position", "turn", "velocity", "spin"});
    for (std::size_t row = 0; row < bodies.size(); ++row) {
        BodyView& body = bodies[row];
        body.pose.shift = columns.vector("position", row).value_or(body.pose.shift);
        body.velocity = columns.vector("velocity", row).value_or(body.velocity);
        body.spin = columns.vector("spin", row).value_or(body.spin);
        if (const auto turn = columns.vector("turn", row))
            body.pose.rotation = Rotation::about(*turn) * body.form->mass.frame.rotation;
    }
}

template <class Entry>
const Entry& entry_at(const std::vector<Entry>& entries, std::size_t index, const char* argument) {
    if (index >= entries.size())
        throw BadInput({argument}, fmt::format("there is no number {} among {}", index, entries.size()),
                       "count from 0");
    return entries[index];
}

}  // namespace

void Simulator::write(const std::string& kind, std::span<const std::int64_t> ids, const NewValues& values) {
    parts_->guard([&](Engine& engine) {
        if (!is_grain(kind)) {
            std::vector<BodyView> bodies = bodies_with(engine, ids);
            change_bodies(bodies, values);
            if (!ids.empty() && !values.empty()) engine.replace_bodies(bodies, false);
            return;
        }
        const Frame all =
            engine.frame({{FieldId::velocity, FieldId::spin, FieldId::material, FieldId::fixed, FieldId::mass}});
        std::vector<Sphere> spheres = at_rows(spheres_of(all), rows_of_ids(ids, all.ids, kind));
        change_grains(spheres, values, engine.scene());
        if (!ids.empty() && !values.empty())
            engine.replace_spheres(std::vector<std::uint32_t>(ids.begin(), ids.end()), std::move(spheres));
    });
    parts_->collect();
}

std::vector<std::int64_t> Simulator::add(const std::string& kind, std::size_t count, const NewValues& values) {
    if (!is_grain(kind)) throw BadInput({"kind"}, "only grains can be added", "put the bodies into the scene");
    for (const char* name : {"position", "radius", "material"}) {
        if (!values.contains(name)) throw BadInput({name}, "it is missing", "a new grain needs it");
    }
    check_numbers("radius", values.at("radius"), count);
    std::vector<std::int64_t> ids(count);
    parts_->guard([&](Engine& engine) {
        std::vector<Sphere> spheres(count);
        change_grains(spheres, values, engine.scene());
        std::iota(ids.begin(), ids.end(), engine.add_spheres(std::move(spheres)));
    });
    parts_->collect();
    return ids;
}

void Simulator::remove(const std::string& kind, std::span<const std::int64_t> ids) {
    parts_->guard([&](Engine& engine) {
        std::vector<std::uint32_t> known = checked_ids(engine, kind, ids);
        if (known.empty()) return;
        if (is_grain(kind)) return engine.remove_spheres(std::move(known));
        engine.replace_bodies(bodies_with(engine, ids), true);
    });
}

void Simulator::set_forces(const std::string& kind, std::span<const std::int64_t> ids, std::span<const double> forces,
                           std::span<const double> torques) {
    parts_->guard([&](Engine& engine) {
        check_numbers("forces", forces, 3 * ids.size());
        if (!torques.empty()) check_numbers("torques", torques, 3 * ids.size());
        std::vector<OutsideLoad> loads;
        for (const std::uint32_t id : checked_ids(engine, kind, ids)) {
            const std::size_t row = loads.size();
            loads.push_back(
                {id, narrowed(vector_in(forces, row)), narrowed(torques.empty() ? Vec3{} : vector_in(torques, row))});
        }
        if (!loads.empty()) engine.hold_loads(std::move(loads));
    });
}

Vec3 Simulator::gravity() const { return parts_->engine->scene().gravity_at(time()); }

void Simulator::set_gravity(const Vec3& gravity) {
    check_numbers("gravity", gravity, 3);
    if (length(gravity) > most_gravity)
        throw BadInput({"gravity"}, fmt::format("it is {:g} m/s^2", length(gravity)), "check its unit");
    parts_->guard([&](Engine& engine) { engine.set_gravity(gravity); });
}

std::array<Vec3, 2> Simulator::wall_motion(std::size_t wall) const {
    const auto [velocity, spin] =
        velocity_of(entry_at(parts_->engine->scene().walls, wall, "wall"), time(), time_step());
    return {velocity, spin};
}

void Simulator::set_wall_motion(std::size_t wall, const Vec3& velocity, const Vec3& spin) {
    entry_at(parts_->engine->scene().walls, wall, "wall");
    check_numbers("velocity", velocity, 3);
    check_numbers("spin", spin, 3);
    parts_->guard([&](Engine& engine) { engine.drive_wall(wall, {velocity, spin}); });
}

std::optional<double> Simulator::motor_speed(std::size_t joint) const {
    return entry_at(parts_->engine->scene().joints, joint, "joint").motor_speed;
}

void Simulator::set_motor_speed(std::size_t joint, double speed) {
    entry_at(parts_->engine->scene().joints, joint, "joint");
    check_numbers("motor_speed", {&speed, 1}, 1);
    parts_->guard([&](Engine& engine) { engine.set_motor_speed(joint, speed); });
}

std::optional<double> Simulator::joint_target(std::size_t joint) const {
    const Joint& own = entry_at(parts_->engine->scene().joints, joint, "joint");
    return own.target.empty() ? std::nullopt : std::optional(own.target.at(parts_->engine->time())[0] * own.unit());
}

void Simulator::set_joint_target(std::size_t joint, double target) {
    entry_at(parts_->engine->scene().joints, joint, "joint");
    check_numbers("target", {&target, 1}, 1);
    parts_->guard([&](Engine& engine) { engine.set_joint_target(joint, target); });
}

double Simulator::feed_rate(std::size_t feed) const {
    entry_at(parts_->engine->scene().feeds, feed, "feed");
    return parts_->sound().feed_rate(feed);
}

void Simulator::set_feed_rate(std::size_t feed, double rate) {
    entry_at(parts_->engine->scene().feeds, feed, "feed");
    if (!is_within(rate, 0, largest_value))
        throw BadInput({"rate"}, fmt::format("the value is {}", rate), "it must be from 0 to 1e15");
    parts_->guard([&](Engine& engine) { engine.set_feed_rate(feed, rate); });
}

}  // namespace talus
