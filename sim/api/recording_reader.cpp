#include "sim/api/recording_reader.hpp"

#include "sim/api/frame_table.hpp"
#include "sim/core/words.hpp"
#include "sim/engine/probes/probes.hpp"
#include "sim/engine/recording/probe_log.hpp"
#include "sim/engine/recording/recording.hpp"
#include "sim/io/vtu.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {

RecordingReader::RecordingReader(const std::string& folder) : folder_(std::filesystem::absolute(folder)) {
    for (const Moment& moment : moments_of(list_frames(folder))) {
        times_.push_back(moment[0].time);
        auto& files = files_.emplace_back();
        for (const RecordedFrame& each : moment) files.emplace_back(each.kind, std::filesystem::absolute(each.file));
    }
}

std::vector<std::string> RecordingReader::kinds(std::size_t frame) const {
    std::vector<std::string> all;
    for (const auto& [kind, file] : files_[frame_index(folder_, static_cast<std::int64_t>(frame), files_.size())])
        all.push_back(kind);
    return all;
}

Table RecordingReader::read(std::size_t frame, const std::string& kind) const {
    const std::vector<std::string> all = kinds(frame);
    const std::size_t place = choice_of("kind", kind, std::vector<std::string_view>(all.begin(), all.end()));
    return table_of(read_vtu(files_.at(frame)[place].second));
}

Table RecordingReader::probes() const {
    Notes repeated;
    const Scene scene = load_scene(resolved_scene_path(folder_), {}, repeated, SceneFiles::skip);
    const std::vector<std::string> names = probe_columns(scene);
    const std::vector<ProbeRow> rows = read_probe_log(folder_, names.size());
    Table table;
    for (std::size_t k = 0; k < names.size(); ++k) {
        std::vector<double> column(rows.size());
        std::ranges::transform(rows, column.begin(), [&](const ProbeRow& row) { return row[k]; });
        table[names[k]] = {{rows.size()}, std::move(column)};
    }
    return table;
}

}  // namespace talus
