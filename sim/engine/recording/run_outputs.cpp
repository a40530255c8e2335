#include "sim/engine/recording/run_outputs.hpp"

#include <fmt/format.h>

#include "sim/core/rank_frames.hpp"
#include "sim/core/words.hpp"
#include "sim/engine/recording/recording.hpp"
#include "sim/engine/recording/state_file.hpp"
#include "sim/engine/totals.hpp"
#include "sim/io/files.hpp"
#include "sim/solvers/cloth/solver.hpp"
#include "sim/solvers/mpm/solver.hpp"

namespace talus {
namespace {

std::vector<std::string_view> kinds_of_matter(const Scene& scene) {
    std::vector<std::string_view> kinds;
    if (has_loose_spheres(scene)) kinds.emplace_back("grain");
    if (has_bodies(scene)) kinds.emplace_back("body");
    if (!scene.cloths.empty()) kinds.emplace_back("cloth");
    if (!scene.continua.empty()) kinds.emplace_back("continuum");
    if (!scene.fluids.empty()) kinds.emplace_back("fluid");
    return kinds;
}

// Empty for several. Where all matter has triangles, a format for meshes takes those.
std::string final_kind(const Scene& scene, StateFormat format) {
    const bool has_points = scene.has_spheres() || !scene.continua.empty() || !scene.fluids.empty();
    if (!has_points && scene.has_solids() && (format == StateFormat::ply || format == StateFormat::obj))
        return "surface";
    const std::vector<std::string_view> kinds = kinds_of_matter(scene);
    return std::string(kinds.empty() ? "grain" : kinds.size() == 1 ? kinds[0] : "");
}

void check_final_format(const Scene& scene, const std::string& path) {
    const StateFormat format = state_format_of(path);
    const std::string kind = final_kind(scene, format);
    if (format_holds(format, kind)) return;
    throw BadInput(
        {"--final"},
        fmt::format("{} cannot hold the scene's matter, which is {}", path, fmt::join(kinds_of_matter(scene), " and ")),
        fmt::format("use {}, or record with --out and pick one kind with talus export", endings_for(kind)));
}

std::vector<FieldId> final_fields(const Scene& scene, StateFormat format) {
    std::vector<FieldId> fields{FieldId::velocity, FieldId::spin, FieldId::radius};
    if (format != StateFormat::csv) fields.push_back(FieldId::material);
    if (format == StateFormat::data) fields.push_back(FieldId::mass);
    std::ranges::copy(scene.usual_attributes(), std::back_inserter(fields));
    if (!scene.fluids.empty() || !scene.continua.empty()) fields.push_back(FieldId::pressure);
    if (has_bodies(scene)) fields.push_back(FieldId::turn);
    if (!scene.continua.empty()) fields.insert(fields.end(), {FieldId::stress, FieldId::plastic_strain});
    return fields;
}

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
void visit_merged(std::span<const Frame> frames, const StateRows::Visit& visit) {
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
        visit(frames[first], std::exchange(next[first], end), end);
    }
}

// Collective. The first rank gets all the rows.
void visit_matter(Engine& engine, const std::vector<FieldId>& fields, const StateRows::Visit& visit) {
    Ranks& ranks = engine.ranks();
    const auto in_parts = [&](std::uint32_t first_id, std::size_t count, const auto& frames_for) {
        const std::uint32_t part = std::max(static_cast<std::uint32_t>(count / 16 / ranks.count()), 1U << 15U);
        for (std::uint32_t first = first_id; first < first_id + count; first += part) {
            std::vector<Frame> frames = frames_for(FrameRequest{fields, first, first + part});
            for (Frame& frame : frames)
                frame = with_fields(ranks.are_several() ? on_first_rank(frame, ranks) : std::move(frame), fields);
            if (ranks.is_first()) visit_merged(frames, visit);
        }
    };
    const std::vector<BodyView> bodies = engine.bodies();
    in_parts(0, engine.id_count(), [&](const FrameRequest& request) {
        const auto from = [&](std::uint32_t id) { return std::ranges::lower_bound(bodies, id, {}, &BodyView::id); };
        std::vector<Frame> frames;
        frames.push_back(engine.frame(request));
        frames.push_back(
            body_frame({from(request.first_id), from(request.end_id)}, fields, has_warm_clumps(engine.scene())));
        // Every rank has all of a cloth.
        if (const ClothSolver* cloth = engine.solvers().cloth)
            frames.push_back(cloth->frame(ranks.is_first() ? request : FrameRequest{fields, 0, 0}));
        if (engine.solvers().continua != nullptr) frames.push_back(engine.solvers().continua->frame(request));
        return frames;
    });
    if (FluidSolver* fluid = engine.solvers().fluid)
        in_parts(engine.model().fluid.first_id, static_cast<std::size_t>(fluid->totals().made),
                 [&](const FrameRequest& request) { return std::vector{fluid->frame(request)}; });
}

}  // namespace

Outputs check_run_outputs(const RunFiles& options, const Scene& scene) {
    Outputs outputs(options.json);
    outputs.protect(scene);
    if (options.resume && options.out.empty())
        throw BadInput({"--resume"}, "there is no folder to go on from", "give --out too");
    if (!options.out.empty()) {
        if (!options.resume) Recorder::check_folder(options.out);
        outputs.add_recording(options.out);
    }
    outputs.add("--final", options.final_state, output_kinds::state);
    check_final_format(scene, options.final_state);
    outputs.add("--trace", options.trace, output_kinds::trace);
    return outputs;
}

void write_final(Engine& engine, const std::string& path) {
    if (path.empty()) return;
    const Scene& scene = engine.scene();
    // The viewer may have loaded another scene, or thrown spheres into this one.
    check_final_format(scene, path);
    const StateFormat format = state_format_of(path);
    std::optional<AtomicFile> file;
    std::ostream nowhere(nullptr);
    std::ostream& out = engine.ranks().is_first() ? file.emplace(path).stream() : nowhere;
    Frame head{final_kind(scene, format), engine.steps(), engine.time(), {}, {}, {}};
    if (head.kind == "surface") {
        append_triangles(head, surface_frame(engine.exact_bodies(), {}));
        if (engine.solvers().cloth != nullptr) append_triangles(head, engine.solvers().cloth->frame({}));
        write_state(out, format, rows_in(head, &scene));
    } else {
        const std::vector<FieldId> fields = final_fields(scene, format);
        head = with_fields(head, fields);
        head.world = engine.deformed_world();
        write_state(out, format,
                    {head, &scene, [&](const StateRows::Visit& visit) { visit_matter(engine, fields, visit); }});
    }
    if (file) file->commit();
}

Notes write_trace(Engine& engine, const std::string& path) {
    if (path.empty() || !engine.ranks().is_first()) return {};
    const std::vector<Span> spans = engine.timeline();
    AtomicFile file(path);
    write_chrome_trace(file.stream(), spans);
    file.commit();
    if (spans.size() < spans_in_trace) return {};
    return {fmt::format("the trace holds the last {} spans", spans.size())};
}

}  // namespace talus
