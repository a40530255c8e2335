// What a Simulator shows of its run.
#include "sim/api/frame_table.hpp"
#include "sim/api/simulator_parts.hpp"
#include "sim/core/words.hpp"
#include "sim/io/recording_files.hpp"
#include "sim/scene/write_scene.hpp"

namespace talus {
namespace {

std::vector<FieldId> usual_fields(const Scene& scene, std::string_view kind) {
    std::vector fields{FieldId::velocity, FieldId::spin, FieldId::material, FieldId::fixed, FieldId::mass};
    std::ranges::copy(scene.usual_attributes(), std::back_inserter(fields));
    if (kind != "grain")
        fields.insert(fields.end(),
                      {FieldId::force, FieldId::torque, FieldId::pressure, FieldId::wear, FieldId::impact_wear});
    return fields;
}

Frame frame_of_kind(Engine& engine, std::string_view kind, std::vector<FieldId> fields) {
    if (kind == "grain") return engine.frame({fields});
    if (kind == "body") return body_frame(engine.bodies(), fields, has_warm_clumps(engine.scene()));
    std::erase(fields, FieldId::contacts);
    if (kind == "contact") fields = {FieldId::contacts};
    if (kind == "bond") fields = {FieldId::bonds};
    std::vector<Frame> frames = engine.frames({.fields = fields, .grid = kind == "grid"});
    const auto found = std::ranges::find(frames, kind, &Frame::kind);
    if (found != frames.end()) return std::move(*found);
    throw BadInput({"kind"}, "the scene has nothing of the kind " + in_quotes(kind),
                   kind == "wall" ? "only meshes, cylinders and walls that move have triangles" : "choose another");
}

template <class Entry>
std::vector<std::string> names_of_entries(const std::vector<Entry>& entries) {
    std::vector<std::string> names(entries.size());
    std::ranges::transform(entries, names.begin(), &Entry::name);
    return names;
}

}  // namespace

std::vector<Particle> Simulator::particles() {
    std::vector<Particle> all;
    for (const Frame& frame : parts_->sound().frames({})) {
        const float* radii = frame.find(FieldId::radius);
        for (std::size_t i = 0; i < frame.ids.size() && frame.is_of_matter(); ++i)
            all.push_back({frame.ids[i], frame.kind, frame.positions[i], frame.vector(FieldId::velocity, i),
                           frame.vector(FieldId::spin, i), radii[i]});
    }
    std::ranges::sort(all, {}, &Particle::id);
    return all;
}

Table Simulator::state(const std::string& kind, const std::optional<std::vector<std::string>>& fields) {
    const std::string_view known =
        recording_files::frame_kinds.at(choice_of("kind", kind, recording_files::frame_kinds));
    return table_of(frame_of_kind(parts_->sound(), known,
                                  fields ? fields_named(*fields) : usual_fields(parts_->engine->scene(), known)));
}

const std::map<std::string, double>& Simulator::probes() const { return parts_->probes.newest; }
std::vector<std::string> Simulator::probe_columns() const { return parts_->probes.names; }

const std::vector<double>& Simulator::probe_rows(const std::string& column) const {
    const std::vector<std::string>& names = parts_->probes.names;
    const auto found = std::ranges::find(names, column);
    if (found == names.end())
        throw BadInput({"column"}, "no probe has the column " + in_quotes(column),
                       "use " + alternatives(std::vector<std::string_view>(names.begin(), names.end())));
    return parts_->probes.columns[static_cast<std::size_t>(found - names.begin())];
}

std::vector<std::string> Simulator::names(const std::string& list) const {
    const Scene& scene = parts_->engine->scene();
    switch (choice_of("list", list, std::array<std::string_view, 4>{"materials", "walls", "joints", "feeds"})) {
        case 0: return names_of_entries(scene.materials);
        case 1: return names_of_entries(scene.walls);
        case 2: return names_of_entries(scene.joints);
        default: return names_of_entries(scene.feeds);
    }
}

void Simulator::record_moment(const std::string& folder, const std::vector<std::string>& fields) {
    Engine& engine = parts_->sound();
    Scene scene = engine.scene();
    scene.recorded_fields = fields_named(fields);
    Recorder::check_folder(folder);
    Recorder recorder(folder, scene_to_toml(scene));
    recorder.add(engine.frames({scene.recorded_fields}));
    recorder.finish();
}

}  // namespace talus
