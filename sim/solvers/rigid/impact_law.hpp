// The impulses of one instant among a few bodies, by Poisson's law: the contacts are compressed together until none
// closes, and then each gives back its restitution's share of its impulse. Without friction and with a restitution of 1
// that mirrors the speeds, so it keeps the energy and any symmetry.
#pragma once

#include "kernels/solvers/rigid/records.h"
#include "sim/geometry/shape/body_view.hpp"

namespace talus {

// For the two bodies of a contact or a joint.
using Sides = std::array<Wrench, 2>;

inline double inner_of(const Wrench& a, const Wrench& b) { return dot(a.force, b.force) + dot(a.torque, b.torque); }
inline double inner_of(const Sides& a, const Sides& b) { return inner_of(a[0], b[0]) + inner_of(a[1], b[1]); }

// The spin of a body with that angular momentum, from the inverses of its principal moments.
inline Vec3 spin_with(const Rotation& rotation, const Vec3& per_moment, const Vec3& momentum) {
    if (per_moment[0] == per_moment[1] && per_moment[1] == per_moment[2]) return momentum * per_moment[0];
    const Vec3 own = rotation.inverse()(momentum);
    return rotation({own[0] * per_moment[0], own[1] * per_moment[1], own[2] * per_moment[2]});
}

class Impact {
public:
    using Parties = std::array<std::uint32_t, 2>;

    // A mirrored speed may close another of the contacts. That is left to the next exchange, or else stopped.
    enum class Rebound { none, mirrored, final };

    struct Party {
        double per_mass;  // 0 for a wall or a fixed body, and so are the next
        Vec3 per_moment;
        Rotation rotation;
        Wrench speeds;  // its velocity and its spin
        Wrench impulse{};
    };

    struct Contact {
        Parties parties;
        std::array<Vec3, 2> arms;
        Vec3 normal;  // towards the second
        Vec3 drive;   // adds to the second's velocity
        kernels::SurfacePair surface;
        double rolling_radius;
    };

    // Both return the number of the contact or the row.
    std::size_t add_contact(const Contact& contact);
    // The speed that it measures does not change.
    std::size_t add_joint_row(const Parties& between, const Sides& measure);
    void clear();

    // May be called again, with more contacts. It stops at that many sweeps, or when no speed is off by the tolerance.
    // Returns false for a jam, in which a wall or a motor closes a contact that no impulse can open.
    bool exchange(Rebound rebound, std::size_t most_sweeps, double tolerance);

    std::size_t contact_count() const { return contacts_.size(); }
    // Of one sweep: its contacts, each of which moves all parties if there are joints.
    std::size_t sweep_effort() const { return contacts_.size() * (joint_rows_.empty() ? 1 : 1 + parties.size() / 8); }
    // Of all impacts so far.
    std::size_t effort() const { return effort_; }
    double fastest_closing() const;
    // Of all exchanges, on the second.
    Vec3 impulse_at(std::size_t contact) const;
    Wrench impulse_of_joint_row(std::size_t row) const { return rows_[row].measure[0] * rows_[row].sum; }
    // What the last compression took, without friction's part.
    double absorbed() const { return absorbed_; }

    std::vector<Party> parties;

private:
    struct Row {
        Parties parties;
        Sides measure;  // of the speed at which they part
        Sides effect;   // of a unit impulse
        double offset;
        double mass;
        double impulse = 0;  // in this phase
        double least = 0;
        double most = HUGE_VAL;
        double sum = 0;
        double before = 0;  // its speed as the phase began
        // Of a contact among joints: their impulses for a unit of its own, and the effect of all that on each party.
        std::vector<double> reactions = {};
        std::vector<Wrench> effects = {};
    };

    // Its rows are the normal, two of sliding, and perhaps one of twisting and two of rolling.
    struct Listed {
        std::size_t first;
        kernels::SurfacePair surface;
        bool rolls;
    };

    Row& add_row(const Parties& between, const Sides& measure, double offset);
    // How the speed of the first answers an impulse of the second.
    static double answer_of(const Row& row, const Row& other);
    void share_mass(std::size_t first);
    // Makes each contact's impulse keep the joints. False if those close a contact that then has no way to open.
    bool fit_to_joints(double tolerance);
    double speed_of(const Row& row) const;
    // These return how far a speed has changed.
    double set_impulse(Row& row, double impulse);
    double resist(std::span<Row> rows, double limit);
    double sweep();
    bool is_driven() const;
    double solve(std::size_t most_sweeps, double tolerance);
    void press_evenly();
    void begin_phase();
    void limit_expansion(double compression_work);

    std::vector<Row> rows_;
    std::vector<Listed> contacts_;
    std::vector<std::size_t> joint_rows_;
    std::size_t fitted_rows_ = 0;
    double absorbed_ = 0;
    std::size_t effort_ = 0;
};

}  // namespace talus
