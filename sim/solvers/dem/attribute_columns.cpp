#include "sim/solvers/dem/attribute_columns.hpp"

#include "sim/solvers/dem/sphere_set.hpp"

namespace talus {

AttributeColumns::AttributeColumns(const SphereSet& set, const Scene& scene) : set_(set), scene_(scene) {
    for (const Attribute& attribute : sphere_attributes) {
        if (!attribute.is_used(scene)) continue;
        const std::string name = set.name + " " + std::string(kind_of(attribute.field).name);
        columns_.push_back({attribute, set.executor.buffer<float>(name), set.executor.buffer<float>(name + " spare")});
    }
}

void AttributeColumns::make_room() {
    for (const Column& column : columns_) {
        if (column.values.size() < set_.positions.size()) set_.executor.lengthen(column.values, set_.positions.size());
    }
}

void AttributeColumns::start(std::uint32_t first, double time, const AttributeValues& known) {
    make_room();
    for (const auto& [attribute, values, spare] : columns_) {
        std::vector<AttributeValue> given;
        if (known.contains(attribute.field)) given = known.at(attribute.field);
        std::ranges::sort(given, {}, &AttributeValue::id);
        const auto ids = set_.executor.read(set_.ids);
        const auto motions = set_.executor.read(set_.motions);
        const auto positions = set_.executor.read(set_.positions);
        const auto all = set_.executor.write(values);
        for (std::uint32_t i = first; i < set_.count; ++i) {
            const auto found = std::ranges::lower_bound(given, ids[i], {}, &AttributeValue::id);
            all[i] = found != given.end() && found->id == ids[i]
                         ? found->value
                         : static_cast<float>(attribute.initial(
                               {scene_.materials[motions[i].tag & MATERIAL_BITS], ids[i], positions[i].radius, time}));
        }
    }
}

void AttributeColumns::reorder(const Words& order) {
    for (Column& column : columns_) {
        column.spare.renew(column.values.size());
        set_.executor.launch(set_.place, "reorder " + set_.name, TALUS_KERNEL(gather_attribute), set_.count, order,
                             column.values, column.spare);
        column.values.swap_contents(column.spare);
    }
}

void AttributeColumns::collect(AttributeValues& all) const {
    for (const Column& column : columns_) {
        const auto ids = set_.executor.read(set_.ids);
        const auto motions = set_.executor.read(set_.motions);
        const auto values = set_.executor.read(column.values);
        std::vector<AttributeValue>& listed = all[column.attribute.field];
        for (std::uint32_t i = 0; i < set_.count; ++i) {
            if ((motions[i].tag & GHOST_BIT) == 0) listed.push_back({ids[i], values[i]});
        }
    }
}

const Buffer<float>* AttributeColumns::find(FieldId field) const {
    const auto found = std::ranges::find(columns_, field, [](const Column& column) { return column.attribute.field; });
    return found != columns_.end() ? &found->values : nullptr;
}

float AttributeColumns::value_at(FieldId field, std::uint32_t place) const {
    const Buffer<float>* values = find(field);
    return values != nullptr ? set_.executor.read(*values)[place] : 0;
}

void save_attributes(const AttributeValues& all, const Archive& out) {
    for (const auto& [field, values] : all) out.put(attribute_section(field), values);
}

AttributeValues read_attributes(const Archive& in) {
    AttributeValues all;
    for (const Attribute& attribute : sphere_attributes)
        all[attribute.field] = in.all<AttributeValue>(attribute_section(attribute.field));
    return all;
}

}  // namespace talus
