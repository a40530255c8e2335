// Wave makers, [[absorbers]], tailwater levels and hydrographs.
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

void declare_waves(Keys& keys, Waves& waves) {
    keys.required({"height", "m", "From trough to crest. Of a spectrum, the significant height Hm0."}, waves.height,
                  size);
    keys.required({"period", "s", "The period. Of a spectrum, that of its peak."}, waves.period, Number{{1e-6, 1e6}});
    keys.required({"depth", "m", "The depth of still water at the piston."}, waves.depth, size);
    keys.check([&](const Section&) { waves.gravity = length(keys.scene().world.gravity); });
    keys.optional(
        {"gravity", "m/s²", "The gravity that the stroke is worked out for.", "that of the world at the start"},
        waves.gravity, positive_number);
    keys.optional({"spectrum", "", "Regular waves, or the spectrum of irregular ones."}, waves.spectrum,
                  Choice{wave_spectrum_names});
    keys.choose(name_of(wave_spectrum_names, waves.spectrum));
    keys.with({"jonswap"}, [&] {
        keys.optional({"gamma", "", "The peak enhancement factor."}, waves.gamma, Number{{1, 20}});
    });
    keys.with({"jonswap", "pierson-moskowitz"}, [&] {
        keys.optional({"seed", "", "The seed of the random phases."}, waves.seed, Whole{0});
    });
}

void check_waves(const Value& value, const Waves& waves) {
    if (waves.gravity == 0)
        value.refuse("waves need gravity", "give world.gravity, or the wall an amplitude and a frequency");
    if (const double highest = highest_wave(waves); waves.height > highest)
        value.refuse(fmt::format("waves of that period break at a height of {:.3g} m in that depth", highest),
                     "lower them, or lengthen the period");
}

}  // namespace

void declare_paddle(Keys& keys, WallMotion& motion, const Wall& wall) {
    keys.form<Paddle>({"waves", "", "The wall is a piston that [makes these waves](hydraulics.md#waves)."}, motion.kind,
                      Part{&Paddle::waves, table(declare_waves, "waves")});
    keys.with({"waves"}, [&] {
        Paddle& paddle = as<Paddle>(motion.kind);
        keys.check([&](const Section& section) {
            const auto* plane = std::get_if<Plane>(&wall.shape);
            paddle.direction = plane != nullptr ? plane->normal : section["direction"].vector();
            check_waves(section["waves"], paddle.waves);
            paddle.strokes = piston_strokes(paddle.waves);
        });
        keys.optional({"direction", "", "The direction in which the waves run.", "a plane's normal; else required"},
                      paddle.direction, Direction{});
    });
}

void declare_absorber(Keys& keys, Absorber& absorber) {
    keys.required({"region", "", "A box, best at least one wavelength long."}, absorber.region,
                  table(declare_corners, "box"));
    keys.check([&](const Section& section) {
        if (keys.scene().fluids.empty())
            section.whole().refuse("an absorber takes waves out of [[fluids]], and the scene has none", "remove it");
        if (!absorber.region.meets(keys.scene().world.box))
            section["region"].refuse("the absorber is outside the world", "move it");
    });
}

void declare_tailwater(Keys& keys, Outlet& outlet) {
    keys.optional(
        {"level", "m",
         "The z of a [tailwater](hydraulics.md#tailwater) that holds `[[fluids]]` back. The region must be a box.",
         "no back pressure"},
        outlet.level, number);
    keys.check([&](const Section& section) {
        if (!outlet.level) return;
        if (!std::holds_alternative<Box>(outlet.region))
            section["level"].refuse("an outlet with a level must be a box", "give its region min and max");
        if (!(keys.scene().world.gravity[2] < 0) && keys.reading().files == SceneFiles::read)
            section["level"].refuse("a level is a height along z, and gravity does not point down that axis",
                                    "turn the scene so that it does");
    });
}

void declare_discharge(Keys& keys, Inlet& inlet) {
    std::optional<std::variant<double, NumberTable>> discharge;
    if (!inlet.discharge.empty()) discharge = rows_of(inlet.discharge);
    keys.optional({"discharge", "m³/s",
                   "The flow rate, or a [hydrograph](hydraulics.md#hydrographs) of `[time, discharge]`. `velocity` "
                   "then gives only the direction.",
                   "the area times the speed"},
                  discharge, Either{positive_number, Rows{read_discharge_table, {2}, "[time, discharge]"}, is_rows});
    keys.check([&](const Section& section) {
        if (!discharge) return;
        const auto* rows = std::get_if<NumberTable>(&*discharge);
        inlet.discharge = rows != nullptr ? rate_table_of(section["discharge"], *rows)
                                          : RateTable({0}, {std::get<double>(*discharge)});
    });
}

}  // namespace talus::codec
