// talus export: one frame of a recording as CSV.
#include <fmt/core.h>

#include <iostream>

#include "app/cli/commands.hpp"
#include "sim/io/files.hpp"
#include "sim/io/frame_csv.hpp"
#include "sim/io/recording.hpp"
#include "sim/io/vtu.hpp"

namespace talus {

void export_command(const ExportOptions& options) {
    const std::vector<RecordedFrame> frames = list_frames(options.recording);
    const auto count = static_cast<std::int64_t>(frames.size());
    if (options.frame >= count || options.frame < -count) {
        throw BadInput({options.recording}, fmt::format("there is no frame {}", options.frame),
                       count == 0 ? "the recording has none yet"
                                  : fmt::format("choose from 0 to {}, or -1 for the last", count - 1));
    }
    const std::filesystem::path& source = frames[static_cast<std::size_t>((options.frame + count) % count)].file;
    std::optional<AtomicFile> file;
    if (!options.out.empty()) {
        std::vector<std::filesystem::path> taken = Recorder::fixed_paths(source.parent_path());
        for (const RecordedFrame& frame : frames) taken.push_back(frame.file);
        check_is_free(options.out, taken);
        check_writable(options.out);
        file.emplace(options.out);
    }
    const Frame frame = read_vtu(source);
    std::ostream& out = file ? file->stream() : std::cout;
    write_csv_header(out, frame);
    write_csv_rows(out, frame);
    if (file) file->commit();
}

}  // namespace talus
