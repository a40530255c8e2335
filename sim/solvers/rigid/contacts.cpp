// From the bodies' poses to the pairs that are near, and their contacts.
#include "kernels/solvers/rigid/contacts.cl"

#include <numeric>

#include "scheduler/parallel.hpp"
#include "sim/geometry/collide/common.hpp"
#include "sim/solvers/rigid/state.hpp"

namespace talus {
namespace {

using collide::store;
using IndexPair = std::array<std::uint32_t, 2>;

// Of a body's core: how near two that are at rest have to be for a contact.
constexpr double least_margin = 0.02;
constexpr std::size_t most_for_all_pairs = 96;

Box set_solver_body(const RigidState& state, std::uint32_t index, kernels::SolverBody& solver_body) {
    const BodyState& body = state.bodies[index];
    const BodyBuild& build = state.builds[index];
    const kernels::Shape& shape = build.start.form->shape;
    const double step = state.plan.step;
    const double per_mass = build.start.mass > 0 ? 1 / build.start.mass : 0;
    solver_body = {};
    set_pose(solver_body, body.pose);
    const auto entry = [&](std::size_t row, std::size_t column) {
        double sum = 0;
        for (std::size_t k = 0; k < 3; ++k)
            sum += solver_body.turn[3 * row + k] * build.per_moment[k] * solver_body.turn[3 * column + k];
        return sum;
    };
    store({entry(0, 0), entry(1, 1), entry(2, 2)}, solver_body.moments);
    store({entry(0, 1), entry(0, 2), entry(1, 2)}, solver_body.products);
    const Vec3 spin = state.spin_from(index, body.momentum);
    store(body.velocity, solver_body.velocity);
    store(spin, solver_body.spin);
    solver_body.shape = build.shape;
    solver_body.material = static_cast<std::uint32_t>(build.start.material);
    solver_body.inverse_mass = static_cast<float>(per_mass);
    solver_body.core = shape.core;
    const double turning = std::min(length(spin) * step, 1.0) * (shape.reach - shape.radius);
    const double gaining = per_mass > 0 ? length(state.gravity * step + body.impulse.force * per_mass) * step : 0;
    solver_body.margin = static_cast<float>(least_margin * shape.core + turning + gaining);
    Box box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        double middle = body.pose.shift[axis];
        double extent = solver_body.margin + shape.radius;
        for (std::size_t k = 0; k < 3; ++k) {
            middle += solver_body.turn[3 * axis + k] * shape.middle[k];
            extent += std::abs(solver_body.turn[3 * axis + k]) * (shape.extent[k] - shape.radius);
        }
        box.min[axis] = middle - extent + std::min(body.velocity[axis] * step, 0.0);
        box.max[axis] = middle + extent + std::max(body.velocity[axis] * step, 0.0);
    }
    // It fills the world's thickness, and so needs no images across that.
    if (const auto across = build.start.form->across) {
        box.min[*across] = state.scene.world.box.min[*across];
        box.max[*across] = state.scene.world.box.max[*across];
    }
    return box;
}

// A box that reaches a periodic face is there once more, a period away.
void add_images(const World& world, std::vector<Box>& boxes, std::vector<std::uint32_t>& owners) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        for (std::size_t k = 0, count = world.periodic[axis] ? boxes.size() : 0; k < count; ++k) {
            Vec3 shift{};
            shift[axis] = world.box.size()[axis] * (boxes[k].min[axis] < world.box.min[axis]   ? 1
                                                    : boxes[k].max[axis] > world.box.max[axis] ? -1
                                                                                               : 0);
            if (shift[axis] == 0) continue;
            boxes.push_back({boxes[k].min + shift, boxes[k].max + shift});
            owners.push_back(owners[k]);
        }
    }
}

// The lower first, in no set order, and in a periodic world perhaps more than once.
std::vector<IndexPair> overlapping_bodies(RigidState& state) {
    std::vector<Box> boxes;
    std::vector<std::uint32_t> owners;
    for (std::uint32_t index = 0; index < state.count(); ++index) {
        if (state.bodies[index].gone != 0) continue;
        boxes.push_back(state.bounds[index]);
        owners.push_back(index);
    }
    add_images(state.scene.world, boxes, owners);
    std::vector<IndexPair> found;
    const auto offer = [&](std::size_t first, std::size_t second) {
        const auto [a, b] = std::minmax(owners[first], owners[second]);
        if (a != b && (state.moves(a) || state.moves(b))) found.push_back({a, b});
    };
    if (boxes.size() <= most_for_all_pairs) {
        for (std::size_t second = 1; second < boxes.size(); ++second) {
            for (std::size_t first = 0; first < second; ++first) {
                if (boxes[first].meets(boxes[second])) offer(first, second);
            }
        }
        return found;
    }
    state.boxes.renew(boxes.size());
    const auto stored = state.executor.write(state.boxes);
    const Vec3 origin = boxes[0].min;
    for (std::size_t k = 0; k < boxes.size(); ++k) {
        stored[k] = {};
        store(boxes[k].min - origin, stored[k].low);
        store(boxes[k].max - origin, stored[k].high);
    }
    state.search->find(state.boxes, state.overlaps);
    found.reserve(state.overlaps.count());
    for (const kernels::Pairing& pair : state.overlaps.read()) offer(pair.a, pair.b);
    return found;
}

template <class Items, class Key>
std::vector<std::uint32_t> starts_by(const Items& items, std::uint32_t keys, const Key& key) {
    std::vector<std::uint32_t> starts(keys + 1);
    for (const auto& item : items) ++starts[key(item) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
}

void list_pairs_of(const RigidState& state, std::uint32_t a, std::span<std::uint32_t> partners,
                   std::vector<kernels::BodyPair>& pairs) {
    const auto rests = [&](std::uint32_t body) { return !state.moves(body) || state.bodies[body].asleep != 0; };
    std::ranges::sort(partners);
    for (std::size_t k = 0; k < partners.size(); ++k) {
        const std::uint32_t b = partners[k];
        if (k > 0 && partners[k - 1] == b) continue;
        for (std::uint32_t piece = 0, count = state.manifolds_between(a, b); piece < count; ++piece)
            pairs.push_back({a, b, piece, rests(a) && rests(b) ? RESTING : 0});
    }
    if (!state.moves(a) || state.bodies[a].gone != 0) return;
    const BodyState& body = state.bodies[a];
    const double reach = state.builds[a].start.reach();
    const double own =
        std::min(length(state.bounds[a].size()) / 2 + length(state.bounds[a].centre() - body.pose.shift),
                 1.05 * reach +
                     (length(body.velocity) + reach * length(state.spin_from(a, body.momentum))) * 2 * state.plan.step);
    list_wall_pairs(state, a, own, pairs);
}

std::vector<kernels::BodyPair> list_pairs(RigidState& state) {
    const std::vector<IndexPair> near = overlapping_bodies(state);
    const std::vector<std::uint32_t> starts =
        starts_by(near, state.count(), [](const IndexPair& pair) { return pair[0]; });
    std::vector<std::uint32_t> partners(near.size());
    std::vector<std::uint32_t> next = starts;
    for (const auto& [a, b] : near) partners[next[a]++] = b;
    const auto old_starts = starts_by(state.pairs, state.count(), [](const kernels::BodyPair& pair) { return pair.a; });
    const auto key = [](const kernels::BodyPair& pair) { return std::pair(pair.b, pair.piece); };
    return collect<kernels::BodyPair>(
        state.executor, "list bodies", state.count(), body_grain,
        [&](std::uint32_t a, std::vector<kernels::BodyPair>& pairs) {
            const std::size_t first = pairs.size();
            list_pairs_of(state, a, std::span(partners).subspan(starts[a], starts[a + 1] - starts[a]), pairs);
            std::uint32_t old = old_starts[a];
            for (kernels::BodyPair& pair : std::span(pairs).subspan(first)) {
                while (old < old_starts[a + 1] && key(state.pairs[old]) < key(pair)) ++old;
                pair.before =
                    old < old_starts[a + 1] && key(state.pairs[old]) == key(pair) ? pair.before | old : NO_PAIR;
            }
        });
}

}  // namespace

void set_pose(kernels::SolverBody& solver_body, const Pose& pose) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        solver_body.high[axis] = static_cast<float>(pose.shift[axis]);
        solver_body.low[axis] = static_cast<float>(pose.shift[axis] - solver_body.high[axis]);
    }
    std::ranges::copy(collide::rigid_of<float>(pose).turn, std::begin(solver_body.turn));
}

void list_wall_pairs(const RigidState& state, std::uint32_t body, double reach, std::vector<kernels::BodyPair>& pairs) {
    const BodyState& own = state.bodies[body];
    thread_local std::vector<std::uint32_t> pieces;
    for (std::uint32_t wall = 0; wall < state.walls.size(); ++wall) {
        const WallSweep& sweep = state.walls[wall];
        if (!sweep.present || state.builds[body].start.form->is_bare) continue;
        pieces.clear();
        const double way = sweep.moves() ? length(sweep.velocity_at(own.pose.shift)) * state.plan.step : 0;
        state.wall_pieces.list_near(wall, sweep, own.pose.shift, reach + way + lookout_of(state, wall), pieces);
        for (const std::uint32_t piece : pieces)
            pairs.push_back({body, state.count() + wall, piece, own.asleep != 0 && !sweep.moves() ? RESTING : 0});
    }
}

void find_bounds(RigidState& state) {
    state.solver_bodies.renew(state.ground() + 1);
    state.bounds.resize(state.count());
    const auto solver_bodies = state.executor.write(state.solver_bodies);
    for_items(state.executor, "bound bodies", state.count(), body_grain,
              [&](std::uint32_t index) { state.bounds[index] = set_solver_body(state, index, solver_bodies[index]); });
    for (std::size_t wall = 0; wall <= state.walls.size(); ++wall) {
        kernels::SolverBody& solver_body = solver_bodies[state.count() + wall];
        solver_body = {};
        solver_body.shape = NONE;
        solver_body.core = FAR_AWAY;
        if (wall == state.walls.size()) break;
        const WallSweep& sweep = state.walls[wall];
        set_pose(solver_body, {sweep.pose.rotation, sweep.centre});
        store(sweep.velocity, solver_body.velocity);
        store(sweep.spin, solver_body.spin);
        store(sweep.belt, solver_body.belt);
        solver_body.material = static_cast<std::uint32_t>(state.scene.walls[wall].material);
        solver_body.margin =
            static_cast<float>(lookout_of(state, static_cast<std::uint32_t>(wall)) +
                               length(sweep.spin) * state.plan.step *
                                   length(bounds_of(state.scene.walls[wall], state.scene.world).size()) / 2);
    }
}

void list_pairs_by_body(RigidState& state) {
    if (!state.pairs_by_body.starts.empty()) return;
    state.pairs_by_body = state.by_body(state.pairs.size(), [&](std::size_t k) {
        return IndexPair{state.pairs[k].a, state.pairs[k].b};
    });
}

void find_contacts(RigidState& state) {
    state.pairs = list_pairs(state);
    state.manifolds[0].swap_contents(state.manifolds[1]);
    state.counts[0].swap_contents(state.counts[1]);
    // One more, for the lanes that have no manifold to read.
    state.manifolds[0].renew(state.pairs.size() + 1);
    state.counts[0].renew(state.pairs.size() + 1);
    state.pairs_by_body.starts.clear();
    state.pair_marks.clear();
    if (state.pairs.empty()) return;
    Executor& executor = state.executor;
    const Place place = state.plan.place;
    const std::size_t count = state.pairs.size();
    state.marks.renew(count);
    executor.assign(state.listed, state.pairs);
    executor.launch(place, "body contacts", TALUS_KERNEL(find_body_contacts), {count, 64}, state.step, state.listed,
                    state.solver_bodies, state.shapes, state.numbers, state.words, state.samples, state.pieces,
                    state.manifolds[1], state.counts[1], state.manifolds[0], state.counts[0], state.marks);
    if (state.step.resists_rolling != 0) {
        state.couples[0].swap_contents(state.couples[1]);
        state.couples[0].renew(count + 1);
        executor.launch(place, "hand on couples", TALUS_KERNEL(hand_on_couples), {count, body_grain}, state.listed,
                        state.marks, state.couples[1], state.couples[0]);
    }
    const std::vector found{reads(state.marks), reads(state.counts[0])};
    executor.fetch(found);
    auto marks = executor.read(state.marks);
    if ((std::reduce(marks.begin(), marks.end(), 0U, std::bit_or()) & SEAM_PAIR) != 0) {
        list_pairs_by_body(state);
        executor.assign(state.pair_starts, state.pairs_by_body.starts);
        executor.assign(state.listed_by_body, state.pairs_by_body.items);
        executor.launch(place, "hide seams", TALUS_KERNEL(hide_seams), {count, 256}, state.step, state.listed,
                        state.solver_bodies, state.shapes, state.numbers, state.words, state.samples, state.pieces,
                        state.pair_starts, state.listed_by_body, state.manifolds[0], state.counts[0], state.marks);
        executor.fetch(found);
        marks = executor.read(state.marks);
    }
    state.pair_marks.assign(marks.begin(), marks.end());
}

}  // namespace talus
