// Spheres and bodies that a user adds, changes or removes during a run.
#include <fmt/core.h>

#include <numeric>

#include "sim/engine/engine.hpp"
#include "sim/geometry/search/sphere_grid.hpp"
#include "sim/model/breakage.hpp"
#include "sim/model/fill/fill.hpp"
#include "sim/scene/added_ball.hpp"
#include "sim/solvers/dem/sphere_system.hpp"

namespace talus {
namespace {

// Of an id that is among them.
std::uint32_t row_of_id(std::span<const std::uint32_t> ids, std::uint32_t id) {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(ids, id) - ids.begin());
}

Origin origin_of_sphere(const Population& all, std::uint32_t row) {
    return {row < all.ids.size() ? fmt::format("sphere {}", all.ids[row])
                                 : fmt::format("added sphere {}", row - all.ids.size())};
}

void check_cell_is_still(const Scene& scene) {
    if (scene.cell)
        throw BadInput(scene.cell->origin, "the grains of a cell that deforms cannot be added to or written",
                       "start another scene from its checkpoint");
}

void give_densities(const Scene& scene, Population& all, std::span<const std::uint32_t> changed) {
    std::vector<double> densest(scene.materials.size());
    for (const Sphere& sphere : all.spheres)
        densest[sphere.material] = std::max(densest[sphere.material], sphere.density);
    for (const std::uint32_t row : changed) {
        Sphere& sphere = all.spheres[row];
        if (sphere.density == 0)
            sphere.density = scene.materials[sphere.material].density.value_or(densest[sphere.material]);
        if (sphere.density == 0 && !sphere.fixed)
            throw BadInput(origin_of_sphere(all, row), "its material has no density", "choose another");
    }
}

void check_room(const Scene& scene, Obstacles obstacles, const Population& all,
                std::span<const std::uint32_t> changed) {
    SphereGrid grid(scene.world, all.spheres);
    for (std::uint32_t row = 0; row < all.spheres.size(); ++row) grid.add(row);
    const double depth = 2 * std::min(scene.contact.max_overlap, 0.49);  // in radii
    for (const std::uint32_t row : changed) {
        const Sphere& sphere = all.spheres[row];
        const auto refuse = [&](const std::string& other) {
            throw BadInput(origin_of_sphere(all, row), "its position and radius put it deep into " + other,
                           "choose another place");
        };
        if (!sphere.fixed && !obstacles.admit(sphere.position, (1 - depth) * sphere.radius, nullptr))
            refuse("a wall, a body or a cloth");
        grid.find(sphere.position, sphere.radius, [&](std::uint32_t partner) {
            const Sphere& other = all.spheres[partner];
            const double overlap =
                sphere.radius + other.radius - length(scene.world.separation(other.position, sphere.position));
            if (partner != row && !(sphere.fixed && other.fixed) &&
                overlap > depth * std::min(sphere.radius, other.radius))
                refuse(origin_of_sphere(all, partner).source);
            return false;
        });
    }
}

}  // namespace

Population Engine::present_spheres() const {
    Frame all =
        frame({.fields = {FieldId::velocity, FieldId::material, FieldId::fixed, FieldId::mass}, .members = true});
    return {.spheres = spheres_of(all),
            .ids = std::move(all.ids),
            .springs = {},
            .groups = {},
            .expected = expected_spheres(scene()),
            .bonds = solvers_.spheres() != nullptr ? solvers_.spheres()->bonds() : std::vector<Bond>{}};
}

GranularSettings Engine::settings_for(Population& all, std::span<const std::uint32_t> changed, bool have_moved) {
    check_cell_is_still(scene());
    const World& world = scene().world;
    for (const std::uint32_t row : changed) {
        Sphere& sphere = all.spheres[row];
        const auto refuse = [&](const std::string& cause, const std::string& remedy) {
            throw BadInput(origin_of_sphere(all, row), cause, remedy);
        };
        sphere.position = world.wrap(sphere.position);
        if (world.box.clamp(sphere.position) != sphere.position)
            refuse("its position is outside the world", "move it in, or widen the world");
        if (!is_within(sphere.radius, least_radius, length(world.box.size())))
            refuse(fmt::format("its radius is {:g} m", sphere.radius), "give one that is positive and fits the world");
        if (sphere.fixed && (sphere.velocity != Vec3{} || sphere.spin != Vec3{}))
            refuse("it is fixed, and has a velocity or a spin", "make those zero");
        if (length(sphere.velocity) * settings().step > sphere.radius || length(sphere.spin) * settings().step > 1)
            refuse("its velocity or its spin would take it over a radius in one step",
                   "lower it, or state a shorter time.step");
    }
    give_densities(scene(), all, changed);
    expect_fragments(scene(), all);
    Notes notes;
    GranularSettings chosen = choose_settings(scene(), all, notes);
    if (have_moved) check_room(scene(), obstacles(), all, changed);
    std::ranges::copy(notes, std::back_inserter(notes_));
    return chosen;
}

std::uint32_t Engine::add_spheres(std::vector<Sphere> spheres) {
    Scene& scene = scene_to_revise();
    const Origin origin{"the added sphere"};
    if (!scene.has_spheres())
        throw BadInput(origin, "the step of a scene without spheres is too long for one", "add one to the scene file");
    const auto first = static_cast<std::uint32_t>(environment_.ids.all);
    if (spheres.empty()) return first;
    Population all = present_spheres();
    check_sphere_count(static_cast<double>(all.spheres.size() + spheres.size()), origin);
    if (environment_.ids.all + spheres.size() > INT32_MAX)
        throw std::runtime_error("the 2^31 ids of a run are used up");
    std::vector<std::uint32_t> rows(spheres.size());
    std::iota(rows.begin(), rows.end(), all.spheres.size());
    all.spheres.insert(all.spheres.end(), spheres.begin(), spheres.end());
    const GranularSettings settings = settings_for(all, rows, true);
    std::ranges::copy(std::span(all.spheres).last(spheres.size()), spheres.begin());

    environment_.ids.all += spheres.size();
    rebuild_solvers([&](Population& population) {
        model_.settings = settings;
        if (model_.first_body() == first) model_.groups.add(spheres.size());
        scene.particles.push_back({spheres[0].material, spheres[0].fixed, ListedSpheres{spheres}, origin});
        for (std::uint32_t k = 0; k < spheres.size(); ++k) {
            population.spheres.push_back(spheres[k]);
            population.ids.push_back(first + k);
        }
    });
    return first;
}

std::uint32_t Engine::add_sphere(Sphere sphere) {
    sphere.position = scene().world.wrap(sphere.position);
    if (scene().has_spheres() && !has_room(scene(), obstacles(), present_spheres().spheres, sphere))
        throw BadInput({"the added sphere"}, "there is no room for it there", "choose another place");
    return add_spheres({sphere});
}

std::uint32_t Engine::add_ball(const Sphere& ball) {
    const Origin origin{"the added ball"};
    // A body takes the id after the last body's, which in a scene with spheres may be that of a sphere.
    if (scene().has_spheres()) throw BadInput(origin, "the scene has spheres", "add it as one of those");
    if (!has_room(scene(), obstacles(), {}, ball))
        throw BadInput(origin, "there is no room for it there", "choose another place");
    BodyGroup body = ball_body(ball, scene().world);
    const std::uint32_t id = model_.first_vertex();
    let_go();
    rebuild_solvers([&](Population&) {
        append_ball(scene_to_revise(), std::move(body), ball.density);
        model_.solids = solid_steps(scene(), settings());
        ++environment_.ids.all;
    });
    return id;
}

void Engine::replace_spheres(std::span<const std::uint32_t> ids, std::vector<Sphere> spheres) {
    Population all = present_spheres();
    std::vector<std::uint32_t> rows;
    bool have_moved = false;
    for (std::size_t k = 0; k < ids.size(); ++k) {
        Sphere& old = all.spheres[rows.emplace_back(row_of_id(all.ids, ids[k]))];
        have_moved = have_moved || old.position != spheres[k].position || old.radius != spheres[k].radius ||
                     old.fixed != spheres[k].fixed;
        old = spheres[k];
    }
    const GranularSettings settings = settings_for(all, rows, have_moved);
    rebuild_solvers([&](Population& population) {
        model_.settings = settings;
        for (std::size_t k = 0; k < ids.size(); ++k)
            population.spheres[row_of_id(population.ids, ids[k])] = all.spheres[rows[k]];
    });
}

void Engine::remove_spheres(std::vector<std::uint32_t> ids) {
    std::ranges::sort(ids);
    rebuild_solvers([&](Population& population) {
        std::size_t kept = 0;
        for (std::size_t row = 0; row < population.ids.size(); ++row) {
            if (std::ranges::binary_search(ids, population.ids[row])) continue;
            population.spheres[kept] = population.spheres[row];
            population.ids[kept++] = population.ids[row];
        }
        population.spheres.resize(kept);
        population.ids.resize(kept);
    });
}

void Engine::replace_bodies(std::span<const BodyView> bodies, bool are_removed) {
    if (!are_removed) check_cell_is_still(scene());
    for (const BodyView& body : bodies) {
        const auto refuse = [&](const std::string& cause, const std::string& remedy) {
            throw BadInput({fmt::format("body {}", body.id)}, cause, remedy);
        };
        const World& world = scene().world;
        if (body.mass == 0) refuse("it is fixed", "make it a wall, whose velocity can be set");
        if (are_removed) continue;
        const auto is_outside = [&](const Vec3& point) {
            return world.box.clamp(world.wrap(point)) != world.wrap(point);
        };
        const auto sticks_out = [&](const Ball& ball) { return is_outside(body.pose(ball.centre * body.scale)); };
        if (is_outside(body.pose.shift) || (body.is_particles && std::ranges::any_of(body.form->spheres, sticks_out)))
            refuse("its position is outside the world", "move it in, or widen the world");
        if ((length(body.velocity) + length(body.spin) * body.reach()) * settings().step > 10 * body.reach())
            refuse("its velocity or its spin is too high for the step", "lower it, or state a shorter time.step");
    }
    apply(BodiesChanged{bodies, are_removed});
    // What lies on them wakes up.
    apply(ConstantsChanged{});
    rebuild_solvers([&](Population& population) {
        std::vector<bool> goes(population.clumps.size());
        for (const BodyView& body : bodies) {
            if (!body.is_particles) continue;
            const auto clump = std::ranges::lower_bound(population.clumps, body.id, {}, &Clump::id);
            clump->pose = {body.pose.rotation, scene().world.wrap(body.pose.shift)};
            clump->velocity = body.velocity;
            clump->spin = body.spin;
            goes[static_cast<std::size_t>(clump - population.clumps.begin())] = are_removed;
        }
        std::vector<Clump> kept;
        for (std::size_t k = 0; k < goes.size(); ++k) {
            if (!goes[k]) kept.push_back(population.clumps[k]);
        }
        population.clumps = std::move(kept);
    });
}

}  // namespace talus
