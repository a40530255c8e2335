// The error of a run whose state has stopped being physical.
#pragma once

#include <stdexcept>

namespace talus {

// The message gives the step, the particle and the likely cause.
struct BlowUp : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace talus
