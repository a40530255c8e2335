#include "sim/model/fill/population.hpp"

#include <fmt/format.h>

#include <map>
#include <numeric>
#include <set>

#include "sim/core/words.hpp"
#include "sim/io/particle_file.hpp"
#include "sim/model/bonds.hpp"
#include "sim/model/breakage.hpp"
#include "sim/model/fill/fill.hpp"
#include "sim/model/fill/saved_group.hpp"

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
    if (count == 0) {
        std::set<std::int32_t> types;
        for (const Sphere& sphere : file.spheres) types.insert(sphere.type);
        throw BadInput(group.origin, "the group takes no sphere from " + source.path.string(),
                       types.empty() ? "remove the group" : fmt::format("its types are [{}]", fmt::join(types, ", ")));
    }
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
        sphere.temperature = static_cast<float>(group.temperature.value_or(sphere.temperature));
        sphere.fixed = group.fixed || sphere.fixed;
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

// The ids of its clumps' spheres follow the part's own.
void take_history(const SavedGroup& part, std::uint32_t first_id, std::uint32_t first_member, Population& population) {
    const auto count = static_cast<std::uint32_t>(part.spheres.size());
    const auto placed = [&](std::uint32_t id) { return id < count ? first_id + id : first_member + id - count; };
    for (const Spring& spring : part.springs)
        population.springs.push_back({placed(spring.owner), placed(spring.partner), spring.history});
    for (Bond bond : part.bonds) {
        bond.first = placed(bond.first);
        bond.second = placed(bond.second);
        population.bonds.push_back(bond);
    }
    for (const WallTouch& touch : part.touches) population.touches.emplace_back(touch).owner = placed(touch.owner);
}

void check_clear_of_bodies(const Scene& scene, const Population& population) {
    if (scene.bodies.empty() || scene.contact.max_overlap >= 1) return;
    const SolidObstacles bodies(scene.world, obstacles_at_start(scene), {});
    std::vector<Boundary> found;
    for (std::size_t row = 0; row < population.spheres.size(); ++row) {
        const Sphere& sphere = population.spheres[row];
        const std::size_t id = population.ids[row];
        // A clump does not fill the sphere around it.
        const double core = sphere.clump == no_clump ? 0.6 * sphere.radius : 0;
        if (!sphere.fixed) bodies.find_boundaries(sphere.position, core, found);
        if (found.empty()) continue;
        throw BadInput(scene.particles[population.groups.group_of(id)].origin,
                       describe(id, sphere) +
                           " starts with an overlap of over a fifth of its diameter with a body, and would fly off",
                       "move the body clear of the spheres, or put them around it with a fill");
    }
}

// Such a wall is in other units, or in another frame, than the scene.
void check_meshes_reach_world(const Scene& scene) {
    const Box& world = scene.world.box;
    for (const Wall& wall : scene.walls) {
        const auto* mesh = std::get_if<PlacedMesh>(&wall.shape);
        if (mesh == nullptr || !wall.motions.empty()) continue;
        const Box& bounds = mesh->surface->bounds();
        const Vec3 middle = bounds.centre() + scene.world.separation(world.centre(), bounds.centre());
        if (mesh->surface->nearest(middle, 0.6 * length(world.size()))) continue;
        throw BadInput(wall.origin,
                       fmt::format("no part of the mesh, from [{:.4g}] to [{:.4g}], is in the world",
                                   fmt::join(bounds.min, ", "), fmt::join(bounds.max, ", ")),
                       "check its position and its scale, which is 0.001 for millimetres, or remove the wall");
    }
}

// Fills and checkpoints have given a sphere around each of their clumps.
void make_clumps(const Scene& scene, const std::map<std::size_t, SavedGroup>& saved, Population& population) {
    const std::vector<const Form*> forms = clump_forms(scene);
    const std::size_t first_body = population.groups.begin(population.groups.ends().size());
    population.id_count = first_body + scene.body_count();
    for (const Cloth& cloth : scene.cloths) population.id_count += cloth.surface->mesh().vertices.size();
    const auto add = [&](const Clump& clump) {
        const Form& form = *forms[clump.source];
        population.id_count += form.spheres.size();
        check_sphere_count(static_cast<double>(population.id_count), scene.origin);
        population.clumps.push_back(clump);
        append_members(clump, form, scene.world, population.expected);
    };
    const auto next_id = [&] { return static_cast<std::uint32_t>(population.id_count); };
    if (!has_clumps(scene)) {
        for (const auto& [group, part] : saved)
            take_history(part, static_cast<std::uint32_t>(population.groups.begin(group)), 0, population);
        return;
    }
    std::size_t kept = 0;
    std::size_t first_kind = scene.bodies.size() + scene.feeds.size() + scene.particles.size();
    for (std::size_t group = 0; group < scene.particles.size(); ++group) {
        const auto first = static_cast<std::uint32_t>(population.groups.begin(group));
        const SavedGroup* part = saved.contains(group) ? &saved.at(group) : nullptr;
        if (part != nullptr) take_history(*part, first, next_id(), population);
        for (std::uint32_t id = first; id < population.groups.end(group); ++id) {
            Sphere sphere = population.spheres[id];
            const bool is_saved = part != nullptr && sphere.clump != no_clump;
            sphere.clump = static_cast<std::uint32_t>(is_saved ? first_kind + sphere.clump
                                                               : scene.bodies.size() + scene.feeds.size() + group);
            if (forms[sphere.clump] == nullptr) {
                population.spheres[kept] = population.spheres[id];
                population.ids[kept++] = id;
                continue;
            }
            Clump clump = clump_within(sphere, *forms[sphere.clump], id, next_id());
            if (is_saved) clump.pose.rotation = part->rotations.at(id - first);
            note_temperature(sphere, next_id(), forms[sphere.clump]->spheres.size(), population.attributes);
            add(clump);
        }
        if (part != nullptr) first_kind += std::get<SpheresFromCheckpoint>(scene.particles[group].source).clumps.size();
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

// The groups of a scene on their way into a population.
struct Gathering {
    Gathering(const Scene& scene, Notes& notes, Ranks& ranks);

    // Of a group that is no fill, from that id on.
    void copy_given(std::size_t index, std::size_t first_id, std::span<Sphere> into) const;
    // Returns one that does not fit.
    const FillPlan* place_fills(Filler& filler) const;
    // Gives the population this rank's ids. `generated` has one for each of them in a scene with a fill.
    void take_share(std::span<const Ball> generated);

    const Scene& scene;
    Population population;
    std::size_t count = 0;
    Files files;
    std::map<std::size_t, SavedGroup> saved;
    std::vector<FillPlan> plans;
};

Gathering::Gathering(const Scene& scene, Notes& notes, Ranks& ranks) : scene(scene) {
    population.ranks = &ranks;
    double total = 0;
    for (std::size_t index = 0; index < scene.particles.size(); ++index) {
        const ParticleGroup& group = scene.particles[index];
        double own = 0;
        if (std::holds_alternative<SpheresFromCheckpoint>(group.source)) {
            own = static_cast<double>((saved[index] = read_group_from(scene, group)).spheres.size());
        } else if (std::holds_alternative<FilledSpheres>(group.source)) {
            own = static_cast<double>(plans.emplace_back(scene, index).count);
        } else {
            own = count_of(group, files, notes);
        }
        total += own;
        check_sphere_count(total, group.origin);
        population.groups.add(static_cast<std::size_t>(own));
    }
    count = static_cast<std::size_t>(total);
}

void Gathering::copy_given(std::size_t index, std::size_t first_id, std::span<Sphere> into) const {
    const ParticleGroup& group = scene.particles[index];
    const std::size_t skipped = first_id - population.groups.begin(index);
    if (const auto* source = std::get_if<SpheresFromFile>(&group.source)) {
        copy_from_file(*source, files.at(source->path), skipped, into);
    } else {
        const auto* listed = std::get_if<ListedSpheres>(&group.source);
        std::ranges::copy(
            std::span(listed != nullptr ? listed->spheres : saved.at(index).spheres).subspan(skipped, into.size()),
            into.begin());
    }
    finish_group(scene, group, first_id, into);
}

// Generated spheres avoid all the others, so they come last, and the largest of them first.
const FillPlan* Gathering::place_fills(Filler& filler) const {
    const GroupRanges& groups = population.groups;
    for (std::size_t group = 0; group < scene.particles.size(); ++group) {
        if (std::holds_alternative<FilledSpheres>(scene.particles[group].source)) continue;
        constexpr std::size_t at_once = 1U << 18U;
        for (std::size_t id = groups.begin(group); id < groups.end(group);) {
            std::vector<Sphere> part(std::min(at_once, groups.end(group) - id));
            copy_given(group, id, part);
            for (const Sphere& sphere : part)
                filler.add(static_cast<std::uint32_t>(id++), {sphere.position, sphere.radius});
        }
    }
    std::vector<const FillPlan*> order(plans.size());
    std::ranges::transform(plans, order.begin(), [](const FillPlan& plan) { return &plan; });
    std::ranges::stable_sort(order, std::greater(), [](const FillPlan* plan) { return plan->fill.sizes.max; });
    for (const FillPlan* plan : order) {
        if (!filler.fill(*plan, groups.begin(plan->group))) return plan;
    }
    return nullptr;
}

void Gathering::take_share(std::span<const Ball> generated) {
    const auto [first, end] = population.ranks->share_of(count);
    population.spheres.resize(end - first);
    population.ids.resize(end - first);
    std::iota(population.ids.begin(), population.ids.end(), first);
    for (std::size_t index = 0; index < scene.particles.size(); ++index) {
        const std::size_t from = std::clamp(population.groups.begin(index), first, end);
        const auto own = std::span(population.spheres)
                             .subspan(from - first, std::clamp(population.groups.end(index), first, end) - from);
        if (own.empty()) continue;
        const auto* fill = std::get_if<FilledSpheres>(&scene.particles[index].source);
        if (fill == nullptr) {
            copy_given(index, from, own);
            continue;
        }
        for (std::size_t k = 0; k < own.size(); ++k) {
            const Ball& ball = generated[from - first + k];
            own[k] = {.position = ball.centre, .velocity = fill->velocity, .radius = ball.radius};
        }
        finish_group(scene, scene.particles[index], from, own);
    }
}

// For this rank's ids. Each sphere of a fill is placed among all before it, so the first rank places them all.
std::vector<Ball> generate(const Gathering& all) {
    if (all.plans.empty()) return {};
    Ranks& ranks = *all.population.ranks;
    Filler filler(all.scene, ranks.is_first() ? all.count : 0, ranks.are_several());
    if (const FillPlan* jammed = ranks.is_first() ? all.place_fills(filler) : nullptr) {
        refuse_fill(all.scene, *jammed, [&](const Scene& lesser) {
            Notes repeated;
            const Gathering trial(lesser, repeated, Ranks::alone());
            Filler other(lesser, trial.count, false);
            const FillPlan* plan = trial.place_fills(other);
            return plan == nullptr || plan->group != jammed->group;
        });
    }
    std::vector<Ball> own;
    for (unsigned rank = ranks.count(); rank-- > 0;) {
        std::vector<std::vector<Ball>> outgoing(ranks.count());
        const auto [first, end] = ranks.share_of(all.count, rank);
        outgoing[rank].resize(ranks.is_first() ? end - first : 0);
        for (std::size_t k = 0; k < outgoing[rank].size(); ++k)
            outgoing[rank][k] = filler.at(static_cast<std::uint32_t>(first + k));
        std::vector<Ball> arrived = rank == 0 ? std::move(outgoing[0]) : ranks.exchange(outgoing);
        if (rank == ranks.rank()) own = std::move(arrived);
    }
    return own;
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
        const auto count = static_cast<int>(std::min<std::int64_t>(feed.count.value_or(samples), samples));
        // One that moves may be anywhere, at its top speed.
        const Box reach = feed.motions.empty() ? bounds_of(feed.region) : scene.world.box;
        const Vec3 velocity = feed.motions.empty() ? feed.velocity : Vec3{top_speed_of(feed, scene.world)};
        // Two of each extreme, since they may meet their like.
        for (int k = -2; k < count + 2; ++k) {
            const double radius = k < 0        ? feed.sizes.min
                                  : k >= count ? feed.sizes.max
                                               : feed.sizes.radius_at((k + 0.5) / count);
            const Sphere sphere({.position = reach.corner(k % 2 == 0 ? 0 : 7),
                                 .velocity = velocity,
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
    const bool needs_all = has_clumps(scene) || std::ranges::any_of(scene.particles, [](const ParticleGroup& group) {
                               return group.bonds || std::holds_alternative<SpheresFromCheckpoint>(group.source);
                           });
    if (needs_all && ranks.are_several()) return populate_on_first(scene, notes, ranks);
    check_meshes_reach_world(scene);
    for (const Feed& feed : scene.feeds) static_cast<void>(Room(scene, feed));
    Gathering all(scene, notes, ranks);
    Population& population = all.population;
    if (ranks.is_first()) population.expected = expected_spheres(scene);
    all.take_share(generate(all));
    check_clear_of_bodies(scene, population);
    make_clumps(scene, all.saved, population);
    make_bonds(scene, population);
    expect_fragments(scene, population);
    return std::move(population);
}

}  // namespace talus
