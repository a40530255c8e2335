#include "sim/engine/touch/memory_checkpoints.hpp"

#include "scheduler/host_memory.hpp"

namespace talus {
namespace {

// Counts what goes into an archive, and stops filling it at a limit.
class BoundedSink final : public ArchiveSink {
public:
    BoundedSink(MemoryArchive& archive, std::size_t most_bytes) : archive_(archive), most_bytes_(most_bytes) {}

    void append(const std::string& name, std::string_view layout, std::span<const std::byte> records) override {
        bytes_ += records.size();
        if (bytes_ <= most_bytes_) archive_.append(name, layout, records);
    }

    std::size_t bytes() const { return bytes_; }

private:
    MemoryArchive& archive_;
    std::size_t most_bytes_;
    std::size_t bytes_ = 0;
};

}  // namespace

std::size_t MemoryCheckpoints::usual_bytes() {
    return std::min<std::size_t>(usable_host_memory() / 8, std::size_t{2} << 30U);
}

bool MemoryCheckpoints::keep(Engine& engine, std::string touch) {
    auto kept = std::make_unique<Kept>();
    BoundedSink sink(kept->archive, most_bytes_);
    engine.save(Archive::saving(sink));
    if (sink.bytes() > most_bytes_) return false;
    kept->label = {++serials_, engine.steps(), engine.time(), std::move(touch), sink.bytes()};
    kept->scene = engine.scene();
    if (engine.was_steered()) kept->first_scene = engine.first_scene();
    kept->execution = engine.execution();
    kept_.push_back(std::move(kept));
    thin_out();
    return true;
}

void MemoryCheckpoints::name_newest(std::string touch) {
    if (!kept_.empty()) kept_.back()->label.touch = std::move(touch);
}

// The one goes that leaves the shortest gap for its age, so the gaps grow in proportion to their age.
void MemoryCheckpoints::thin_out() {
    const auto bytes = [&] {
        std::size_t sum = 0;
        for (const auto& each : kept_) sum += each->label.bytes;
        return sum;
    };
    const auto worth = [&](std::size_t k) {
        constexpr double worth_of_touch = 4;
        const std::int64_t before = kept_[k - 1]->label.step;
        return static_cast<double>(kept_[k + 1]->label.step - before + 1) /
               static_cast<double>(kept_.back()->label.step - before + 1) *
               (kept_[k]->label.touch.empty() ? 1 : worth_of_touch);
    };
    while (kept_.size() > most_kept || bytes() > most_bytes_) {
        std::size_t least = kept_.size() > 2 ? 1 : 0;
        for (std::size_t k = 2; k + 1 < kept_.size(); ++k) least = worth(k) < worth(least) ? k : least;
        kept_.erase(kept_.begin() + static_cast<std::ptrdiff_t>(least));
    }
}

std::unique_ptr<Engine> MemoryCheckpoints::restore(std::uint64_t serial) {
    const auto found = std::ranges::find(kept_, serial, [](const auto& each) { return each->label.serial; });
    if (found == kept_.end()) return nullptr;
    Kept& kept = **found;
    auto engine = std::make_unique<Engine>(kept.scene, Archive::loading(kept.archive), kept.execution);
    if (kept.first_scene) engine->set_first_scene(*kept.first_scene);
    kept.label.touch.clear();
    kept_.erase(found + 1, kept_.end());
    return engine;
}

std::vector<CheckpointLabel> MemoryCheckpoints::labels() const {
    std::vector<CheckpointLabel> all;
    all.reserve(kept_.size());
    for (const auto& each : kept_) all.push_back(each->label);
    return all;
}

}  // namespace talus
