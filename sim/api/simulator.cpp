#include "sim/api/simulator.hpp"

#include "sim/core/words.hpp"
#include "sim/engine/engine.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {

struct Simulator::Parts {
    void start(Scene scene, const SimulatorOptions& options) {
        const auto mode = find_word(options.mode, mode_names);
        if (!mode)
            throw BadInput({"mode"}, in_quotes(options.mode) + " is not a choice", "use " + alternatives(mode_names));
        engine.emplace(std::move(scene),
                       ExecutionRequest{.mode = static_cast<Mode>(*mode),
                                        .threads = options.threads,
                                        .device = options.device,
                                        .tuning = Tuning::cached},
                       notes);
        collect();
    }

    void collect() {
        std::ranges::copy(engine->take_notes(), std::back_inserter(notes));
        const std::vector<ProbeRow> rows = engine->take_probe_rows();
        if (rows.empty()) return;
        const std::vector<std::string> columns = probe_columns(engine->scene());
        for (std::size_t k = 0; k < columns.size(); ++k) probes[columns[k]] = rows.back()[k];
    }

    Notes notes;
    std::map<std::string, double> probes;
    std::optional<Engine> engine;
};

Simulator::Simulator(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Simulator::Simulator(const std::string& scene, const SimulatorOptions& options) : parts_(std::make_unique<Parts>()) {
    parts_->start(load_scene(scene, options.overrides, parts_->notes), options);
}

Simulator Simulator::from_text(const std::string& text, const SimulatorOptions& options) {
    auto parts = std::make_unique<Parts>();
    parts->start(parse_scene(text, "the scene", options.overrides, parts->notes), options);
    return Simulator(std::move(parts));
}

Simulator::~Simulator() = default;
Simulator::Simulator(Simulator&& other) noexcept = default;
Simulator& Simulator::operator=(Simulator&& other) noexcept = default;

// In stretches, so that the rows of probes do not pile up.
void Simulator::advance(std::int64_t steps) {
    constexpr std::int64_t stretch = 10'000;
    for (; steps > 0; steps -= stretch) {
        parts_->engine->advance_to(this->steps() + std::min(steps, stretch));
        parts_->collect();
    }
}

void Simulator::advance_to(double seconds) {
    if (seconds > 0) advance(parts_->engine->steps_in(seconds) - steps());
}

std::int64_t Simulator::steps() const { return parts_->engine->steps(); }
double Simulator::time() const { return parts_->engine->time(); }
double Simulator::time_step() const { return parts_->engine->settings().step; }
const std::map<std::string, double>& Simulator::probes() const { return parts_->probes; }
Notes Simulator::take_notes() { return std::exchange(parts_->notes, {}); }

std::vector<Particle> Simulator::particles() {
    std::vector<Particle> all;
    for (const Frame& frame : parts_->engine->frames({})) {
        const float* radii = frame.find(FieldId::radius);
        for (std::size_t i = 0; i < frame.ids.size() && frame.is_of_matter(); ++i)
            all.push_back({frame.ids[i], frame.kind, frame.positions[i], frame.vector(FieldId::velocity, i),
                           frame.vector(FieldId::spin, i), radii[i]});
    }
    std::ranges::sort(all, {}, &Particle::id);
    return all;
}

}  // namespace talus
