#include "sim/cloth/solver.hpp"

#include "sim/cloth/ball_contacts.hpp"
#include "sim/cloth/self_contacts.hpp"
#include "sim/cloth/substeps.hpp"
#include "sim/cloth/surface_contacts.hpp"
#include "sim/dem/materials.hpp"

namespace talus {
namespace {

constexpr std::int64_t most_substeps_in_round = 32;
constexpr std::size_t on_surfaces = 0;
constexpr std::size_t on_balls = 1;
constexpr std::size_t on_itself = 2;
constexpr std::array<const char*, 3> touch_names{"surface_touches", "ball_touches", "self_touches"};

}  // namespace

struct ClothState {
    ClothState(Executor& executor, const Scene& scene, ClothPlan given)
        : executor(executor),
          scene(scene),
          plan(std::move(given)),
          fabric(scene),
          substeps(executor, plan.place, fabric),
          borne(scene.cloths.size()) {}

    ClothRound round_of(double duration) const {
        return {executor, scene, fabric, positions, velocities, frictions, duration};
    }
    // With the speed of the fastest vertex, which is not a number after a blow-up.
    std::pair<std::uint32_t, double> fastest() const;
    void hand_out_impulses(const ClothCompany& company, std::span<const BodyView> bodies);
    void stop_at_walls(std::span<Vec3> ends, double substep);
    void damp(double duration);
    // False after a blow-up.
    bool take_round(double time, double duration, std::int64_t count, const ClothCompany& company, double elapsed);

    Executor& executor;
    const Scene& scene;
    ClothPlan plan;
    Fabric fabric;
    ClothSubsteps substeps;
    SelfContacts self;
    BallContacts balls;
    std::vector<double> frictions;
    std::vector<Vec3> positions;  // in whole quanta
    std::vector<Vec3> velocities;
    std::array<Touches, 3> touches;
    std::vector<Vec3> borne;
    ClothTotals totals;
    double last_round = 1;  // its duration
    std::uint32_t held = NONE;
    Vec3 target{};
};

std::pair<std::uint32_t, double> ClothState::fastest() const {
    std::uint32_t which = 0;
    double most = 0;
    for (std::uint32_t vertex = 0; vertex < fabric.count() && std::isfinite(most); ++vertex) {
        if (dot(velocities[vertex], velocities[vertex]) <= most) continue;
        most = dot(velocities[vertex], velocities[vertex]);
        which = vertex;
    }
    return {which, std::sqrt(most)};
}

void ClothState::hand_out_impulses(const ClothCompany& company, std::span<const BodyView> bodies) {
    for (const ClothTouch& touch : touches[on_surfaces]) {
        if (touch.partner < scene.walls.size()) continue;
        const std::size_t body = touch.partner - scene.walls.size();
        company.impulses[body].add(impulse_of(touch) * -1, positions[touch.contact.nodes[0]] - bodies[body].pose.shift);
    }
    for (const ClothTouch& touch : touches[on_balls]) {
        ClothBall& ball = company.balls[touch.partner];
        ball.impulse.add(impulse_of(touch), normal_of(touch) * -ball.radius);
    }
}

// The spring of one vertex cannot stop all that may crowd behind it, so none goes deeper than its middle.
void ClothState::stop_at_walls(std::span<Vec3> ends, double substep) {
    for (ClothTouch& touch : touches[on_surfaces]) {
        const std::uint32_t vertex = touch.contact.nodes[0];
        const Vec3 normal = normal_of(touch);
        const double closing = -dot(velocities[vertex] - vec_at(touch.contact.surface), normal);
        // Its gap is a substep old.
        const double beyond =
            closing * substep - touch.contact.gap - 0.45 * scene.cloths[fabric.cloth_of[vertex]].thickness;
        if (touch.partner >= scene.walls.size() || beyond <= 0) continue;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double change = normal[axis] * std::max(closing, 0.0);
            ends[vertex][axis] += std::round(normal[axis] * beyond / fabric.quantum) * fabric.quantum;
            velocities[vertex][axis] += change;
            touch.contact.impulse[axis] += static_cast<float>(change * fabric.masses[vertex]);
        }
    }
}

// Against air that is still for a pinned cloth, and that a free one carries with it, so that it falls as any body does.
void ClothState::damp(double duration) {
    for (std::size_t cloth = 0; cloth < scene.cloths.size(); ++cloth) {
        double mass = 0;
        Vec3 momentum{};
        for (std::uint32_t vertex = fabric.first_vertex[cloth];
             vertex < fabric.first_vertex[cloth + 1] && mass < HUGE_VAL; ++vertex) {
            mass += fabric.inverse_masses[vertex] == 0 ? HUGE_VAL : fabric.masses[vertex];
            momentum = momentum + velocities[vertex] * fabric.masses[vertex];
        }
        const Vec3 air = momentum * (1 / mass);
        const double kept = std::exp(-scene.cloths[cloth].damping * duration);
        for (std::uint32_t vertex = fabric.first_vertex[cloth]; vertex < fabric.first_vertex[cloth + 1]; ++vertex)
            velocities[vertex] = air + (velocities[vertex] - air) * kept;
    }
}

bool ClothState::take_round(double time, double duration, std::int64_t count, const ClothCompany& company,
                            double elapsed) {
    if (held != NONE) {
        constexpr double rate = 20;  // 1/s
        const Vec3 way = target - positions[held];
        velocities[held] = way * std::min(rate, 50 * fabric.longest_edge / (length(way) + fabric.quantum));
    }
    const ClothRound round = round_of(duration);
    std::vector<BodyView> bodies(company.bodies.size());
    std::ranges::transform(company.bodies, bodies.begin(), [&](const BodyView& body) { return body.after(elapsed); });
    touches[on_surfaces] =
        find_surface_contacts(round, sweep_walls(scene, plan.walls, time, duration), bodies, touches[on_surfaces]);
    touches[on_balls] = balls.find(round, company.balls, substeps.first_ball(), touches[on_balls]);
    touches[on_itself] = self.find(round, touches[on_itself]);
    substeps.load(round, count, held, company.balls, touches);
    substeps.run(totals.substeps, count, scene.gravity_at(time));
    std::vector<Vec3> ends = positions;
    substeps.unload(ends, velocities, company.balls, touches, borne);
    stop_at_walls(ends, duration / static_cast<double>(count));
    hand_out_impulses(company, bodies);
    if (!(fastest().second * duration < 4 * fabric.longest_edge * static_cast<double>(count))) return false;
    totals.stopped += static_cast<std::int64_t>(self.guard(round, ends, velocities));
    positions = std::move(ends);
    damp(duration);
    totals.substeps += count;
    ++totals.rounds;
    last_round = duration;
    return true;
}

ClothSolver::ClothSolver(Executor& executor, const Scene& scene, const ClothPlan& plan)
    : state_(std::make_unique<ClothState>(executor, scene, plan)) {
    ClothState& state = *state_;
    const Fabric& fabric = state.fabric;
    set_constants();
    state.positions = fabric.rest.vertices;
    state.velocities.resize(fabric.count());
    for (std::uint32_t vertex = 0; vertex < fabric.count(); ++vertex) {
        for (double& at : state.positions[vertex]) at = std::round(at / fabric.quantum) * fabric.quantum;
        if (fabric.inverse_masses[vertex] > 0)
            state.velocities[vertex] = scene.cloths[fabric.cloth_of[vertex]].velocity;
    }
    state.self.relist(state.round_of(0), state.positions, SelfContacts::usual_leash(fabric));
}

ClothSolver::ClothSolver(Executor& executor, const Scene& scene, const ClothPlan& plan, const StateSource& saved)
    : state_(std::make_unique<ClothState>(executor, scene, plan)) {
    ClothState& state = *state_;
    const std::size_t count = state.fabric.count();
    set_constants();
    state.positions = get_records<Vec3>(saved, "positions", count);
    state.velocities = get_records<Vec3>(saved, "velocities", count);
    state.borne = get_records<Vec3>(saved, "borne", scene.cloths.size());
    state.totals = get_records<ClothTotals>(saved, "totals", 1)[0];
    state.substeps.set_held(get_records<kernels::Tug>(saved, "bending", state.substeps.first_ball()));
    for (std::size_t k = 0; k < touch_names.size(); ++k)
        state.touches[k] = get_records<ClothTouch>(saved, touch_names[k]);
    const std::vector<double> lengths = get_records<double>(saved, "round", 2);
    state.last_round = lengths[0];
    const auto anchors = get_records<Vec3>(saved, "anchors", count);
    require(are_sane(state.positions, state.velocities, state.totals.substeps, anchors, lengths) && lengths[1] >= 0,
            "solids.cloth.positions");
    for (const ClothTouch& touch : state.touches[on_surfaces])
        require(touch.contact.nodes[0] < count, "solids.cloth.surface_touches");
    state.self.relist(state.round_of(0), anchors, lengths[1]);
}

ClothSolver::~ClothSolver() = default;

void ClothSolver::save(const StateSink& put) {
    ClothState& state = *state_;
    put_records(put, "positions", state.positions);
    put_records(put, "velocities", state.velocities);
    put_records(put, "borne", state.borne);
    put_records(put, "totals", std::array{state.totals});
    put_records(put, "bending", state.substeps.held());
    for (std::size_t k = 0; k < touch_names.size(); ++k) put_records(put, touch_names[k], state.touches[k]);
    put_records(put, "round", std::array{state.last_round, state.self.leash()});
    put_records(put, "anchors", state.self.anchors());
}

void ClothSolver::set_constants() {
    const Scene& scene = state_->scene;
    const auto between = [&](std::optional<std::size_t> a, std::optional<std::size_t> b) {
        const auto own = [&](std::optional<std::size_t> index) {
            return index ? scene.materials[*index].friction : std::nullopt;
        };
        return a && b ? pair_properties(scene, *a, *b).friction : mixed_value(own(a), own(b), default_friction);
    };
    state_->frictions.clear();
    for (const Cloth& cloth : scene.cloths) {
        for (std::size_t material = 0; material < scene.materials.size(); ++material)
            state_->frictions.push_back(between(cloth.material, material));
        for (const Cloth& other : scene.cloths) state_->frictions.push_back(between(cloth.material, other.material));
    }
}

std::optional<std::uint32_t> ClothSolver::advance(double time, double duration, const ClothCompany& company) {
    ClothState& state = *state_;
    const double count = std::ceil(duration / state.fabric.longest_substep() * (1 - 1e-9));
    const double substep = duration / count;
    for (double done = 0; done < count;) {
        // In a round no vertex moves by more than about the thickness.
        const double most = std::clamp(std::floor(state.fabric.thinnest / (state.fastest().second * substep)), 1.0,
                                       double{most_substeps_in_round});
        const double now = std::ceil((count - done) / std::ceil((count - done) / most));
        if (!state.take_round(time + done * substep, now * substep, std::llround(now), company, done * substep))
            return state.plan.first_id + state.fastest().first;
        if (on_wall_impulse)
            for_each_wall_force([&](const WallForce& force) { on_wall_impulse(force, now * substep); });
        done += now;
    }
    state.held = NONE;
    return std::nullopt;
}

void ClothSolver::pull(std::uint32_t id, const Vec3& target) {
    const std::uint32_t vertex = id - state_->plan.first_id;
    if (vertex >= state_->fabric.count() || state_->fabric.inverse_masses[vertex] == 0) return;
    state_->held = vertex;
    state_->target = target;
}

const Fabric& ClothSolver::fabric() const { return state_->fabric; }

std::span<const Vec3> ClothSolver::positions() const { return state_->positions; }

ClothTotals ClothSolver::totals() const { return state_->totals; }

Vec3 ClothSolver::pin_impulse(std::size_t cloth) const { return state_->borne[cloth]; }

Frame ClothSolver::frame(const FrameRequest& request) const {
    const ClothState& state = *state_;
    const Fabric& fabric = state.fabric;
    const std::uint32_t first_id = state.plan.first_id;
    const std::uint32_t first = std::clamp(request.first_id, first_id, first_id + fabric.count()) - first_id;
    const std::uint32_t end = std::clamp(request.end_id, first_id, first_id + fabric.count()) - first_id;
    Frame frame{"cloth", 0, 0, {}, {state.positions.begin() + first, state.positions.begin() + end}, {}};
    for (std::uint32_t vertex = first; vertex < end; ++vertex) frame.ids.push_back(first_id + vertex);
    if (end - first == fabric.count()) frame.triangles = fabric.rest.triangles;
    const auto add = [&](FieldId id, const auto& value) {
        if (id != FieldId::radius && std::ranges::count(request.fields, id) == 0) return;
        std::vector<float>& values = frame.fields.emplace_back(Field{id, {}}).values;
        for (std::uint32_t vertex = first; vertex < end; ++vertex) {
            for (std::size_t axis = 0; axis < kind_of(id).components(); ++axis)
                values.push_back(static_cast<float>(value(vertex, axis)));
        }
    };
    const auto cloth_at = [&](std::uint32_t vertex) -> const Cloth& {
        return state.scene.cloths[fabric.cloth_of[vertex]];
    };
    add(FieldId::velocity, [&](std::uint32_t vertex, std::size_t axis) { return state.velocities[vertex][axis]; });
    add(FieldId::radius,
        [&](std::uint32_t vertex, auto) { return std::max(cloth_at(vertex).thickness / 2, least_radius); });
    add(FieldId::material, [&](std::uint32_t vertex, auto) { return fabric.cloth_of[vertex]; });
    add(FieldId::fixed, [&](std::uint32_t vertex, auto) { return fabric.inverse_masses[vertex] == 0; });
    add(FieldId::mass, [&](std::uint32_t vertex, auto) { return fabric.masses[vertex]; });
    return frame;
}

void ClothSolver::for_each_wall_force(const WallForceVisit& visit) const {
    const ClothState& state = *state_;
    for (const ClothTouch& touch : state.touches[on_surfaces]) {
        if (touch.partner >= state.scene.walls.size() || impulse_of(touch) == Vec3{}) continue;
        const std::uint32_t vertex = touch.contact.nodes[0];
        const Vec3 force = impulse_of(touch) * (-1 / state.last_round);
        const Vec3 normal = normal_of(touch);
        visit({touch.partner, state.positions[vertex], force, -dot(force, normal),
               slip_of(force, normal, touch.contact.friction, state.velocities[vertex] - vec_at(touch.contact.surface)),
               touch.contact.stiffness});
    }
}

}  // namespace talus
