// A state as binary PLY, with its fields on the points or the triangles, or as the triangles alone in OBJ.
#include <fmt/format.h>

#include <ostream>

#include "sim/engine/recording/state_writers.hpp"

namespace talus {
namespace {

// The values of the property `kind`, which points of several kinds have.
constexpr std::array<std::string_view, 5> point_kinds{"grain", "body", "cloth", "continuum", "fluid"};

template <class T>
void put_record(std::ostream& out, const T& value) {
    out.write(reinterpret_cast<const char*>(&value), sizeof value);
}

void declare_ply_fields(std::ostream& out, const Frame& head) {
    out << "property uint id\n";
    if (head.kind.empty()) out << "property uchar kind\n";
    for (const Field& field : head.fields) {
        for (std::size_t k = 0; k < kind_of(field.id).components(); ++k)
            out << "property float " << kind_of(field.id).columns.at(k) << '\n';
    }
}

void put_ply_fields(std::ostream& out, const Frame& head, const Frame& frame, std::size_t row) {
    put_record(out, frame.ids[row]);
    if (head.kind.empty())
        put_record(out, static_cast<std::uint8_t>(std::ranges::find(point_kinds, frame.kind) - point_kinds.begin()));
    for (const Field& field : frame.fields) {
        const std::size_t components = kind_of(field.id).components();
        for (std::size_t k = 0; k < components; ++k) put_record(out, field.values[row * components + k]);
    }
}

std::size_t triangles_in(const Frame& frame) { return frame.corners == 3 ? frame.ids.size() : frame.triangles.size(); }

std::array<std::uint32_t, 3> triangle_in(const Frame& frame, std::size_t k) {
    return frame.corners == 3 ? std::array{frame.cells[3 * k], frame.cells[3 * k + 1], frame.cells[3 * k + 2]}
                              : frame.triangles[k];
}

}  // namespace

void write_state_ply(std::ostream& out, const StateRows& rows) {
    const Frame& head = rows.head;
    const bool of_points = head.corners == 1;
    std::size_t vertices = of_points ? 0 : head.positions.size();
    if (of_points)
        rows.for_each_part([&](const Frame&, std::size_t first, std::size_t end) { vertices += end - first; });
    out << fmt::format("ply\nformat binary_little_endian 1.0\ncomment {}, in SI units, at {} s\n", written_by_talus,
                       head.time);
    if (head.kind.empty()) out << fmt::format("comment kind counts from 0: {}\n", fmt::join(point_kinds, ", "));
    out << "element vertex " << vertices << "\nproperty double x\nproperty double y\nproperty double z\n";
    if (of_points) declare_ply_fields(out, head);
    if (!of_points || triangles_in(head) > 0)
        out << "element face " << triangles_in(head) << "\nproperty list uchar uint vertex_indices\n";
    if (!of_points) declare_ply_fields(out, head);
    out << "end_header\n";

    if (of_points) {
        for_each_state_row(rows, [&](const Frame& frame, std::size_t row) {
            put_record(out, frame.positions[row]);
            put_ply_fields(out, head, frame, row);
        });
    } else {
        for (const Vec3& position : head.positions) put_record(out, position);
    }
    for (std::size_t k = 0; k < triangles_in(head); ++k) {
        put_record(out, std::uint8_t{3});
        put_record(out, triangle_in(head, k));
        if (!of_points) put_ply_fields(out, head, head, k);
    }
}

// Each wall and each body is an object.
void write_state_obj(std::ostream& out, const StateRows& rows) {
    const Frame& frame = rows.head;
    out << fmt::format("# {}, in metres with z up, at {} s\n", written_by_talus, frame.time);
    for (const Vec3& position : frame.positions) out << fmt::format("v {}\n", fmt::join(position, " "));
    const float* walls = frame.find(FieldId::wall);
    const auto owner = [&](std::size_t k) -> double {
        if (walls != nullptr) return walls[k];
        return frame.corners == 3 ? frame.ids[k] : 0;
    };
    for (std::size_t k = 0; k < triangles_in(frame); ++k) {
        if (k == 0 || owner(k) != owner(k - 1))
            out << fmt::format("o {}_{}\n", walls != nullptr ? "wall" : "solid", owner(k));
        const auto [a, b, c] = triangle_in(frame, k);
        out << fmt::format("f {} {} {}\n", a + 1, b + 1, c + 1);
    }
}

}  // namespace talus
