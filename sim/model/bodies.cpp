#include "sim/model/bodies.hpp"

namespace talus {

std::vector<BodyView> bodies_at_start(const Scene& scene, std::uint32_t first_id) {
    std::vector<BodyView> all;
    all.reserve(scene.body_count());
    for (const BodyGroup& group : scene.bodies) {
        const double mass = group.fixed ? 0 : scene.density_of(group) * group.form->mass.volume;
        for (std::size_t copy = 0; copy < group.count(); ++copy) {
            const Pose pose = group.pose_of(copy);
            const Vec3 nudge = scene.body_nudges.empty() ? Vec3{} : scene.body_nudges[all.size()];
            all.push_back({first_id++,
                           group.form.get(),
                           group.material,
                           {pose.rotation, scene.world.wrap(pose.shift + nudge)},
                           group.velocity,
                           group.spin,
                           mass,
                           1,
                           group.is_particles()});
        }
    }
    return all;
}

std::vector<BodyView> obstacles_at_start(const Scene& scene) {
    std::vector<BodyView> all = bodies_at_start(scene);
    std::erase_if(all, [](const BodyView& body) { return body.form->is_bare; });
    return all;
}

double top_speed_of_bodies(const Scene& scene) {
    const double fall = 2 * length(scene.world.gravity);
    const Vec3 down = fall > 0 ? unit(scene.world.gravity) : Vec3{};
    double most = 0;
    for (const BodyView& body : bodies_at_start(scene)) {
        double drop = 0;
        for (unsigned corner = 0; corner < 8; ++corner)
            drop = std::max(drop, dot(scene.world.box.corner(corner) - body.pose.shift, down));
        if (body.mass > 0 && !body.is_particles)
            most = std::max(
                most, std::sqrt(dot(body.velocity, body.velocity) + fall * drop) + length(body.spin) * body.reach());
    }
    for (const Joint& joint : scene.joints) {
        const BodyGroup& body = scene.bodies[joint.body];
        const double arm = length(joint.anchor - body.pose_of(0).shift) + body.form->shape.reach;
        most = std::max(most, joint.top_motor_speed() * (joint.turns() ? arm : 1));
    }
    return most;
}

}  // namespace talus
