// Hooke's law without history: sliding is resisted by the tangential dashpot alone, up to Coulomb's limit.
#pragma once

#include "kernels/solvers/dem/laws/spring_dashpot.h"

KERNELS_BEGIN

FUNCTION TrialForces hooke_without_history(TrialForces trial, ContactState contact) {
    (void)contact;
    trial.stretch = zero_vec();
    return trial;
}

KERNELS_END
