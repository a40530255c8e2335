// Material points against boulders, bodies and other fields. It is uneven work, and runs on threads while the device
// finds the stresses. This also says when the near points are listed, for the walls too.
#pragma once

#include "sim/solvers/mpm/pairs.hpp"
#include "sim/solvers/mpm/point_walls.hpp"
#include "sim/solvers/mpm/sides.hpp"
#include "sim/world/exchange.hpp"

namespace talus {

// What the points do to one boulder or body.
struct Reaction {
    std::uint64_t key;  // see Surroundings::key_of()
    Vec3 centre;
    Wrench load;  // about that
    double stiffness;
};

class PointContacts {
public:
    PointContacts(PointSet& set, const Scene& scene, const Surroundings& surroundings, const Walls& moving);
    // `sorted` is whether the points have been, since they were listed.
    void serialize(const Archive& archive, bool sorted);
    void set_constants();

    // Whether the lists have all that is there, and how far that may still close in.
    bool are_listed_for(const Surroundings& around) const { return around.signature() == signature_; }
    double travel_left() const { return set_.margin() - travel_; }
    void add_travel(double travel) { travel_ += travel; }
    // Lists the near points, as it has to after a sort. Returns whether it has sorted them itself.
    bool list(bool sorted);

    // Once the patches hold velocities.
    Task sample_task(const kernels::PointStep& step) const { return set_.sample(step, near_, sampled_); }
    // Likewise, with the rows of guests.
    std::vector<Task> sample_with_guests(const kernels::PointStep& step) const;
    Task contact_task();
    // After that task: adds the contacts between fields, which completes the answers.
    void meet();
    // After a trial.
    std::vector<RowDrag> drags() const;
    // After a pass that was no trial.
    void collect();

    std::size_t rows() const { return rows_.size(); }
    const Buffer<kernels::NearPoint>& sampled() const { return sampled_; }

    // By key.
    const std::vector<Reaction>& reactions() const { return reactions_; }

    ContactPass pass;
    PointWalls walls;

    // A point near a face. Those of walls are only in older checkpoints, and in the lists while they are made.
    struct Touch {
        std::uint32_t key;
        std::uint32_t slot;
        std::uint32_t face;
        std::array<float, 3> normal;
        float distance;
        float forgiven;  // see overlap_after()
        float unseen;    // how far it has moved since the face was last looked up
        std::array<float, 3> spring;
        std::array<float, 3> force;
    };
    struct Row {
        std::uint32_t index;
        std::uint32_t id;
        std::uint32_t continuum;
        std::uint32_t end;  // of its touches
    };
    // What the contacts remember, by the ids of their points.
    struct LooseTouch {
        std::uint32_t id;
        Touch touch;
    };
    struct History {
        std::vector<LooseTouch> touches;
        std::vector<PointPairs::Contact> pairs;  // with ids for rows
    };
    History history() const;
    // The near points then have to be listed.
    void adopt(History history);
    std::size_t guests() const { return guests_.count(); }
    // Of a checkpoint of several ranks.
    void serialize_reactions(const Archive& archive);

private:
    // What a run of rows has found.
    struct Findings {
        std::vector<Reaction> reactions;
        std::vector<RowDrag> drags;
    };
    struct Listed {
        std::vector<Row> rows;
        std::vector<Touch> touches;
    };

    std::span<const Touch> touches_of(std::size_t row) const {
        return std::span(touches_).first(rows_[row].end).subspan(row == 0 ? 0 : rows_[row - 1].end);
    }

    // The lists, in near_lists.cpp.
    void relist(BlockSlots slots);
    void count_touches();
    bool are_parted(std::uint32_t row, std::uint32_t other, const Vec3& way) const;
    void drop_wall_touches();
    void hand_over_wall_touches();
    Listed list_block(const Neighbourhood& blocks, std::uint32_t block, std::span<const std::uint32_t> slots,
                      std::span<const std::uint32_t> by_id, std::span<const std::uint8_t> paired) const;
    // `are_current` is whether the points are still in the order that they were listed in.
    void send_lists(bool are_current);

    Boundary face_under(const Touch& touch, const PointMotion& point, std::vector<Boundary>& found) const;
    void press(Touch& touch, const PointMotion& point, std::uint32_t row, Findings& findings,
               std::vector<Boundary>& found) const;
    void add_touch(kernels::NearAnswer& answer, const Touch& touch) const;
    void work_on(std::uint32_t run);

    PointSet& set_;
    const Scene& scene_;
    const Surroundings& around_;
    std::vector<PointNature> natures_;

    std::vector<Row> rows_;  // those of guests come last
    GuestRows guests_;
    std::vector<Touch> touches_;
    PointPairs pairs_;
    std::vector<std::uint32_t> signature_;
    double travel_ = 0;
    std::vector<Reaction> reactions_;

    std::vector<double> listed_;  // how many touches each slot has, on all ranks
    std::vector<Findings> findings_;
    std::vector<PointMotion> motions_;  // by row, where there are several fields
    bool has_named_ = true;             // whether any point may have a row in its exertions
    Words near_;
    Buffer<kernels::NearPoint> sampled_;
};

TALUS_RECORD(PointContacts::Touch, key, slot, face, normal, distance, forgiven, unseen, spring, force);

}  // namespace talus
