// The air around the spheres. docs/industrial.md gives its laws.
#pragma once

#include <memory>
#include <optional>

#include "sim/io/flow_field.hpp"

namespace talus {

inline constexpr double room_temperature = 293;

struct Air {
    double density = 1.2;
    double viscosity = 1.8e-5;
    Vec3 velocity{};  // superficial; with a field, beyond its cells
    std::optional<std::filesystem::path> field_file;
    std::string field_name;
    std::shared_ptr<const FlowField> field;
    std::optional<double> temperature;
    double conductivity = 0.026;
    double heat_capacity = 1005;

    double prandtl_number() const { return viscosity * heat_capacity / conductivity; }

    double top_speed() const {
        double most = length(velocity);
        for (std::size_t k = 0; field && k < field->velocities.size(); ++k)
            most = std::max(most, length(vec_at(field->velocities[k].data())));
        return most;
    }
};

}  // namespace talus
