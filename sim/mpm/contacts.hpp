// Material points against walls, boulders and bodies, and on their way out. It is uneven work, and runs on threads
// while the device finds the stresses.
//
// A point is a ball as wide as its spacing, on springs as stiff as the step allows. So a wall is where the scene puts
// it whatever the grid, it may be thin, and each side gets the force that the other does.
#pragma once

#include <map>

#include "kernels/mpm/implicit.cl"
#include "sim/exchange.hpp"
#include "sim/mpm/point_set.hpp"
#include "sim/mpm/surroundings.hpp"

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
    // What a pass of its task is for.
    struct Pass {
        double duration = 0;
        double spring_time = 0;  // a lone point's spring has about this for its period over 2 pi
        double span = 0;         // between the answers of boulders and bodies
        bool is_trial = false;   // it changes no state, and gives the drags too
    };

    PointContacts(PointSet& set, const Scene& scene, const Surroundings& surroundings);
    void save(const StateSink& put) const;
    // `sorted` is whether the points have been, since they were listed.
    void restore(const StateSource& saved, bool sorted);
    void set_constants();

    // Before a step in which nothing closes in by more than `travel`: lists the near points again if the lists might
    // not last through it. It has to after a sort.
    void prepare(double travel, bool sorted);
    // After it, with what did.
    void add_travel(double travel) { travel_ += travel; }

    // Once the patches hold velocities.
    Task sample_task() const;
    Task contact_task();
    // Before a scatter.
    Task answer_task() const;
    Task drag_task(const Buffer<float>& changes) const;
    // After a pass that was no trial. Returns those that have left, by id.
    std::vector<Departure> collect();

    // By key.
    const std::vector<Reaction>& reactions() const { return reactions_; }

    // Of each point on each wall, if the scene has a use for them.
    const std::vector<WallForce>& wall_forces() const { return wall_forces_; }

    Pass pass;

private:
    // A point near a face. Checkpoints keep it.
    struct Touch {
        std::uint32_t key;
        std::uint32_t slot;
        std::uint32_t face;
        std::array<float, 3> normal;
        float distance;
        float forgiven;  // the overlap that it was first seen with, which gives no force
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
    // What a run of rows has found.
    struct Findings {
        std::vector<Reaction> reactions;
        std::vector<Departure> departures;
        std::vector<WallForce> wall_forces;
    };
    struct Listed {
        std::vector<Row> rows;
        std::vector<Touch> touches;
    };
    struct Nature {
        double radius;
        double mass;
        std::vector<double> frictions;  // by material
    };

    std::span<const Touch> touches_of(std::size_t row) const {
        return std::span(touches_).first(rows_[row].end).subspan(row == 0 ? 0 : rows_[row - 1].end);
    }

    // The lists, in near_lists.cpp.
    void relist();
    std::vector<std::vector<std::uint32_t>> slots_by_block() const;
    bool is_near_exit(const Box& box) const;
    Listed list_block(std::uint32_t block, std::span<const std::uint32_t> slots,
                      std::span<const kernels::PointPlace> places, std::span<const std::uint32_t> starts,
                      std::span<const std::uint32_t> by_id) const;
    void send_lists();

    void follow(Touch& touch, const Vec3& position, const Vec3& way, double radius, std::vector<Boundary>& found) const;
    void press(Touch& touch, const Nature& nature, const Vec3& position, const Vec3& velocity, kernels::NearDrag* drag,
               Findings& findings, std::vector<Boundary>& found) const;
    void work_on(std::uint32_t run);

    PointSet& set_;
    const Scene& scene_;
    const Surroundings& around_;
    double margin_;
    Box kept_;  // points beyond it have left the world
    std::vector<Nature> natures_;

    std::vector<Row> rows_;
    std::vector<Touch> touches_;
    std::vector<std::uint32_t> signature_;
    double travel_ = 0;
    std::vector<Reaction> reactions_;
    bool lists_wall_forces_;
    std::vector<WallForce> wall_forces_;

    std::vector<double> listed_;  // how many touches each slot has
    std::vector<Findings> findings_;
    Words near_;
    Buffer<kernels::NearPoint> sampled_;
    Buffer<kernels::NearAnswer> answers_;
    Buffer<kernels::NearDrag> drags_;
};

}  // namespace talus
