#include "sim/scene/population.hpp"

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "sim/io/particle_file.hpp"
#include "sim/io/saved_grains.hpp"
#include "sim/scene/fill.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

using Files = std::map<std::filesystem::path, ParticleFile>;

bool is_wanted(const SpheresFromFile& source, const Sphere& sphere) {
    return source.types.empty() || std::ranges::count(source.types, sphere.type) > 0;
}

// As a double, since the product of what the user typed may overflow anything else.
double count_of(const ParticleGroup& group, Files& files, Notes& notes) {
    if (const auto* listed = std::get_if<ListedSpheres>(&group.source))
        return static_cast<double>(listed->spheres.size());
    if (const auto* fill = std::get_if<FilledSpheres>(&group.source)) return static_cast<double>(fill->count);
    const auto& source = std::get<SpheresFromFile>(group.source);
    if (!files.contains(source.path)) {
        const ParticleFile& read = files.emplace(source.path, read_particle_file(source.path)).first->second;
        notes.insert(notes.end(), read.notes.begin(), read.notes.end());
    }
    const ParticleFile& file = files.at(source.path);
    if (file.kind != "grain") {
        throw BadInput(group.origin,
                       fmt::format("{} is a frame of the kind {}", source.path.string(), in_quotes(file.kind)),
                       "give one whose name starts with grain");
    }
    if (!source.types.empty() && !file.has_types) {
        throw BadInput(group.origin, source.path.string() + " has no types to choose from", "remove 'types'");
    }
    auto count = static_cast<double>(
        std::ranges::count_if(file.spheres, [&](const Sphere& sphere) { return is_wanted(source, sphere); }));
    if (count == 0)
        notes.push_back(
            fmt::format("{}: the group takes no sphere from {}", group.origin.text(), source.path.string()));
    for (const std::int64_t copies : source.replicate) count *= static_cast<double>(copies);
    return count;
}

void copy_from_file(const SpheresFromFile& source, const ParticleFile& file, std::size_t skipped,
                    std::span<Sphere> into) {
    const Vec3 size = file.box.size();
    auto next = into.begin();
    for (std::int64_t copy = 0; next != into.end(); ++copy) {
        const std::array place{copy % source.replicate[0], copy / source.replicate[0] % source.replicate[1],
                               copy / source.replicate[0] / source.replicate[1]};
        for (const Sphere& sphere : file.spheres) {
            if (!is_wanted(source, sphere) || next == into.end()) continue;
            if (skipped > 0) {
                --skipped;
                continue;
            }
            *next = sphere;
            for (std::size_t axis = 0; axis < 3; ++axis)
                next->position[axis] += static_cast<double>(place[axis]) * size[axis];
            ++next;
        }
    }
}

std::string describe(std::size_t id, const Sphere& sphere) {
    return fmt::format("sphere {} at [{:.6g}]", id, fmt::join(sphere.position, ", "));
}

void check_place(const Scene& scene, const ParticleGroup& group, std::size_t id, const Sphere& sphere) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double low = scene.world.box.min[axis];
        const double high = scene.world.box.max[axis];
        if (scene.world.periodic[axis] || (sphere.position[axis] >= low && sphere.position[axis] <= high)) continue;
        throw BadInput(group.origin,
                       fmt::format("{} is outside the world, which spans {} to {} along {}", describe(id, sphere), low,
                                   high, axis_names[axis]),
                       "enlarge the world, or check that the lengths are in metres");
    }
    for (const Wall& wall : scene.walls) {
        const auto* plane = std::get_if<Plane>(&wall.shape);
        if (sphere.fixed || plane == nullptr || wall.from > 0) continue;
        const Pose pose = pose_at(wall, 0);
        if (dot(sphere.position - pose(plane->point), pose.rotation(plane->normal)) >= 0) continue;
        throw BadInput(group.origin,
                       fmt::format("{} is behind the plane of {}", describe(id, sphere), wall.origin.text()),
                       "move it, or turn the plane's normal towards it");
    }
}

void finish_group(const Scene& scene, const ParticleGroup& group, std::size_t first_id, std::span<Sphere> spheres) {
    const bool saved = std::holds_alternative<SpheresFromCheckpoint>(group.source);
    std::size_t id = first_id;
    for (Sphere& sphere : spheres) {
        if (!saved) sphere.material = static_cast<std::uint16_t>(group.material);
        const Material& material = scene.materials[sphere.material];
        sphere.fixed = group.fixed || (saved && sphere.fixed);
        sphere.density = material.density.value_or(sphere.density);
        if (sphere.fixed) sphere.velocity = sphere.spin = {};
        if (!sphere.fixed && sphere.density == 0) {
            throw BadInput(material.origin,
                           fmt::format("the material {} has no density, and the spheres of {} bring none",
                                       in_quotes(material.name), group.origin.text()),
                           "add density, in kg/m^3");
        }
        check_place(scene, group, id++, sphere);
        sphere.position = scene.world.wrap(sphere.position);
    }
}

void take_history(const Population& part, std::uint32_t first_id, Population& population) {
    for (const Spring& spring : part.springs)
        population.springs.push_back({first_id + spring.owner, first_id + spring.partner, spring.history});
    for (const WallTouch& touch : part.touches) population.touches.emplace_back(touch).owner += first_id;
}

void note_buried(const Scene& scene, const Population& population, Notes& notes) {
    if (scene.bodies.empty()) return;
    const SolidObstacles bodies(scene.world, bodies_at_start(scene), {});
    std::vector<Boundary> found;
    for (std::size_t id = 0; id < population.spheres.size(); ++id) {
        const Sphere& sphere = population.spheres[id];
        if (!sphere.fixed) bodies.find_boundaries(sphere.position, 0.6 * sphere.radius, found);
        if (found.empty()) continue;
        notes.push_back(
            fmt::format("{}: {} starts with an overlap of over a fifth of its diameter with a body, and will fly off",
                        scene.particles[population.groups.group_of(id)].origin.text(), describe(id, sphere)));
        return;
    }
}

// Fills have placed a sphere around each of their clumps.
void make_clumps(const Scene& scene, Population& population) {
    const std::vector<const Form*> forms = clump_forms(scene);
    const std::size_t first_body = population.groups.begin(population.groups.ends().size());
    population.id_count = first_body + scene.body_count();
    for (const Cloth& cloth : scene.cloths) population.id_count += cloth.surface->mesh().vertices.size();
    if (!has_clumps(scene)) return;
    const auto add = [&](const Clump& clump) {
        const Form& form = *forms[clump.source];
        population.id_count += form.spheres.size();
        check_sphere_count(static_cast<double>(population.id_count), scene.origin);
        population.clumps.push_back(clump);
        append_members(clump, form, scene.world, population.expected);
    };
    const auto next_id = [&] { return static_cast<std::uint32_t>(population.id_count); };
    std::size_t kept = 0;
    for (std::uint32_t id = 0; id < first_body; ++id) {
        Sphere sphere = population.spheres[id];
        sphere.clump =
            static_cast<std::uint32_t>(scene.bodies.size() + scene.feeds.size() + population.groups.group_of(id));
        if (forms[sphere.clump] != nullptr) {
            add(clump_within(sphere, *forms[sphere.clump], id, next_id()));
            continue;
        }
        population.spheres[kept] = population.spheres[id];
        population.ids[kept++] = id;
    }
    population.spheres.resize(kept);
    population.ids.resize(kept);
    const std::vector<BodyView> bodies = bodies_at_start(scene, static_cast<std::uint32_t>(first_body));
    for (std::uint32_t source = 0; source < scene.bodies.size(); ++source) {
        const BodyGroup& group = scene.bodies[source];
        for (std::size_t copy = 0; group.is_particles() && copy < group.count(); ++copy) {
            const std::size_t first = population.expected.size();
            add(clump_of(bodies[group.first + copy], source, next_id()));
            for (const Sphere& member : std::span(population.expected).subspan(first)) {
                if (scene.world.box.clamp(member.position) != member.position)
                    throw BadInput(group.origin, "some of the body's spheres are outside the world",
                                   "enlarge the world, or check that the lengths are in metres");
            }
        }
    }
}

Population populate_on_first(const Scene& scene, Notes& notes, Ranks& ranks) {
    Population population = ranks.is_first() ? populate(scene, notes) : Population{};
    population.ranks = &ranks;
    population.id_count = ranks.total(population.id_count);
    std::size_t begin = 0;
    for (const std::size_t end : ranks.gather(population.groups.ends())) {
        if (!ranks.is_first()) population.groups.add(end - std::exchange(begin, end));
    }
    return population;
}

}  // namespace

std::vector<Sphere> expected_spheres(const Scene& scene) {
    constexpr int samples = 2000;
    std::vector<Sphere> all;
    for (const Feed& feed : scene.feeds) {
        const double swell = swell_of(feed.clump);
        check_region(scene.world, feed.region, {swell * feed.sizes.min, swell * feed.sizes.max}, feed.origin, "feed");
        const auto count = static_cast<int>(std::min<std::int64_t>(feed.count.value_or(samples), samples));
        // Two of each extreme, since they may meet their like.
        for (int k = -2; k < count + 2; ++k) {
            const double radius = k < 0        ? feed.sizes.min
                                  : k >= count ? feed.sizes.max
                                               : feed.sizes.radius_at((k + 0.5) / count);
            const Sphere sphere({.position = bounds_of(feed.region).corner(k % 2 == 0 ? 0 : 7),
                                 .velocity = feed.velocity,
                                 .radius = swell * radius,
                                 .density = scene.materials[feed.material].density.value_or(0),
                                 .material = static_cast<std::uint16_t>(feed.material)});
            if (!feed.clump) all.push_back(sphere);
            if (feed.clump && (k < 0 || k >= count || k % 16 == 0))
                append_members(clump_within(sphere, *feed.clump->form, 0, 0), *feed.clump->form, scene.world, all);
        }
    }
    return all;
}

Population populate(const Scene& scene, Notes& notes, Ranks& ranks) {
    const bool needs_all = std::ranges::any_of(scene.particles, [](const ParticleGroup& group) {
        return std::holds_alternative<FilledSpheres>(group.source) ||
               std::holds_alternative<SpheresFromCheckpoint>(group.source);
    });
    if (needs_all && ranks.are_several()) return populate_on_first(scene, notes, ranks);
    Population population;
    population.ranks = &ranks;
    Files files;
    double total = 0;
    if (ranks.is_first()) population.expected = expected_spheres(scene);
    std::map<const ParticleGroup*, Population> saved;
    for (const ParticleGroup& group : scene.particles) {
        if (std::holds_alternative<SpheresFromCheckpoint>(group.source))
            saved[&group] = read_group_from(scene, group, notes);
        const double count =
            saved.contains(&group) ? static_cast<double>(saved[&group].spheres.size()) : count_of(group, files, notes);
        total += count;
        check_sphere_count(total, group.origin);
        population.groups.add(static_cast<std::size_t>(count));
    }
    const std::pair held = ranks.share_of(static_cast<std::size_t>(total));
    population.spheres.resize(held.second - held.first);
    population.ids.resize(population.spheres.size());
    std::iota(population.ids.begin(), population.ids.end(), held.first);
    const auto first_id = [&](std::size_t group) {
        return std::clamp(population.groups.begin(group), held.first, held.second);
    };
    const auto spheres_of = [&](std::size_t group) {
        return std::span(population.spheres)
            .subspan(first_id(group) - held.first, first_id(group + 1) - first_id(group));
    };

    // Generated spheres avoid all the others, so they come last, and the largest of them first.
    std::vector<std::size_t> fills;
    for (std::size_t index = 0; index < scene.particles.size(); ++index) {
        const ParticleGroup& group = scene.particles[index];
        const std::size_t skipped = spheres_of(index).empty() ? 0 : first_id(index) - population.groups.begin(index);
        if (const auto* listed = std::get_if<ListedSpheres>(&group.source)) {
            std::ranges::copy(std::span(listed->spheres).subspan(skipped, spheres_of(index).size()),
                              spheres_of(index).begin());
        } else if (const auto* source = std::get_if<SpheresFromFile>(&group.source)) {
            copy_from_file(*source, files.at(source->path), skipped, spheres_of(index));
        } else if (const auto part = saved.extract(&group)) {
            std::ranges::copy(part.mapped().spheres, spheres_of(index).begin());
            take_history(part.mapped(), static_cast<std::uint32_t>(population.groups.begin(index)), population);
        } else {
            fills.push_back(index);
            continue;
        }
        finish_group(scene, group, first_id(index), spheres_of(index));
    }
    files.clear();
    std::ranges::stable_sort(fills, std::greater(), [&](std::size_t index) {
        return std::get<FilledSpheres>(scene.particles[index].source).sizes.max;
    });
    if (!fills.empty()) {
        Filler filler(scene, population.spheres);
        for (const std::size_t index : fills) filler.fill(index, population.groups.begin(index));
    }
    for (const std::size_t index : fills)
        finish_group(scene, scene.particles[index], population.groups.begin(index), spheres_of(index));
    note_buried(scene, population, notes);
    make_clumps(scene, population);
    return population;
}

}  // namespace talus
