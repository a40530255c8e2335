// Fluids, cloths and fine grains meet continua as partners: they read the points that they are near, on a VolumeGrid or
// on loan, and give back forces that act evenly until they give others.
#pragma once

#include <functional>

#include "sim/geometry/shape/triangle_grid.hpp"
#include "sim/world/exchange.hpp"

namespace talus {

struct LentPoint {
    Vec3 position;  // not wrapped round periodic faces
    std::array<float, 3> velocity;
    std::uint32_t id;
    std::uint32_t continuum;
};

struct PointSize {
    double radius;  // half the spacing
    double volume;
    double mass;
};

struct PointLoad {
    std::uint32_t id;
    std::array<float, 3> force;
};
TALUS_RECORD(PointLoad, id, force);

enum class LoadSource : std::uint8_t { fluid, seepage, cloth, grains };
inline constexpr std::array<std::string_view, 4> load_source_names{"fluid", "seepage", "cloth", "grains"};

using BlockChoice = std::function<bool(const Box&)>;

// One that keeps the continua's time.
class PointPartner {
public:
    PointPartner() = default;
    virtual ~PointPartner() = default;
    PointPartner(const PointPartner&) = delete;
    PointPartner& operator=(const PointPartner&) = delete;

    virtual void begin_span() {}
    // Also at the start.
    virtual void end_span() = 0;
    // On spheres and bodies, by id.
    virtual std::span<const OutsideLoad> loads() const { return {}; }
    // A surface that matter does not act through, as it is now. Null if it has none.
    virtual std::shared_ptr<const TriangleGrid> sheet() const { return nullptr; }
    virtual void serialize(const Archive&) {}
};

}  // namespace talus
