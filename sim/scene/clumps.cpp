#include "sim/scene/clumps.hpp"

namespace talus {

std::vector<const Form*> clump_forms(const Scene& scene) {
    std::vector<const Form*> forms;
    forms.reserve(scene.bodies.size() + scene.feeds.size() + scene.particles.size());
    for (const BodyGroup& body : scene.bodies) forms.push_back(body.is_particles() ? body.form.get() : nullptr);
    for (const Feed& feed : scene.feeds) forms.push_back(feed.clump ? feed.clump->form.get() : nullptr);
    for (const ParticleGroup& group : scene.particles) {
        const auto* fill = std::get_if<FilledSpheres>(&group.source);
        forms.push_back(fill != nullptr && fill->clump ? fill->clump->form.get() : nullptr);
    }
    for (const ParticleGroup& group : scene.particles) {
        const auto* saved = std::get_if<SpheresFromCheckpoint>(&group.source);
        if (saved == nullptr) continue;
        for (const ClumpKind& kind : saved->clumps) forms.push_back(kind.clump ? kind.clump->form.get() : nullptr);
    }
    return forms;
}

std::vector<ClumpKind> clump_kinds(const Scene& scene) {
    std::vector<ClumpKind> kinds;
    for (const Feed& feed : scene.feeds) {
        if (feed.clump) kinds.push_back({feed.clump, {feed.sizes.min, feed.sizes.max}});
    }
    for (const ParticleGroup& group : scene.particles) {
        const auto* fill = std::get_if<FilledSpheres>(&group.source);
        if (fill != nullptr && fill->clump) kinds.push_back({fill->clump, {fill->sizes.min, fill->sizes.max}});
    }
    for (const ParticleGroup& group : scene.particles) {
        if (const auto* saved = std::get_if<SpheresFromCheckpoint>(&group.source))
            kinds.insert(kinds.end(), saved->clumps.begin(), saved->clumps.end());
    }
    return kinds;
}

bool has_clumps(const Scene& scene) {
    return std::ranges::any_of(scene.bodies, &BodyGroup::is_particles) ||
           std::ranges::any_of(clump_forms(scene), [](const Form* form) { return form != nullptr; });
}

bool has_loose_spheres(const Scene& scene) {
    const std::vector<const Form*> forms = clump_forms(scene);
    return std::ranges::count(std::span(forms).subspan(scene.bodies.size()), nullptr) > 0;
}

double swell_of(const std::optional<ClumpTemplate>& clump) {
    return clump ? clump->form->shape.reach / clump->form->mass.radius() : 1;
}

Clump clump_within(const Sphere& around, const Form& form, std::uint32_t id, std::uint32_t first_member) {
    const double scale = around.radius / form.shape.reach;
    return {id,
            first_member,
            around.clump,
            around.material,
            scale,
            around.fixed ? 0 : around.density * form.mass.volume * scale * scale * scale,
            {random_rotation(around.clump, id), around.position},
            around.velocity,
            around.spin};
}

Clump clump_of(const BodyView& body, std::uint32_t source, std::uint32_t first_member) {
    return {body.id,   first_member,  source,   static_cast<std::uint32_t>(body.material), body.scale, body.mass,
            body.pose, body.velocity, body.spin};
}

BodyView view_of(const Clump& clump, const Form& form) {
    return {clump.id, &form, clump.material, clump.pose, clump.velocity, clump.spin, clump.mass, clump.scale, true};
}

void append_members(const Clump& clump, const Form& form, const World& world, std::vector<Sphere>& spheres) {
    const double density = clump.mass / (form.mass.volume * std::pow(clump.scale, 3));
    for (const Ball& member : form.spheres) {
        const Vec3 arm = clump.pose.rotation(member.centre * clump.scale);
        spheres.push_back({world.wrap(clump.pose.shift + arm), clump.velocity + cross(clump.spin, arm), clump.spin,
                           member.radius * clump.scale, density, 0, static_cast<std::uint16_t>(clump.material),
                           clump.mass == 0});
    }
}

}  // namespace talus
