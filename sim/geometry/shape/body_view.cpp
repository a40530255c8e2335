#include "sim/geometry/shape/body_view.hpp"

namespace talus {
namespace {

Frame frame_with(const char* kind, bool is_warm, std::span<const FieldId> wanted,
                 std::initializer_list<FieldId> always) {
    Frame frame{kind, 0, 0, {}, {}, {}};
    for (std::size_t index = 0; index < field_kinds.size(); ++index) {
        const FieldId id{index};
        const bool of_whole = id == FieldId::spin || id == FieldId::fixed || id == FieldId::mass;
        const bool has = id == FieldId::velocity || id == FieldId::material || (of_whole && frame.kind == "body") ||
                         (id == FieldId::temperature && is_warm);
        if ((has && std::ranges::count(wanted, id) > 0) || std::ranges::count(always, id) > 0)
            frame.fields.push_back({id, {}});
    }
    return frame;
}

// For the part of a body that is at that arm from its centre.
void add_row(Frame& frame, const BodyView& body, const Vec3& arm, double radius) {
    frame.ids.push_back(body.id);
    for (auto& [id, values] : frame.fields) {
        const Vec3 value = [&, field = id]() -> Vec3 {
            switch (field) {
                case FieldId::velocity: return body.velocity_at(arm);
                case FieldId::spin: return body.spin;
                case FieldId::turn: return body.orientation().turn();
                case FieldId::radius: return {radius};
                case FieldId::material: return {static_cast<double>(body.material)};
                case FieldId::fixed: return {body.mass == 0 ? 1.0 : 0.0};
                case FieldId::asleep: return {body.asleep ? 1.0 : 0.0};
                case FieldId::mass: return {body.mass};
                case FieldId::temperature: return {body.temperature};
                default: return {};
            }
        }();
        for (std::size_t k = 0; k < kind_of(id).components(); ++k) values.push_back(static_cast<float>(value[k]));
    }
}

}  // namespace

void add_as_spheres(Frame& spheres, std::span<const BodyView> bodies) {
    if (bodies.empty()) return;
    for (const BodyView& body : bodies) {
        spheres.positions.push_back(body.pose.shift);
        add_row(spheres, body, {}, body.radius());
    }
    order_by_id(spheres);
}

Frame body_frame(std::span<const BodyView> bodies, std::span<const FieldId> fields, bool is_warm) {
    Frame frame = frame_with("body", is_warm, fields, {FieldId::radius, FieldId::turn, FieldId::asleep});
    for (const BodyView& body : bodies) {
        frame.positions.push_back(body.pose.shift);
        add_row(frame, body, {}, body.radius());
    }
    return frame;
}

Frame surface_frame(std::span<const BodyView> bodies, std::span<const FieldId> fields,
                    std::span<const std::pair<std::uint32_t, Mesh>> ropes) {
    Frame frame = frame_with("surface", false, fields, {});
    frame.corners = 3;
    for (const BodyView& body : bodies) {
        const auto add = [&](const Mesh& mesh, const Pose& pose) {
            const auto first = static_cast<std::uint32_t>(frame.positions.size());
            for (const Vec3& vertex : mesh.vertices) frame.positions.push_back(pose(vertex));
            for (const auto& triangle : mesh.triangles) {
                for (const std::uint32_t corner : triangle) frame.cells.push_back(first + corner);
                add_row(frame, body, {}, 0);
            }
        };
        if (!body.is_particles) add(body.form->surface, body.pose);
        for (; !ropes.empty() && ropes[0].first <= body.id; ropes = ropes.subspan(1)) add(ropes[0].second, {});
    }
    return frame;
}

Frame member_frame(std::span<const BodyView> bodies, std::span<const FieldId> fields, bool is_warm) {
    Frame frame = frame_with("member", is_warm, fields, {FieldId::radius});
    for (const BodyView& body : bodies) {
        for (const Ball& sphere : body.form->spheres) {
            const Vec3 arm = body.pose.rotation(sphere.centre * body.scale);
            frame.positions.push_back(body.pose.shift + arm);
            add_row(frame, body, arm, sphere.radius * body.scale);
        }
    }
    return frame;
}

}  // namespace talus
