// The solvers of a run, one for each kind of matter that its scene has. This alone makes them and couples them. The
// engine sees only the list.
#pragma once

#include "sim/world/solver.hpp"

namespace talus {

class ClothSolver;
class ContinuumSolver;
class FluidSolver;
class GranularSolver;
class RigidSolver;
class SphereSystem;

class Solvers {
public:
    // Starts or restores a new solver.
    using Begin = std::function<void(Solver&)>;

    // With `only_loads` no step will follow.
    Solvers(Environment& environment, const Model& model, bool only_loads)
        : environment_(environment), model_(model), only_loads_(only_loads) {}

    void build(const Begin& begin);
    // Builds them anew from their present state. `change` is called while there is none, with the spheres. It may
    // append exact bodies to the scene.
    void rebuild(const std::function<void(Population&)>& change);
    // The OpenCL program that the scene needs first.
    static std::string_view first_program(const Scene& scene);

    // In the order in which they advance.
    auto begin() const { return all_.begin(); }
    auto end() const { return all_.end(); }
    std::size_t size() const { return all_.size(); }

    // Only the spheres' solver says at which step each has left. It counts its own steps, and has some yet to report.
    bool dates_departures(const Solver& solver) const;
    std::optional<std::int64_t> departures_step() const;
    std::vector<Departure> pending_departures() const;

    // For what only one of them can tell. Each is null in a scene without its matter.
    SphereSystem* spheres() const;
    GranularSolver* grains = nullptr;
    RigidSolver* rigid = nullptr;
    ClothSolver* cloth = nullptr;
    FluidSolver* fluid = nullptr;
    ContinuumSolver* continua = nullptr;

private:
    template <class Kind>
    Kind* add(std::unique_ptr<Kind> solver, const Begin& begin);
    void add_all_but_grains(const Begin& begin);

    Environment& environment_;
    const Model& model_;
    bool only_loads_;
    std::vector<std::unique_ptr<Solver>> all_;
};

}  // namespace talus
