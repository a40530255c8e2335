#include "sim/engine/solvers.hpp"

#include "sim/coupling/continua_cloth.hpp"
#include "sim/coupling/continua_grains.hpp"
#include "sim/coupling/fluid_cloth.hpp"
#include "sim/coupling/fluid_continua.hpp"
#include "sim/coupling/fluid_spheres.hpp"
#include "sim/coupling/solids.hpp"
#include "sim/model/continuum_checks.hpp"
#include "sim/solvers/dem/solver.hpp"
#include "sim/solvers/mpm/solver.hpp"

namespace talus {

template <class Kind>
Kind* Solvers::add(std::unique_ptr<Kind> solver, const Begin& begin) {
    Kind* added = solver.get();
    all_.push_back(std::move(solver));
    begin(*added);
    environment_.on_walls.push_back(added);
    if constexpr (std::is_base_of_v<ColliderSource, Kind>) environment_.colliders.sources.push_back(added);
    return added;
}

void Solvers::build(const Begin& begin) {
    if (model_.scene.has_spheres())
        grains = add(std::make_unique<GranularSolver>(environment_, model_, only_loads_), begin);
    add_all_but_grains(begin);
}

// Each comes after those that it touches.
void Solvers::add_all_but_grains(const Begin& begin) {
    const Scene& scene = model_.scene;
    Solids* solids =
        scene.has_solids() ? add(std::make_unique<Solids>(environment_, model_, spheres()), begin) : nullptr;
    rigid = solids != nullptr ? solids->rigid() : nullptr;
    cloth = solids != nullptr ? solids->cloth() : nullptr;
    if (!scene.continua.empty()) {
        auto points = std::make_unique<ContinuumSolver>(environment_, model_);
        if (cloth != nullptr) points->add_partner(cloth_on_continua(*points, *cloth, solids->point_balls()));
        const double least = least_radius_of(scene, model_.settings);
        if (!is_boulder(least, finest_cell(scene.continua)))
            points->add_partner(
                grains_on_continua(*points, spheres(), least, grains != nullptr ? spheres()->max_stray() : 0));
        continua = add(std::move(points), begin);
    }
    if (!scene.fluids.empty()) {
        auto liquid = std::make_unique<FluidSolver>(environment_, model_);
        // First, since the porosity among grains is of the room that their faces leave.
        if (continua != nullptr) immerse_continua(*liquid, *continua);
        if (scene.has_spheres() || has_bodies(scene))
            liquid->immerse(immersed_spheres(*liquid, environment_, model_, grains));
        if (cloth != nullptr) liquid->immerse(immersed_cloth(*liquid, *cloth, solids->wet_balls()));
        fluid = add(std::move(liquid), begin);
    }
}

// The spheres go as a population, since their fixed-point units follow their sizes, which may change.
void Solvers::rebuild(const std::function<void(Population&)>& change) {
    const std::size_t kept = grains != nullptr ? 1 : 0;
    MemoryArchive others;
    for (const auto& solver : std::span(all_).subspan(kept)) solver->serialize(Archive::saving(others));
    while (all_.size() > kept) all_.pop_back();
    environment_.on_walls.resize(kept);
    environment_.colliders.sources.resize(kept);
    InitialState initial{grains != nullptr ? grains->release() : Population{}};
    const std::size_t bodies = model_.scene.body_count();
    change(initial.spheres);
    auto newcomers = static_cast<std::uint32_t>(model_.scene.body_count() - bodies);
    Archive::saving(others).value("solids.rigid.newcomers", newcomers);
    if (grains != nullptr) grains->start(initial);
    add_all_but_grains([&](Solver& solver) { solver.serialize(Archive::loading(others)); });
}

std::string_view Solvers::first_program(const Scene& scene) {
    return scene.has_spheres() ? "dem" : !scene.fluids.empty() ? "sph" : !scene.continua.empty() ? "mpm" : "solids";
}

bool Solvers::dates_departures(const Solver& solver) const { return &solver == grains; }

std::optional<std::int64_t> Solvers::departures_step() const {
    return grains != nullptr ? std::optional(spheres()->steps()) : std::nullopt;
}

std::vector<Departure> Solvers::pending_departures() const {
    return grains != nullptr ? spheres()->pending_departures() : std::vector<Departure>{};
}

SphereSystem* Solvers::spheres() const { return grains != nullptr ? &grains->system() : nullptr; }

}  // namespace talus
