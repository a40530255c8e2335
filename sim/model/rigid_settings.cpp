#include "sim/model/rigid_settings.hpp"

#include "sim/core/disjoint_sets.hpp"
#include "sim/geometry/shape/form.hpp"

namespace talus {
namespace {

// Calls `visit` with each joint and each of its bodies that moves.
template <class Visit>
void for_each_joined(const Scene& scene, const Visit& visit) {
    for (const Joint& joint : scene.joints) {
        for (const std::optional<std::size_t> group : {std::optional(joint.body), joint.other}) {
            if (group && !scene.bodies[*group].fixed) visit(joint, *group);
        }
    }
}

// A light link between taut joints swings across them like a mass on a string, and a step takes the joints' directions
// as constant. So it has to resolve that swing, at three times the weight of all that is joined.
double longest_step_under_tension(const Scene& scene) {
    DisjointSets sets(scene.bodies.size());
    for_each_joined(scene, [&](const Joint& joint, std::size_t group) {
        if (!scene.bodies[joint.body].fixed)
            sets.join(static_cast<std::uint32_t>(joint.body), static_cast<std::uint32_t>(group));
    });
    std::vector<double> masses(scene.bodies.size());
    for (std::uint32_t group = 0; group < masses.size(); ++group)
        masses[sets.of(group)] += scene.density_of(scene.bodies[group]) * scene.bodies[group].form->mass.volume;
    std::vector<double> squared_rates(scene.bodies.size());
    for_each_joined(scene, [&](const Joint& joint, std::size_t group) {
        const BodyGroup& body = scene.bodies[group];
        if (joint.type == JointType::fixed || joint.type == JointType::slider ||
            (joint.has_motor() && joint.motor_limit != 0))
            return;
        const double tension = 3 * length(scene.world.gravity) * masses[sets.of(static_cast<std::uint32_t>(group))];
        const Vec3 arm = body.pose_of(0).inverse()(
            joint.type == JointType::rope && group != joint.body ? joint.other_anchor : joint.anchor);
        double most = 0;
        for (std::size_t k = 0; k < 3; ++k)
            most = std::max(most, (dot(arm, arm) - arm[k] * arm[k]) / body.form->mass.moments[k]);
        if (most > 0) squared_rates[group] += 2 * tension * most / (length(arm) * scene.density_of(body));
    });
    return 1 / std::sqrt(std::ranges::max(squared_rates));
}

}  // namespace

bool has_linkages(const Scene& scene) {
    std::vector<int> counts(scene.bodies.size());
    for_each_joined(scene, [&](const Joint&, std::size_t group) { ++counts[group]; });
    return std::ranges::any_of(counts, [](int count) { return count > 1; });
}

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
    return std::min((links < 3 ? 10 : 3) * longest_substep(scene),
                    has_linkages(scene) ? longest_step_under_tension(scene) : HUGE_VAL);
}

RigidSettings rigid_settings(const Scene& scene, double step) {
    constexpr double most_by_default = 256;
    return {scene.rigid.substeps.value_or(
                std::llround(std::clamp(std::ceil(step / longest_substep(scene)), 1.0, most_by_default))),
            scene.rigid.iterations.value_or(scene.rigid.solver == ConstraintSolver::jacobi ? 4 : 1)};
}

}  // namespace talus
