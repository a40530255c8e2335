// Takes up a run from what it left in its folder.
#pragma once

#include "sim/engine/recording/run_recorder.hpp"

namespace talus {

struct Resumed {
    std::unique_ptr<Engine> engine;
    std::optional<RecordedSoFar> kept;  // nothing if the folder holds no recording
    std::filesystem::path checkpoint;   // empty if it starts from the beginning
};

// From the newest whole checkpoint, or else from the start. Changes nothing in the folder. Throws BadInput if the
// run there was of another scene.
Resumed resume(Scene scene, const std::filesystem::path& folder, const ExecutionRequest& request, Notes& notes);

}  // namespace talus
