#include "kernels/solvers/dem/laws/table.h"
#include "sim/scene/scene.hpp"

namespace talus {

std::span<const std::string_view> contact_law_names() {
#define NAME_OF_LAW(name, normal_spring, forces) std::string_view(name),
    static constexpr std::array names{CONTACT_LAWS(NAME_OF_LAW)};
    return names;
}

bool Scene::Contact::is_hertzian() const {
    enum class Spring { hertzian, linear };
#define SPRING_OF_LAW(name, normal_spring, forces) Spring::normal_spring,
    constexpr std::array springs{CONTACT_LAWS(SPRING_OF_LAW)};
    return springs.at(model) == Spring::hertzian;
}

}  // namespace talus
