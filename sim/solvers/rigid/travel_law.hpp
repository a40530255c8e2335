// What a joint's motor, spring and stops do together in a pass. Their impulse falls as the speed of its travel rises,
// along a line of five branches: on three the speed is given, and between those the impulse.
#pragma once

#include <optional>

namespace talus {

struct TravelLaw {
    enum class Branch { at_least, slow, driven, fast, at_most };

    double least = -1e30;  // the speeds that its stops allow
    double most = 1e30;
    double wanted = 1e30;  // by the motor; without one, `most`
    double limit = 0;      // of the motor's impulse
    double spring = 0;     // its impulse at no speed
    double damping = 0;

    double spring_at(double speed) const { return spring - damping * speed; }

    std::optional<double> speed_on(Branch branch) const {
        if (branch == Branch::slow || branch == Branch::fast) return std::nullopt;
        return branch == Branch::driven ? wanted : branch == Branch::at_least ? least : most;
    }

    // Where the motor is at its limit.
    double motor_on(Branch branch) const { return branch < Branch::driven ? limit : -limit; }

    // The same branch if the impulse and the speed lie on it, and else the next one towards them.
    Branch next(Branch branch, double impulse, double speed) const {
        using enum Branch;
        const double unsprung = impulse - spring_at(speed_on(branch).value_or(speed));
        const Branch top = limit > 0 ? driven : at_most;
        switch (branch) {
            case at_least: return unsprung >= limit ? branch : wanted > least ? slow : top;
            case slow: return speed < least ? at_least : speed > wanted ? top : branch;
            case driven:
                if (unsprung > limit) return wanted > least ? slow : at_least;
                return unsprung >= -limit ? branch : wanted < most ? fast : at_most;
            case fast: return speed > most ? at_most : speed < wanted ? driven : branch;
            default: return unsprung <= -limit ? branch : limit == 0 ? slow : wanted < most ? fast : driven;
        }
    }
};

}  // namespace talus
