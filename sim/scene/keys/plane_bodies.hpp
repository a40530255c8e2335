// In a world that repeats within a body's size, the body is plane: a prism across the world, which moves in its plane.
#pragma once

#include <functional>

#include "sim/geometry/shape/form.hpp"
#include "sim/scene/keys/reading.hpp"

namespace talus {

// The axis that is too short for a body of that form to be in three dimensions, if there is one.
std::optional<std::size_t> axis_across(const Form& form, const World& world);

// From the form that it would have in three dimensions. `form_of_mesh` makes that of a stretched mesh. Throws BadInput
// for a body that is no prism across the world.
Form plane_form(const BodyGroup& body, const Form& whole, const World& world, std::size_t across,
                const std::function<Form(Mesh)>& form_of_mesh);

// Throws BadInput if it would start to move out of its plane.
void check_plane_motion(const BodyGroup& body);

}  // namespace talus
