// The fields of a result file, once for both writing and reading. `field(key, value)` does either, and
// `field.optional` is for what not every file of this version has.
#pragma once

#include "app/report/results.hpp"

namespace talus {

inline constexpr std::string_view results_format = "talus-bench";

inline auto names_of(Mode) { return mode_names; }
inline auto names_of(MemoryStrategy) { return memory_names; }
inline auto names_of(GridBuild) { return grid_names; }
inline auto names_of(DeviceClass) { return device_class_names; }
inline auto names_of(SweepKind) { return sweep_names; }
inline auto names_of(SpanKind) { return span_kind_names; }
inline auto names_of(Operation::Kind) {
    return std::array<std::string_view, 6>{"kernel", "pack", "transfer", "compute", "unpack", "wait"};
}

void each_field(Spread& spread, auto& field) { field("median", spread.median)("low", spread.low)("high", spread.high); }

void each_field(Setup& setup, auto& field) {
    field("mode", setup.mode)("device", setup.device)("memory", setup.memory)("grid", setup.grid);
}

void each_field(TaskTime& task, auto& field) {
    field("name", task.name)("on_device", task.on_device)("seconds", task.seconds);
}

void each_field(Span& span, auto& field) {
    field("name", span.name)("kind", span.kind)("lane", span.lane)("start", span.start)("end", span.end);
}

void each_field(VariantResult& variant, auto& field) {
    each_field(variant.setup, field);
    field("step_seconds", variant.step)("compute_seconds", variant.compute)("transfer_seconds", variant.transfer);
    field("wait_seconds", variant.wait)("waits", variant.waits)("bytes_copied", variant.bytes_copied);
    field("peak_memory_bytes", variant.peak_memory_bytes)("deviation", variant.deviation)("agrees", variant.agrees);
    field("tasks", variant.tasks)("timeline", variant.timeline).optional("loads", variant.loads);
}

void each_field(Operation& operation, auto& field) {
    field("kind", operation.kind)("seconds", operation.seconds)("bytes", operation.bytes)("queued", operation.queued);
}

void each_field(ModeJournal& journal, auto& field) { field("mode", journal.mode)("operations", journal.operations); }

void each_field(PlaceLimits& limits, auto& field) {
    field("memory_bytes_per_second", limits.bytes_per_second)("flops", limits.flops);
}

void each_field(DeviceResult& device, auto& field) {
    field("name", device.name)("kind", device.kind)("driver", device.driver)("error", device.error);
    each_field(device.limits, field);
    HandOverCosts& costs = device.costs;
    field("upload_bytes_per_second", costs.upload_bytes_per_second)("download_bytes_per_second",
                                                                    costs.download_bytes_per_second);
    field("transfer_latency_seconds", costs.transfer_latency)("launch_seconds", costs.launch_seconds);
    field("map_seconds", costs.map_seconds)("map_bytes", costs.map_bytes)("journals", device.journals);
}

void each_field(SweepPoint& point, auto& field) {
    field("sweep", point.sweep)("value", point.value)("spheres", point.spheres);
    each_field(point.setup, field);
    field("large_small_contacts", point.large_small_contacts)("step_seconds", point.step);
}

void each_field(SceneFacts& scene, auto& field) {
    field("name", scene.name)("fingerprint", scene.fingerprint)("spheres", scene.spheres)("timed_spheres",
                                                                                          scene.timed_spheres);
    field("contacts", scene.contacts)("large_small_contacts", scene.large_small_contacts)("warm_up_steps",
                                                                                          scene.warm_up_steps);
    field("steps", scene.steps)("rebuilds", scene.rebuilds)("rounds", scene.rounds);
    field.optional("has_only_spheres", scene.has_only_spheres);
}

void each_field(TaskLoad& load, auto& field) { field("task", load.task)("bytes", load.bytes)("flops", load.flops); }

void each_field(Results& results, auto& field) {
    field("label", results.label)("processor", results.processor)("threads", results.threads)("quick", results.quick);
    field("notes", results.notes)("scene", results.scene)("host", results.host)("variants", results.variants);
    field("loads", results.loads)("sweeps", results.sweeps)("devices", results.devices);
}

template <class T>
inline constexpr bool is_list = false;
template <class T>
inline constexpr bool is_list<std::vector<T>> = true;

}  // namespace talus
