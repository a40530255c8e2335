// The attributes of a set of spheres, each in a buffer that is in the set's order.
#pragma once

#include "scheduler/scan.hpp"
#include "sim/core/archive.hpp"
#include "sim/model/fill/saved_grains.hpp"
#include "sim/solvers/dem/attributes.hpp"

namespace talus {

struct SphereSet;

class AttributeColumns {
public:
    struct Column {
        Attribute attribute;
        Buffer<float> values;
        Buffer<float> spare;
    };

    AttributeColumns(const SphereSet& set, const Scene& scene);

    // Sets them for the spheres from `first` on: to the `known` values, or else to those of a sphere that enters then.
    void start(std::uint32_t first, double time, const AttributeValues& known = {});
    // After spheres have been added.
    void make_room();
    // Straight after the set's own reordering.
    void reorder(const Words& order);
    // Adds those of the spheres that this rank owns.
    void collect(AttributeValues& all) const;

    // Null if the scene does not use it.
    const Buffer<float>* find(FieldId field) const;
    // 0 in that case.
    float value_at(FieldId field, std::uint32_t place) const;
    std::span<const Column> columns() const { return columns_; }

private:
    const SphereSet& set_;
    const Scene& scene_;
    std::vector<Column> columns_;
};

void save_attributes(const AttributeValues& all, const Archive& out);
// A checkpoint that lacks an attribute gives none of its values.
AttributeValues read_attributes(const Archive& in);

}  // namespace talus
