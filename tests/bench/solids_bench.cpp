// The figures of bodies and cloth that need no peer. An argument chooses one of: solvers, clumps, drape.
#include "scheduler/stopwatch.hpp"
#include "sim/engine/totals.hpp"
#include "sim/geometry/collide/collide.hpp"
#include "sim/model/fabric.hpp"
#include "sim/solvers/cloth/solver.hpp"
#include "tests/bench/pile.hpp"

namespace talus {
namespace {

// From one settled pile, each takes a single step of one substep with no warm start. An exact answer leaves it at rest,
// so the error is the speed that remains, as a share of a free fall's.
void compare_solvers(Mode mode) {
    Notes notes;
    Engine settling(pile_of_boxes(12, {"bodies.0.repeat.2=6"}), {}, notes);
    settling.advance_to(600);
    Scene pile = pile_of_boxes(12, {"rigid.substeps=1", "rigid.warm_start=false", "bodies.0.repeat=[1,1,1]"});
    BodyGroup model = pile.bodies[0];
    model.tumble.reset();
    pile.bodies.clear();
    for (const Pose& pose : poses_in(settling)) {
        model.pose = pose;
        model.first = pile.bodies.size();
        pile.bodies.push_back(model);
    }
    for (const ConstraintSolver solver : {ConstraintSolver::gauss_seidel, ConstraintSolver::jacobi}) {
        for (const std::int64_t iterations : {4, 16, 64, 256, 1024}) {
            pile.rigid.solver = solver;
            pile.rigid.iterations = iterations;
            double seconds = HUGE_VAL;
            double squares = 0;
            for (int round = 0; round < 5; ++round) {
                Engine engine(pile, {.mode = mode}, notes);
                engine.advance_to(1);
                seconds = std::min(seconds, engine.step_seconds());
                squares = 0;
                for (const BodyView& body : engine.bodies()) squares += dot(body.velocity, body.velocity);
            }
            fmt::print("{} | {} | {} boxes | {} iterations | {:.2f} ms | error {:.2g}\n",
                       mode_names.at(static_cast<std::size_t>(mode)),
                       constraint_solver_names.at(static_cast<std::size_t>(solver)), pile.bodies.size(), iterations,
                       1e3 * seconds,
                       std::sqrt(squares / static_cast<double>(pile.bodies.size())) / (9.81 * pile_step));
        }
    }
}

// Beds of about the same number of spheres of the same size, first in their fall and then flowing under tilted gravity.
void compare_clumps(Mode mode) {
    const auto bed = [&](const std::string& grains) {
        Notes notes;
        return std::make_unique<Engine>(parse_scene(fmt::format(R"(
world = {{ min = [0, 0, -0.01], max = [0.3, 0.3, 0.3], periodic = ["x", "y"], gravity = [5, 0, -8.44] }}
time.step = 4e-5
materials.sand = {{ density = 2500, young = 1e6, restitution = 0.3 }}
walls = [{{ material = "sand", plane = {{ point = [0, 0, 0], normal = [0, 0, 1] }} }}]
particles = [{{ material = "sand", fill = {{ min = [0, 0, 0], max = [0.3, 0.3, 0.26] }}, {} }}])",
                                                                grains),
                                                    "bed.toml", {}, notes),
                                        ExecutionRequest{.mode = mode}, notes);
    };
    // A clump has 2.375 times the volume of one of its spheres.
    const std::array beds{bed("radius = { min = 0.0018, max = 0.0022 }, count = 99000"),
                          bed("radius = { min = 0.0024, max = 0.00293 }, count = 33000, clump = [[-1, 0, 0, 1], [0, 0, "
                              "0, 1], [1, 0, 0, 1]]")};
    for (const bool flowing : {false, true}) {
        std::array<double, 2> best{};
        for (int round = 0; round < 10; ++round) {
            for (std::size_t k = 0; k < beds.size(); ++k) {
                if (flowing) beds[k]->advance_to(9000);
                const Stopwatch watch;
                beds[k]->advance_to(beds[k]->steps() + 200);
                best[k] = std::max(best[k], 99000 * 200 / watch.seconds());
            }
        }
        fmt::print(
            "{} | {} | loose {:.1f} million sphere-steps a second, {} contacts | clumps {:.1f}, {} contacts | "
            "{:.0f}%\n",
            mode_names.at(static_cast<std::size_t>(mode)), flowing ? "flowing" : "falling", best[0] / 1e6,
            census_of(beds[0]->solvers()).small_small, best[1] / 1e6, census_of(beds[1]->solvers()).small_small,
            100 * best[1] / best[0]);
    }
}

void time_drape() {
    Notes notes;
    Engine engine(load_scene("drape", {}, notes), {}, notes);
    const std::int64_t last = engine.steps_in(engine.scene().time.end.value_or(0));
    collide::DeformingMesh mesh(collide::Engine::on_threads(), engine.solvers().cloth->fabric().rest);
    std::vector<double> seconds;
    std::size_t crossings = 0;
    while (engine.steps() < last) {
        const Stopwatch watch;
        engine.advance_to(engine.steps() + engine.steps_between_frames(last));
        seconds.push_back(watch.seconds());
        const std::span<const Vec3> at = engine.solvers().cloth->positions();
        crossings += mesh.intersecting_triangles(std::vector<Vec3>(at.begin(), at.end())).size();
    }
    fmt::print(
        "drape | {} triangles | {} frames of {} s | mean {:.2f} s, quickest {:.2f}, slowest {:.2f} | {} pairs of "
        "triangles cross\n",
        engine.solvers().cloth->fabric().rest.triangles.size(), seconds.size(),
        engine.scene().time.record_every.value_or(0), engine.step_seconds() / static_cast<double>(seconds.size()),
        std::ranges::min(seconds), std::ranges::max(seconds), crossings);
}

}  // namespace
}  // namespace talus

int main(int count, char** words) {
    const auto wants = [&](std::string_view name) { return count < 2 || name == words[1]; };
    for (const talus::Mode mode : {talus::Mode::host, talus::Mode::device}) {
        if (wants("solvers")) talus::compare_solvers(mode);
        if (wants("clumps")) talus::compare_clumps(mode);
    }
    if (wants("drape")) talus::time_drape();
}
