#include "sim/io/tables/number_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/limits.hpp"
#include "sim/core/words.hpp"
#include "sim/geometry/robot/robot.hpp"
#include "sim/io/tables/columns.hpp"
#include "sim/io/tables/kind_column.hpp"

namespace talus {
namespace {

// `values_of_row` gives none for a row that is left out.
NumberTable collect_rows(CsvFile& file, const std::function<std::vector<double>()>& values_of_row) {
    NumberTable table;
    while (file.next()) {
        if (table.rows.size() == most_table_rows)
            file.refuse("the table is too long", fmt::format("the limit is {} rows", most_table_rows));
        if (std::vector<double> values = values_of_row(); !values.empty())
            table.rows.push_back({std::move(values), file.origin()});
    }
    return table;
}

NumberTable not_empty(NumberTable table, const CsvFile& file) {
    if (table.rows.empty()) throw BadInput(file.header_origin(), "the table has no rows", "check that it is whole");
    return table;
}

std::vector<double> first_values(ColumnMap& columns, std::size_t count) {
    std::vector<double> values(count);
    for (std::size_t k = 0; k < count; ++k) values[k] = columns.value(k);
    return values;
}

NumberTable read_in_form(const std::filesystem::path& path, const TableForm& form) {
    CsvFile file(path, form.known());
    ColumnMap columns(form, file);
    return not_empty(collect_rows(file, [&] { return first_values(columns, form.columns.size()); }), file);
}

TableForm form_over_time(std::vector<std::size_t> widths, std::string remedy) {
    return {{{"time", Quantity::time, "time t"}}, std::move(widths), std::move(remedy), true};
}

TableForm with_pose(TableForm form) {
    constexpr std::string_view stems = "q quat quaternion orientation rotation rot";
    form.add_position().add({"qw", Quantity::none, stems, WantedColumn::required, 'w'});
    return form.add_vector("q", Quantity::none, stems);
}

// Since a motion may leave axes out, a column that is not understood could be one of them.
void check_no_motion_is_lost(const ColumnMap& columns, const CsvFile& file, const TableForm& form) {
    constexpr std::size_t shift = 1;
    constexpr std::size_t turn = 4;
    const auto count_from = [&](std::size_t first) {
        return std::ranges::count(std::array{columns.has(first), columns.has(first + 1), columns.has(first + 2)}, true);
    };
    if (count_from(shift) + count_from(turn) == 0) columns.refuse_missing("x, y or z");
    std::vector<const Heading*> others;
    for (const std::size_t column : columns.others()) {
        const Heading& heading = file.headings()[column];
        if (!(heading.words.empty() && column == 0) &&
            !heading.mentions({"id", "index", "step", "frame", "no", "row", "sample"}))
            others.push_back(&heading);
    }
    const auto unknown = std::ranges::count(others, Quantity::none, &Heading::quantity);
    for (const Heading* heading : others) {
        const auto is_given = [&](std::size_t first) {
            const char axis = heading->axis();
            return axis == 0 ? count_from(first) == 3 : columns.has(first + static_cast<std::size_t>(axis - 'x'));
        };
        const Quantity quantity = heading->quantity();
        bool harmless = true;
        if (quantity == Quantity::length || quantity == Quantity::speed || quantity == Quantity::acceleration)
            harmless = is_given(shift);
        if (quantity == Quantity::angle || quantity == Quantity::spin) harmless = is_given(turn);
        if (quantity == Quantity::none) harmless = count_from(shift) == 3 && (unknown != 3 || count_from(turn) == 3);
        if (harmless) continue;
        throw BadInput(
            file.header_origin(),
            fmt::format("the column {} {}", in_quotes(heading->text),
                        quantity == Quantity::none ? "is not understood"
                                                   : fmt::format("holds {}, and is no shift or turn along x, y or z",
                                                                 quantity_name(quantity))),
            form.remedy);
    }
}

}  // namespace

NumberTable read_motion_table(const std::filesystem::path& path) {
    TableForm form = form_over_time({4, 7},
                                    "give the columns time, x, y and z for the shift, and rx, ry and rz for any turn, "
                                    "as its axis times its angle");
    form.add_vector(
            "", Quantity::length,
            "- d@ u@ s@ t@ Δ@ delta shift disp displacement pos position offset trans translation stroke travel",
            WantedColumn::optional)
        .add_vector("r", Quantity::angle, "r@ rot rotation turn angle theta phi θ@", WantedColumn::optional);
    CsvFile file(path, form.known());
    ColumnMap columns(form, file);
    check_no_motion_is_lost(columns, file, form);
    const std::size_t width = columns.has(4) || columns.has(5) || columns.has(6) ? 7 : 4;
    return not_empty(collect_rows(file, [&] { return first_values(columns, width); }), file);
}

NumberTable read_gravity_table(const std::filesystem::path& path) {
    return read_in_form(path, form_over_time({4}, "give the columns time, x, y and z, the last three as accelerations")
                                  .add_vector("", Quantity::acceleration, "- g a grav gravity acc accel acceleration"));
}

NumberTable read_mass_rate_table(const std::filesystem::path& path) {
    return read_in_form(path,
                        form_over_time({2}, "give the columns time and mass_rate")
                            .add({"mass_rate", Quantity::mass_flow,
                                  "massrate massflow massflowrate feedrate flowrate throughput | rate flow feed"}));
}

NumberTable read_count_rate_table(const std::filesystem::path& path) {
    return read_in_form(path, form_over_time({2}, "give the columns time and count_rate, the last in spheres a second")
                                  .add({"count_rate", Quantity::none, "countrate | rate"}));
}

NumberTable read_angle_table(const std::filesystem::path& path) {
    return read_in_form(path, form_over_time({2}, "give the columns time and target")
                                  .add({"target", Quantity::angle, "target angle | position"}));
}

NumberTable read_stroke_table(const std::filesystem::path& path) {
    return read_in_form(path, form_over_time({2}, "give the columns time and target")
                                  .add({"target", Quantity::length, "target stroke travel | position"}));
}

NumberTable read_discharge_table(const std::filesystem::path& path) {
    return read_in_form(path, form_over_time({2}, "give the columns time and discharge")
                                  .add({"discharge", Quantity::discharge, "discharge flowrate inflow | q flow rate"}));
}

NumberTable read_pose_table(const std::filesystem::path& path) {
    return read_in_form(path, with_pose({{}, {7}, "give the columns x,y,z,qw,qx,qy,qz"}));
}

NumberTable read_timed_pose_table(const std::filesystem::path& path) {
    return read_in_form(path,
                        with_pose(form_over_time(
                            {8}, "give the columns time,x,y,z,qw,qx,qy,qz, or add speed for a file without times")));
}

NumberTable read_joint_table(const std::filesystem::path& path, const std::vector<JointVariable>& joints) {
    // A heading is a name, perhaps with a unit in brackets.
    const auto unit_after = [](const Heading& heading, const std::string& name) -> std::optional<std::string> {
        const std::string text = lower_case(trimmed(heading.text).substr(heading.text.starts_with('\'') ? 1 : 0));
        if (!text.starts_with(lower_case(name))) return std::nullopt;
        const std::string_view rest = trimmed(std::string_view(text).substr(name.size()));
        if (!rest.empty() && (rest.size() < 2 || (rest[0] != '(' && rest[0] != '['))) return std::nullopt;
        return std::string(rest.empty() ? rest : rest.substr(1, rest.size() - 2));
    };
    CsvFile file(path, [&](std::span<const Heading> headings) {
        return std::ranges::count_if(headings, [&](const Heading& heading) {
            return std::ranges::any_of(
                joints, [&](const JointVariable& joint) { return unit_after(heading, joint.name).has_value(); });
        });
    });
    std::vector<std::pair<std::size_t, double>> columns;  // with their scales
    const auto take = [&](const std::string& name, Quantity quantity) {
        const std::vector<Heading>& all = file.headings();
        auto found = std::ranges::find(all, name, &Heading::text);
        if (found == all.end())
            found = std::ranges::find_if(all,
                                         [&](const Heading& heading) { return unit_after(heading, name).has_value(); });
        if (found == all.end()) return false;
        const std::string unit = unit_after(*found, name).value_or("");
        const std::optional<UnitScale> scale = scale_of(unit, quantity);
        if (!unit.empty() && !scale)
            throw BadInput(
                file.header_origin(),
                fmt::format("the unit of {} is not that of {}", in_quotes(found->text), quantity_name(quantity)),
                fmt::format("use {}", usual_units(quantity)));
        columns.emplace_back(found - all.begin(),
                             unit.empty() ? 1 : scale.value()(quantity == Quantity::angle ? radians_in_degree : 1));
        return true;
    };
    if (!take("time", Quantity::time) && std::ranges::count(joints, "t", &JointVariable::name) == 0)
        take("t", Quantity::time);
    for (const JointVariable& joint : joints) {
        if (!take(joint.name, joint.is_angle ? Quantity::angle : Quantity::length))
            throw BadInput(file.header_origin(), "the path has no column for the joint " + in_quotes(joint.name),
                           "give each joint a column with its name, as talus plan does");
    }
    const auto row = [&] {
        std::vector<double> values;
        values.reserve(columns.size());
        for (const auto& [column, scale] : columns) values.push_back(file.number(column, "a value") * scale);
        return values;
    };
    return not_empty(collect_rows(file, row), file);
}

NumberTable read_point_table(const std::filesystem::path& path) {
    return read_in_form(path, TableForm{{}, {3}, "give the columns x, y and z"}.add_position());
}

NumberTable read_clump_table(const std::filesystem::path& path) {
    TableForm form{{}, {4}, "give the columns x, y, z and radius"};
    form.add_position().add_size();
    for (WantedColumn& column : form.columns) column.sets_unit = true;
    CsvFile file(path, form.known());
    ColumnMap columns(form, file);
    columns.check_has_size(3);
    const auto sphere = [&] {
        return std::vector{columns.value(0), columns.value(1), columns.value(2), columns.radius(3)};
    };
    return not_empty(collect_rows(file, sphere), file);
}

NumberTable read_fluid_table(const std::filesystem::path& path) {
    TableForm form{{}, {3, 6, 7}, "give the columns x, y and z, then optionally vx, vy and vz, and pressure"};
    form.add_position()
        .add_velocity()
        .add({"pressure", Quantity::pressure, "pressure | p press", WantedColumn::optional})
        .add({"radius", Quantity::length, "radius", WantedColumn::spare});
    CsvFile file(path, form.known());
    ColumnMap columns(form, file);
    KindColumn kinds(file, "fluid");
    NumberTable table = collect_rows(file, [&] {
        return kinds.leaves_out_row() ? std::vector<double>() : first_values(columns, form.columns.size());
    });
    if (table.rows.empty()) kinds.check_none_left_out();
    return not_empty(std::move(table), file);
}

NumberTable read_ray_table(const std::filesystem::path& path) {
    TableForm form{{}, {6}, "give the columns x,y,z,dx,dy,dz"};
    form.add_position().add_vector("d", Quantity::length, "d@ dir direction");
    for (WantedColumn& column : std::span(form.columns).last(3)) column.is_direction = true;
    return read_in_form(path, form);
}

NumberTable read_box_table(const std::filesystem::path& path) {
    TableForm form{{}, {6}, "give the columns xmin,ymin,zmin,xmax,ymax,zmax"};
    form.add_vector("", Quantity::length, "min lo low").add_vector("", Quantity::length, "max hi high");
    for (std::size_t k = 0; k < form.columns.size(); ++k) form.columns[k].name += k < 3 ? "min" : "max";
    return read_in_form(path, form);
}

NumberTable read_plain_table(const std::filesystem::path& path) {
    CsvFile file(path, [](std::span<const Heading>) { return 0; });
    const auto row = [&] {
        std::vector<double> values(file.width());
        for (std::size_t k = 0; k < values.size(); ++k) values[k] = file.number(k, "a value");
        return values;
    };
    return not_empty(collect_rows(file, row), file);
}

}  // namespace talus
