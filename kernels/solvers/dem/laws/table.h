// The contact laws. Each has its name in a scene, its normal spring, and a function that turns the forces of
// spring_dashpot() into its own.
#pragma once

#include "kernels/solvers/dem/laws/hooke.h"

#define AS_THEY_ARE(trial, contact) trial

#define CONTACT_LAWS(LAW)                       \
    LAW("hertz-mindlin", hertzian, AS_THEY_ARE) \
    LAW("linear", linear, AS_THEY_ARE)          \
    LAW("hooke", linear, hooke_without_history)
