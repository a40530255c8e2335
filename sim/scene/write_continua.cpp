#include "sim/core/words.hpp"
#include "sim/scene/writing.hpp"

namespace talus::writing {
namespace {

void write_model(TomlText& out, const Continuum& continuum) {
    out.key("model", string_of(name_of(continuum_model_names, continuum.model)));
    switch (continuum.model) {
        case ContinuumModel::elastic: return out.key("law", string_of(name_of(elastic_law_names, continuum.law)));
        case ContinuumModel::sand:
            out.key("friction_angle", continuum.friction_angle);
            return out.key("cohesion", continuum.cohesion);
        case ContinuumModel::snow:
            out.key("critical_compression", continuum.critical_compression);
            out.key("critical_stretch", continuum.critical_stretch);
            return out.key("hardening", continuum.hardening);
        case ContinuumModel::fluid: return out.key("viscosity", continuum.viscosity);
        case ContinuumModel::metal:
            out.key("yield_stress", continuum.yield_stress);
            return out.key("hardening_modulus", continuum.hardening_modulus);
    }
}

}  // namespace

void write_continua(TomlText& out, const Scene& scene) {
    if (scene.continua.empty()) return;
    out.table("[mpm]");
    out.key("transfer", string_of(name_of(transfer_names, scene.mpm.transfer)));
    out.key("flip", flip_share(scene.mpm, scene.continua));
    out.key("stepping", string_of(name_of(stepping_names, scene.mpm.stepping)));
    out.key("tolerance", scene.mpm.tolerance);
    out.key("iterations", scene.mpm.iterations);
    for (const Continuum& continuum : scene.continua) {
        out.table("[[continua]]");
        out.name(continuum.name);
        out.key("material", string_of(scene.materials[continuum.material].name));
        write_model(out, continuum);
        const auto* ball = std::get_if<Ball>(&continuum.fill);
        out.key("fill", ball != nullptr
                            ? table_of({{"centre", list_of(ball->centre)}, {"radius", fmt::to_string(ball->radius)}})
                            : region_of(std::get<Region>(continuum.fill)));
        out.key("cell", continuum.cell);
        out.key("velocity", list_of(continuum.velocity));
        out.key("spin", list_of(continuum.spin));
        std::vector<std::string> pinned(continuum.pinned.size());
        std::ranges::transform(continuum.pinned, pinned.begin(), [](const Box& box) { return region_of(box); });
        out.key("pinned", list_of(pinned));
        if (continuum.joins) out.key("joins", string_of(scene.continua[*continuum.joins].name));
    }
}

}  // namespace talus::writing
