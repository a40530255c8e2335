// talus info: checks and describes a scene, a mesh, a particle file, a checkpoint or a recording without running it.
#include <fmt/format.h>

#include <map>
#include <set>

#include "app/cli/commands.hpp"
#include "app/cli/print.hpp"
#include "sim/core/words.hpp"
#include "sim/engine/recording/recording.hpp"
#include "sim/io/checkpoint.hpp"
#include "sim/io/mesh_file.hpp"
#include "sim/io/particle_file.hpp"
#include "sim/io/vtu.hpp"
#include "sim/model/fill/saved_grains.hpp"
#include "sim/model/materials.hpp"
#include "sim/scene/read_scene.hpp"
#include "sim/solvers/mpm/solver.hpp"
#include "sim/solvers/sph/solver.hpp"

namespace talus {
namespace {

Json describe_spheres(const char* kind, const std::vector<Sphere>& spheres) {
    if (spheres.empty())
        return {
            {"kind", kind}, {"count", 0}, {"radius_min", nullptr}, {"radius_max", nullptr}, {"mean_position", nullptr}};
    Vec3 sum{};
    for (const Sphere& sphere : spheres) sum = sum + sphere.position;
    const auto [smallest, largest] = std::ranges::minmax(spheres, {}, &Sphere::radius);
    const auto count = static_cast<double>(spheres.size());
    return {{"kind", kind},
            {"count", spheres.size()},
            {"radius_min", smallest.radius},
            {"radius_max", largest.radius},
            {"mean_position", Vec3{sum[0] / count, sum[1] / count, sum[2] / count}}};
}

Json describe_particle_file(const std::string& path) {
    ParticleFile file = read_particle_file(path);
    print_notes(file.notes);
    std::set<std::int32_t> types;
    for (const Sphere& sphere : file.spheres) {
        if (file.has_types) types.insert(sphere.type);
    }
    Json facts = describe_spheres("particles", file.spheres);
    facts.update({{"format", file.format}, {"box_min", file.box.min}, {"box_max", file.box.max}, {"types", types}});
    return facts;
}

Json describe_body(const BodyGroup& body, const Scene& scene) {
    const Form& form = *body.form;
    const double density = scene.density_of(body);
    return {{"name", body.name},
            {"copies", body.count()},
            {"shape", body.is_particles()              ? "particles"
                      : form.is_bare                   ? "none"
                      : form.shape.kind == FIELD_SHAPE ? "concave"
                                                       : "convex"},
            {"spheres", form.spheres.size()},
            {"volume", form.mass.volume},
            {"mass", density * form.mass.volume},
            {"centre", body.pose_of(0).shift},
            {"inertia", form.mass.moments * density}};
}

Json describe_pairs(const Scene& scene, const Population& population) {
    Json pairs = Json::array();
    for (const auto& [a, b] : meeting_materials(scene, extremes_of(population))) {
        const PairProperties pair = pair_properties(scene, a, b);
        pairs.push_back({{"materials", std::array{scene.materials[a].name, scene.materials[b].name}},
                         {"restitution", pair.restitution},
                         {"friction", pair.friction},
                         {"rolling_friction", pair.rolling_friction},
                         {"twisting_friction", pair.twisting_friction},
                         {"surface_energy", pair.surface_energy}});
    }
    return pairs;
}

Json describe_scene(const InfoOptions& options) {
    Notes notes;
    Scene given = load_scene(options.file, options.overrides, notes);
    print_notes(notes);
    const auto [model, initial] = compile(std::move(given), Ranks::alone(), notes);
    print_notes(notes);
    const Scene& scene = model.scene;
    const GranularSettings& settings = model.settings;
    const Population& population = initial.spheres;
    std::vector<std::string> materials;
    for (const Material& material : scene.materials) materials.push_back(material.name);
    Json facts = describe_spheres("scene", population.spheres);
    facts.update({{"large", settings.large_count},
                  {"fixed", std::ranges::count(population.spheres, true, &Sphere::fixed)},
                  {"materials", materials},
                  {"pairs", describe_pairs(scene, population)},
                  {"walls", scene.walls.size()},
                  {"feeds", scene.feeds.size()},
                  {"outlets", scene.outlets.size()},
                  {"probes", scene.probes.size()},
                  {"time_step", settings.step},
                  {"end", scene.time.end ? Json(*scene.time.end) : Json()},
                  {"large_radius", settings.large_radius},
                  {"skin", settings.skin}});
    if (has_bodies(scene)) {
        const auto is_filled = [&](const Clump& clump) { return clump.source >= scene.bodies.size(); };
        facts.update({{"body_count", scene.body_count() +
                                         static_cast<std::size_t>(std::ranges::count_if(population.clumps, is_filled))},
                      {"joints", scene.joints.size()},
                      {"bodies", Json::array()}});
        for (const BodyGroup& body : scene.bodies) facts["bodies"].push_back(describe_body(body, scene));
    }
    for (const Cloth& cloth : scene.cloths) {
        const Mesh& mesh = cloth.surface->mesh();
        facts["cloths"].push_back({{"name", cloth.name},
                                   {"vertices", mesh.vertices.size()},
                                   {"triangles", mesh.triangles.size()},
                                   {"mass", mesh.area() * cloth.area_density},
                                   {"thickness", cloth.thickness}});
    }
    const std::vector<ContinuumFill>& fills = initial.points;
    for (std::size_t k = 0; k < fills.size(); ++k) {
        const Continuum& continuum = scene.continua[k];
        const double volume = fills[k].volume * static_cast<double>(fills[k].positions.size());
        facts["continua"].push_back({{"name", continuum.name},
                                     {"model", name_of(continuum_model_names, continuum.model)},
                                     {"points", fills[k].positions.size()},
                                     {"mass", volume * density_of(continuum, scene)}});
    }
    if (!scene.fluids.empty()) {
        facts.update({{"fluids", scene.fluids.size()},
                      {"fluid_count", initial.fluid.size()},
                      {"sound_speed", scene.sph.sound_speed.value_or(0)},
                      {"fluid_step", fluid_settings(scene).planned_step()}});
    }
    return facts;
}

Json describe_mesh(const std::string& path) {
    const Mesh mesh = read_mesh(path);
    const Enclosure enclosure = enclosure_of(mesh);
    return {{"kind", "mesh"},
            {"triangles", mesh.triangles.size()},
            {"vertices", mesh.vertices.size()},
            {"closed", enclosure.closed()},
            {"open_edges", enclosure.open_edges},
            {"volume", enclosure.closed() ? Json(enclosure.volume) : Json()},
            {"area", mesh.area()},
            {"box_min", mesh.bounds().min},
            {"box_max", mesh.bounds().max}};
}

Json describe_checkpoint(const std::string& path) {
    const Checkpoint checkpoint(path);
    const Archive in = checkpoint.archive();
    const Scene scene = scene_in(checkpoint);
    const std::int64_t step = in.one<SavedClock>("run.clock").steps;
    const auto points = in.all<ContinuumTotals>("continua.totals");
    return {{"kind", "checkpoint"},
            {"step", step},
            {"time", time_at(step, scene.time.step.value_or(0))},
            {"count", std::ranges::count(in.all<SavedSphere>("grains.spheres"), 0U, &SavedSphere::left_by)},
            {"fluid_count", read_fluid_positions(in, scene, Ranks::alone()).size()},
            {"continuum_count", points.empty() ? 0 : points[0].present}};
}

Json describe_recording(const std::string& path) {
    const std::vector<RecordedFrame> frames = list_frames(path);
    Json facts{{"kind", "recording"}, {"frames", moments_of(frames).size()}};
    if (frames.empty()) return facts;
    // The last frame of each kind of particle.
    std::map<std::string, Frame> lasts;
    for (const RecordedFrame& frame : frames) {
        if (Frame read = read_vtu(frame.file); read.is_of_matter()) lasts[frame.kind] = std::move(read);
    }
    std::size_t count = 0;
    std::set<FieldId> ids;
    for (const auto& [kind, last] : lasts) {
        count += last.ids.size();
        for (const Field& field : last.fields) ids.insert(field.id);
    }
    std::vector<std::string> checkpoints;
    for (const auto& each : list_checkpoints(resolved_scene_path(path).parent_path() / "."))
        checkpoints.push_back(each.filename());
    std::vector<std::string_view> fields;
    fields.reserve(ids.size());
    for (const FieldId id : ids) fields.push_back(kind_of(id).name);
    facts.update({{"time_first", frames.front().time},
                  {"time_last", frames.back().time},
                  {"count", count},
                  {"fields", fields},
                  {"checkpoints", checkpoints}});
    return facts;
}

Json describe(const InfoOptions& options) {
    const std::filesystem::path path = options.file;
    const std::string extension = lower_case(path.extension().string());
    const bool shipped = std::ranges::count(shipped_scenes(), options.file, &EmbeddedFile::name) > 0;
    if (extension == ".toml" || (shipped && !names_recording(options.file))) return describe_scene(options);
    if (!options.overrides.empty()) throw BadInput({"--set"}, options.file + " is not a scene", "leave the flag out");
    if (names_mesh(path)) return describe_mesh(options.file);
    if (names_checkpoint(path)) return describe_checkpoint(options.file);
    return names_recording(options.file) ? describe_recording(options.file) : describe_particle_file(options.file);
}

}  // namespace

void info_command(const InfoOptions& options) {
    const Json facts = describe(options);
    options.json ? print_json(facts) : print_facts(facts);
}

}  // namespace talus
