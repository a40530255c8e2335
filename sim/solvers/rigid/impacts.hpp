// Finds the impacts within each substep and resolves them in the order of their moments, before the passes of the
// kernels, which only ever stop a contact. One impact decides the next, so this is the host's.
#pragma once

#include <queue>

#include "sim/solvers/rigid/substep_view.hpp"

namespace talus {

// For one step.
class Impacts {
public:
    // Chooses the pairs to follow, and marks those that get no rows.
    explicit Impacts(RigidState& state);

    void resolve(std::int64_t substep);

private:
    struct Track {
        double idle_until = 0;    // in the step
        std::uint32_t stamp = 0;  // of its latest event
        bool followed = false;
    };

    struct Event {
        double moment;
        std::uint32_t pair;
        std::uint32_t stamp;

        bool operator>(const Event& other) const {
            return std::pair(moment, pair) > std::pair(other.moment, other.pair);
        }
    };

    // A pair that touches at the moment of an impact.
    struct Meeting {
        std::uint32_t pair;
        std::vector<NearPoint> points;
        std::optional<std::size_t> first_contact = {};  // once it takes part
    };

    void choose_pairs();
    void follow(std::uint32_t k);
    bool is_crowded(const kernels::BodyPair& pair) const;
    bool is_left_to_passes(std::uint32_t k) const;
    bool rides_on(std::uint32_t body, std::uint32_t wall) const;
    double rebound_speed(const kernels::BodyPair& pair, const Vec3& normal) const;

    void foresee(std::uint32_t k, double from);
    std::optional<double> moment_by_rows(std::uint32_t k, double from);
    std::optional<double> moment_by_shapes(std::uint32_t k, double from);

    // Returns whether any speed has changed.
    bool collide(std::uint32_t k);
    std::uint32_t party_of(std::uint32_t body);
    void gather_meetings(std::uint32_t body);
    void hide_seams(std::uint32_t body, std::size_t first);
    void join(std::size_t meeting);
    double closing_of(const Meeting& meeting, const NearPoint& point) const;
    bool spread();
    // Returns false for a jam.
    bool run_rounds(bool rebounds, bool starts_in_heap);
    bool is_crease(const Meeting& meeting, const NearPoint& point) const;
    void round_off(const Meeting& meeting, const NearPoint& point);
    void apply();

    RigidState& state_;
    SubstepView view_;
    std::vector<std::uint8_t> in_heap_;      // it bears on another moving body, or is about to
    std::vector<std::uint32_t> neighbours_;  // the moving bodies near it that would damp it
    std::vector<std::uint8_t> supported_;    // on anything
    std::vector<std::uint32_t> followed_;
    std::vector<Track> tracks_;
    std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
    std::map<std::uint32_t, Vec3> last_creases_;  // the normal that each body has turned onto
    std::size_t first_followed_ = 0;
    std::vector<NearPoint> points_;

    // Of the impact in hand.
    double moment_ = 0;
    bool violent_ = false;
    Impact impact_;
    std::vector<std::uint32_t> bodies_;   // of its parties
    std::vector<std::uint32_t> parties_;  // of all bodies, or NONE
    std::vector<Meeting> meetings_;
    std::vector<std::pair<std::uint32_t, std::size_t>> joint_rows_;
    std::size_t gathered_ = 0;  // the parties whose pairs and joints are listed
};

}  // namespace talus
