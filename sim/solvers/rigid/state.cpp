#include "sim/solvers/rigid/state.hpp"

#include <map>

#include "sim/model/bodies.hpp"

namespace talus {
namespace {

void add_bodies(RigidState& state) {
    const Scene& scene = state.scene;
    const std::vector<BodyView> all = bodies_at_start(scene, state.plan.first_id);
    std::map<const Form*, std::uint32_t> known;
    std::vector<kernels::Shape> shapes;
    // A device takes no empty buffer.
    std::vector<float> numbers(1);
    std::vector<std::uint32_t> words(1);
    std::vector<kernels::SamplePoint> samples;
    for (std::size_t group = 0; group < scene.bodies.size(); ++group) {
        const BodyGroup& source = scene.bodies[group];
        if (source.is_particles()) continue;
        const Form& form = *source.form;
        const auto [shape, is_new] = known.try_emplace(&form, shapes.size());
        if (is_new) {
            shapes.push_back(form.shape);
            shapes.back().numbers = static_cast<std::uint32_t>(numbers.size());
            shapes.back().words = static_cast<std::uint32_t>(words.size());
            shapes.back().samples = static_cast<std::uint32_t>(samples.size());
            numbers.insert(numbers.end(), form.numbers.begin(), form.numbers.end());
            words.insert(words.end(), form.words.begin(), form.words.end());
            samples.insert(samples.end(), form.samples.begin(), form.samples.end());
        }
        for (const BodyView& body : std::span(all).subspan(source.first, source.count())) {
            Vec3 per_moment = body.moments();
            for (double& moment : per_moment) moment = source.fixed ? 0 : 1 / moment;
            state.builds.push_back({body, per_moment, shape->second, group});
            state.movable.push_back(source.fixed ? 0 : 1);
            state.bodies.push_back({body.pose, body.velocity, body.angular_momentum()});
        }
    }
    state.executor.assign(state.shapes, shapes);
    state.executor.assign(state.numbers, numbers);
    state.executor.assign(state.words, words);
    state.executor.assign(state.samples, samples);
}

}  // namespace

RigidState::RigidState(Executor& executor, const Scene& scene, RigidPlan given)
    : executor(executor),
      scene(scene),
      plan(given),
      settings(rigid_settings(scene, plan.step)),
      wall_pieces(scene),
      shapes(executor.buffer<kernels::Shape>("shapes")),
      numbers(executor.buffer<float>("shape numbers")),
      words(executor.buffer<std::uint32_t>("shape words")),
      samples(executor.buffer<kernels::SamplePoint>("shape points")),
      pieces(executor.buffer<kernels::WallPiece>("wall pieces")),
      surfaces(executor.buffer<kernels::SurfacePair>("body materials")),
      solver_bodies(executor.buffer<kernels::SolverBody>("body poses")),
      body_velocities(executor.buffer<kernels::BodyVelocity>("body motions")),
      kicks(executor.buffer<kernels::Kick>("body loads")),
      search(make_grid_search(executor, plan.place)),
      boxes(executor.buffer<kernels::Aabb>("body bounds")),
      overlaps(executor, "pairs of bodies"),
      listed(executor.buffer<kernels::BodyPair>("body pairs")),
      manifolds{executor.buffer<kernels::Manifold>("body contacts"),
                executor.buffer<kernels::Manifold>("body contacts")},
      counts{executor.buffer<std::uint32_t>("body contact counts"),
             executor.buffer<std::uint32_t>("body contact counts")},
      couples{executor.buffer<kernels::Couple>("body couples"), executor.buffer<kernels::Couple>("body couples")},
      pair_starts(executor.buffer<std::uint32_t>("starts of each body's pairs")),
      listed_by_body(executor.buffer<std::uint32_t>("each body's pairs")),
      marks(executor.buffer<std::uint32_t>("body pair marks")),
      links(executor.buffer<kernels::Link>("body links")),
      rows(executor.buffer<kernels::Rows>("body rows")),
      rolling_rows(executor.buffer<kernels::RollingRows>("body grip rows")),
      copy_starts(executor.buffer<std::uint32_t>("body copies")),
      joint_rows(executor.buffer<kernels::JointRows>("joints")),
      summed_links(executor.buffer<std::uint32_t>("body links to walls")),
      summed_impulses(executor.buffer<kernels::ManifoldImpulses>("body impulses on walls")) {
    add_bodies(*this);
    for (const BodyBuild& build : builds) materials.push_back(static_cast<std::uint32_t>(build.start.material));
    for (const Wall& wall : scene.walls) materials.push_back(static_cast<std::uint32_t>(wall.material));
    build_joints(*this);
    build_linkages(*this);
    executor.assign(pieces, wall_pieces.all().empty() ? std::vector<kernels::WallPiece>(1) : wall_pieces.all());
    executor.assign(manifolds[0], std::vector<kernels::Manifold>(1));
    executor.assign(counts[0], std::vector<std::uint32_t>(1));
    executor.assign(couples[0], std::vector<kernels::Couple>(1));
    rolling_rows.renew(1);
    courses.resize(count());
    ahead.resize(scene.walls.size());
    step.thinnest = FAR_AWAY;
    for (std::uint32_t index = 0; index < count(); ++index) {
        if (moves(index)) step.thinnest = std::min(step.thinnest, builds[index].start.form->shape.core);
    }
    step.duration = static_cast<float>(plan.step);
    step.substep = static_cast<float>(plan.step / static_cast<double>(settings.substeps));
    step.bodies = count();
    step.materials = static_cast<std::uint32_t>(scene.materials.size());
    for (std::size_t axis = 0; axis < 3; ++axis)
        step.period[axis] = scene.world.periodic[axis] ? static_cast<float>(scene.world.box.size()[axis]) : 0;
}

Vec3 RigidState::momentum_from(std::uint32_t index, const Vec3& spin) const {
    const Vec3& per = builds[index].per_moment;
    return spin_with(bodies[index].pose.rotation, {1 / per[0], 1 / per[1], 1 / per[2]}, spin);
}

Rotation RigidState::rotation_after(std::uint32_t index, const Vec3& turned) const {
    const Course& course = courses[index];
    return turned_freely(course.from, builds[index].per_moment, momentum_from(index, turned - course.turned));
}

std::uint32_t RigidState::manifolds_between(std::uint32_t a, std::uint32_t b) const {
    if (std::ranges::binary_search(joined, std::array{a, b}) || builds[a].start.form->is_bare ||
        builds[b].start.form->is_bare)
        return 0;
    const auto kinds = std::minmax(builds[a].start.form->shape.kind, builds[b].start.form->shape.kind);
    return kinds.second == FIELD_SHAPE && kinds.first != ROUND_SHAPE ? 2 : 1;
}

// By the implicit midpoint rule.
Rotation turned_freely(Rotation rotation, const Vec3& per_moment, const Vec3& swept) {
    const Vec3& per = per_moment;
    if (per[0] == per[1] && per[1] == per[2]) return (Rotation::about(swept * per[0]) * rotation).normalised();
    const int parts = static_cast<int>(std::min(1 + length(swept) * std::ranges::max(per) / 0.1, 64.0));
    for (int part = 0; part < parts; ++part) {
        const Vec3 own = rotation.inverse()(swept * (1.0 / parts));
        Vec3 middle = own;
        Vec3 turn{};
        for (int round = 0; round < 4; ++round) {
            turn = {middle[0] * per[0], middle[1] * per[1], middle[2] * per[2]};
            middle = own - cross(turn, middle) * 0.5;
        }
        // Cayley's form of the turn, with which the rule keeps the energy.
        rotation = (rotation * Rotation{1, turn * 0.5}).normalised();
    }
    return rotation;
}

Colours colours_of(std::span<const std::uint32_t> sizes, std::uint32_t fewest) {
    Colours colours;
    for (; !sizes.empty() && sizes.back() < fewest; sizes = sizes.first(sizes.size() - 1))
        colours.serial += sizes.back();
    for (const std::uint32_t size : sizes) colours.starts.push_back(colours.starts.back() + size);
    return colours;
}

}  // namespace talus
