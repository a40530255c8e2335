#include "app/viewer/draw/motion_renderer.hpp"

#include <unordered_map>

#include "app/viewer/draw/camera.hpp"
#include "app/viewer/draw/cells.hpp"
#include "app/viewer/draw/matter_renderer.hpp"
#include "app/viewer/draw/palette.hpp"

namespace talus {
namespace {

struct MotionPicture : Prepared {
    std::vector<glm::vec4> ends;
    double cell = 0;

    void add_bar(const Vec3& from, const Vec3& to, const glm::dvec2& half_widths, Colour colour, const Vec3& origin) {
        ends.emplace_back(relative(from, origin), half_widths.x * cell);
        ends.emplace_back(relative(to, origin), half_widths.y * cell);
        colours.push_back(colour);
    }
};

// The mean velocity of a frame's particles in each cell, and the one that carries the cell's mark.
class Flow {
public:
    Flow(const Frame& frame, const Cuts& cuts, double side) : frame_(&frame), side_(side) {
        for (std::uint32_t i = 0; i < frame.ids.size(); ++i) {
            const Vec3& point = frame.positions[i];
            if (!cuts.show(point)) continue;
            Cell& cell = cells_.try_emplace(cell_key(in_cells(point, side)), Cell{i}).first->second;
            cell.sum = cell.sum + frame.vector(FieldId::velocity, i);
            ++cell.count;
            // By its id, so that a mark tends to stay with its particle from frame to frame.
            if (scatter_of(frame.ids[i]) < scatter_of(frame.ids[cell.marked])) cell.marked = i;
        }
    }

    const Frame& frame() const { return *frame_; }

    std::vector<std::uint32_t> marked_rows() const {
        std::vector<std::uint32_t> rows;
        rows.reserve(cells_.size());
        for (const auto& [key, cell] : cells_) rows.push_back(cell.marked);
        std::ranges::sort(rows);
        return rows;
    }

    // Nothing away from the particles.
    std::optional<Vec3> velocity_at(const Vec3& point) const {
        Vec3 sum{};
        double count = 0;
        for_cells_around(in_cells(point, side_), [&](std::uint64_t key, double weight) {
            const auto cell = cells_.find(key);
            if (cell == cells_.end()) return;
            sum = sum + cell->second.sum * weight;
            count += cell->second.count * weight;
        });
        return count > 0 ? std::optional(sum * (1 / count)) : std::nullopt;
    }

private:
    struct Cell {
        std::uint32_t marked = 0;
        Vec3 sum{};
        double count = 0;
    };

    const Frame* frame_;
    double side_;
    std::unordered_map<std::uint64_t, Cell> cells_;
};

void add_mark(const Order& order, const Flow& flow, std::uint32_t row, MotionPicture& picture) {
    const Frame& frame = flow.frame();
    const Vec3& origin = order.subject.origin;
    Vec3 velocity = frame.vector(FieldId::velocity, row);
    const double top = picture.legend.high;
    const double share = std::min(length(velocity) / top, 1.5);
    if (!(share > 0.025)) return;
    const Colour colour = ramp_colour(static_cast<float>(share));
    const Vec3 ahead = unit(velocity);
    // The mark of a boulder or a body starts at its surface, where it can be seen.
    const float* radii = frame.find(FieldId::radius);
    const double radius = radii != nullptr && radii[row] > picture.cell / 2 ? radii[row] : 0;
    if (order.motion == MotionMarks::vectors) {
        const double reach = 2.5 * share * picture.cell;
        const double head = std::min(0.5 * reach, 0.55 * picture.cell);
        const Vec3 tail = frame.positions[row] + ahead * radius;
        const Vec3 neck = tail + ahead * (reach - head);
        const double half_width = 0.4 * head / picture.cell;
        picture.add_bar(tail, neck, glm::dvec2(0.4 * half_width), colour, origin);
        picture.add_bar(neck, tail + ahead * reach, {half_width, 0}, colour, origin);
        return;
    }
    // Back along the flow, for the time in which the top speed crosses four cells.
    constexpr int segments = 10;
    Vec3 at = frame.positions[row] - ahead * radius;
    for (int k = 0; k < segments && length(velocity) > 0; ++k) {
        const Vec3 before = at - unit(velocity) * (4 * picture.cell * std::min(length(velocity) / top, 1.5) / segments);
        picture.add_bar(at, before, glm::dvec2(segments - k, segments - k - 1) * (0.085 / segments), colour, origin);
        at = before;
        if (radius == 0) velocity = flow.velocity_at(at).value_or(velocity);
    }
}

MotionPicture prepare_motion(const Order& order, const Legend& /*last*/) {
    MotionPicture picture;
    if (order.motion == MotionMarks::none) return picture;
    picture.cell = order.subject.size / (order.motion == MotionMarks::vectors ? 45 : 32);
    picture.legend = missing_legend("Velocity");
    for (const Frame& frame : order.subject.snapshot->frames) {
        if (!frame.is_of_matter() || frame.find(FieldId::velocity) == nullptr) continue;
        picture.legend = speed_legend(order.subject);
        const Flow flow(frame, order.cuts, picture.cell);
        for (const std::uint32_t row : flow.marked_rows()) add_mark(order, flow, row, picture);
    }
    return picture;
}

class MotionRenderer final : public MatterRenderer<MotionPicture> {
public:
    MotionRenderer() : MatterRenderer(prepare_motion) {}

    void draw_see_through(Layer layer, const Viewpoint& viewpoint, const Look& look) override {
        if (layer != Layer::marks || ends_.count() == 0) return;
        Program& program = *program_;
        program.use();
        program.set("lift", lift_);
        draw_records(program, "ends", ends_, colours(), 6, viewpoint, look);
    }

private:
    Order order_for(const Subject& subject, const Look& look) const override {
        if (look.motion == MotionMarks::none) return {};
        return {.subject = subject, .cuts = look.cuts(), .motion = look.motion};
    }

    void upload(MotionPicture& picture) override {
        ends_.upload(picture.ends);
        lift_ = static_cast<float>(1.2 * picture.cell);
    }

    LazyProgram program_{"bar.vert", "mark.frag"};
    RecordBuffer ends_{GL_RGBA32F};
    float lift_ = 0;
};

}  // namespace

std::unique_ptr<Renderer> make_motion_renderer() { return std::make_unique<MotionRenderer>(); }

}  // namespace talus
