// Measures the viewer's frame time, and what handing it snapshots costs the solver.
#include <fmt/core.h>

#include <chrono>
#include <thread>

#include "app/viewer/draw/picture.hpp"
#include "app/viewer/source/live.hpp"
#include "app/viewer/ui/window.hpp"
#include "scheduler/stopwatch.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

using namespace std::chrono_literals;

template <class Work>
double seconds_of(const Work& work) {
    const Stopwatch watch;
    work();
    return watch.seconds();
}

// The shipped boulders, with the grains made finer to fill the same space.
void time_frames(std::size_t grains) {
    const double radius = 0.002 * std::cbrt(120000 / static_cast<double>(grains));
    const std::vector<std::string> overrides{fmt::format("particles.0.count={}", grains),
                                             fmt::format("particles.0.radius={}", radius), "time.step=2e-6"};
    Notes notes;
    Engine engine(load_scene("boulders", overrides, notes), {Mode::host}, notes);
    const Snapshot moment{std::make_shared<Scene>(engine.scene()), {engine.frame({.by_id = false})}};
    const glm::ivec2 pixels(1280, 800);
    Picture picture;
    picture.centre_on(contents_of(moment), moment.scene->world);
    Camera camera{.size = pixels};
    camera.frame(contents_of(moment));
    std::vector<double> fresh;
    std::vector<double> turned;
    for (int round = 0; round < 11; ++round) {
        const SnapshotPtr snapshot = std::make_shared<Snapshot>(moment);
        const auto draw = [&] {
            do {
                picture.update(snapshot, {}, camera, pixels);
            } while (picture.busy());
            glFinish();
        };
        fresh.push_back(seconds_of(draw));
        camera.orbit({5, 0});
        turned.push_back(seconds_of(draw));
    }
    fmt::print("{} spheres at 1280x800: {:.0f} ms a frame to orbit, {:.0f} ms with a new snapshot\n",
               moment.frames[0].ids.size(), 1e3 * median(turned), 1e3 * median(fresh));
}

void wait_for(Live& live) {
    do {
        std::this_thread::sleep_for(5ms);
        live.poll();
    } while (!live.settled());
}

// The same steps in short turns, with and without snapshots, so that the machine's swings fall on both.
// Nothing is drawn: with no GPU, that would take the solver's cores.
void time_snapshots() {
    constexpr std::int64_t steps_in_turn = 400;
    constexpr int turns = 20;
    const ExecutionRequest hybrid{Mode::hybrid};
    Notes notes;
    Engine alone(load_scene("boulders", {}, notes), hybrid, notes);
    Live live({"boulders", {fmt::format("time.record_every={}", steps_in_turn * alone.settings().step)}, hybrid});
    wait_for(live);
    std::vector<double> ratios;
    double watched = 0;
    for (int turn = 1; turn <= turns; ++turn) {
        const double plain = seconds_of([&] { alone.advance_to(turn * steps_in_turn); });
        const double with = seconds_of([&] {
            live.next_frame();
            wait_for(live);
        });
        ratios.push_back(with / plain);
        watched += with;
    }
    const auto snapshots = static_cast<double>(live.status().snapshots);
    const double stepping = live.finish()->step_seconds();
    fmt::print(
        "snapshots, {:.1f} a second: {:.1f}% of the solver's time is not steps; {:+.1f}% beside a run without them "
        "(median of {} turns)\n",
        snapshots / watched, 100 * (1 - stepping / watched), 100 * (median(ratios) - 1), turns);
}

}  // namespace
}  // namespace talus

int main() {
    talus::time_snapshots();
    const talus::Window window({1280, 800}, false);
    fmt::print("drawing with {}\n", reinterpret_cast<const char*>(glGetString(GL_RENDERER)));
    for (const std::size_t grains : {100'000, 1'000'000}) talus::time_frames(grains);
}
