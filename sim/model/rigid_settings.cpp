#include "sim/model/rigid_settings.hpp"

#include "sim/geometry/shape/form.hpp"

namespace talus {

double longest_substep(const Scene& scene) {
    double gravity = std::max(length(scene.world.gravity), 9.81);
    for (const Vec3& value : scene.gravity_table.values) gravity = std::max(gravity, length(value));
    double thinnest = HUGE_VAL;
    for (const BodyGroup& body : scene.bodies) {
        if (!body.fixed && !body.is_particles()) thinnest = std::min<double>(thinnest, 2 * body.form->shape.core);
    }
    return 0.0025 * std::sqrt(thinnest / gravity);
}

double usual_rigid_step(const Scene& scene) {
    const auto links = std::ranges::count_if(scene.joints, [&](const Joint& joint) {
        return joint.other && !scene.bodies[*joint.other].fixed && !scene.bodies[joint.body].fixed;
    });
    return (links < 3 ? 10 : 3) * longest_substep(scene);
}

RigidSettings rigid_settings(const Scene& scene, double step) {
    constexpr double most_by_default = 256;
    return {scene.rigid.substeps.value_or(
                std::llround(std::clamp(std::ceil(step / longest_substep(scene)), 1.0, most_by_default))),
            scene.rigid.iterations.value_or(scene.rigid.solver == ConstraintSolver::jacobi ? 4 : 1)};
}

}  // namespace talus
