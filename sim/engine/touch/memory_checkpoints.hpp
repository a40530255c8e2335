// Checkpoints of a run in memory, to step back to. They take a bounded amount of it, and thin out with age.
#pragma once

#include "sim/engine/engine.hpp"

namespace talus {

struct CheckpointLabel {
    std::uint64_t serial = 0;  // rising
    std::int64_t step = 0;
    double time = 0;
    std::string touch;  // that it comes just before, if any
    std::size_t bytes = 0;
};

class MemoryCheckpoints {
public:
    static constexpr std::size_t most_kept = 32;

    // An eighth of the machine's memory, up to 2 GiB.
    static std::size_t usual_bytes();

    explicit MemoryCheckpoints(std::size_t most_bytes = usual_bytes()) : most_bytes_(most_bytes) {}

    // False if the run's state is larger than all of the memory allowed, and then nothing changes.
    bool keep(Engine& engine, std::string touch = {});
    // Says that a touch follows the newest.
    void name_newest(std::string touch);
    // A run that goes on as the saved one did, bit for bit. The later checkpoints go. Null for one that has gone.
    std::unique_ptr<Engine> restore(std::uint64_t serial);
    void clear() { kept_.clear(); }

    // The oldest first.
    std::vector<CheckpointLabel> labels() const;

private:
    struct Kept {
        CheckpointLabel label;
        Scene scene;
        std::optional<Scene> first_scene;
        Execution execution;
        MemoryArchive archive;
    };

    void thin_out();

    std::size_t most_bytes_;
    std::uint64_t serials_ = 0;
    std::vector<std::unique_ptr<Kept>> kept_;
};

}  // namespace talus
