// Material points against walls, boulders, bodies and other fields, and on their way out. It is uneven work, and runs
// on threads while the device finds the stresses.
//
// A point is a ball as wide as its spacing, on springs as stiff as the step allows. So a wall is where the scene puts
// it whatever the grid, it may be thin, and each side gets the force that the other does.
#pragma once

#include "sim/solvers/mpm/pairs.hpp"
#include "sim/solvers/mpm/sides.hpp"
#include "sim/world/exchange.hpp"

namespace talus {

// What the points do to one wall, boulder or body.
struct Reaction {
    std::uint64_t key;  // see Surroundings::key_of()
    Vec3 centre;
    Wrench load;  // about that
    double stiffness;
};

class PointContacts {
public:
    PointContacts(PointSet& set, const Scene& scene, const Surroundings& surroundings);
    // `sorted` is whether the points have been, since they were listed.
    void serialize(const Archive& archive, bool sorted);
    void set_constants();

    // Before a step in which nothing closes in by more than `travel`: lists the near points again if the lists might
    // not last through it. It has to after a sort. Returns whether it has sorted them itself.
    bool prepare(double travel, bool sorted);
    // After it, with what did.
    void add_travel(double travel) { travel_ += travel; }

    // Once the patches hold velocities.
    Task sample_task(const kernels::PointStep& step) const;
    Task contact_task();
    // After that task: adds the contacts between fields, which completes the answers.
    void meet();
    // After a trial.
    std::vector<RowDrag> drags() const;
    // After a pass that was no trial. Returns those that have left, by id.
    std::vector<Departure> collect();

    std::size_t rows() const { return rows_.size(); }
    const Buffer<kernels::NearPoint>& sampled() const { return sampled_; }

    // By key.
    const std::vector<Reaction>& reactions() const { return reactions_; }

    // Of each point on each wall, if the scene has a use for them.
    const std::vector<WallForce>& wall_forces() const { return wall_forces_; }

    ContactPass pass;

    // A point near a face.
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

private:
    // What a run of rows has found.
    struct Findings {
        std::vector<Reaction> reactions;
        std::vector<Departure> departures;
        std::vector<WallForce> wall_forces;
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
    void relist(const BlockSlots& slots);
    bool are_parted(std::uint32_t row, std::uint32_t other, const Vec3& way) const;
    bool is_near_exit(const Box& box) const;
    Listed list_block(std::uint32_t block, std::span<const std::uint32_t> slots,
                      std::span<const kernels::PointPlace> places, std::span<const std::uint32_t> starts,
                      std::span<const std::uint32_t> by_id, std::span<const std::uint8_t> paired) const;
    // `are_current` is whether the points are still in the order that they were listed in.
    void send_lists(bool are_current);

    Boundary edge_under(const Touch& touch, const PointMotion& point, Boundary face,
                        std::vector<Boundary>& found) const;
    double follow(Touch& touch, const PointMotion& point, const Vec3& way, std::vector<Boundary>& found) const;
    void press(Touch& touch, const PointMotion& point, std::uint32_t row, Findings& findings,
               std::vector<Boundary>& found) const;
    void add_touch(kernels::NearAnswer& answer, const Touch& touch) const;
    void work_on(std::uint32_t run);

    PointSet& set_;
    const Scene& scene_;
    const Surroundings& around_;
    double margin_;
    Box kept_;  // points beyond it have left the world
    std::vector<PointNature> natures_;

    std::vector<Row> rows_;
    std::vector<Touch> touches_;
    PointPairs pairs_;
    std::vector<std::uint32_t> signature_;
    double travel_ = 0;
    std::vector<Reaction> reactions_;
    bool lists_wall_forces_;
    std::vector<WallForce> wall_forces_;

    std::vector<double> listed_;  // how many touches each slot has
    std::vector<Findings> findings_;
    std::vector<PointMotion> motions_;  // by row, where there are several fields
    Words near_;
    Buffer<kernels::NearPoint> sampled_;
};

}  // namespace talus
