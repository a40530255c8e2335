// A scene being simulated: the one class that a front end needs. It owns the model, the clock and the walls, and drives
// the solvers.
#pragma once

#include "sim/engine/execution.hpp"
#include "sim/engine/load_balancer.hpp"
#include "sim/engine/probes/probes.hpp"

namespace talus {

class Checkpoint;
class Hand;

// Where a hand takes hold: on the thing with that id in the frame of that kind.
struct Grip {
    std::string kind;
    std::uint32_t id = 0;
    Vec3 offset{};  // from its centre
};

// With several ranks, each has one and makes the same calls on it. Frames and bodies are then the rank's own, all
// else is of the whole run, and nothing can be changed during it.
class Engine {
public:
    // Compiles the scene and the kernels, and computes the first forces. Throws BadInput.
    Engine(Scene scene, const ExecutionRequest& request, Notes& notes);
    Engine(CompiledScene compiled, const ExecutionRequest& request, Notes& notes);
    // Goes on from a checkpoint of the same scene, whose open choices have been filled in from it.
    Engine(Scene scene, const ExecutionRequest& request, const Checkpoint& checkpoint, Notes& notes);
    // Goes on from what save() has given, with an executor that outlives it, or else with one of its own.
    Engine(Scene scene, const Archive& saved, const Execution& execution, Executor* executor = nullptr);
    ~Engine();
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;

    const Model& model() const { return model_; }
    const Scene& scene() const { return model_.scene; }
    // As it was before any change during the run. A run that is resumed has to be told.
    const Scene& first_scene() const { return first_scene_ ? *first_scene_ : scene(); }
    bool was_steered() const { return first_scene_.has_value(); }
    void set_first_scene(Scene scene) { first_scene_ = std::move(scene); }
    const GranularSettings& settings() const { return model_.settings; }
    const Execution& execution() const { return execution_; }
    const Solvers& solvers() const { return solvers_; }
    Ranks& ranks() const { return environment_.ranks; }

    // Steps until the counter reaches `last`, or `pause` returns true. Throws BlowUp and FeedBehind.
    void advance_to(std::int64_t last, const std::function<bool()>& pause = {});

    // Changes during a run, in controls.cpp. They alone revise the model, and they keep the step counter, the ids and
    // the friction history. One that is refused with BadInput leaves the run as it was.
    void set_gravity(const Vec3& gravity);
    void set_friction(std::size_t material, double friction);
    void set_execution(const ExecutionRequest& request, Notes& notes);
    // Returns the first of their ids. One without a density takes that of its material, or of the material's spheres.
    // They may overlap what is there by contact.max_overlap.
    std::uint32_t add_spheres(std::vector<Sphere> spheres);
    // One that is clear of all else.
    std::uint32_t add_sphere(Sphere sphere);
    // Likewise, as an exact body of a material of its own, for a scene without spheres. The cloths' ids go up by one.
    std::uint32_t add_ball(const Sphere& ball);
    // These take things that are there, each once.
    void replace_spheres(std::span<const std::uint32_t> ids, std::vector<Sphere> spheres);
    void remove_spheres(std::vector<std::uint32_t> ids);
    void replace_bodies(std::span<const BodyView> bodies, bool are_removed);
    // They replace those that are held on the same spheres and bodies.
    void hold_loads(std::vector<OutsideLoad> loads);
    void drive_wall(std::size_t index, const WallVelocity& velocity);
    void set_motor_speed(std::size_t index, double speed);
    // In radians or metres.
    void set_joint_target(std::size_t index, double target);
    void set_feed_rate(std::size_t feed, double rate);
    double feed_rate(std::size_t feed) const;
    // A spring draws what is held to where the hand is, from the first move on. No checkpoint has the hand.
    void take_hold(const Grip& grip);
    void move_hand(const Vec3& target);
    void let_go();
    bool is_holding() const { return hand_ != nullptr; }

    std::int64_t steps() const { return environment_.clock.steps; }
    double time() const { return environment_.clock.time(); }
    // The whole number of steps nearest to a span of time.
    std::int64_t steps_in(double seconds) const { return environment_.clock.steps_in(seconds); }
    // Of the solvers, in steps.
    std::int64_t longest_period() const;
    // The scene's interval, or else a hundredth of a run that ends at step `last`.
    std::int64_t steps_between_frames(std::int64_t last) const;
    std::int64_t steps_between_probes() const { return probes_.steps_between_rows(); }

    // None of these changes what the later steps give.
    void save(const Archive& out);
    // Of the loose spheres.
    Frame frame(const FrameRequest& request = {}) const;
    // Of each kind that the scene has, the walls if any need a frame, and the contacts if the fields ask for them.
    std::vector<Frame> frames(const FrameRequest& request);
    std::vector<BodyView> bodies() const { return environment_.colliders.bodies(); }
    // Of all ranks.
    std::vector<BodyView> exact_bodies() const;
    Obstacles obstacles() const { return environment_.obstacles(); }
    // Nothing unless the scene has a cell.
    std::optional<Box> deformed_world() const {
        return scene().cell ? std::optional(environment_.cell.world().box) : std::nullopt;
    }
    ParticleCounts particle_counts();
    // Of all but the fluid: what has left and what was fed or added included.
    std::size_t id_count() const { return environment_.ids.all; }
    // The masses of fluids are volumes.
    std::vector<OutletTotal> outlet_totals(Matter matter = Matter::spheres) const {
        return probes_.outlet_totals(matter);
    }

    // What has come up since the last call.
    std::vector<ProbeRow> take_probe_rows() { return probes_.take_rows(); }
    // The spheres and bodies that have left by an outlet with a record, in the order of time. Collective. They are kept
    // only after keep_exits(true).
    void keep_exits(bool keeps);
    std::vector<Departure> take_exits();
    Notes take_notes() { return std::exchange(notes_, {}); }

    // These cover advance_to() alone.
    double step_seconds() const { return step_seconds_; }
    const ExecutorCounters& counters() const { return counters_; }
    const Traffic& traffic() const { return traffic_; }
    // Null on one rank.
    const LoadBalancer* balancer() const { return balancer_.get(); }

    // Work-items in a group on the device: 1 with eight lanes, and 0 without a device.
    unsigned work_group() const;
    std::vector<Span> timeline(std::int64_t from_step = 0) { return executor_->timeline(from_step); }

private:
    void step(const Horizon& horizon);
    // The next step, up to `last`, after which the engine looks at the solvers or changes what they see.
    std::int64_t next_look(std::int64_t last) const;
    Horizon horizon_of(const Solver& solver, Horizon horizon) const;
    void adopt(std::shared_ptr<Executor> executor);
    void restore_solvers(const Archive& saved);
    void connect_solvers();
    void collect_events(Solver& solver);
    void send_loads();
    void apply(const Control& control);
    void rebuild_solvers(const std::function<void(Population&)>& change);
    // With the spheres of clumps.
    Population present_spheres() const;
    // For all spheres, once those in these rows have changed. It gives them their densities. Throws BadInput.
    GranularSettings settings_for(Population& all, std::span<const std::uint32_t> changed, bool have_moved);
    Scene& scene_to_revise();
    void stop_strides();
    void serialize_run(const Archive& archive);

    Model model_;
    std::optional<Scene> first_scene_;
    Execution execution_;
    std::shared_ptr<Executor> executor_;
    std::unique_ptr<LoadBalancer> balancer_;
    Environment environment_;
    Solvers solvers_;
    Probes probes_;
    std::unique_ptr<Hand> hand_;
    std::vector<OutsideLoad> held_loads_;  // by id
    Notes notes_;
    std::optional<std::vector<Departure>> exits_;
    std::int64_t exits_taken_at_ = 0;
    double step_seconds_ = 0;
    ExecutorCounters counters_;
    Traffic traffic_;
};

}  // namespace talus
