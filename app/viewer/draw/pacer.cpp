#include "app/viewer/draw/pacer.hpp"

#include <algorithm>
#include <utility>

namespace talus {

void Pacer::note(std::size_t drawn_level, double seconds) {
    // Effects are worth a slower picture, and finer pixels are not.
    const auto fits = [&](std::size_t level, double margin) {
        const double allowed = level == finest_level ? 1.0 / 60 : 1.0 / 20;
        return seconds * qualities[level].cost / qualities[drawn_level].cost * margin < allowed;
    };
    const bool had_risen = std::exchange(has_just_risen_, false);
    if (!fits(level_, 1)) {
        // A level that fails is tried ever less often, so that the effects do not flicker.
        if (had_risen) patience_ = std::min(2 * patience_, 256);
        while (level_ + 1 < qualities.size() && !fits(level_, 1)) ++level_;
        quick_pictures_ = 0;
        return;
    }
    quick_pictures_ = level_ > finest_level && fits(level_ - 1, 1.3) ? quick_pictures_ + 1 : 0;
    if (quick_pictures_ < patience_) return;
    --level_;
    quick_pictures_ = 0;
    has_just_risen_ = true;
}

}  // namespace talus
