// The installed header as the module talus._core. The package around it makes arrays of what it is given.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <mutex>
#include <talus/simulator.hpp>

namespace talus {
namespace {

namespace nb = nanobind;

template <class T, class... Shape>
using Given = nb::ndarray<const T, nb::c_contig, nb::device::cpu, Shape...>;
using Ids = Given<std::int64_t>;
using Numbers = Given<double>;
using GivenColumns = std::map<std::string, Numbers>;

template <class T>
std::span<const T> span_of(const Given<T>& array) {
    return {array.data(), array.size()};
}

NewValues values_of(const GivenColumns& columns) {
    NewValues values;
    for (const auto& [name, array] : columns) values[name] = span_of(array);
    return values;
}

template <class T, std::size_t width>
std::vector<std::array<T, width>> rows_of(const Given<T, nb::shape<-1, width>>& array) {
    const auto* first = reinterpret_cast<const std::array<T, width>*>(array.data());
    return {first, first + array.shape(0)};
}

// The array owns the values.
template <class T>
nb::object array_of(std::vector<T> values, const std::vector<std::size_t>& shape) {
    using Number = std::conditional_t<std::is_arithmetic_v<T>, T, double>;
    values.reserve(1);
    auto* held = new std::vector<T>(std::move(values));
    const nb::capsule owner(held, [](void* list) noexcept { delete static_cast<std::vector<T>*>(list); });
    return nb::cast(
        nb::ndarray<nb::numpy, Number>(reinterpret_cast<Number*>(held->data()), shape.size(), shape.data(), owner));
}

nb::dict arrays_of(Table table) {
    nb::dict arrays;
    for (auto& entry : table) {
        arrays[entry.first.c_str()] = std::visit(
            [&](auto& values) { return array_of(std::move(values), entry.second.shape); }, entry.second.values);
    }
    return arrays;
}

template <class Body>
auto without_gil(const Body& body) {
    const nb::gil_scoped_release released;
    return body();
}

// Threads take turns at a simulator.
class SharedSimulator {
public:
    explicit SharedSimulator(Simulator simulator) : simulator_(std::move(simulator)) {}

    template <class Body>
    auto use(const Body& body) {
        return without_gil([&] {
            const std::lock_guard lock(mutex_);
            return body(simulator_);
        });
    }

private:
    Simulator simulator_;
    std::mutex mutex_;
};

template <class Result, class... Parameters>
auto in_turn(Result (Simulator::*method)(Parameters...)) {
    return [method](SharedSimulator& self, Parameters... arguments) {
        return self.use([&](Simulator& simulator) { return (simulator.*method)(arguments...); });
    };
}

template <class Result, class... Parameters>
auto in_turn(Result (Simulator::*method)(Parameters...) const) {
    return [method](SharedSimulator& self, Parameters... arguments) {
        return self.use([&](const Simulator& simulator) { return (simulator.*method)(arguments...); });
    };
}

template <class Make>
SharedSimulator* shared(const Make& make) {
    return without_gil([&] { return new SharedSimulator(make()); });
}

void bind_options(nb::module_& module) {
    nb::class_<SimulatorOptions>(module, "Options")
        .def(nb::init())
        .def_rw("overrides", &SimulatorOptions::overrides)
        .def_rw("mode", &SimulatorOptions::mode)
        .def_rw("device", &SimulatorOptions::device)
        .def_rw("threads", &SimulatorOptions::threads)
        .def_rw("memory", &SimulatorOptions::memory)
        .def_rw("grid", &SimulatorOptions::grid)
        .def_rw("tune", &SimulatorOptions::tune)
        .def_rw("lanes", &SimulatorOptions::lanes)
        .def_rw("work_group", &SimulatorOptions::work_group)
        .def_rw("steps", &SimulatorOptions::steps)
        .def_rw("out", &SimulatorOptions::out)
        .def_rw("resume", &SimulatorOptions::resume)
        .def_rw("fields", &SimulatorOptions::fields)
        .def_rw("final", &SimulatorOptions::final_state)
        .def_rw("trace", &SimulatorOptions::trace);
}

void bind_stepping(nb::class_<SharedSimulator>& simulator) {
    simulator
        .def_static("load",
                    [](const std::string& scene, const SimulatorOptions& options) {
                        return shared([&] { return Simulator(scene, options); });
                    })
        .def_static("from_text",
                    [](const std::string& text, const SimulatorOptions& options) {
                        return shared([&] { return Simulator::from_text(text, options); });
                    })
        .def_static("from_saved", [](const SavedRun& saved) { return shared([&] { return Simulator(saved); }); })
        .def("advance",
             [](SharedSimulator& self, std::int64_t last, double patience) {
                 return self.use([&](Simulator& each) {
                     each.advance(last - each.steps(), patience);
                     return each.steps();
                 });
             })
        .def("write_outputs", in_turn(&Simulator::write_outputs))
        .def("close", in_turn(&Simulator::close))
        .def("steps", in_turn(&Simulator::steps))
        .def("time", in_turn(&Simulator::time))
        .def("time_step", in_turn(&Simulator::time_step))
        .def("step_at", in_turn(&Simulator::step_at))
        .def("last_step", in_turn(&Simulator::last_step))
        .def("take_notes", in_turn(&Simulator::take_notes))
        .def("save", in_turn(&Simulator::save))
        .def("restore", in_turn(&Simulator::restore));
}

void bind_reading(nb::class_<SharedSimulator>& simulator) {
    simulator
        .def("state",
             [](SharedSimulator& self, const std::string& kind, const std::optional<std::vector<std::string>>& fields) {
                 return arrays_of(in_turn(&Simulator::state)(self, kind, fields));
             })
        .def("probe_rows",
             [](SharedSimulator& self, const std::string& column) {
                 std::vector<double> rows = in_turn(&Simulator::probe_rows)(self, column);
                 const std::size_t count = rows.size();
                 return array_of(std::move(rows), {count});
             })
        .def("probe_columns", in_turn(&Simulator::probe_columns))
        .def("names", in_turn(&Simulator::names))
        .def("record_moment", in_turn(&Simulator::record_moment));
}

void bind_steering(nb::class_<SharedSimulator>& simulator) {
    simulator
        .def("write",
             [](SharedSimulator& self, const std::string& kind, const Ids& ids, const GivenColumns& columns) {
                 in_turn (&Simulator::write)(self, kind, span_of(ids), values_of(columns));
             })
        .def("add",
             [](SharedSimulator& self, const std::string& kind, std::size_t count, const GivenColumns& columns) {
                 return array_of(in_turn(&Simulator::add)(self, kind, count, values_of(columns)), {count});
             })
        .def("remove", [](SharedSimulator& self, const std::string& kind,
                          const Ids& ids) { in_turn (&Simulator::remove)(self, kind, span_of(ids)); })
        .def("set_forces",
             [](SharedSimulator& self, const std::string& kind, const Ids& ids, const Numbers& forces,
                const Numbers& torques) {
                 in_turn (&Simulator::set_forces)(self, kind, span_of(ids), span_of(forces), span_of(torques));
             })
        .def("gravity", in_turn(&Simulator::gravity))
        .def("set_gravity", in_turn(&Simulator::set_gravity))
        .def("wall_motion", in_turn(&Simulator::wall_motion))
        .def("set_wall_motion", in_turn(&Simulator::set_wall_motion))
        .def("motor_speed", in_turn(&Simulator::motor_speed))
        .def("set_motor_speed", in_turn(&Simulator::set_motor_speed))
        .def("joint_target", in_turn(&Simulator::joint_target))
        .def("set_joint_target", in_turn(&Simulator::set_joint_target))
        .def("feed_rate", in_turn(&Simulator::feed_rate))
        .def("set_feed_rate", in_turn(&Simulator::set_feed_rate));
}

void bind_recordings(nb::module_& module) {
    nb::class_<RecordingReader>(module, "RecordingReader")
        .def(nb::init<const std::string&>())
        .def("times", &RecordingReader::times)
        .def("kinds", &RecordingReader::kinds)
        .def("probes", [](const RecordingReader& self) { return arrays_of(self.probes()); })
        .def("read", [](const RecordingReader& self, std::size_t frame, const std::string& kind) {
            return arrays_of(without_gil([&] { return self.read(frame, kind); }));
        });
}

void bind_queries(nb::module_& module) {
    using MeshSource = std::variant<std::string, Mesh>;
    using Pose = std::optional<PoseNumbers>;
    nb::class_<Mesh>(module, "Mesh")
        .def_static("of", [](const Given<double, nb::shape<-1, 3>>& vertices,
                             const Given<std::uint32_t, nb::shape<-1, 3>>& triangles) {
            return Mesh{rows_of<double, 3>(vertices), rows_of<std::uint32_t, 3>(triangles)};
        });
    nb::class_<QueryPlace>(module, "Place").def(nb::init<std::string, std::string, unsigned>());
    module.def("collide", [](const MeshSource& a, const std::optional<MeshSource>& b, const Pose& pose,
                             const std::optional<Given<double, nb::shape<-1, 7>>>& poses, const std::string& query,
                             const std::optional<std::string>& contacts, bool pairs, const QueryPlace& place) {
        const auto listed = poses ? std::optional(rows_of<double, 7>(*poses)) : std::nullopt;
        return without_gil([&] { return answer(CollideQuery{a, b, pose, listed, query, contacts, pairs, place}); });
    });
    module.def("plan", [](const std::string& problem, std::uint64_t seed, double seconds, const std::string& planner,
                          const std::optional<std::vector<double>>& start,
                          const std::optional<std::vector<double>>& goal, bool timed, const QueryPlace& place) {
        return without_gil([&] {
            return answer(PlanQuery{problem, seed, seconds, planner, {}, {}, place, start, goal, timed});
        });
    });
}

}  // namespace
}  // namespace talus

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro's own parameter
NB_MODULE(_core, module) {
    using namespace talus;  // NOLINT(google-build-using-namespace)
    // What a program still holds when it ends is no fault of its own.
    nb::set_leak_warnings(false);
    const nb::exception<BadInput> bad_input(module, "BadInput", PyExc_ValueError);
    module.def("check_scene", &check_scene, nb::call_guard<nb::gil_scoped_release>());
    module.def("check_scene_text", &check_scene_text, nb::call_guard<nb::gil_scoped_release>());
    bind_options(module);
    const nb::class_<SavedRun> saved(module, "SavedRun");
    nb::class_<SharedSimulator> simulator(module, "Simulator");
    bind_stepping(simulator);
    bind_reading(simulator);
    bind_steering(simulator);
    bind_recordings(module);
    bind_queries(module);
}
