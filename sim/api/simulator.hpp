// The simulator for other programs: it loads a scene, steps it, and shows its particles and probes.
//
// Bad input throws BadInput, and any other failure std::runtime_error. One simulator is for one thread at a time.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/core/bad_input.hpp"
#include "sim/core/vectors.hpp"

namespace talus {

// As the flags of talus run.
struct SimulatorOptions {
    std::vector<std::string> overrides = {};  // each KEY=VALUE
    std::string mode = "auto";
    std::string device = {};
    unsigned threads = 0;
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

class Simulator {
public:
    // A path, or the name of a shipped scene.
    explicit Simulator(const std::string& scene, const SimulatorOptions& options = {});
    // The TOML of a scene. Its paths count from the working folder.
    static Simulator from_text(const std::string& text, const SimulatorOptions& options = {});
    ~Simulator();
    Simulator(Simulator&& other) noexcept;
    Simulator& operator=(Simulator&& other) noexcept;

    void advance(std::int64_t steps);
    // To the step that is nearest to that time, unless that is past.
    void advance_to(double seconds);

    std::int64_t steps() const;
    double time() const;
    double time_step() const;
    // By id.
    std::vector<Particle> particles();
    // The newest row of the probes, by column.
    const std::map<std::string, double>& probes() const;
    // The warnings since the last call.
    Notes take_notes();

private:
    struct Parts;

    explicit Simulator(std::unique_ptr<Parts> parts);

    std::unique_ptr<Parts> parts_;
};

}  // namespace talus
