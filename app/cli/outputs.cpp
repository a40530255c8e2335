#include "app/cli/outputs.hpp"

#include <fmt/core.h>

#include "sim/domain/frames.hpp"
#include "sim/io/files.hpp"
#include "sim/io/frame_csv.hpp"
#include "sim/io/recording.hpp"
#include "sim/scene/read_scene.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

// Zeros stand for those that it lacks.
Frame with_fields(Frame frame, std::span<const FieldId> ids) {
    std::erase_if(frame.fields, [&](const Field& field) { return std::ranges::count(ids, field.id) == 0; });
    for (const FieldId id : ids) {
        if (std::ranges::count(frame.fields, id, &Field::id) == 0)
            frame.fields.push_back({id, std::vector<float>(frame.ids.size() * kind_of(id).components())});
    }
    std::ranges::sort(frame.fields, {}, &Field::id);
    return frame;
}

// Each frame is in the order of ids, and so is what they give together.
void write_merged(std::ostream& out, std::span<const Frame> frames) {
    std::vector<std::size_t> next(frames.size());
    const auto head = [&](std::size_t k) {
        return next[k] < frames[k].ids.size() ? frames[k].ids[next[k]] : UINT32_MAX;
    };
    for (;;) {
        std::size_t first = 0;
        for (std::size_t k = 1; k < frames.size(); ++k) first = head(k) < head(first) ? k : first;
        if (head(first) == UINT32_MAX) return;
        std::uint32_t until = UINT32_MAX;
        for (std::size_t k = 0; k < frames.size(); ++k) until = k == first ? until : std::min(until, head(k));
        const auto end =
            static_cast<std::size_t>(std::ranges::lower_bound(frames[first].ids, until) - frames[first].ids.begin());
        write_csv_rows(out, frames[first], std::exchange(next[first], end), end);
    }
}

}  // namespace

void check_outputs(const RunOptions& options, const Scene& scene, std::vector<std::string> outputs) {
    std::vector<std::filesystem::path> taken = files_of(scene);
    taken.emplace_back(options.scene);
    taken.insert(taken.end(), scene.table_files.begin(), scene.table_files.end());
    if (options.resume && options.out.empty())
        throw BadInput({"--resume"}, "there is no folder to go on from", "give --out too");
    if (!options.out.empty()) {
        if (!options.resume) Recorder::check_folder(options.out);
        for (const auto& file : Recorder::fixed_paths(options.out)) taken.push_back(file);
    }
    outputs.insert(outputs.end(), {options.final_state, options.trace});
    for (const std::string& output : outputs) {
        if (output.empty()) continue;
        if (options.json && output == "/dev/stdout")
            throw BadInput({output}, "--json has standard output to itself", "give a file");
        check_is_free(output, taken);
        taken.emplace_back(output);
        // The recording's folder does not exist yet, and will.
        const std::filesystem::path folder = std::filesystem::absolute(output).parent_path();
        if (options.out.empty() || std::filesystem::exists(folder) || !is_same_path(folder, options.out))
            check_writable(output);
    }
}

void check_extension(const std::string& flag, const std::string& path,
                     std::initializer_list<std::string_view> extensions) {
    if (path.empty() || find_word(std::filesystem::path(path).extension().string(), extensions)) return;
    throw BadInput({flag}, in_quotes(path) + " has the wrong ending", "use " + alternatives(extensions));
}

// In parts, so that it adds little to the memory of a large run.
void write_final(Simulation& simulation, const std::string& path) {
    if (path.empty()) return;
    const FluidPlan* fluid = simulation.fluid_plan();
    std::vector<FieldId> columns{FieldId::velocity, FieldId::spin, FieldId::radius};
    if (fluid != nullptr || simulation.continua() != nullptr) columns.push_back(FieldId::pressure);
    if (has_bodies(simulation.scene())) columns.push_back(FieldId::turn);
    if (simulation.continua() != nullptr) columns.insert(columns.end(), {FieldId::stress, FieldId::plastic_strain});
    Ranks& ranks = simulation.ranks();
    std::optional<AtomicFile> file;
    if (ranks.is_first()) write_csv_header(file.emplace(path).stream(), with_fields({}, columns));
    const auto in_parts = [&](std::uint32_t first_id, std::size_t count, const auto& frames_for) {
        const std::uint32_t part = std::max(static_cast<std::uint32_t>(count / 16 / ranks.count()), 1U << 15U);
        for (std::uint32_t first = first_id; first < first_id + count; first += part) {
            std::vector<Frame> frames = frames_for(FrameRequest{columns, first, first + part});
            for (Frame& frame : frames)
                frame = with_fields(ranks.are_several() ? on_first_rank(frame, ranks) : std::move(frame), columns);
            if (file) write_merged(file->stream(), frames);
        }
    };
    const std::vector<BodyView> bodies = simulation.bodies();
    in_parts(0, simulation.id_count(), [&](const FrameRequest& request) {
        const auto from = [&](std::uint32_t id) { return std::ranges::lower_bound(bodies, id, {}, &BodyView::id); };
        std::vector<Frame> frames;
        frames.push_back(simulation.frame(request));
        frames.push_back(body_frame({from(request.first_id), from(request.end_id)}, columns));
        if (simulation.cloth() != nullptr) frames.push_back(simulation.cloth()->frame(request));
        if (simulation.continua() != nullptr) frames.push_back(simulation.continua()->frame(request));
        return frames;
    });
    if (fluid != nullptr)
        in_parts(fluid->first_id, static_cast<std::size_t>(simulation.fluid_totals().made),
                 [&](const FrameRequest& request) { return std::vector{simulation.fluid_frame(request)}; });
    if (file) file->commit();
}

void write_trace(Simulation& simulation, const std::string& path) {
    if (path.empty() || !simulation.ranks().is_first()) return;
    const std::vector<Span> spans = simulation.timeline();
    if (spans.size() == spans_in_trace)
        fmt::print(stderr, "talus: note: the trace holds the last {} spans\n", spans.size());
    AtomicFile file(path);
    write_chrome_trace(file.stream(), spans);
    file.commit();
}

}  // namespace talus
