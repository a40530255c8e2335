// What a folder had recorded after the checkpoint that a run goes on from. Whether the run will make it again cannot be
// known: it may end earlier, record other things, round otherwise, or be killed. So it waits in a subfolder, as a
// recording of its own, and goes only once the same bytes are back.
#pragma once

#include <span>

#include "sim/engine/recording/recording.hpp"

namespace talus {

class SetAside {
public:
    // Starts the subfolder, if there is anything to keep. Takes nothing from the recording yet.
    SetAside(const std::filesystem::path& folder, const RecordedSoFar& kept);

    // Once the recording's index no longer lists them.
    void move_frames() const;

    // Empty if it has no frames.
    std::filesystem::path path() const { return frames_.empty() ? std::filesystem::path() : path_; }

private:
    std::filesystem::path path_;
    std::vector<std::filesystem::path> frames_;
    std::vector<std::filesystem::path> stop_frames_;  // taken only because the run stopped at the checkpoint
};

// Removes each such subfolder whose frames and rows are all in the recording again, and returns the others. A last
// frame at one of the `stops` need not be there.
std::vector<std::filesystem::path> drop_what_is_remade(const std::filesystem::path& folder,
                                                       std::span<const double> stops);

}  // namespace talus
