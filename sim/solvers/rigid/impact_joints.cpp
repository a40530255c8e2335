// The joints in an impact. They are solved directly for each of its contacts' rows, so the sweeps see only those.
#include "sim/solvers/rigid/impact_law.hpp"
#include "sim/solvers/rigid/sparse_factor.hpp"

namespace talus {

bool Impact::fit_to_joints(double tolerance) {
    // Of a row's own answer: what a joint gives, for the rows that a closed loop has too many, and under what a contact
    // counts as locked.
    constexpr double give = 1e-12;
    constexpr double locked = 1e-8;
    if (joint_rows_.empty() || std::exchange(fitted_rows_, rows_.size()) == rows_.size()) return true;
    // The joints come in the order in which the impact has spread, so the envelope of their matrix is narrow.
    std::vector<std::uint32_t> first_of_party(parties.size(), NONE);
    std::vector<std::vector<std::uint32_t>> columns(joint_rows_.size());
    for (std::uint32_t k = 0; k < joint_rows_.size(); ++k) {
        std::uint32_t first = k;
        for (const std::uint32_t party : rows_[joint_rows_[k]].parties) {
            if (parties[party].per_mass > 0)
                first = std::min(first, first_of_party[party] = std::min(first_of_party[party], k));
        }
        for (; first < k; ++first) columns[first].push_back(k);
    }
    SparsePattern pattern;
    SparseFactor joints;
    for (std::size_t k = 0; k < columns.size(); ++k) {
        const Row& own = rows_[joint_rows_[k]];
        joints.diagonal.push_back((1 + give) / own.mass);
        for (const std::uint32_t other : columns[k]) joints.below.push_back(answer_of(rows_[joint_rows_[other]], own));
        pattern.rows.insert(pattern.rows.end(), columns[k].begin(), columns[k].end());
        pattern.starts.push_back(static_cast<std::uint32_t>(pattern.rows.size()));
    }
    joints.factor(pattern);
    for (const Listed& contact : contacts_) {
        for (Row& row : std::span(rows_).subspan(contact.first, contact.rolls ? 6 : 3)) {
            row.effects.clear();
            row.reactions.clear();
            for (const std::size_t index : joint_rows_) row.reactions.push_back(-answer_of(rows_[index], row));
            joints.solve(pattern, row.reactions);
            row.effects.resize(parties.size());
            const auto add = [&](const Row& part, double impulse) {
                for (std::size_t side = 0; side < 2; ++side)
                    row.effects[part.parties[side]] = row.effects[part.parties[side]] + part.effect[side] * impulse;
            };
            add(row, 1);
            for (std::size_t k = 0; k < joint_rows_.size(); ++k) add(rows_[joint_rows_[k]], row.reactions[k]);
            const double free = inner_of(row.measure, row.effect);
            const bool is_locked = answer_of(row, row) < locked * free;
            if (is_locked && &row == &rows_[contact.first] && row.before < -tolerance) return false;
            row.mass = 1 / std::max(answer_of(row, row), locked * free);
        }
        share_mass(contact.first + 1);
        if (contact.rolls) share_mass(contact.first + 4);
    }
    effort_ += 10 * sweep_effort() + pattern.rows.size() / 4;
    return true;
}

}  // namespace talus
