// Measures what the window costs a live run, and its frame time. The argument `run` or `drawing` picks one of the two.
#include <fmt/core.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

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
std::vector<std::string> with_grains(std::size_t grains) {
    const double radius = 0.002 * std::cbrt(120000 / static_cast<double>(grains));
    return {fmt::format("particles.0.count={}", grains), fmt::format("particles.0.radius={}", radius),
            fmt::format("time.step={:.1g}", 0.01 * radius)};
}

void time_frames(std::size_t grains) {
    Notes notes;
    Engine engine(load_scene("boulders", with_grains(grains), notes), {Mode::host}, notes);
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

// The same steps in turns, with and without all that the window takes, so that the machine's swings fall on both. Each
// turn ends with a snapshot and a sample beyond those of a run that never pauses. Nothing is drawn: with no GPU, that
// would take the solver's cores.
void time_live_run(std::size_t grains) {
    constexpr double seconds_in_turn = 10;
    constexpr std::int64_t first_steps = 20;
    constexpr double most_seconds = 120;  // before the last turn starts
    const Stopwatch whole;
    const ExecutionRequest hybrid{Mode::hybrid};
    std::vector<std::string> overrides = with_grains(grains);
    Notes notes;
    Engine alone(load_scene("boulders", overrides, notes), hybrid, notes);
    alone.advance_to(first_steps);
    const auto steps_in_turn =
        std::max<std::int64_t>(2 * first_steps, std::llround(seconds_in_turn * first_steps / alone.step_seconds()));
    overrides.push_back(
        fmt::format("time.record_every={}", static_cast<double>(steps_in_turn) * alone.settings().step));
    Live live({"boulders", overrides, hybrid});
    wait_for(live);
    const LiveStatus loaded = live.status();
    std::vector<double> ratios;
    double watched = 0;
    double before = 0;
    for (int turn = 1; turn == 1 || whole.seconds() < most_seconds; ++turn) {
        if (turn % 2 == 0) alone.advance_to(turn * steps_in_turn);
        const double with = seconds_of([&] {
            live.next_frame();
            wait_for(live);
        });
        alone.advance_to(turn * steps_in_turn);
        ratios.push_back(with / (alone.step_seconds() - std::exchange(before, alone.step_seconds())));
        watched += with;
    }
    const LiveStatus status = live.status();
    const double stepping = live.finish()->step_seconds();
    const auto percent = [&](double LiveStatus::Seconds::*part) {
        return 100 * (status.seconds.*part - loaded.seconds.*part) / watched;
    };
    fmt::print("{} grains at {:.3g} ms a step, a snapshot every {:.2g} s, {} checkpoints of {:.0f} MB\n", grains,
               1e3 * alone.step_seconds() / static_cast<double>(alone.steps()),
               watched / static_cast<double>(status.snapshots - loaded.snapshots), status.checkpoints.size(),
               status.checkpoints.empty() ? 0 : 1e-6 * static_cast<double>(status.checkpoints.back().bytes));
    fmt::print(
        "timed directly, {:.1f}% of the time is not steps: snapshots {:.1f}%, samples {:.1f}%, checkpoints {:.1f}%\n",
        100 * (1 - stepping / watched), percent(&LiveStatus::Seconds::snapshots),
        percent(&LiveStatus::Seconds::samples), percent(&LiveStatus::Seconds::checkpoints));
    fmt::print(
        "beside a run without the window {:+.1f}% in all; of {} turns the median is {:+.1f}%, from {:+.1f}% to "
        "{:+.1f}%\n",
        100 * (watched / alone.step_seconds() - 1), ratios.size(), 100 * (median(ratios) - 1),
        100 * (std::ranges::min(ratios) - 1), 100 * (std::ranges::max(ratios) - 1));
}

}  // namespace
}  // namespace talus

int main(int count, char** arguments) {
#ifdef __GLIBC__
    // As the program does, where it makes a snapshot pay for fresh pages.
    mallopt(M_MMAP_THRESHOLD, 1 << 20);  // NOLINT(concurrency-mt-unsafe): no thread has started
#endif
    const std::string_view part = count > 1 ? arguments[1] : "";
    if (part != "drawing") talus::time_live_run(1'000'000);
    if (part == "run") return 0;
    const talus::Window window({1280, 800}, false);
    fmt::print("drawing with {}\n", reinterpret_cast<const char*>(glGetString(GL_RENDERER)));
    for (const std::size_t grains : {100'000, 1'000'000}) talus::time_frames(grains);
}
