// One impact, and how it spreads. Each round takes in the touching pairs that the last one has made close, and keeps
// those that it had. So a row of balls hands the speed on, and a heavy body rebounds from what backs a light one.
#include "sim/solvers/rigid/impacts.hpp"

namespace talus {
namespace {

// The work that the impacts of a step share, as sweeps times contacts. In a heap the passes finish what is left.
constexpr std::size_t effort_alone = 400'000;
constexpr std::size_t effort_in_heaps = 20'000;
// Past the first, and this much for each pair that is followed, the rest of a step goes as in a heap.
constexpr std::size_t effort_for_each = 200;
// That an impact spreads over. Those of a step in heaps share an eighth of them, down to the least.
constexpr std::size_t most_contacts = 2000;
constexpr std::size_t least_contacts = 12;
// Of rounds that take in nothing new, beyond one for each contact.
constexpr std::size_t most_repeats = 8;

}  // namespace

std::uint32_t Impacts::party_of(std::uint32_t body) {
    if (parties_[body] != NONE) return parties_[body];
    const Pose pose = view_.pose_at(body, moment_);
    const bool moves = state_.moves(body);
    impact_.parties.push_back({moves ? 1 / state_.builds[body].start.mass : 0,
                               moves ? state_.builds[body].per_moment : Vec3{}, pose.rotation,
                               view_.speeds_of(body, pose)});
    bodies_.push_back(body);
    return parties_[body] = static_cast<std::uint32_t>(bodies_.size() - 1);
}

// Its joints take part at once.
void Impacts::gather_meetings(std::uint32_t body) {
    const auto is_done = [&](std::uint32_t other) { return state_.moves(other) && parties_[other] < parties_[body]; };
    const std::size_t first = meetings_.size();
    view_.for_each_pair_of(body, [&](std::uint32_t k) {
        const kernels::BodyPair& pair = view_.pair(k);
        if (is_done(pair.a) || is_done(pair.b)) return;
        const bool is_followed = k < tracks_.size() && tracks_[k].followed;
        if (!view_.has_rows(k) && !is_followed && (view_.stays_clear(k) || (!violent_ && is_crowded(pair)))) return;
        view_.find_points(k, moment_, view_.length(), points_);
        const double tie = kernels::tie_between(&view_.first_solver_body(pair.a), &view_.first_solver_body(pair.b));
        std::erase_if(points_, [&](const NearPoint& point) { return point.gap > tie; });
        if (!points_.empty()) meetings_.push_back({k, points_});
    });
    hide_seams(body, first);
    for (const std::uint32_t index : state_.joints_of(body)) {
        const JointBuild& joint = state_.joint_builds[index];
        const auto [a, b] = joint.bodies;
        if (is_done(a) || is_done(b)) continue;
        const Impact::Parties between{party_of(a), party_of(b)};
        for (const Sides& measure : held_ways(state_, joint, {view_.pose_at(a, moment_), view_.pose_at(b, moment_)}))
            joint_rows_.emplace_back(index, impact_.add_joint_row(between, measure));
    }
}

void Impacts::hide_seams(std::uint32_t body, std::size_t first) {
    for (Meeting& meeting : std::span(meetings_).subspan(first)) {
        if (view_.has_rows(meeting.pair)) continue;
        const auto is_hidden_by = [&](const Meeting& other, const NearPoint& point) {
            const kernels::BodyPair& pair = view_.pair(other.pair);
            return (pair.a == body || pair.b == body) && std::ranges::any_of(other.points, [&](const NearPoint& rest) {
                       return view_.hides(body, moment_, foothold_of(rest, pair.a == body), meeting.pair, point);
                   });
        };
        for (std::size_t k = meeting.points.size(); k-- > 0;) {
            if (std::ranges::any_of(meetings_,
                                    [&](const Meeting& other) { return is_hidden_by(other, meeting.points[k]); }))
                meeting.points.erase(meeting.points.begin() + static_cast<std::ptrdiff_t>(k));
        }
    }
}

void Impacts::join(std::size_t meeting) {
    const kernels::BodyPair& pair = view_.pair(meetings_[meeting].pair);
    const Impact::Parties between{party_of(pair.a), party_of(pair.b)};
    // Speeds are those of the substep's start, and what falls has gained since.
    const auto gain_of = [&](std::uint32_t body) {
        return state_.moves(body) && supported_[body] == 0 ? state_.gravity * moment_ : Vec3{};
    };
    meetings_[meeting].first_contact = impact_.contact_count();
    for (const NearPoint& point : meetings_[meeting].points) {
        Vec3 drive = state_.moves(pair.a) && state_.moves(pair.b) ? Vec3{} : gain_of(pair.b) - gain_of(pair.a);
        if (pair.b >= state_.count()) drive = drive + state_.walls[pair.b - state_.count()].belt_at(point.normal);
        const kernels::Curvature curvature = kernels::curvature_of(
            view_.geometry().shapes, &view_.first_solver_body(pair.a), &view_.first_solver_body(pair.b),
            xyz_of<float>(point.arms[0] - point.arms[1]), xyz_of<float>(point.arms[0]), xyz_of<float>(point.normal));
        impact_.add_contact(
            {between, point.arms, point.normal, drive, state_.surface_of(pair), curvature.radius * curvature.rolls});
    }
}

double Impacts::closing_of(const Meeting& meeting, const NearPoint& point) const {
    const kernels::BodyPair& pair = view_.pair(meeting.pair);
    const auto velocity_of = [&](std::uint32_t body, const Vec3& arm) {
        const Wrench speeds = parties_[body] != NONE ? impact_.parties[parties_[body]].speeds
                                                     : view_.speeds_of(body, view_.pose_at(body, moment_));
        return speeds.force + cross(speeds.torque, arm);
    };
    return dot(velocity_of(pair.a, point.arms[0]) - velocity_of(pair.b, point.arms[1]), point.normal);
}

// Takes in the pairs that close, and what cannot move as soon as it is touched. Returns whether any closed.
bool Impacts::spread() {
    bool closes = false;
    for (std::size_t next = 0; next < meetings_.size() || gathered_ < bodies_.size();) {
        if (gathered_ < bodies_.size()) {
            if (const std::uint32_t body = bodies_[gathered_++]; state_.moves(body)) gather_meetings(body);
            continue;
        }
        const Meeting& meeting = meetings_[next++];
        const kernels::BodyPair& pair = view_.pair(meeting.pair);
        const bool crowded = !violent_ && is_crowded(pair);
        if (meeting.first_contact ||
            impact_.contact_count() >=
                (crowded ? std::max(most_contacts / 8 / first_followed_, least_contacts) : most_contacts))
            continue;
        const double slowest =
            SLOWEST * kernels::gentle_speed(&view_.first_solver_body(pair.a), &view_.first_solver_body(pair.b));
        const bool strikes = std::ranges::any_of(meeting.points, [&](const NearPoint& point) {
            return closing_of(meeting, point) > (crowded ? rebound_speed(pair, point.normal) : slowest);
        });
        if (strikes || !state_.moves(pair.a) || !state_.moves(pair.b)) join(next - 1);
        closes = closes || strikes;
    }
    return closes;
}

bool Impacts::run_rounds(bool rebounds, bool starts_in_heap) {
    const double closing = impact_.fastest_closing();
    for (std::size_t repeats = 0;;) {
        // A violent one is followed to its end only while it is among a few bodies.
        const bool in_heap = impact_.effort() > effort_alone + effort_for_each * first_followed_ ||
                             (starts_in_heap && (!violent_ || impact_.contact_count() > least_contacts));
        const double tolerance = closing * (in_heap ? 1e-3 : 1e-5);
        const std::size_t effort = (in_heap ? effort_in_heaps : effort_alone) / first_followed_;
        const std::size_t sweeps = effort / impact_.sweep_effort();
        const bool is_last = in_heap || repeats >= most_repeats + impact_.contact_count();
        const Impact::Rebound rebound = !rebounds ? Impact::Rebound::none
                                        : is_last ? Impact::Rebound::final
                                                  : Impact::Rebound::mirrored;
        if (!impact_.exchange(rebound, std::clamp<std::size_t>(sweeps, in_heap ? 4 : 100, 5000), tolerance))
            return false;
        if (spread()) continue;
        if (rebound != Impact::Rebound::mirrored || impact_.fastest_closing() < 30 * tolerance) return true;
        ++repeats;
    }
}

// Whether a body that runs along something that cannot move has come to a slight bend in it.
bool Impacts::is_crease(const Meeting& meeting, const NearPoint& point) const {
    const kernels::BodyPair& pair = view_.pair(meeting.pair);
    if (state_.moves(pair.a) && state_.moves(pair.b)) return false;
    const std::uint32_t body = state_.moves(pair.a) ? pair.a : pair.b;
    const Wrench& first = impact_.parties[parties_[pair.a]].speeds;
    const Wrench& second = impact_.parties[parties_[pair.b]].speeds;
    const Vec3 along =
        first.force - second.force + (body == pair.a ? cross(second.torque, point.arms[0] - point.arms[1]) : Vec3{});
    if (in_heap_[body] != 0 || point.closing > SHARPEST_CREASE * length(along)) return false;
    if (point.loaded) return (view_.marks(meeting.pair) & CURVING_PAIR) != 0;
    const Vec3 out = point.normal * (body == pair.a ? 1 : -1);
    const auto bends_from = [&](const Vec3& last) { return is_within(length(out - last), 1e-4, SHARPEST_CREASE); };
    const auto last = last_creases_.find(body);
    bool bends = last != last_creases_.end() && bends_from(last->second);
    for (const std::uint32_t k : state_.pairs_of(body)) {
        const std::span<const kernels::ContactPoint> points = view_.first_points(k);
        for (std::uint32_t index = 0; index < points.size(); ++index)
            bends = bends || (points[index].gap < FLUSH * view_.first_solver_body(body).core &&
                              ((view_.marks(k) >> index) & 1U) == 0 &&
                              bends_from(vec_at(points[index].normal) * (state_.pairs[k].a == body ? 1 : -1)));
    }
    return bends;
}

// A curve turns a body without work, so it gets back along its new way what the crease took. It is moved onto the new
// face too, and pays for that lift. A bend that a step has passed unseen lies half a step back, on average.
void Impacts::round_off(const Meeting& meeting, const NearPoint& point) {
    const kernels::BodyPair& pair = view_.pair(meeting.pair);
    const bool of_a = state_.moves(pair.a);
    const std::uint32_t body = of_a ? pair.a : pair.b;
    last_creases_[body] = point.normal * (of_a ? 1 : -1);
    Impact::Party& party = impact_.parties[parties_[body]];
    const Wrench& wall = impact_.parties[parties_[of_a ? pair.b : pair.a]].speeds;
    const Wrench own{party.speeds.force - wall.force - cross(wall.torque, point.arms[1] - point.arms[0]),
                     party.speeds.torque - wall.torque};
    BodyView view = state_.builds[body].start;
    view.pose.rotation = party.rotation;
    view.spin = own.torque;
    Wrench momenta{own.force * view.mass, view.angular_momentum()};
    // Only a body that rolls has its spin from its speed.
    const Vec3 sliding = own.force + cross(own.torque, point.arms[of_a ? 0 : 1]);
    if (length(sliding) > length(own.force) / 2) momenta.torque = {};
    const double energy = inner_of(momenta, own) / 2;
    // The speeds of one that the passes hold are half a substep behind its place.
    const double since =
        supported_[body] == 0 ? 0 : (point.loaded ? state_.plan.step / 2 : -moment_) - view_.length() / 2;
    const double owed = impact_.absorbed() + since * dot(state_.gravity, party.impulse.force);
    if (std::abs(owed) < energy / 4) party.impulse = party.impulse + momenta * (std::sqrt(1 + owed / energy) - 1);
}

bool Impacts::collide(std::uint32_t k) {
    parties_.resize(state_.ground() + 1, NONE);
    for (const std::uint32_t body : bodies_) parties_[body] = NONE;
    bodies_.clear();
    meetings_.clear();
    joint_rows_.clear();
    impact_.clear();
    const kernels::BodyPair pair = view_.pair(k);
    violent_ =
        (view_.marks(k) & VIOLENT_PAIR) != 0 || view_.top_speed(k) * state_.plan.step > 1.5 * state_.step.thinnest;
    party_of(pair.a);
    party_of(pair.b);
    for (gathered_ = 0; gathered_ < 2; ++gathered_) {
        if (state_.moves(bodies_[gathered_])) gather_meetings(bodies_[gathered_]);
    }
    const auto seed = static_cast<std::size_t>(std::ranges::find(meetings_, k, &Meeting::pair) - meetings_.begin());
    if (seed == meetings_.size() || meetings_[seed].points.empty()) return false;
    for (NearPoint& point : meetings_[seed].points) point.closing = closing_of(meetings_[seed], point);
    const NearPoint fastest = std::ranges::max(meetings_[seed].points, {}, &NearPoint::closing);
    const float gentle = kernels::gentle_speed(&view_.first_solver_body(pair.a), &view_.first_solver_body(pair.b));
    const double slowest = SLOWEST * gentle;
    if (fastest.closing <= slowest / 2) return false;
    // Bodies that overlap may be locked into each other, and the passes ease them apart. Two that fly freely and close
    // hard have met unseen, as spinning polytopes may, and still rebound.
    const bool has_met_unseen =
        in_heap_[pair.a] + in_heap_[pair.b] == 0 && fastest.closing > kernels::hard_speed(&state_.step, gentle);
    const double tie = kernels::tie_between(&view_.first_solver_body(pair.a), &view_.first_solver_body(pair.b));
    if (!violent_ && !has_met_unseen && state_.moves(pair.a) && state_.moves(pair.b) && fastest.gap < -4 * tie)
        return false;
    const bool has_rows = view_.has_rows(k);
    const bool strikes = fastest.closing > rebound_speed(pair, fastest.normal);
    const bool crease = joint_rows_.empty() && is_crease(meetings_[seed], fastest);
    if (has_rows && !crease && !strikes) return false;

    join(seed);
    spread();
    // Gravity may have opened it by that moment.
    if (impact_.fastest_closing() <= slowest / 2) return false;
    if (!run_rounds(strikes && !crease, in_heap_[pair.a] + in_heap_[pair.b] > 0)) {
        // The springs of the passes take a jam.
        tracks_[k].idle_until = HUGE_VAL;
        return false;
    }
    // Without rows, it is gravity that closes the contact so slowly.
    const bool is_alone = std::ranges::count_if(bodies_, [&](std::uint32_t body) { return state_.moves(body); }) == 1;
    if (crease && is_alone && (has_rows || strikes)) round_off(meetings_[seed], fastest);
    apply();
    return true;
}

void Impacts::apply() {
    const double step = state_.plan.step;
    for (const Meeting& meeting : meetings_) {
        const kernels::BodyPair& pair = view_.pair(meeting.pair);
        if (!meeting.first_contact || pair.b < state_.count() || !state_.sums_wall_impulses) continue;
        const WallSweep& wall = state_.walls[pair.b - state_.count()];
        const Pose pose = view_.pose_at(pair.a, moment_);
        const Wrench mean = (view_.speeds_of(pair.a, pose) + impact_.parties[parties_[pair.a]].speeds) * 0.5;
        for (std::size_t index = 0; index < meeting.points.size(); ++index) {
            const NearPoint& point = meeting.points[index];
            const Vec3 force = impact_.impulse_at(*meeting.first_contact + index) * (1 / step);
            const Vec3 place = pose.shift + point.arms[0];
            const Vec3 velocity =
                mean.force + cross(mean.torque, point.arms[0]) - wall.velocity_at(place) - wall.belt_at(point.normal);
            if (force != Vec3{})
                state_.wall_impacts.push_back(
                    {pair.b - state_.count(), place, force, dot(force, point.normal),
                     slip_of(force, point.normal, state_.surface_of(pair).friction, velocity)});
        }
    }
    for (const auto& [index, row] : joint_rows_) {
        const JointBuild& joint = state_.joint_builds[index];
        add_joint_impulse(state_, joint, impact_.parties[parties_[joint.bodies[0]]].rotation,
                          impact_.impulse_of_joint_row(row));
    }
    for (std::size_t party = 0; party < bodies_.size(); ++party) {
        if (state_.moves(bodies_[party])) view_.strike(bodies_[party], moment_, impact_.parties[party].impulse);
    }
}

}  // namespace talus
