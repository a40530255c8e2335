// What the tests share: small scenes, the ways to run them, and their results in a handy form.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "sim/engine/engine.hpp"
#include "sim/engine/totals.hpp"
#include "sim/io/checkpoint.hpp"
#include "sim/model/frame_spheres.hpp"
#include "sim/solvers/cloth/solver.hpp"
#include "sim/solvers/mpm/solver.hpp"
#include "sim/solvers/rigid/solver.hpp"

namespace talus {

struct Variant {
    std::string name;
    ExecutionRequest request;
};

inline std::ostream& operator<<(std::ostream& out, const Variant& variant) { return out << variant.name; }

// Hybrid, device and host.
std::vector<Variant> all_modes();
// For long runs. Shorter tests hold the other modes to this one.
std::vector<Variant> host_mode();
// The three modes, with explicit copies, and with the kernels shaped as for a GPU.
std::vector<Variant> all_variants();
// The three modes, of which one has copies and one lane: both forms of list, and both memory strategies.
std::vector<Variant> main_variants();

class EachVariant : public testing::TestWithParam<Variant> {
protected:
    static std::unique_ptr<Engine> start(Scene scene);
};

#define TALUS_RUN_IN(suite, variants) \
    INSTANTIATE_TEST_SUITE_P(In, suite, testing::ValuesIn(variants), testing::PrintToStringParamName())

std::unique_ptr<Engine> start(Scene scene, const ExecutionRequest& request);

Scene scene_from(const std::string& toml, const std::vector<std::string>& overrides = {});

// A cube from the origin with no gravity, and one material, "sand".
Scene empty_cube(double side);
void add_spheres(Scene& scene, std::vector<Sphere> spheres, bool fixed = false, std::size_t material = 0);

// Grains and boulders of two materials that fall, with a fixed sphere, a tank, a slope, and one periodic axis.
Scene tumbling_scene();
// Moving walls of every shape, a servo, a feed, an outlet, probes, and the full law.
Scene machine_scene();
// Bonds, a liquid, plasticity, heat and air.
Scene industrial_scene();
// Breakage, collisions, impact wear, a feed that moves, a record of an outlet, and a grid.
Scene crusher_scene();
// A periodic cell that deforms.
Scene cell_scene();
// Fluids with all that they can meet.
Scene wet_scene();
// Bodies and a cloth with all that they can meet.
Scene solids_scene();
// Every model of continuum with all that it can meet.
Scene continua_scene();
// All five kinds of matter in touch.
Scene mixed_scene();

std::int64_t last_step(const Engine& engine);
// To the end of its scene.
std::unique_ptr<Engine> finished(std::unique_ptr<Engine> engine);

std::vector<Sphere> spheres_of(Engine& engine);

// Of a column of probes.csv, over the rows from that time on.
double mean_of(const std::vector<ProbeRow>& rows, std::size_t column, double from);

// Every bit of a frame's positions and fields.
std::string bits_of(const Frame& frame);

std::string replaced(std::string text, const std::string& from, const std::string& to);

double uniform(std::mt19937& random, double low, double high);

// The message of the BadInput that `action` throws, or "accepted".
std::string refusal_of(const std::function<void()>& action);

// A folder that goes with the test.
class Folder {
public:
    Folder();
    ~Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path write(const std::string& name, const std::string& contents) const;

private:
    std::filesystem::path path_;
};

}  // namespace talus
