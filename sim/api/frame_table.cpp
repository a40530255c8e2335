#include "sim/api/frame_table.hpp"

#include "scheduler/host_memory.hpp"
#include "sim/core/words.hpp"

namespace talus {
namespace {

template <class To, class From>
Column column_of(std::vector<std::size_t> shape, const From* first) {
    std::size_t count = 1;
    for (const std::size_t side : shape) count *= side;
    std::vector<To> values;
    reserve_in_huge_pages(values, count);
    values.assign(first, first + count);
    return {std::move(shape), std::move(values)};
}

template <class T, std::size_t width>
const T* first_of(const std::vector<std::array<T, width>>& rows) {
    return reinterpret_cast<const T*>(rows.data());
}

}  // namespace

Table table_of(Frame frame) {
    const std::size_t count = frame.ids.size();
    Table table;
    table["id"] = column_of<std::int64_t>({count}, frame.ids.data());
    if (frame.corners == 2) {
        std::vector<Vec3> ends;
        for (const std::uint32_t end : frame.cells) ends.push_back(frame.positions[end]);
        table["position"] = column_of<double>({count, 2, 3}, first_of(ends));
        std::vector<std::int64_t> partners(count, -1);
        for (std::size_t k = 0; k < frame.partners.size(); ++k) {
            if (frame.partners[k] != UINT32_MAX) partners[k] = frame.partners[k];
        }
        table["partner"] = {{count}, std::move(partners)};
    } else if (frame.corners == 8) {
        std::vector<Vec3> centres(count);
        for (std::size_t row = 0; row < count; ++row) centres[row] = frame.centre_of(row);
        table["position"] = {{count, 3}, std::move(centres)};
    } else {
        const std::size_t points = frame.positions.size();
        table["position"] = {{points, 3}, std::move(frame.positions)};
    }
    if (frame.corners == 3) table["triangles"] = column_of<std::int64_t>({count, 3}, frame.cells.data());
    if (frame.kind == "cloth")
        table["triangles"] = column_of<std::int64_t>({frame.triangles.size(), 3}, first_of(frame.triangles));
    for (Field& field : frame.fields) {
        const FieldKind& kind = kind_of(field.id);
        std::vector shape{count};
        if (kind.components() > 1) shape.push_back(kind.components());
        table[std::string(kind.name)] =
            kind.whole ? column_of<std::int64_t>(shape, field.values.data()) : Column{shape, std::move(field.values)};
    }
    return table;
}

std::vector<FieldId> fields_named(const std::vector<std::string>& names) {
    std::vector<FieldId> fields;
    fields.reserve(names.size());
    for (const std::string& name : names) fields.push_back(FieldId{choice_of("fields", name, field_names())});
    return fields;
}

}  // namespace talus
