// From the shape that a scene gives a body to the form that it collides with.
#pragma once

#include "sim/scene/keys/reading.hpp"

namespace talus {

// `value` is that of the shape's key. Null in a scene that is read without its files.
std::shared_ptr<const Form> form_of(const BodyGroup& body, const Value& value, const Reading& reading);

// Like bodies mostly follow one another or take turns, so these are searched for one to share a form with.
inline std::span<const BodyGroup> recent_bodies(const Scene& scene) {
    return std::span(scene.bodies).last(std::min<std::size_t>(scene.bodies.size(), 64));
}

}  // namespace talus
