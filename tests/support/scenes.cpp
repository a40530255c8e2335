#include "tests/support/scenes.hpp"

#include <cstdlib>

#include "sim/io/files.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {

std::vector<Variant> all_modes() {
    return {{"hybrid", {Mode::hybrid}}, {"device", {Mode::device}}, {"host", {Mode::host}}};
}

std::vector<Variant> host_mode() { return {all_modes()[2]}; }

std::vector<Variant> all_variants() {
    std::vector<Variant> variants = all_modes();
    variants.push_back({"hybrid_copy", {.mode = Mode::hybrid, .memory = MemoryStrategy::copy}});
    variants.push_back({"hybrid_copy_one_lane", {.mode = Mode::hybrid, .memory = MemoryStrategy::copy, .lanes = 1}});
    variants.push_back({"device_copy_one_lane", {.mode = Mode::device, .memory = MemoryStrategy::copy, .lanes = 1}});
    return variants;
}

std::vector<Variant> main_variants() { return {all_variants()[0], all_variants()[2], all_variants()[5]}; }

std::unique_ptr<Engine> start(Scene scene, const ExecutionRequest& request) {
    Notes notes;
    return std::make_unique<Engine>(std::move(scene), request, notes);
}

std::unique_ptr<Engine> EachVariant::start(Scene scene) { return talus::start(std::move(scene), GetParam().request); }

Scene scene_from(const std::string& toml, const std::vector<std::string>& overrides) {
    Notes notes;
    return parse_scene(toml, "test.toml", overrides, notes);
}

Scene empty_cube(double side) {
    Scene scene = scene_from(R"(
world = { min = [0, 0, 0], max = [1, 1, 1], gravity = [0, 0, 0] }
materials.sand = { density = 2500, young = 1e7, poisson = 0.3, restitution = 0.5, friction = 0.5 })");
    scene.world.box.max = {side, side, side};
    return scene;
}

void add_spheres(Scene& scene, std::vector<Sphere> spheres, bool fixed, std::size_t material) {
    scene.particles.push_back({material, fixed, ListedSpheres{std::move(spheres)}, {"test.toml"}});
}

static Scene support_scene(const std::string& name) {
    Notes notes;
    return load_scene(TALUS_TESTS_FOLDER "/support/" + name + ".toml", {}, notes);
}

Scene tumbling_scene() { return support_scene("tumbling"); }
Scene machine_scene() { return support_scene("machine"); }
Scene industrial_scene() { return support_scene("industrial"); }
Scene crusher_scene() { return support_scene("crusher"); }
Scene cell_scene() { return support_scene("cell"); }

Scene wet_scene() { return support_scene("wet"); }
Scene solids_scene() { return support_scene("solids"); }
Scene continua_scene() { return support_scene("continua"); }
Scene mixed_scene() { return support_scene("mixed"); }

std::int64_t last_step(const Engine& engine) { return engine.steps_in(engine.scene().time.end.value_or(0)); }

std::unique_ptr<Engine> finished(std::unique_ptr<Engine> engine) {
    engine->advance_to(last_step(*engine));
    return engine;
}

double mean_of(const std::vector<ProbeRow>& rows, std::size_t column, double from) {
    double sum = 0;
    double count = 0;
    for (const ProbeRow& row : rows) {
        sum += row[0] >= from ? row.at(column) : 0;
        count += row[0] >= from ? 1 : 0;
    }
    return sum / count;
}

std::vector<Sphere> spheres_of(Engine& engine) { return spheres_of(engine.frame()); }

std::string bits_of(const Frame& frame) {
    std::string bits;
    const auto append = [&](const auto& values) {
        bits.append(reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes());
    };
    append(frame.ids);
    append(frame.positions);
    for (const Field& field : frame.fields) append(field.values);
    return bits;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

double uniform(std::mt19937& random, double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
}

std::string refusal_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const BadInput& error) {
        return error.what();
    }
    return "accepted";
}

Folder::Folder() {
    std::string pattern = (std::filesystem::temp_directory_path() / "talus-test-XXXXXX").string();
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("no temporary folder");
    path_ = pattern;
}

Folder::~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Folder::write(const std::string& name, const std::string& contents) const {
    write_file(path_ / name, contents);
    return path_ / name;
}

}  // namespace talus
