// Contacts between the points of different fields.
//
// Balls would catch on each other, so a point touches as a disc that lies in the surface of its body, and shares its
// stiffness among the points of the other that it covers. The surface comes from the gradient of each field's mass.
#pragma once

#include "sim/solvers/mpm/contact_law.hpp"
#include "sim/solvers/mpm/guest_rows.hpp"
#include "sim/solvers/mpm/neighbourhood.hpp"

namespace talus {

// Two points of different fields, with the lower field first.
struct NearPair {
    std::array<std::uint32_t, 2> points;
    std::array<std::uint32_t, 2> blocks;
    std::array<float, 3> way;  // from the first to the second
};
// All that can touch after closing in by the margin, and have a point of this rank's. It is collective, and invites the
// guests.
std::vector<NearPair> find_near_pairs(Neighbourhood& blocks, const World& world, double margin);

// Likewise, by their rows among the near points.
using RowPair = std::array<std::uint32_t, 2>;

class PointPairs {
public:
    PointPairs(PointSet& set, const World& world) : set_(set), world_(world) {}
    void serialize(const Archive& archive, std::size_t rows);

    // `new_rows` has what each row of the last list has become, or NONE.
    void relist(std::span<const RowPair> pairs, std::size_t rows, std::span<const std::uint32_t> new_rows);
    bool empty() const { return partners_.empty(); }

    // Adds their forces to the set's answers. A point that has left has no nature.
    void press(std::span<const PointMotion> points, const GuestRows& guests, const ContactPass& pass);
    // Those of the last pass that was no trial.
    void add_forces(std::span<kernels::NearAnswer> answers) const { add_forces(contacts_, answers); }
    // Of the last trial.
    const std::vector<RowDrag>& drags() const { return drags_; }

    struct Contact {
        RowPair rows;
        float forgiven;  // see overlap_after()
        std::array<float, 3> spring;
        std::array<float, 3> force;  // on the first
        std::array<std::array<float, 3>, 2> arms;
    };
    std::span<const Contact> contacts() const { return contacts_; }
    // For a relist() to follow.
    void adopt(std::vector<Contact> contacts) { contacts_ = std::move(contacts); }

private:
    // The other field's surface, as a point sees it.
    struct Facing {
        Vec3 inward;  // the longer, the flatter it is
        bool is_close;
    };
    struct Run {
        std::vector<Contact> contacts;
        std::vector<RowDrag> drags;
    };

    std::span<const std::uint32_t> partners_of(std::size_t row) const {
        return std::span(partners_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
    }
    Facing facing_of(std::uint32_t row, std::span<const PointMotion> points) const;
    void press_pair(const RowPair& rows, std::span<const PointMotion> points, const ContactPass& pass, Run& run) const;
    static void add_forces(std::span<const Contact> contacts, std::span<kernels::NearAnswer> answers);

    PointSet& set_;
    const World& world_;
    std::vector<std::uint32_t> starts_;    // of each row's partners, and then their end
    std::vector<std::uint32_t> partners_;  // ascending for each row
    std::vector<Contact> contacts_;        // by their rows
    std::vector<Facing> facings_;
    std::vector<Run> runs_;
    std::vector<RowDrag> drags_;
};

TALUS_RECORD(PointPairs::Contact, rows, forgiven, spring, force, arms);

}  // namespace talus
