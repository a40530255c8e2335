// Times the build and the refit of a tree over a million triangles, beside Embree's fastest builder, on all cores. Both
// start from vertices in single precision, and reuse their memory.
#include <embree3/rtcore.h>

#include "sim/geometry/collide/mesh_tree.hpp"
#include "tests/bench/proximity.hpp"

namespace talus::collide {
namespace {

class PeerTree {
public:
    PeerTree(const Mesh& mesh, RTCBuildQuality quality) {
        rtcSetSceneFlags(scene_, RTC_SCENE_FLAG_DYNAMIC);
        rtcSetSceneBuildQuality(scene_, RTC_BUILD_QUALITY_LOW);
        rtcSetGeometryBuildQuality(geometry_, quality);
        auto* vertices = static_cast<float*>(
            rtcSetNewGeometryBuffer(geometry_, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, mesh.vertices.size()));
        for (std::size_t k = 0; k < mesh.vertices.size(); ++k) store(mesh.vertices[k], vertices + 3 * k);
        rtcSetSharedGeometryBuffer(geometry_, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh.triangles.data(), 0, 12,
                                   mesh.triangles.size());
        rtcAttachGeometry(scene_, geometry_);
    }

    ~PeerTree() {
        rtcReleaseGeometry(geometry_);
        rtcReleaseScene(scene_);
        rtcReleaseDevice(device_);
    }

    PeerTree(const PeerTree&) = delete;
    PeerTree& operator=(const PeerTree&) = delete;

    void update() {
        rtcUpdateGeometryBuffer(geometry_, RTC_BUFFER_TYPE_VERTEX, 0);
        rtcCommitGeometry(geometry_);
        rtcCommitScene(scene_);
        if (rtcGetDeviceError(device_) != RTC_ERROR_NONE) throw std::runtime_error("Embree failed");
    }

private:
    RTCDevice device_ = rtcNewDevice(nullptr);
    RTCScene scene_ = rtcNewScene(device_);
    RTCGeometry geometry_ = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_TRIANGLE);
};

void compare(const Engine& engine, const Mesh& mesh, const char* name) {
    Executor& executor = engine.executor();
    const Vertices vertices = executor.buffer<kernels::Vertex>("vertices");
    const Faces sorted = executor.buffer<kernels::Face>("sorted faces");
    const Faces faces = faces_on(engine, mesh);
    upload(engine, mesh.vertices, Normaliser(mesh.bounds()), vertices);
    BoxTree tree(executor, engine.place());
    PeerTree built(mesh, RTC_BUILD_QUALITY_LOW);
    PeerTree refitted(mesh, RTC_BUILD_QUALITY_REFIT);
    const auto build = [&] {
        tree.build(vertices, faces, sorted);
        executor.finish();
    };
    const auto refit = [&] {
        tree.refit(vertices, sorted);
        executor.finish();
    };
    const std::vector<double> best =
        best_seconds(15, {build, [&] { built.update(); }, refit, [&] { refitted.update(); }});
    fmt::print(
        "{} triangles {} | {} | build {:.1f} ms, {:.2f} of Embree's {:.1f} | refit {:.1f} ms, {:.2f} of the build; "
        "Embree's {:.1f}\n",
        mesh.triangles.size(), name, engine.place() == Place::device ? "device" : "threads", 1e3 * best[0],
        best[0] / best[1], 1e3 * best[1], 1e3 * best[2], best[2] / best[0], 1e3 * best[3]);
}

}  // namespace
}  // namespace talus::collide

int main() {
    using namespace talus::collide;
    const talus::Mesh mesh = crumpled_sheet(708, 0.5);
    talus::Mesh shuffled = mesh;
    std::ranges::shuffle(shuffled.triangles, std::mt19937(1));
    for (const Engine& engine : {Engine::on_threads(), Engine::on_device()}) {
        compare(engine, mesh, "in rows");
        compare(engine, shuffled, "shuffled");
    }
}
