#include "sim/solvers/rigid/impact_law.hpp"

#include "sim/geometry/collide/common.hpp"

namespace talus {

void Impact::clear() {
    parties.clear();
    rows_.clear();
    contacts_.clear();
    joint_rows_.clear();
    fitted_rows_ = 0;
}

Impact::Row& Impact::add_row(const Parties& between, const Sides& measure, double offset) {
    Sides effect{};
    for (std::size_t side = 0; side < 2; ++side) {
        const Party& party = parties[between[side]];
        effect[side] = {measure[side].force * party.per_mass,
                        spin_with(party.rotation, party.per_moment, measure[side].torque)};
    }
    return rows_.emplace_back(Row{between, measure, effect, offset, 1 / inner_of(measure, effect)});
}

double Impact::answer_of(const Row& row, const Row& other) {
    double sum = 0;
    for (std::size_t side = 0; side < 2; ++side) {
        const std::uint32_t party = row.parties[side];
        if (!other.effects.empty()) {
            sum += inner_of(row.measure[side], other.effects[party]);
        } else if (party == other.parties[0] || party == other.parties[1]) {
            sum += inner_of(row.measure[side], other.effect[party == other.parties[0] ? 0 : 1]);
        }
    }
    return sum;
}

// That row and the next get the mass of the easiest way in their plane, so that the resistance opposes the motion.
void Impact::share_mass(std::size_t first) {
    Row& u = rows_[first];
    Row& v = rows_[first + 1];
    u.mass = v.mass = 1 / ((1 / u.mass + 1 / v.mass) / 2 + std::hypot((1 / u.mass - 1 / v.mass) / 2, answer_of(u, v)));
}

std::size_t Impact::add_contact(const Contact& contact) {
    const bool rolls = contact.rolling_radius * (contact.surface.rolling + contact.surface.twisting) > 0;
    contacts_.push_back({rows_.size(), contact.surface, rolls});
    const Vec3 tangent = collide::across(contact.normal);
    const std::array axes{contact.normal, tangent, cross(contact.normal, tangent)};
    for (const Vec3& axis : axes)
        add_row(contact.parties, {{{axis * -1, cross(axis, contact.arms[0])}, {axis, cross(contact.arms[1], axis)}}},
                dot(axis, contact.drive));
    share_mass(rows_.size() - 2);
    for (std::size_t k = 0; rolls && k < 3; ++k)
        add_row(contact.parties, {{{{}, axes[k] * -contact.rolling_radius}, {{}, axes[k] * contact.rolling_radius}}},
                0);
    if (rolls) share_mass(rows_.size() - 2);
    return contacts_.size() - 1;
}

std::size_t Impact::add_joint_row(const Parties& between, const Sides& measure) {
    Row& row = add_row(between, measure, 0);
    row.offset = -speed_of(row);
    return joint_rows_.emplace_back(rows_.size() - 1);
}

double Impact::speed_of(const Row& row) const {
    return row.offset + inner_of(row.measure[0], parties[row.parties[0]].speeds) +
           inner_of(row.measure[1], parties[row.parties[1]].speeds);
}

double Impact::set_impulse(Row& row, double impulse) {
    const double change = impulse - std::exchange(row.impulse, impulse);
    if (change == 0) return 0;
    for (std::size_t k = 0; k < row.effects.size(); ++k)
        parties[k].speeds = parties[k].speeds + row.effects[k] * change;
    for (std::size_t side = 0; side < 2 && row.effects.empty(); ++side) {
        Wrench& speeds = parties[row.parties[side]].speeds;
        speeds = speeds + row.effect[side] * change;
    }
    return std::abs(change) / row.mass;
}

double Impact::resist(std::span<Row> rows, double limit) {
    std::array<double, 2> wanted{};
    for (std::size_t k = 0; limit > 0 && k < rows.size(); ++k)
        wanted[k] = rows[k].impulse - rows[k].mass * speed_of(rows[k]);
    const double size = std::sqrt(wanted[0] * wanted[0] + wanted[1] * wanted[1]);
    double change = 0;
    for (std::size_t k = 0; k < rows.size(); ++k)
        change += set_impulse(rows[k], size > limit ? wanted[k] * (limit / size) : wanted[k]);
    return change;
}

double Impact::sweep() {
    double most = 0;
    effort_ += sweep_effort();
    for (const Listed& contact : contacts_) {
        const std::span<Row> rows = std::span(rows_).subspan(contact.first);
        double change = set_impulse(
            rows[0], std::clamp(rows[0].impulse - rows[0].mass * speed_of(rows[0]), rows[0].least, rows[0].most));
        change += resist(rows.subspan(1, 2), contact.surface.friction * rows[0].impulse);
        if (contact.rolls)
            change += resist(rows.subspan(3, 1), contact.surface.twisting * rows[0].impulse) +
                      resist(rows.subspan(4, 2), contact.surface.rolling * rows[0].impulse);
        most = std::max(most, change);
    }
    return most;
}

bool Impact::is_driven() const {
    return std::ranges::any_of(
               parties,
               [](const Party& each) { return each.per_mass == 0 && inner_of(each.speeds, each.speeds) > 0; }) ||
           !joint_rows_.empty();
}

double Impact::solve(std::size_t most_sweeps, double tolerance) {
    double change = sweep();
    for (std::size_t count = 1; change > tolerance && count < most_sweeps; ++count) change = sweep();
    return change;
}

// A first guess that favours no point: impulses in the ratio of the closing speeds, as large as takes the most energy.
void Impact::press_evenly() {
    for (const Listed& contact : contacts_) {
        Row& row = rows_[contact.first];
        set_impulse(row, std::max(-row.before, 0.0) * row.mass);
    }
    double work = 0;
    double response = 0;
    for (const Listed& contact : contacts_) {
        const Row& row = rows_[contact.first];
        work -= row.impulse * row.before;
        response += row.impulse * (speed_of(row) - row.before);
    }
    for (const Listed& contact : contacts_) {
        Row& row = rows_[contact.first];
        set_impulse(row, response > 0 ? row.impulse * (work / response) : 0);
    }
}

// Books the impulses so far.
void Impact::begin_phase() {
    for (const Row& row : rows_) {
        for (std::size_t k = 0; k < row.reactions.size(); ++k)
            rows_[joint_rows_[k]].impulse += row.reactions[k] * row.impulse;
    }
    for (Row& row : rows_) {
        for (std::size_t side = 0; side < 2; ++side) {
            Wrench& impulse = parties[row.parties[side]].impulse;
            impulse = impulse + row.measure[side] * row.impulse;
        }
        row.sum += std::exchange(row.impulse, 0);
        row.least = 0;
        row.most = HUGE_VAL;
        row.before = speed_of(row);
    }
}

// With unlike restitutions, or too few sweeps, the law could give back more than it took.
void Impact::limit_expansion(double compression_work) {
    double linear = 0;
    double square = 0;
    for (const Row& row : rows_) {
        linear += row.impulse * row.before;
        square += row.impulse * (speed_of(row) - row.before) / 2;
    }
    if (compression_work + linear + square <= 0 || square <= 0) return;
    const double root = std::sqrt(std::max(linear * linear - 4 * square * compression_work, 0.0));
    const double share = std::clamp((root - linear) / (2 * square), 0.0, 1.0);
    for (Row& row : rows_) set_impulse(row, row.impulse * share);
}

bool Impact::exchange(Rebound rebound, std::size_t most_sweeps, double tolerance) {
    begin_phase();
    if (!fit_to_joints(tolerance)) return false;
    press_evenly();
    const bool converged = solve(most_sweeps, tolerance) <= tolerance;
    const auto work_of = [&](const Row& row) { return row.impulse * (row.before + speed_of(row)) / 2; };
    absorbed_ = 0;
    for (const Listed& contact : contacts_) absorbed_ -= work_of(rows_[contact.first]);
    double work = 0;
    thread_local std::vector<double> compression;
    compression.clear();
    for (const Row& row : rows_) {
        work += work_of(row);
        compression.push_back(row.impulse);
    }
    // The impulses of a jam grow with every sweep, and the speeds do not.
    double gained = 0;
    for (const Row& row : rows_) gained += row.impulse * (speed_of(row) - row.before);
    if (!converged && -work > 8 * gained && is_driven()) return false;
    begin_phase();
    if (rebound == Rebound::none) return true;
    float liveliest = 0;
    for (const Listed& contact : contacts_) {
        if (compression[contact.first] > 0) liveliest = std::max(liveliest, contact.surface.restitution);
    }
    for (const Listed& contact : contacts_) {
        Row& row = rows_[contact.first];
        row.least = contact.surface.restitution * compression[contact.first];
        // A duller contact has to back the livelier ones.
        if (rebound == Rebound::mirrored &&
            (contact.surface.restitution >= liveliest || compression[contact.first] == 0))
            row.most = row.least;
        set_impulse(row, row.least);
    }
    solve(most_sweeps, tolerance);
    limit_expansion(work);
    begin_phase();
    return true;
}

double Impact::fastest_closing() const {
    double fastest = 0;
    for (const Listed& contact : contacts_) fastest = std::max(fastest, -speed_of(rows_[contact.first]));
    return fastest;
}

Vec3 Impact::impulse_at(std::size_t contact) const {
    Vec3 sum{};
    for (const Row& row : std::span(rows_).subspan(contacts_[contact].first, 3))
        sum = sum + row.measure[1].force * row.sum;
    return sum;
}

}  // namespace talus
