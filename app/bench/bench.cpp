#include "app/bench/bench.hpp"

#include <fmt/core.h>

#include "app/bench/agreement.hpp"
#include "app/bench/bed.hpp"
#include "app/bench/profile.hpp"
#include "app/bench/workload.hpp"
#include "scheduler/executor_pool.hpp"
#include "scheduler/stopwatch.hpp"
#include "sim/engine/engine.hpp"

namespace talus {
namespace {

constexpr Effort full_effort{1e9, SIZE_MAX, 0.25, 1000, 7};
constexpr Effort quick_effort{1e8, 60'000, 0.04, 200, 3};
constexpr std::int64_t bed_warm_up = 100;
constexpr std::size_t most_spans = 1'000'000;
// A quick run starts no further round, or no further sweep, after this many seconds.
constexpr double last_quick_round = 18;
constexpr double last_quick_sweep = 23;

DeviceClass class_of(const DeviceInfo& device) {
    // A simulator may claim to be every kind at once.
    if (device.kind == DeviceKind::cpu || device.platform == "Oclgrind") return DeviceClass::cpu;
    if (device.kind != DeviceKind::gpu) return DeviceClass::other;
    return device.unified_memory ? DeviceClass::apu : DeviceClass::discrete_gpu;
}

Spread spread_of(const std::vector<double>& seconds) {
    return {median(seconds), std::ranges::min(seconds), std::ranges::max(seconds)};
}

std::vector<std::pair<double, BedShape>> points_of(SweepKind sweep, bool quick) {
    std::vector<std::pair<double, BedShape>> points;
    using Values = std::vector<std::size_t>;
    if (sweep == SweepKind::spheres) {
        for (const std::size_t count :
             quick ? Values{3000, 10000, 30000} : Values{3000, 10000, 30000, 100000, 300000, 1000000})
            points.emplace_back(count, BedShape{count});
    } else if (sweep == SweepKind::boulders) {
        for (const std::size_t across : quick ? Values{0, 2, 4} : Values{0, 3, 6, 11})
            points.emplace_back(across * across, BedShape{quick ? 24000U : 100000U, across});
    } else {
        // The bed is wider than the largest boulder, and the boulders cover a like share of it at each size.
        const std::size_t spheres = quick ? 25000 : 250000;
        for (const std::size_t size : quick ? Values{0, 10, 30} : Values{0, 10, 30, 100}) {
            const auto ratio = static_cast<double>(size);
            points.push_back(
                {ratio,
                 {spheres,
                  size == 0 ? 0 : std::max<std::size_t>(static_cast<std::size_t>(bed_width(spheres) / (3 * ratio)), 1),
                  std::max(ratio, 1.0)}});
        }
    }
    return points;
}

// Particles from a file have their spacing, and a period is a whole number of spacings.
bool has_resolution(const Scene& scene) {
    const auto is_listed = [](const Fluid& fluid) { return std::holds_alternative<ListedFluid>(fluid.source); };
    const bool is_periodic = std::ranges::count(scene.world.periodic, true) > 0;
    return !(scene.fluids.empty() && scene.continua.empty()) && !is_periodic &&
           std::ranges::none_of(scene.fluids, is_listed);
}

// With about that many times as many particles of fluid and material points.
Scene resolved_anew(Scene scene, double times) {
    const double finer = std::cbrt(times);
    for (Fluid& fluid : scene.fluids) fluid.spacing /= finer;
    for (Continuum& continuum : scene.continua) continuum.cell /= finer;
    if (scene.sph.smoothing_length) *scene.sph.smoothing_length /= finer;
    return scene;
}

class Bench {
public:
    Bench(const BenchRequest& request, const BenchProgress& progress, Notes& notes)
        : request_(request), progress_(progress), notes_(notes), effort_(request.quick ? quick_effort : full_effort) {
        for (std::size_t index = 0; index < all_.size(); ++index) indices_.push_back(index);
        if (!request.device.empty()) indices_ = {named_device(all_, request.device)};
        for (const std::size_t index : indices_)
            results_.devices.push_back({all_[index].name,
                                        class_of(all_[index]),
                                        all_[index].platform + " " + all_[index].driver,
                                        "",
                                        {},
                                        {},
                                        {}});
        results_.processor = processor_name();
        results_.threads = threads_for(request.threads);
        results_.quick = request.quick;
        const auto gpu = std::ranges::find_if(
            results_.devices, [](const DeviceResult& device) { return device.kind != DeviceClass::cpu; });
        results_.label = !request.label.empty()          ? request.label
                         : gpu != results_.devices.end() ? gpu->name
                                                         : results_.processor;
        if (all_.empty())
            results_.notes.emplace_back(
                "No OpenCL device was found. Install your GPU's OpenCL driver to time the other modes.");
    }

    Results run() {
        const Heartbeat beat = [this] { progress_("warming up", 0); };
        const Workload workload(request_.scene ? *request_.scene : bed_scene({100000, 4, 8}), effort_,
                                request_.scene ? request_.warm_up : request_.warm_up.value_or(bed_warm_up),
                                request_.threads, beat, notes_);
        results_.scene = workload.facts();
        if (results_.scene.has_only_spheres && results_.scene.spheres > effort_.most_spheres)
            results_.notes.push_back(fmt::format("A quick run times a column of {} of the scene's {} spheres.",
                                                 results_.scene.timed_spheres, results_.scene.spheres));
        const bool has_lists = workload.has_grid() || !request_.scene->fluids.empty();
        if (has_lists && results_.scene.rebuilds == 0)
            results_.notes.push_back(
                fmt::format("The lists were not rebuilt in a round's {} steps, so the times leave that cost out.",
                            results_.scene.steps));
        measure_machine();
        check_variants(workload);
        time_variants(workload);
        profile_variants(workload);
        if (request_.sweeps) sweep();
        drop_failed_devices();
        return std::move(results_);
    }

private:
    // A blow-up that host mode did not have is the device's failure.
    bool attempt(const Setup& setup, const std::function<void(Executor&)>& work) {
        const ExecutorOptions options{setup.device ? std::optional(indices_[*setup.device]) : std::nullopt,
                                      setup.memory, request_.threads, 0, most_spans};
        return pool_.attempt(options, [&](Executor& executor) {
            try {
                executor.watch(Watch::nothing);
                work(executor);
            } catch (const BlowUp& error) {
                if (setup.device) throw DeviceError(error.what());
                throw;
            }
        });
    }

    void report(const std::string& stage, double from, double to, std::size_t done, std::size_t all) const {
        const double end = request_.sweeps ? 1 : 0.65;
        progress_(stage, (from + (to - from) * static_cast<double>(done) / static_cast<double>(all)) / end);
    }

    bool is_late(double seconds) const { return request_.quick && watch_.seconds() > seconds; }

    void measure_machine() {
        report("measuring the machine", 0.05, 0.1, 0, 1);
        const std::size_t bytes = bytes_beyond_caches / (request_.quick ? 2 : 1);
        attempt({}, [&](Executor& executor) { results_.host = measure_place(executor, Place::threads, bytes); });
        for (std::size_t k = 0; k < indices_.size(); ++k) {
            attempt({Mode::device, k, MemoryStrategy::copy}, [&](Executor& copying) {
                results_.devices[k].limits =
                    measure_place(copying, Place::device,
                                  std::min(bytes, std::bit_floor(all_[indices_[k]].largest_buffer_bytes / 2)));
                attempt({Mode::device, k, MemoryStrategy::shared},
                        [&](Executor& shared) { results_.devices[k].costs = measure_hand_over(shared, copying); });
            });
        }
    }

    // Also the round of warm-up, in which kernels are compiled.
    void check_variants(const Workload& workload) {
        std::vector<Setup> setups{{}};
        for (std::size_t device = 0; device < indices_.size(); ++device) {
            for (const Mode mode : {Mode::hybrid, Mode::device}) {
                for (const MemoryStrategy memory : {MemoryStrategy::shared, MemoryStrategy::copy})
                    setups.push_back({mode, device, memory});
            }
        }
        for (const Setup& setup : setups) {
            for (const GridBuild grid : {GridBuild::sorted, GridBuild::cells, GridBuild::linked}) {
                if (grid == GridBuild::sorted || workload.has_grid())
                    results_.variants.emplace_back().setup = {setup.mode, setup.device, setup.memory, grid};
            }
        }
        Frame start;
        Frame reference;
        Frame of_mode;  // the first in this mode on this device, whose bits the others must have
        for (std::size_t k = 0; k < results_.variants.size(); ++k) {
            report("compiling and checking the variants", 0.1, 0.25, k, results_.variants.size());
            VariantResult& variant = results_.variants[k];
            attempt(variant.setup, [&](Executor& executor) {
                const auto solver = workload.start(executor, variant.setup);
                if (k == 0) start = solver->state();
                Workload::run(executor, *solver, workload.steps_to_agree() / 2);
                solver->rebuild();
                Workload::run(executor, *solver, workload.steps_to_agree() / 2);
                const Frame end = solver->state();
                if (k == 0) reference = end;
                if (variant.setup.memory == MemoryStrategy::shared && variant.setup.grid == GridBuild::sorted)
                    of_mode = end;
                variant.deviation = deviation_between(start, reference, end, workload.least_change());
                variant.agrees = variant.deviation <= most_deviation && have_same_bits(end, of_mode);
            });
        }
    }

    // Every other round goes backwards, so that no variant always follows the same one.
    void time_variants(const Workload& workload) {
        const auto rounds = request_.rounds ? static_cast<std::uint64_t>(*request_.rounds) : effort_.rounds;
        const std::size_t count = results_.variants.size();
        const auto steps = static_cast<double>(workload.facts().steps);
        std::vector<std::vector<double>> seconds(count);
        std::uint64_t& round = results_.scene.rounds;
        for (; round < rounds && (round == 0 || request_.rounds || !is_late(last_quick_round)); ++round) {
            for (std::size_t turn = 0; turn < count; ++turn) {
                report(fmt::format("timing round {} of {}", round + 1, rounds), 0.25, 0.55, round * count + turn,
                       rounds * count);
                const std::size_t k = round % 2 == 0 ? turn : count - 1 - turn;
                VariantResult& variant = results_.variants[k];
                attempt(variant.setup, [&](Executor& executor) {
                    executor.reset_peak_memory();
                    const auto solver = workload.start(executor, variant.setup);
                    const ExecutorCounters before = executor.counters();
                    seconds[k].push_back(Workload::run(executor, *solver, workload.facts().steps));
                    variant.step = spread_of(seconds[k]);
                    variant.waits = static_cast<double>(executor.counters().waits - before.waits) / steps;
                    variant.bytes_copied =
                        static_cast<double>(executor.counters().bytes_copied - before.bytes_copied) / steps;
                    variant.peak_memory_bytes = executor.memory_use().peak;
                });
            }
        }
    }

    void profile_variants(const Workload& workload) {
        std::vector<TaskLoad> before;
        const auto watch_round = [&](Executor& executor, const Setup& setup, Watch what) {
            auto solver = workload.start(executor, setup);
            if (what == Watch::timeline) before = solver->task_loads();
            executor.watch(what);
            Workload::run(executor, *solver, workload.facts().steps);
            return solver;
        };
        for (std::size_t k = 0; k < results_.variants.size(); ++k) {
            report("tracing the variants", 0.55, 0.65, k, results_.variants.size());
            VariantResult& variant = results_.variants[k];
            const Setup& setup = variant.setup;
            attempt(setup, [&](Executor& executor) {
                auto solver = watch_round(executor, setup, Watch::timeline);
                add_profile(variant, executor.timeline());
                variant.loads = solver->task_loads();
                for (std::size_t task = 0; task < variant.loads.size(); ++task) {
                    TaskLoad& load = variant.loads[task];
                    const double runs = static_cast<double>(load.runs - before[task].runs) /
                                        static_cast<double>(workload.facts().steps);
                    load = {load.task, load.bytes * runs, load.flops * runs};
                }
                if (k == 0) results_.loads = variant.loads;
                if (!setup.device || setup.memory != MemoryStrategy::shared || setup.grid != GridBuild::sorted) return;
                solver.reset();
                solver = watch_round(executor, setup, Watch::journal);
                results_.devices[*setup.device].journals.push_back({setup.mode, executor.journal()});
            });
        }
    }

    // Each device runs in the memory strategy that is its own. The points of a sweep take turns as variants do.
    void sweep() {
        std::vector<Setup> setups{{}};
        for (std::size_t device = 0; device < indices_.size(); ++device) {
            for (const Mode mode : {Mode::hybrid, Mode::device})
                setups.push_back({mode, device, results_.devices[device].own_memory()});
        }
        const std::vector kinds = request_.scene && has_resolution(*request_.scene)
                                      ? std::vector{SweepKind::resolution}
                                      : std::vector{SweepKind::spheres, SweepKind::boulders, SweepKind::boulder_size};
        for (std::size_t k = 0; k < kinds.size(); ++k) {
            if (is_late(last_quick_sweep)) {
                results_.notes.emplace_back("Some sweeps were left out, to keep the run quick.");
                return;
            }
            sweep(kinds[k], setups, k, kinds.size());
        }
    }

    // Each with its value.
    std::vector<std::pair<double, Workload>> workloads_of(SweepKind kind, const Heartbeat& beat) {
        Effort effort = effort_;
        effort.round_seconds /= 2;
        std::vector<std::pair<double, Workload>> all;
        if (kind != SweepKind::resolution || !request_.scene) {
            for (const auto& [value, shape] : points_of(kind, request_.quick))
                all.emplace_back(value,
                                 Workload(bed_scene(shape), effort, bed_warm_up, request_.threads, beat, notes_));
            return all;
        }
        effort.warm_up_sphere_steps /= 4;
        for (const double times :
             request_.quick ? std::vector{1.0 / 16, 0.25, 1.0} : std::vector{1.0 / 64, 1.0 / 16, 0.25, 1.0, 4.0}) {
            try {
                Notes repeated;
                Workload workload(resolved_anew(*request_.scene, times), effort, std::nullopt, request_.threads, beat,
                                  repeated);
                all.emplace_back(workload.facts().timed_spheres, std::move(workload));
            } catch (const BadInput&) {
                results_.notes.push_back(fmt::format(
                    "The sweep leaves out {:g} times as many particles, which the scene does not allow.", times));
            }
        }
        return all;
    }

    void sweep(SweepKind kind, const std::vector<Setup>& setups, std::size_t number, std::size_t sweeps) {
        const double share = 0.35 / static_cast<double>(sweeps);
        const double from = 0.65 + share * static_cast<double>(number);
        const std::string stage = fmt::format("sweep {} of {}", number + 1, sweeps);
        const auto points = workloads_of(kind, [&] { progress_(stage, from); });
        const std::size_t count = points.size() * setups.size();
        const std::size_t rounds = request_.quick ? 2 : 5;
        std::vector<std::vector<double>> seconds(count);
        for (std::size_t turn = 0; turn < rounds * count; ++turn) {
            report(stage, from, from + share, turn, rounds * count);
            const Workload& workload = points[turn % count / setups.size()].second;
            const Setup& setup = setups[turn % setups.size()];
            attempt(setup, [&](Executor& executor) {
                seconds[turn % count].push_back(
                    Workload::run(executor, *workload.start(executor, setup), workload.facts().steps));
            });
        }
        for (std::size_t k = 0; k < count; ++k) {
            const SceneFacts& facts = points[k / setups.size()].second.facts();
            if (seconds[k].empty()) continue;
            results_.sweeps.push_back({kind, points[k / setups.size()].first, facts.timed_spheres,
                                       facts.large_small_contacts, setups[k % setups.size()], spread_of(seconds[k])});
        }
    }

    // What a device gave before it failed is not to be trusted.
    void drop_failed_devices() {
        for (std::size_t k = 0; k < indices_.size(); ++k) {
            if (!pool_.failures().contains(indices_[k])) continue;
            DeviceResult& device = results_.devices[k];
            device = {device.name, device.kind, device.driver, pool_.failures().at(indices_[k]), {}, {}, {}};
            const auto is_its = [k](const auto& timed) { return timed.setup.device == k; };
            std::erase_if(results_.variants, is_its);
            std::erase_if(results_.sweeps, is_its);
        }
    }

    const BenchRequest& request_;
    const BenchProgress& progress_;
    Notes& notes_;
    Effort effort_;
    Stopwatch watch_;
    std::vector<DeviceInfo> all_ = list_devices();
    std::vector<std::size_t> indices_;  // of the results' devices, among all
    ExecutorPool pool_;
    Results results_;
};

}  // namespace

Results run_bench(const BenchRequest& request, const BenchProgress& progress, Notes& notes) {
    return Bench(request, progress, notes).run();
}

}  // namespace talus
