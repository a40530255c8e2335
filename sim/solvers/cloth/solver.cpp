#include "sim/solvers/cloth/solver.hpp"

#include "sim/model/materials.hpp"
#include "sim/solvers/cloth/ball_contacts.hpp"
#include "sim/solvers/cloth/outline_contacts.hpp"
#include "sim/solvers/cloth/self_contacts.hpp"
#include "sim/solvers/cloth/start.hpp"
#include "sim/solvers/cloth/substeps.hpp"
#include "sim/solvers/cloth/surface_contacts.hpp"

namespace talus {

TALUS_RECORD(kernels::VertexForce, force);
TALUS_RECORD(kernels::ClothContact, nodes, weights, normal, gap, surface, friction, spring, stiffness, impulse,
             damping);
TALUS_RECORD(ClothTouch, owner, piece, partner, allowance, nearness, contact);

namespace {

constexpr std::int64_t most_substeps_in_round = 32;
// Of a substep, for what is too fast for the usual one.
constexpr double most_splitting = 64;
constexpr std::array saved_touches{
    std::pair{"surface_touches", &AllTouches::surfaces}, std::pair{"outline_touches", &AllTouches::outlines},
    std::pair{"ball_touches", &AllTouches::balls}, std::pair{"self_touches", &AllTouches::itself}};

struct RoundLength {
    std::int64_t substeps;
    double duration;
};

// In a round nothing moves by more than about the thickness. The rounds of what is `left` are even.
RoundLength round_within(double left, double usual_substep, double thickness, double speed) {
    const double longest = std::clamp(thickness / speed, usual_substep / most_splitting, usual_substep);
    const double count = std::ceil(left / longest * (1 - 1e-9));
    const double substep = left / count;
    const double most = std::clamp(std::floor(thickness / (speed * substep)), 1.0, double{most_substeps_in_round});
    const double now = std::ceil(count / std::ceil(count / most));
    return {std::llround(now), now == count ? left : now * substep};
}

}  // namespace

struct ClothState {
    ClothState(Executor& executor, const Scene& scene, ClothPlan given)
        : executor(executor),
          scene(scene),
          plan(given),
          fabric(scene),
          substeps(executor, plan.place, fabric),
          outlines(scene, fabric),
          borne(scene.cloths.size()) {}

    ClothRound round_of(double duration, double speed = 0, std::span<const BodyOnCloth> bodies = {}) const {
        return {executor, scene, fabric, positions, velocities, frictions, duration, speed * duration, bodies};
    }
    // With the speed of the fastest vertex, which is not a number after a blow-up.
    std::pair<std::uint32_t, double> fastest() const;
    void find_contacts(const ClothRound& round, double time, std::span<const ClothBall> others);
    // Of the fastest wall, body or sphere that will touch within the round.
    double striking_speed(const ClothRound& round, std::span<const ClothBall> others) const;
    std::vector<ClothTouch*> springs();
    void damp(double duration);
    // False after a blow-up.
    bool take_round(const ClothRound& round, double time, std::int64_t count, const ClothCompany& company, double span);
    // Nothing for one with pins.
    std::optional<Vec3> centre_of(std::size_t cloth) const;
    void follow_centres(double time);

    Executor& executor;
    const Scene& scene;
    ClothPlan plan;
    Fabric fabric;
    ClothSubsteps substeps;
    SelfContacts self;
    BallContacts balls;
    OutlineContacts outlines;
    std::vector<double> frictions;
    std::vector<Vec3> positions;  // in whole quanta
    std::vector<Vec3> velocities;
    AllTouches touches;
    std::vector<Departure> departures;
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

void ClothState::find_contacts(const ClothRound& round, double time, std::span<const ClothBall> others) {
    const std::vector<WallSweep> walls = plan.walls.sweeps(time, round.duration);
    touches.surfaces = find_surface_contacts(round, walls, touches.surfaces);
    touches.outlines = outlines.find(round, walls, touches.outlines);
    touches.balls = balls.find(round, others, substeps.first_ball(), touches.balls);
    touches.itself = self.find(round, touches.itself);
}

double ClothState::striking_speed(const ClothRound& round, std::span<const ClothBall> others) const {
    double most = 0;
    const auto offer = [&](const ClothTouch& touch, double speed) {
        if (speed > most && speed * round.duration > touch.contact.gap) most = speed;
    };
    for (const Touches* list : {&touches.surfaces, &touches.outlines}) {
        for (const ClothTouch& touch : *list) offer(touch, dot(vec_at(touch.contact.surface), normal_of(touch)));
    }
    for (const ClothTouch& touch : touches.balls) {
        if (!others[touch.partner].is_fluid()) offer(touch, -dot(others[touch.partner].velocity, normal_of(touch)));
    }
    return most;
}

std::vector<ClothTouch*> ClothState::springs() {
    std::vector<ClothTouch*> all;
    all.reserve(touches.surfaces.size() + touches.outlines.size() + touches.balls.size() + touches.itself.size());
    for (Touches* list : {&touches.surfaces, &touches.outlines, &touches.balls, &touches.itself}) {
        const bool has_bodies = list == &touches.surfaces || list == &touches.outlines;
        for (ClothTouch& touch : *list) {
            if (!has_bodies || touch.partner < scene.walls.size()) all.push_back(&touch);
        }
    }
    return all;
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

bool ClothState::take_round(const ClothRound& round, double time, std::int64_t count, const ClothCompany& company,
                            double span) {
    const double duration = round.duration;
    ClothLoads loads{springs(), ClothStops(round, count, company, span, substeps.first_ball(), touches),
                     ClothDrag(round, company.balls, balls.wettings())};
    substeps.load(round, count, held, company.balls, loads);
    substeps.run(totals.substeps, count, scene.gravity_at(time));
    std::vector<Vec3> ends = positions;
    substeps.unload(ends, velocities, company.balls, loads, borne);
    loads.stops.hand_out();
    loads.drag.hand_out(company.balls);
    for (const ClothTouch& touch : touches.balls) {
        ClothBall& ball = company.balls[touch.partner];
        const Vec3 arm = normal_of(touch) * -ball.radius;
        ball.impulse.add(impulse_of(touch), arm);
        ball.spin = ball.spin + cross(arm, impulse_of(touch)) * ball.inverse_moment();
    }
    if (!(fastest().second * duration < 4 * fabric.longest_edge * static_cast<double>(count))) return false;
    totals.stopped += static_cast<std::int64_t>(self.guard(round, ends, velocities));
    positions = std::move(ends);
    damp(duration);
    totals.substeps += count;
    ++totals.rounds;
    last_round = duration;
    return true;
}

std::optional<Vec3> ClothState::centre_of(std::size_t cloth) const {
    double mass = 0;
    Vec3 moment{};
    for (std::uint32_t vertex = fabric.first_vertex[cloth]; vertex < fabric.first_vertex[cloth + 1]; ++vertex) {
        if (fabric.inverse_masses[vertex] == 0) return std::nullopt;
        mass += fabric.masses[vertex];
        moment = moment + positions[vertex] * fabric.masses[vertex];
    }
    return moment * (1 / mass);
}

// A cloth goes round a periodic world, or leaves, as a whole.
void ClothState::follow_centres(double time) {
    for (std::size_t cloth = 0; cloth < scene.cloths.size(); ++cloth) {
        const std::optional<Vec3> centre = centre_of(cloth);
        if (!centre) continue;
        const Vec3 wrapped = scene.world.wrap(*centre);
        const std::optional<std::size_t> outlet = outlet_at(scene, wrapped, time);
        const bool leaves = outlet || length(scene.world.box.clamp(wrapped) - wrapped) > scene.cloths[cloth].thickness;
        if (!leaves && wrapped == *centre) continue;
        for (std::uint32_t vertex = fabric.first_vertex[cloth]; vertex < fabric.first_vertex[cloth + 1]; ++vertex) {
            for (std::size_t axis = 0; axis < 3; ++axis)
                positions[vertex][axis] += std::round((wrapped - *centre)[axis] / fabric.quantum) * fabric.quantum;
            if (!leaves) continue;
            velocities[vertex] = {};
            departures.push_back({plan.first_id + vertex, outlet,
                                  scene.cloths[cloth].material.value_or(scene.materials.size()), fabric.masses[vertex],
                                  positions[vertex]});
        }
        if (leaves) fabric.remove(cloth);
        self.relist(round_of(0), positions, SelfContacts::usual_skin(fabric));
    }
}

ClothSolver::ClothSolver(Executor& executor, const Scene& scene, const ClothPlan& plan)
    : state_(std::make_unique<ClothState>(executor, scene, plan)) {
    set_constants();
}

ClothSolver::~ClothSolver() = default;

void ClothSolver::start() {
    ClothState& state = *state_;
    const Scene& scene = state.scene;
    const Fabric& fabric = state.fabric;
    state.positions = starting_positions(scene, fabric);
    state.velocities.resize(fabric.count());
    for (std::uint32_t vertex = 0; vertex < fabric.count(); ++vertex) {
        for (double& at : state.positions[vertex]) at = std::round(at / fabric.quantum) * fabric.quantum;
        if (fabric.inverse_masses[vertex] > 0)
            state.velocities[vertex] = scene.cloths[fabric.cloth_of[vertex]].velocity;
    }
    state.self.relist(state.round_of(0), state.positions, SelfContacts::usual_skin(fabric));
}

void ClothSolver::serialize(const Archive& archive) {
    ClothState& state = *state_;
    const std::size_t count = state.fabric.count();
    std::vector<kernels::VertexForce> bending(state.substeps.first_ball());
    std::vector<Vec3> anchors(count);
    std::vector<std::uint32_t> gone = state.fabric.gone;
    std::array lengths{state.last_round, state.self.skin()};
    if (!archive.is_loading()) {
        std::ranges::copy(state.substeps.held(), bending.begin());
        std::ranges::copy(state.self.anchors(), anchors.begin());
    }
    state.positions.resize(count);
    state.velocities.resize(count);
    archive.values("positions", state.positions);
    archive.values("velocities", state.velocities);
    archive.values("borne", state.borne);
    archive.value("totals", state.totals);
    archive.values("bending", bending);
    for (const auto& [name, list] : saved_touches) archive.list(name, state.touches.*list);
    if (archive.has("gone")) archive.values("gone", gone);
    archive.values("round", lengths);
    archive.values("anchors", anchors);
    if (!archive.is_loading()) return;

    require(are_sane(state.positions, state.velocities, state.totals.substeps, anchors, lengths) && lengths[1] >= 0,
            "solids.cloth.positions");
    for (const auto& [name, list] : std::span(saved_touches).first(2)) {
        for (const ClothTouch& touch : state.touches.*list)
            require(std::ranges::max(touch.contact.nodes) < count, std::string("solids.cloth.") + name);
    }
    state.substeps.set_held(bending);
    for (std::size_t cloth = 0; cloth < gone.size(); ++cloth) {
        if (gone[cloth] != 0) state.fabric.remove(cloth);
    }
    state.last_round = lengths[0];
    state.self.relist(state.round_of(0), anchors, lengths[1]);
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
    const Fabric& fabric = state.fabric;
    const double substep = duration / std::ceil(duration / fabric.longest_substep() * (1 - 1e-9));
    for (double left = duration; left > 0 && vertices_present() > 0;) {
        if (state.held != NONE) {
            constexpr double rate = 20;  // 1/s
            const Vec3 way = state.target - state.positions[state.held];
            state.velocities[state.held] =
                way * std::min(rate, 50 * fabric.longest_edge / (length(way) + fabric.quantum));
        }
        const double now = time + (duration - left);
        const double speed = state.fastest().second;
        const ClothRound planned =
            state.round_of(round_within(left, substep, fabric.thinnest, speed).duration, speed, company.bodies);
        state.find_contacts(planned, now, company.balls);
        const RoundLength length =
            round_within(left, substep, fabric.thinnest, std::max(speed, state.striking_speed(planned, company.balls)));
        if (!state.take_round(state.round_of(length.duration, speed, company.bodies), now, length.substeps, company,
                              duration))
            return state.plan.first_id + state.fastest().first;
        if (on_wall_impulse)
            for_each_wall_force([&](const WallForce& force) { on_wall_impulse(force, length.duration); });
        left -= length.duration;
    }
    state.held = NONE;
    state.follow_centres(time + duration);
    if (vertices_present() == 0) state.touches = {};
    return std::nullopt;
}

std::vector<Departure> ClothSolver::take_departures() { return std::exchange(state_->departures, {}); }

void ClothSolver::pull(std::uint32_t id, const Vec3& target) {
    const std::uint32_t vertex = id - state_->plan.first_id;
    if (vertex >= state_->fabric.count() || state_->fabric.inverse_masses[vertex] == 0) return;
    state_->held = vertex;
    state_->target = target;
}

const Fabric& ClothSolver::fabric() const { return state_->fabric; }

std::span<const Vec3> ClothSolver::positions() const { return state_->positions; }

std::size_t ClothSolver::vertices_present() const {
    const Fabric& fabric = state_->fabric;
    std::size_t count = 0;
    for (std::size_t cloth = 0; cloth < fabric.gone.size(); ++cloth)
        count += fabric.gone[cloth] != 0 ? 0 : fabric.first_vertex[cloth + 1] - fabric.first_vertex[cloth];
    return count;
}

double ClothSolver::elastic_energy() const { return state_->fabric.elastic_energy(state_->positions); }

ClothTotals ClothSolver::totals() const { return state_->totals; }

Vec3 ClothSolver::pin_impulse(std::size_t cloth) const { return state_->borne[cloth]; }

Frame ClothSolver::frame(const FrameRequest& request) const {
    const ClothState& state = *state_;
    const Fabric& fabric = state.fabric;
    const std::uint32_t first_id = state.plan.first_id;
    const std::uint32_t first = std::clamp(request.first_id, first_id, first_id + fabric.count()) - first_id;
    const std::uint32_t end = std::clamp(request.end_id, first_id, first_id + fabric.count()) - first_id;
    Frame frame{"cloth", 0, 0, {}, {}, {}};
    std::vector<std::uint32_t> rows(end - first);
    for (std::uint32_t vertex = first; vertex < end; ++vertex) {
        if (fabric.is_gone(vertex)) continue;
        rows[vertex - first] = static_cast<std::uint32_t>(frame.ids.size());
        frame.ids.push_back(first_id + vertex);
        frame.positions.push_back(state.positions[vertex]);
    }
    for (std::size_t k = 0; end - first == fabric.count() && k < fabric.rest.triangles.size(); ++k) {
        const auto& [a, b, c] = fabric.rest.triangles[k];
        if (!fabric.is_gone(a)) frame.triangles.push_back({rows[a], rows[b], rows[c]});
    }
    const auto add = [&](FieldId id, const auto& value) {
        if (id != FieldId::radius && std::ranges::count(request.fields, id) == 0) return;
        std::vector<float>& values = frame.fields.emplace_back(Field{id, {}}).values;
        for (const std::uint32_t own : frame.ids) {
            for (std::size_t axis = 0; axis < kind_of(id).components(); ++axis)
                values.push_back(static_cast<float>(value(own - first_id, axis)));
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
    for (const Touches* list : {&state.touches.surfaces, &state.touches.outlines}) {
        for (const ClothTouch& touch : *list) {
            if (touch.partner >= state.scene.walls.size() || impulse_of(touch) == Vec3{}) continue;
            const ClothPoint point = point_of(touch, false);
            const Vec3 force = impulse_of(touch) * (-1 / state.last_round);
            const Vec3 normal = normal_of(touch);
            const Vec3 velocity = point.of(state.velocities) - vec_at(touch.contact.surface);
            visit({touch.partner, state.scene.world.wrap(point.of(state.positions)), force, -dot(force, normal),
                   slip_of(force, normal, touch.contact.friction, velocity), touch.contact.stiffness});
        }
    }
}

}  // namespace talus
