// Times the broad phases on a million moving boxes, and the continuous self-collision of a crumpling sheet, on threads
// and on the device. With the argument "boxes" or "sheet", only that.
#include "tests/bench/proximity.hpp"

namespace talus::collide {
namespace {

void time_boxes(const Engine& engine, const char* where) {
    std::mt19937 random(1);
    std::vector<Box> boxes(1'000'000);
    std::vector<Vec3> ways(boxes.size());
    // Sizes follow a power law over 1:100.
    for (std::size_t k = 0; k < boxes.size(); ++k) {
        const double size = 0.005 * std::pow(std::uniform_real_distribution<double>(1e-6, 1)(random), -1.0 / 3);
        boxes[k].min = point_within(random, 1);
        boxes[k].max = boxes[k].min + Vec3{size, size, size} + point_within(random, size / 2);
        ways[k] = point_within(random, 0.002);
    }
    std::array phases{BroadPhase(engine, BroadMethod::grid), BroadPhase(engine, BroadMethod::sweep),
                      BroadPhase(engine, BroadMethod::tree)};
    Vec3 best{HUGE_VAL, HUGE_VAL, HUGE_VAL};
    std::array<std::size_t, 3> pairs{};
    for (int frame = 0; frame < 4; ++frame) {
        for (std::size_t k = 0; k < boxes.size(); ++k) boxes[k] = {boxes[k].min + ways[k], boxes[k].max + ways[k]};
        for (std::size_t k = 0; k < 3; ++k)
            best[k] = std::min(best[k], seconds_of([&] { pairs[k] = phases[k].overlaps(boxes).size(); }));
        if (pairs[0] != pairs[1] || pairs[0] != pairs[2]) throw std::runtime_error("the broad phases disagree");
    }
    fmt::print("a million boxes, {} pairs | {} | grid {:.0f} ms | sweep {:.0f} ms | tree {:.0f} ms\n", pairs[0], where,
               1e3 * best[0], 1e3 * best[1], 1e3 * best[2]);
}

void time_sheet(const Engine& engine, const char* where, std::uint32_t cells, double time) {
    // Each has one step more than the one before. The last leaves out the cones, which the others may have made idle.
    constexpr std::array names{"no culling",  "representatives", "and cones",
                               "and filters", "and tracking",    "all but cones"};
    const std::array<Culling, names.size()> cullings{{{false, false, false, false},
                                                      {true, false, false, false},
                                                      {true, true, false, false},
                                                      {true, true, true, false},
                                                      {},
                                                      {.cones = false}}};
    constexpr int frames = 6;
    const auto at_frame = [&](int frame) { return crumpled_sheet(cells, time + 0.001 * frame); };
    Mesh mesh = at_frame(0);
    std::vector<DeformingMesh> all;
    for (const Culling& culling : cullings)
        all.emplace_back(engine, mesh, culling).impacts(mesh.vertices, at_frame(1).vertices);
    std::array<double, names.size()> seconds{};
    std::size_t impacts = 0;
    for (int frame = 1; frame <= frames; ++frame) {
        const std::vector<Vec3> from = std::exchange(mesh, at_frame(frame)).vertices;
        std::array<std::vector<Impact>, names.size()> found;
        for (std::size_t k = 0; k < all.size(); ++k)
            seconds[k] += seconds_of([&] { found[k] = all[k].impacts(from, mesh.vertices); });
        if (std::ranges::count(found, found[0]) != std::ssize(found))
            throw std::runtime_error("culling changed the impacts");
        impacts += found[0].size();
    }
    for (std::size_t k = 0; k < all.size(); ++k) {
        fmt::print(
            "{} triangles, {} impacts a frame | {} | {} | {:.1f} ms a frame | {} triangle pairs | {} exact tests\n",
            mesh.triangles.size(), impacts / frames, where, names[k], 1e3 * seconds[k] / frames,
            all[k].effort().triangle_pairs, all[k].effort().exact_tests);
    }
    std::fflush(stdout);
}

}  // namespace
}  // namespace talus::collide

int main(int count, char** words) {
    using namespace talus::collide;
    const std::string_view only = count > 1 ? words[1] : "";
    for (const bool on_device : {false, true}) {
        const Engine engine = on_device ? Engine::on_device() : Engine::on_threads();
        const char* where = on_device ? "device" : "threads";
        if (only != "sheet") time_boxes(engine, where);
        if (only == "boxes") continue;
        time_sheet(engine, where, 158, 0.3);  // in waves, before any fold touches another
        for (const std::uint32_t cells : {158, 212, 274}) time_sheet(engine, where, cells, 0.9);
    }
}
