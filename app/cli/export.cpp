// talus export: one frame of a recording as CSV.
#include <iostream>

#include "app/cli/commands.hpp"
#include "sim/io/files.hpp"
#include "sim/io/frame_csv.hpp"
#include "sim/io/recording.hpp"
#include "sim/io/vtu.hpp"
#include "sim/words.hpp"

namespace talus {

void export_command(const ExportOptions& options) {
    const std::vector<RecordedFrame> frames = list_frames(options.recording);
    const std::vector<Moment> moments = moments_of(frames);
    const Moment& moment = moments[frame_index(options.recording, options.frame, moments.size())];
    std::string kind = options.kind;
    for (const char* matter : {"grain", "fluid", "body", "cloth", "continuum"}) {
        if (kind.empty() && std::ranges::count(moment, matter, &RecordedFrame::kind) > 0) kind = matter;
    }
    const auto chosen = std::ranges::find(moment, lower_case(kind), &RecordedFrame::kind);
    if (chosen == moment.end()) {
        throw BadInput(
            {options.recording}, "the frame has nothing of the kind " + in_quotes(kind),
            "use grain, fluid, body, cloth or continuum; surface or member for the shapes of bodies; wall for meshes, "
            "cylinders and moving walls; or contact if the field "
            "contacts was recorded");
    }
    const std::filesystem::path& source = chosen->file;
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
