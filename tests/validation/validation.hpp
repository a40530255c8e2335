// Runs the scenes of tests/validation/scenes, or else shipped ones. Each check prints a line for docs/validation.md.
#pragma once

#include <fmt/core.h>

#include "sim/scene/read_scene.hpp"
#include "tests/support/scenes.hpp"

namespace talus {

class ValidationTest : public EachVariant {
protected:
    static Scene scene_of(const std::string& name, const std::vector<std::string>& overrides = {}) {
        Notes notes;
        const std::string own = TALUS_TESTS_FOLDER "/validation/scenes/" + name + ".toml";
        return load_scene(std::filesystem::exists(own) ? own : name, overrides, notes);
    }

    // The tests run side by side, and the bits do not depend on the threads.
    static std::unique_ptr<Engine> load(const std::string& name, const std::vector<std::string>& overrides = {}) {
        ExecutionRequest request = GetParam().request;
        request.threads = 1;
        return talus::start(scene_of(name, overrides), request);
    }

    static void check(const std::string& what, double found, double right, double tolerance) {
        fmt::print("measured | {} | {} | {:.5g} | {:.5g} | {:+.2f}%\n", GetParam().name, what, found, right,
                   100 * (found / right - 1));
        EXPECT_NEAR(found, right, tolerance * std::abs(right)) << what;
    }
};

}  // namespace talus
