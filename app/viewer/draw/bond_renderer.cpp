// Bonds as rods, coloured by their stress. Like force chains, they are seen through shrunken spheres.
#include "app/viewer/draw/camera.hpp"
#include "app/viewer/draw/matter_renderer.hpp"

namespace talus {
namespace {

struct BondPicture : Prepared {
    std::vector<glm::vec4> ends;
};

BondPicture prepare_bonds(const Order& order, const Legend& last) {
    const Frame& frame = *order.subject.frame;
    BondPicture prepared;
    if (!order.chains) return prepared;
    for (std::size_t k = 0; k < frame.ids.size(); ++k) {
        const Vec3& from = frame.positions[frame.cells[2 * k]];
        const Vec3& to = frame.positions[frame.cells[2 * k + 1]];
        for (const Vec3& end : {from, to})
            prepared.ends.emplace_back(relative(end, order.subject.origin), 0.07 * length(to - from));
    }
    std::vector<float> values(frame.ids.size());
    prepared.legend =
        measure_field(frame, FieldId::stress, "Tensile stress in a bond", last, values).widened(order.subject.beside);
    prepared.colours = colours_of(values, prepared.legend);
    return prepared;
}

class BondRenderer final : public MatterRenderer<BondPicture> {
public:
    BondRenderer() : MatterRenderer(prepare_bonds) {}

    void draw(const Viewpoint& viewpoint, const Look& look) override {
        if (ends_.count() > 0) draw_records(*rods_, "ends", ends_, colours(), 6, viewpoint, look);
    }

    std::optional<RayHit> first_hit(const Frame&, const Ray&, const Look&) const override { return std::nullopt; }

private:
    Order order_for(const Subject& subject, const Look& look) const override { return {subject, {}, look.chains}; }
    void upload(BondPicture& picture) override { ends_.upload(picture.ends); }

    LazyProgram rods_{"bar.vert", "chain.frag"};
    RecordBuffer ends_{GL_RGBA32F};
};

const bool bonds_registered = register_renderer<BondRenderer>("bond");

}  // namespace
}  // namespace talus
