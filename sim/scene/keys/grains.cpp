// The sizes and shapes of the grains of fills and feeds.
#include "sim/geometry/shape/form.hpp"
#include "sim/io/tables/sieve_sheet.hpp"
#include "sim/scene/keys/body_forms.hpp"
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

constexpr std::size_t most_sieves = 200;
constexpr std::string_view sieve_form = "[diameter, mass that passes]";

void declare_size_law(Keys& keys, Sizes& sizes) {
    const auto middle_of = [&](Sizes::Law law) {
        return sizes.law == law ? std::optional(sizes.middle) : std::nullopt;
    };
    std::optional<double> mean = middle_of(Sizes::Law::normal);
    std::optional<double> median = middle_of(Sizes::Law::log_normal);
    const bool uniform = !keys.has("mean") && !keys.has("median");
    if (uniform) keys.choose("min");
    if (keys.form({"mean", "m", "The mean of a normal distribution, by number."}, mean, size))
        sizes = {0, 0, Sizes::Law::normal, mean.value_or(0)};
    keys.with({"mean"}, [&] {
        keys.required({"deviation", "m", "Its standard deviation."}, sizes.spread, positive_number);
        keys.check([&](const Section&) {
            sizes.min = sizes.middle - 3 * sizes.spread;
            sizes.max = sizes.middle + 3 * sizes.spread;
        });
    });
    if (keys.form({"median", "m", "The median of a log-normal distribution, by number."}, median, size))
        sizes = {0, 0, Sizes::Law::log_normal, median.value_or(0)};
    keys.with({"median"}, [&] {
        keys.required({"geometric_deviation", "", "Its geometric standard deviation, a factor such as 1.3."},
                      sizes.spread, Number{{1 + 1e-9, 100, "a factor over 1, such as 1.3"}});
        keys.check([&](const Section&) {
            sizes.min = sizes.middle / std::pow(sizes.spread, 3);
            sizes.max = sizes.middle * std::pow(sizes.spread, 3);
        });
    });
    keys.optional(
        {"min", "m", "The least radius. With `max` alone, the distribution is uniform.", "three deviations below"},
        sizes.min, size);
    keys.optional({"max", "m", "The greatest radius.", "three deviations above"}, sizes.max, size);
    keys.check([&](const Section& section) {
        const Value& value = section.whole();
        if (uniform) sizes = {section["min"].number(radius_range), section["max"].number(radius_range)};
        if (sizes.min < least_radius || sizes.max > most_radius)
            value.refuse(
                fmt::format("three deviations take {} from {:g} to {:g} m", value.name(), sizes.min, sizes.max),
                "give min and max, where the law is cut off");
        if (sizes.max < sizes.min) value.refuse(value.name() + " has max below min", "swap them");
    });
}

// In rising order of size.
std::vector<std::array<double, 2>> passing_of(NumberTable table) {
    std::ranges::stable_sort(table.rows, {}, [](const NumberTable::Row& row) { return row.values[0]; });
    std::vector<std::array<double, 2>> sieve;
    for (const auto& [values, origin] : table.rows) {
        if (values[0] < 0 || values[1] < 0) throw BadInput(origin, "a size or a mass is negative", "correct it");
        if (!sieve.empty() && values[0] == sieve.back()[0])
            throw BadInput(origin, fmt::format("the size {:g} m comes twice", values[0]), "give each sieve one row");
        if (!sieve.empty() && values[1] < sieve.back()[1]) {
            throw BadInput(origin, fmt::format("less passes the sieve of {:g} m than a finer one", values[0]),
                           "give the cumulative mass that passes, or name a file's column 'retained'");
        }
        sieve.push_back({values[0], values[1]});
    }
    return sieve;
}

Sizes sieved_sizes(const Value& value, const NumberTable& table, const Scene& scene) {
    if (table.rows.size() > most_sieves)
        value.refuse("there are too many sieves", fmt::format("the limit is {}", most_sieves));
    Sizes sizes = Sizes::of_sieves(passing_of(table));
    if (sizes.sieve.size() < 2)
        value.refuse("no mass lies between two sieves of " + value.name(), fmt::format("give rows of {}", sieve_form));
    if (sizes.min < least_radius || sizes.max > most_radius || 2 * sizes.max > length(scene.world.box.size())) {
        value.refuse(fmt::format("the sieves run from {:g} to {:g} m", 2 * sizes.min, 2 * sizes.max),
                     "give diameters in metres, or name the unit in a file's header, such as 'size (mm)'");
    }
    return sizes;
}

}  // namespace

void declare_grains(Keys& keys, std::optional<ClumpTemplate>& clump, Sizes& sizes) {
    std::optional<NumberTable> spheres = clump ? std::optional(rows_of(*clump)) : std::nullopt;
    std::optional<std::variant<double, Sizes>> radius;
    std::optional<NumberTable> sieve;
    if (sizes.law == Sizes::Law::sieve) {
        NumberTable& table = sieve.emplace();
        for (const auto& [diameter, mass] : sizes.sieve) table.rows.push_back({{diameter, mass}, {}});
    } else if (keys.is_writing()) {
        radius = sizes;
    }
    keys.optional({"radius", "m", "The radius of the spheres, or its distribution."}, radius,
                  Either{size, table(declare_size_law, "distribution"), is_table});
    keys.optional({"sieve", "",
                   "In place of `radius`, a [sieve curve](scenes.md#sizes): rows of a diameter in m and the mass that "
                   "passes it."},
                  sieve, Rows{read_sieve_sheet, {2}, sieve_form});
    keys.optional(
        {"clump", "",
         "Rows of `[x, y, z, radius]`. The grains are then [clumps](bodies.md#clumps) of this shape, at their "
         "own size unless `radius` or `sieve` is given."},
        spheres, clump_rows());
    keys.check([&](const Section& section) {
        if (spheres) clump = clump_from(section["clump"], *spheres, 1, keys.scene());
        if (!radius && !sieve && !clump) section.require("radius", "It is in m. A sieve curve may take its place.");
        if (radius && sieve) section.one_of(Names{"radius", "sieve"});
        if (sieve) {
            sizes = sieved_sizes(section["sieve"], *sieve, keys.scene());
        } else if (radius && radius->index() == 1) {
            sizes = std::get<Sizes>(*radius);
        } else {
            sizes.min = sizes.max =
                clump && !radius ? clump->form->mass.radius() : section["radius"].number(radius_range);
        }
    });
}

Rows clump_rows() { return {read_clump_table, {4}, "[x, y, z, radius]"}; }

NumberTable rows_of(const ClumpTemplate& clump) {
    NumberTable table;
    for (const auto& [centre, radius] : clump.spheres)
        table.rows.push_back({{centre[0], centre[1], centre[2], radius}, {}});
    return table;
}

ClumpTemplate clump_from(const Value& value, const NumberTable& table, double scale, const Scene& scene) {
    if (table.rows.size() > most_spheres_in_template)
        value.refuse(fmt::format("the clump has {} spheres", table.rows.size()),
                     fmt::format("the limit is {}", most_spheres_in_template));
    ClumpTemplate clump;
    for (const auto& [values, origin] : table.rows) {
        const Ball sphere{Vec3{values[0], values[1], values[2]} * scale, values[3] * scale};
        if (!(sphere.radius >= least_radius && sphere.radius <= most_radius))
            throw BadInput(origin, fmt::format("a sphere of the clump has the radius {:g}", sphere.radius),
                           "a radius must be positive (from 1e-8 to 1e6 m)");
        clump.spheres.push_back(sphere);
    }
    const auto is_same = [](const Ball& a, const Ball& b) { return a.centre == b.centre && a.radius == b.radius; };
    for (const BodyGroup& body : recent_bodies(scene)) {
        const auto* earlier = std::get_if<ClumpTemplate>(&body.source);
        if (earlier != nullptr && std::ranges::equal(earlier->spheres, clump.spheres, is_same)) return *earlier;
    }
    clump.form = std::make_shared<const Form>(clump_form(clump.spheres));
    if (clump.form->shape.reach > most_over_thinnest * std::ranges::min(clump.spheres, {}, &Ball::radius).radius)
        value.refuse("the clump is over 10000 times as large as its smallest sphere",
                     "check that its centres and radii have the same unit");
    return clump;
}

}  // namespace talus::codec
