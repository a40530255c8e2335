// Which pairs are followed, and when each of them strikes.
#include "sim/solvers/rigid/impacts.hpp"

namespace talus {
namespace {

// Of one pair in a substep. A light elastic body between a heavy one and a wall takes pi times the root of their ratio.
constexpr std::uint32_t most_impacts = 1000;
constexpr int most_looks = 200;
// With less restitution, a crowd of bodies collapses into a heap through ever more and slighter impacts.
constexpr float lively = 0.9F;

}  // namespace

Impacts::Impacts(RigidState& state) : state_(state), view_(state) { choose_pairs(); }

bool Impacts::is_crowded(const kernels::BodyPair& pair) const {
    return (!state_.moves(pair.a) || in_heap_[pair.a] != 0) && (!state_.moves(pair.b) || in_heap_[pair.b] != 0);
}

// The passes stop a body among many others as well, and at all its contacts at once.
bool Impacts::is_left_to_passes(std::uint32_t k) const {
    const kernels::BodyPair& pair = view_.pair(k);
    return (in_heap_[pair.a] + in_heap_[pair.b] > 0 || std::max(neighbours_[pair.a], neighbours_[pair.b]) > 1) &&
           state_.surface_of(pair).restitution == 0;
}

bool Impacts::rides_on(std::uint32_t body, std::uint32_t wall) const {
    return std::ranges::any_of(state_.pairs_of(body), [&](std::uint32_t k) {
        return state_.pairs[k].b == wall && (state_.pair_marks[k] & LOADED_PAIR) != 0;
    });
}

// In a heap only hard impacts rebound, or it would hardly come to rest.
double Impacts::rebound_speed(const kernels::BodyPair& pair, const Vec3& normal) const {
    const float gentle = kernels::gentle_speed(&view_.first_solver_body(pair.a), &view_.first_solver_body(pair.b));
    return is_crowded(pair) ? kernels::hard_speed(&state_.step, gentle)
                            : kernels::landing_speed(&state_.step, gentle, xyz_of<float>(normal));
}

void Impacts::follow(std::uint32_t k) {
    if (k >= tracks_.size()) tracks_.resize(view_.pair_count());
    tracks_[k].idle_until = 0;
    if (!std::exchange(tracks_[k].followed, true)) followed_.push_back(k);
}

void Impacts::choose_pairs() {
    std::vector<std::uint32_t>& marks = state_.pair_marks;
    const auto count = static_cast<std::uint32_t>(marks.size());
    in_heap_.resize(state_.ground());
    supported_.resize(state_.ground());
    neighbours_.resize(state_.ground());
    for (std::uint32_t k = 0; k < count; ++k) {
        if ((marks[k] & NEAR_PAIR) == 0) continue;
        const kernels::BodyPair& pair = state_.pairs[k];
        const std::uint8_t loaded = (marks[k] & LOADED_PAIR) != 0 ? 1 : 0;
        const std::uint8_t both_move = state_.moves(pair.a) && state_.moves(pair.b) ? 1 : 0;
        const std::uint8_t damps = pair.piece == 0 && state_.surface_of(pair).restitution < lively ? both_move : 0;
        for (const std::uint32_t body : {pair.a, pair.b}) {
            supported_[body] |= loaded;
            neighbours_[body] += damps;
            in_heap_[body] |= (loaded & both_move) | (neighbours_[body] > 2 ? 1 : 0);
        }
    }
    for (std::uint32_t k = 0; k < count; ++k) {
        if ((marks[k] & (CLOSING_PAIR | VIOLENT_PAIR | CURVING_PAIR)) == 0) continue;
        const kernels::BodyPair& pair = state_.pairs[k];
        const bool violent = (marks[k] & VIOLENT_PAIR) != 0;
        if (!violent && is_left_to_passes(k)) continue;
        const bool crowded = !violent && is_crowded(pair);
        const bool on_fixed = !state_.moves(pair.a) || !state_.moves(pair.b);
        const bool strikes = violent || (marks[k] & (crowded ? HARD_PAIR : STRIKING_PAIR)) != 0;
        if (!strikes && (crowded || !on_fixed)) continue;
        list_pairs_by_body(state_);
        follow(k);
        if (crowded) continue;
        const bool on_wall = pair.b >= state_.count();
        // The rows of a face are exact enough for a body that stays on the wall, and have it at once.
        const bool rides =
            on_wall && !violent && state_.wall_pieces.all()[pair.piece].kind != EDGE_PIECE && rides_on(pair.a, pair.b);
        if (strikes && !rides && (marks[k] & (LOADED_PAIR | TOUCHING_PAIR)) == 0) marks[k] |= SWEPT_PAIR;
        // It may turn out to meet another piece.
        for (const std::uint32_t other : on_wall ? state_.pairs_of(pair.a) : std::span<const std::uint32_t>()) {
            if (state_.pairs[other].b == pair.b && (marks[k] & CLOSING_PAIR) != 0) follow(other);
        }
    }
    first_followed_ = followed_.size();
}

std::optional<double> Impacts::moment_by_rows(std::uint32_t k, double from) {
    const kernels::BodyPair& pair = view_.pair(k);
    const kernels::SolverBody* a = &view_.first_solver_body(pair.a);
    const kernels::SolverBody* b = &view_.first_solver_body(pair.b);
    const double tie = kernels::tie_between(a, b);
    // Any speed counts where it may be that of a crease.
    const bool may_turn = a->inverse_mass * b->inverse_mass == 0 && !is_crowded(pair);
    const bool curves = may_turn && view_.start() + from == 0 && (view_.marks(k) & CURVING_PAIR) != 0;
    std::optional<double> first;
    view_.find_points(k, 0, 0, points_);
    for (const NearPoint& point : points_) {
        // The passes must not come to it first, with what gravity and other loads add in the substep.
        const double way =
            (1.05 * point.closing + 2 * state_.step.gain / static_cast<double>(state_.settings.substeps)) *
            view_.length();
        if (point.gap > std::min(way, point.closing * view_.length() + tie / 4) ||
            (point.loaded && !curves && point.gap < tie) ||
            point.closing <= (may_turn ? SLOWEST * kernels::gentle_speed(a, b) : rebound_speed(pair, point.normal)))
            continue;
        first = std::min(first.value_or(view_.length()),
                         point.loaded && curves ? from : std::max(point.gap / point.closing, from));
    }
    return first;
}

// Newton's steps on the gap, which for convex shapes do not pass the moment. Where nothing closes, the steps are short
// enough that no centre passes a surface unseen.
std::optional<double> Impacts::moment_by_shapes(std::uint32_t k, double from) {
    const kernels::BodyPair& pair = view_.pair(k);
    const kernels::SolverBody* a = &view_.first_solver_body(pair.a);
    const kernels::SolverBody* b = &view_.first_solver_body(pair.b);
    const double tie = kernels::tie_between(a, b);
    const double slowest = SLOWEST * kernels::gentle_speed(a, b);
    const double speed = view_.top_speed(k) + state_.step.gain;
    if (speed < slowest) return std::nullopt;
    const double end = view_.length();
    double moment = from;
    for (int look = 0; look < most_looks; ++look) {
        view_.find_points(k, moment, view_.rest() - moment + end / 4, points_);
        double wait = 500 * tie / speed;
        double gap = HUGE_VAL;
        bool closes = false;
        for (const NearPoint& point : points_) {
            gap = std::min(gap, point.gap);
            if (point.closing <= slowest) continue;
            if (point.gap < tie / 64) return moment;
            wait = std::min(closes ? wait : HUGE_VAL, point.gap / point.closing);
            closes = true;
        }
        if (points_.empty()) {
            // Polytopes show no point until one lies over a face, an edge none until it faces the body,
            // and a triangle none unless the body heads for it.
            const bool is_sure =
                b->shape == NONE
                    ? state_.wall_pieces.all()[pair.piece].kind != EDGE_PIECE && supported_[pair.a] == 0
                    : std::max(view_.geometry().shapes[a->shape].radius, view_.geometry().shapes[b->shape].radius) > 0;
            gap = is_sure ? speed * view_.rest() + tie : 0;
        }
        const double idle = moment + (gap - tie / 4) / speed;
        tracks_[k].idle_until = view_.start() + idle;
        if (moment == end || idle > end || (!closes && moment + wait > end)) break;
        moment = std::min(moment + wait, end);
    }
    return std::nullopt;
}

void Impacts::foresee(std::uint32_t k, double from) {
    const std::uint32_t stamp = ++tracks_[k].stamp;
    if (stamp > most_impacts || tracks_[k].idle_until > view_.start() + view_.length()) return;
    if (const auto moment = view_.has_rows(k) ? moment_by_rows(k, from) : moment_by_shapes(k, from))
        events_.push({*moment, k, stamp});
}

void Impacts::resolve(std::int64_t substep) {
    if (followed_.empty()) return;
    view_.begin(substep);
    for (const std::uint32_t k : followed_) {
        tracks_[k].stamp = 0;
        foresee(k, 0);
    }
    while (!events_.empty()) {
        const Event event = events_.top();
        events_.pop();
        moment_ = event.moment;
        if (event.stamp != tracks_[event.pair].stamp || !collide(event.pair)) continue;
        for (const std::uint32_t body : bodies_) {
            if (!state_.moves(body)) continue;
            const bool is_held = in_heap_[body] != 0 && !violent_;
            view_.look_ahead(body, is_held ? view_.first_solver_body(body).core / 2 : 0);
            view_.for_each_pair_of(body, [&](std::uint32_t k) {
                const bool has_rows = view_.has_rows(k);
                const bool is_swept = (view_.marks(k) & SWEPT_PAIR) != 0;
                const bool is_new = k >= state_.pairs.size();
                if (!violent_ && !is_swept && !is_new &&
                    (is_crowded(view_.pair(k)) || (has_rows && is_left_to_passes(k)))) {
                    if (k < tracks_.size() && tracks_[k].followed) foresee(k, moment_);
                    return;
                }
                if (!has_rows && view_.stays_clear(k)) return;
                follow(k);
                foresee(k, moment_);
            });
        }
    }
}

}  // namespace talus
