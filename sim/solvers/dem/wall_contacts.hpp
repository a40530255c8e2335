// The contacts of one set of spheres with the walls. kernels/solvers/dem/wall_rows.h gives the layout.
#pragma once

#include "kernels/solvers/dem/census.cl"
#include "kernels/solvers/dem/law.h"
#include "kernels/solvers/dem/wall_loads.cl"
#include "sim/solvers/dem/heat_flow.hpp"
#include "sim/solvers/dem/impacts.hpp"
#include "sim/solvers/dem/sphere_set.hpp"
#include "sim/world/exchange.hpp"
#include "sim/world/wall_tables.hpp"

namespace talus {

class WallContacts {
public:
    // Each set has its own copy of the tables, so that neither side of a hybrid run maps the other's.
    // `scratch` is used from measure() to fill().
    WallContacts(SphereSet& set, const WallTables& tables, const Scene& scene, Words scratch);

    void set_poses(const std::vector<kernels::WallPose>& poses) const { executor_.assign(poses_, poses); }
    // All of them once, or for each planned step.
    void set_gauges(const std::vector<kernels::WallGauge>& gauges);

    // It adds to the set's loads, and follows the variables `step` and `plan`.
    Task forces(const kernels::Step& step, const kernels::WallPlan& plan,
                const Buffer<kernels::PairConstants>& table) const;
    void conduct(const HeatPass& pass, const kernels::WallPlan& plan, const Buffer<float>& temperatures) const;
    Task impacts(const ImpactPass& pass, const kernels::WallPlan& plan) const;
    // Once in each step, when its forces are final.
    Task sum_loads(const kernels::Step& step, const kernels::WallPlan& plan) const;
    // Adds what that has found to the loads of each gauge, in the steps up to `last`. The ring holds under RING_STEPS.
    void add_summed_loads(std::int64_t last, std::span<Vec3> loads) const;
    // Of the present step, on the walls that have servos. The first returns what the second will read.
    Access start_servo_loads() const;
    void add_servo_loads(double stiffness_ratio, std::span<WallLoad> loads) const;
    // A rebuild measures once the set has been reordered, and fills when the host has totals().
    void measure(const kernels::Step& step, const kernels::WallPlan& plan);
    void fill(const kernels::Step& step, const kernels::WallPlan& plan);
    // With what breached() reads.
    std::vector<Access> totals() const { return {reads(scanner_.total_word()), reads(breached_)}; }
    void count(float deep, const Buffer<kernels::Tally>& tallies) const;

    // The contacts of the last pass, in the order of the set, with the sphere's place in it as the owner.
    void for_each_touch(const std::function<void(const WallTouch&)>& visit) const;
    // For rows that have just been built. Here the owners are ids.
    void set_touches(std::span<const WallTouch> touches);

    std::uint32_t triangle_count() const { return static_cast<std::uint32_t>(triangles_.size()); }
    // Of each triangle by sliding, and then by impacts if the scene records that.
    const Buffer<std::uint64_t>& wear() const { return wear_; }
    // 1 more than a wall that a sphere has passed through, or 0.
    std::uint32_t breached() const { return executor_.read(breached_)[0]; }

private:
    struct Rows {
        Rows(Executor& executor, const std::string& name);

        Words owners;
        Buffer<kernels::WallRow> rows;
        Words live;
        Buffer<float> slots;
    };

    // How many spheres a work-item takes.
    std::uint32_t run() const { return executor_.shape(set_.place).lanes > 1 ? WALL_RUN : 1; }
    Work runs() const {
        return {[this] { return run() > 1 && layout_.rows > 0 ? listed_runs() : layout_.rows; },
                light_grain / 2 / run()};
    }
    std::uint32_t listed_runs() const {
        return divide_up(set_.count, LISTED_RUN_WITH(executor_.shape(set_.place).lanes));
    }

    SphereSet& set_;
    Executor& executor_;
    std::string name_;
    Buffer<kernels::WallShape> shapes_;
    Buffer<kernels::WallPose> poses_;
    Words starts_;
    Words listed_;
    Buffer<kernels::Triangle> triangles_;
    Buffer<std::uint64_t> wear_;
    Words breached_;
    kernels::WallLayout layout_;
    Rows now_;
    Rows before_;  // during a rebuild
    Words first_rows_;
    Words run_starts_;
    Buffer<float> row_starts_;
    Words facets_;
    Scanner scanner_;
    kernels::GaugeShape gauge_shape_;
    Buffer<kernels::WallGauge> gauges_;
    Buffer<std::int64_t> ring_;
    Words steered_;
    Buffer<std::int64_t> servo_sums_;
};

}  // namespace talus
