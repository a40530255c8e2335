// The simulator for other programs: it loads a scene, steps it, shows its state, and lets it be steered.
//
// Bad input throws BadInput and leaves the run as it was. Any other failure throws std::runtime_error. One simulator is
// for one thread at a time.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/api/table.hpp"
#include "sim/core/bad_input.hpp"

namespace talus {

// As the flags of talus run. What is empty or 0 is left open.
struct SimulatorOptions {
    std::vector<std::string> overrides = {};  // each KEY=VALUE
    std::string mode = "auto";
    std::string device = {};
    unsigned threads = 0;
    std::string memory = {};
    std::string grid = {};
    std::string tune = "cached";
    unsigned lanes = 0;
    unsigned work_group = 0;
    std::optional<std::int64_t> steps = {};
    std::string out = {};
    bool resume = false;
    std::optional<std::vector<std::string>> fields = {};
    std::string final_state = {};
    std::string trace = {};
};

// A row of --final.
struct Particle {
    std::uint32_t id = 0;
    std::string kind;  // grain, fluid, body, cloth or continuum
    Vec3 position{};
    Vec3 velocity{};
    Vec3 spin{};
    double radius = 0;
};

// Columns to write, with a row for each thing. A material is its place among names("materials").
using NewValues = std::map<std::string, std::span<const double>>;

// A run at one step, to go back to or to branch from. Copies share it.
struct SavedRun {
    struct Parts;
    std::shared_ptr<const Parts> parts;
};

// These read a scene as a simulator would, and return the warnings.
Notes check_scene(const std::string& scene, const std::vector<std::string>& overrides = {});
Notes check_scene_text(const std::string& text, const std::vector<std::string>& overrides = {});

class Simulator {
public:
    // A path, or the name of a shipped scene.
    explicit Simulator(const std::string& scene, const SimulatorOptions& options = {});
    // The TOML of a scene. Its paths count from the working folder.
    static Simulator from_text(const std::string& text, const SimulatorOptions& options = {});
    // It goes on with the bits that the saved run would have had, and writes no files.
    explicit Simulator(const SavedRun& saved);
    ~Simulator();
    Simulator(Simulator&& other) noexcept;
    Simulator& operator=(Simulator&& other) noexcept;

    // It stops early once that much time has passed on the wall clock, which changes no result. After a failure other
    // than a feed that is behind, a run can only be restored.
    void advance(std::int64_t steps, double patience = 1e18);
    // To the step that is nearest to that time, unless that is past.
    void advance_to(double seconds);
    // Writes what talus run does at its end: a last frame, a checkpoint, the final state and the trace.
    void write_outputs();
    // Does that unless it has been done at this step, and lets go of the files. The destructor calls it.
    void close();

    std::int64_t steps() const;
    double time() const;
    double time_step() const;
    // The step that is nearest to a time.
    std::int64_t step_at(double seconds) const;
    // Where the options or else the scene end the run.
    std::optional<std::int64_t> last_step() const;
    // The warnings since the last call.
    Notes take_notes();

    // None of these changes what the later steps give.

    // By id.
    std::vector<Particle> particles();
    // Of grain, fluid, body, cloth, continuum, contact, bond, wall, surface or member, by id, with those of the fields
    // that the kind has. By default it has all, but for the force, the torque, the entry time and the size class of
    // grains.
    Table state(const std::string& kind, const std::optional<std::vector<std::string>>& fields = {});
    // The newest row of the probes, by column.
    const std::map<std::string, double>& probes() const;
    // All the rows of one column.
    const std::vector<double>& probe_rows(const std::string& column) const;
    std::vector<std::string> probe_columns() const;
    // Of the materials, walls, joints or feeds. One without a name has an empty one.
    std::vector<std::string> names(const std::string& list) const;
    // Makes a recording of the present step alone, which talus view shows.
    void record_moment(const std::string& folder, const std::vector<std::string>& fields);
    SavedRun save();
    // Not in a run that records.
    void restore(const SavedRun& saved);

    // Steering. The kind is grain or body.

    // Grains take position, velocity, spin, radius, mass, material and fixed. Bodies take position, turn, velocity and
    // spin. A grain keeps its density when its radius changes, and takes that of a new material.
    void write(const std::string& kind, std::span<const std::int64_t> ids, const NewValues& values);
    // Grains, with at least a position, a radius and a material. Returns their ids.
    std::vector<std::int64_t> add(const std::string& kind, std::size_t count, const NewValues& values);
    void remove(const std::string& kind, std::span<const std::int64_t> ids);
    // Three numbers for each id, at its centre of mass. They are held until they are set again. Torques may be empty.
    void set_forces(const std::string& kind, std::span<const std::int64_t> ids, std::span<const double> forces,
                    std::span<const double> torques = {});

    Vec3 gravity() const;
    void set_gravity(const Vec3& gravity);
    // The velocity of a wall's shaft, and its spin about that. They take the place of its motions, but for a belt.
    std::array<Vec3, 2> wall_motion(std::size_t wall) const;
    void set_wall_motion(std::size_t wall, const Vec3& velocity, const Vec3& spin);
    std::optional<double> motor_speed(std::size_t joint) const;
    void set_motor_speed(std::size_t joint, double speed);
    // In radians or metres.
    std::optional<double> joint_target(std::size_t joint) const;
    void set_joint_target(std::size_t joint, double target);
    // In kg/s or in spheres a second, as the scene gives it.
    double feed_rate(std::size_t feed) const;
    void set_feed_rate(std::size_t feed, double rate);

private:
    struct Parts;

    explicit Simulator(std::unique_ptr<Parts> parts);

    std::unique_ptr<Parts> parts_;
};

}  // namespace talus
