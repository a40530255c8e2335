#include "app/viewer/editor/fields.hpp"

#include <fmt/format.h>
#include <imgui_stdlib.h>

#include <glm/gtc/quaternion.hpp>

#include "app/editing/scene_keys.hpp"
#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"
#include "sim/io/lines.hpp"
#include "sim/scene/keys/toml_text.hpp"

namespace talus {
namespace {

using KeyKind = ValueType::Kind;

bool is_numeric(const ValueType& type) { return type.kind == KeyKind::number || type.kind == KeyKind::whole; }

// As it was typed, where that is TOML.
std::string number_from(const std::string& typed, const ValueType& type) {
    const double number = parse_number(typed).value_or(NAN);
    if (!std::isfinite(number))
        throw BadInput(in_quotes(typed) + " is not a number" +
                       (typed.find(',') != std::string::npos ? "; write decimals with a point" : ""));
    if (number < type.range.low || number > type.range.high)
        throw BadInput(fmt::format("{} is out of range; it must be {}", typed, range_in_words(type)));
    const toml::value<double> value(number);
    try {
        return toml::parse("value = " + typed)["value"].is_number() ? typed : toml_of(value);
    } catch (const toml::parse_error&) {
        return toml_of(value);
    }
}

toml::table holder_of(const std::string& value) {
    try {
        toml::table holder = parse_toml("value = " + value, "value");
        if (holder.size() == 1) return holder;
    } catch (const BadInput&) {
        // The message below needs no file and no line.
    }
    throw BadInput(in_quotes(value) + " is not a value; write a list like [1, 2] or [[0, 1], [2, 3]]");
}

std::string shown_value(const FieldOfScene& field, const KeyPath& path) {
    const toml::node* node = field.scene().find(path);
    const std::string_view written = field.scene().written(path);
    if (node == nullptr) return "";
    return written.empty() || written.find('\n') != std::string_view::npos ? toml_of(*node) : std::string(written);
}

double room_left(double buttons = 0) {
    return ImGui::GetContentRegionAvail().x - buttons * (ImGui::GetFrameHeight() + ImGui::GetStyle().ItemSpacing.x);
}

// The items as TOML, of the scene's list or else of the default.
std::vector<std::string> items_of(const FieldOfScene& field) {
    std::vector<std::string> items;
    for (const KeyPath& item : children_of(field.scene().root(), field.path)) items.push_back(shown_value(field, item));
    if (field.node() != nullptr || field.initial.empty()) return items;
    const toml::table holder = holder_of(field.initial);
    for (const KeyPath& item : children_of(holder, {"value"})) items.push_back(toml_of(*node_at(holder, item)));
    return items;
}

std::string list_of(const std::vector<std::string>& items) { return fmt::format("[{}]", fmt::join(items, ", ")); }

bool is_whole_list(const FieldOfScene& field) {
    return field.node() == nullptr ||
           (field.node()->is_array() && field.node()->as_array()->size() == field.type.length);
}

// In the colour of its handle, along the left of the control just made.
void mark_axis(std::size_t axis) {
    const glm::dvec2 low = wide(ImGui::GetItemRectMin());
    ImGui::GetWindowDrawList()->AddRectFilled(im(low + glm::dvec2(0, 0.25 * em())),
                                              im({low.x + 0.14 * em(), ImGui::GetItemRectMax().y - 0.25 * em()}),
                                              axis_colours.at(axis));
}

void row_of_items(const FieldOfScene& field) {
    const ValueType& item = field.type.parts[0];
    const std::vector<std::string> known = items_of(field);
    const auto count = static_cast<double>(field.type.length);
    const double gap = 0.2 * em();
    const double width = (room_left() - gap * (count - 1)) / count;
    for (std::size_t k = 0; k < field.type.length; ++k) {
        if (k > 0) ImGui::SameLine(0, static_cast<float>(gap));
        const std::string name = fmt::format("{}[{}]", field.name(), k);
        const auto change = [&](const std::string& value) {
            std::vector<std::string> items = known;
            items.resize(field.type.length, item.kind == KeyKind::flag ? "false" : item.range.low > 0 ? "1" : "0");
            items[k] = value;
            // Only this item's text changes, unless the list is new.
            if (field.node() == nullptr) return field.set(list_of(items));
            FieldOfScene{field.viewer, field.editor, field.path / k, item, "", ""}.set(value);
        };
        const std::string now = k < known.size() ? known[k] : "";
        if (item.kind == KeyKind::flag) {
            bool is_on = now == "true";
            if (noted(name, ImGui::Checkbox(("##" + name).c_str(), &is_on))) change(is_on ? "true" : "false");
            continue;
        }
        draw_text_box(
            field.editor, name, field.node() != nullptr ? now : "", now, width,
            [&](const std::string& typed) { typed.empty() ? field.set("") : change(number_from(typed, item)); });
        if (field.type.length == 3) mark_axis(k);
    }
}

// With an entry for the default.
void choice_box(const FieldOfScene& field, const std::vector<std::string>& choices, ImGuiComboFlags flags,
                const std::function<void(const std::string&)>& take) {
    const toml::node* node = field.node();
    const std::string now = node != nullptr ? node->value_or(std::string()) : "";
    ImGui::SetNextItemWidth(-1);
    ImGui::PushStyleColor(ImGuiCol_Text, node != nullptr ? text_colour : faint_colour);
    const char* preview = (flags & ImGuiComboFlags_NoPreview) != 0 ? nullptr
                          : node != nullptr                        ? now.c_str()
                                                                   : field.hint.c_str();
    const bool is_open = ImGui::BeginCombo(("##choices " + field.name()).c_str(), preview, flags);
    ImGui::PopStyleColor();
    if (!is_open) return static_cast<void>(noted("Choose " + field.name(), false));
    ImGui::Dummy({static_cast<float>(10 * em()), 0});
    for (const std::string& choice : choices) {
        if (row_of_list("Choice " + choice, choice, choice == now)) take(choice);
    }
    if (row_of_list("Choice default", "leave it out", false, faint_colour)) field.set("");
    ImGui::EndCombo();
}

void several_choices(const FieldOfScene& field) {
    const std::vector<std::string> items = items_of(field);
    ImGui::SetNextItemWidth(-1);
    if (!ImGui::BeginCombo(("##" + field.name()).c_str(), items.empty() ? "none" : list_of(items).c_str()))
        return static_cast<void>(noted(field.name(), false));
    for (const std::string_view choice : field.type.parts[0].choices) {
        std::vector<std::string> others = items;
        const auto is_it = [&](const std::string& item) {
            return item.size() == choice.size() + 2 && lower_case(item).substr(1).starts_with(choice);
        };
        bool is_on = std::erase_if(others, is_it) > 0;
        if (!checkbox(std::string(choice).c_str(), is_on)) continue;
        if (is_on) others.push_back(toml_text(choice));
        field.set(list_of(others));
    }
    ImGui::EndCombo();
}

void choice_field(const FieldOfScene& field) {
    choice_box(field, {field.type.choices.begin(), field.type.choices.end()}, 0, [&](const std::string& choice) {
        edit_scene(field.viewer, [&editor = field.editor, path = field.path, choice](TomlFile& scene) {
            scene.set(path, toml_text(choice));
            // Other keys may depend on it.
            const KeyPath table = parent_of(path);
            if (scene.find(table)->is_table() && leading_keys(*type_at(scene.root(), table)).empty())
                change_form(scene, editor.site(scene), table, path.back(), toml_text(choice));
            return KeyPath{};
        });
    });
}

void text_field(const FieldOfScene& field) {
    const bool is_name = field.type.title == "name";
    const bool is_path = field.type.title == "path";
    const std::string now = field.node() != nullptr ? field.node()->value_or(toml_of(*field.node())) : "";
    draw_text_box(field.editor, field.name(), now, field.hint, room_left(is_name || is_path ? 1 : 0),
                  [&](const std::string& typed) { field.set(typed.empty() ? "" : toml_text(typed)); });
    if (is_name || is_path) ImGui::SameLine();
    if (is_name)
        choice_box(field, names_in(field.scene().root(), section_named_by(field.path)),
                   ImGuiComboFlags_NoPreview | ImGuiComboFlags_PopupAlignLeft,
                   [&](const std::string& name) { field.set(toml_text(name)); });
    if (is_path && noted("Browse " + field.name(), ImGui::Button(("…##" + field.name()).c_str(), {-1, 0})))
        browse_for_value(field.viewer, [field](const std::string& path) { field.set(toml_text(path)); });
}

}  // namespace

void FieldOfScene::set(const std::string& value) const {
    edit_scene(viewer, [path = path, value](TomlFile& scene) {
        value.empty() ? scene.erase(path) : set_key(scene, path, value);
        return KeyPath{};
    });
}

void draw_text_box(Editor& editor, const std::string& name, const std::string& value, const std::string& hint,
                   double width, const std::function<void(const std::string&)>& take) {
    const auto held = editor.typed.find(name);
    const bool is_refused = held != editor.typed.end() && !held->second.refusal.empty();
    std::string text = held != editor.typed.end() ? held->second.text : value;
    ImGui::SetNextItemWidth(static_cast<float>(width));
    ImGui::PushID(name.c_str());
    ImGui::PushStyleColor(ImGuiCol_Text, is_refused ? error_colour : text_colour);
    if (noted(name, ImGui::InputTextWithHint("", hint.c_str(), &text, ImGuiInputTextFlags_AutoSelectAll)))
        editor.typed[name] = {text};
    ImGui::PopStyleColor();
    ImGui::PopID();
    if (text.empty() && ImGui::CalcTextSize(hint.c_str()).x > width - em()) tooltip(hint);
    if (ImGui::IsItemActive() || held == editor.typed.end() || !held->second.refusal.empty()) return;
    try {
        if (text != value) take(std::string(trimmed(text)));
        editor.typed.erase(held);
    } catch (const BadInput& error) {
        held->second.refusal = error.what();
    }
}

void draw_refusals(const Editor& editor, const std::string& name) {
    for (const auto& [control, typed] : editor.typed) {
        if (typed.refusal.empty() || (control != name && !control.starts_with(name + "["))) continue;
        coloured_text(error_colour, typed.refusal);
        noted("Error " + name, false);
    }
}

void draw_angles(const FieldOfScene& field) {
    const auto [w, v] = orientation_at(field.scene(), field.path);
    const glm::dvec3 degrees = glm::degrees(glm::eulerAngles(glm::dquat(w, v[0], v[1], v[2])));
    const double gap = 0.2 * em();
    const double width = (room_left() - 2 * gap) / 3;
    for (int axis = 0; axis < 3; ++axis) {
        if (axis > 0) ImGui::SameLine(0, static_cast<float>(gap));
        draw_text_box(field.editor, fmt::format("{}[{}]", field.name(), axis_names[static_cast<std::size_t>(axis)]),
                      toml_number(degrees[axis], 1e-4), "", width, [&](const std::string& typed) {
                          glm::dvec3 changed = degrees;
                          changed[axis] = holder_of(number_from(typed, field.type.parts[0]))["value"].value_or(0.0);
                          const glm::dquat turn(glm::radians(changed));
                          field.set(toml_vector(std::array{turn.w, turn.x, turn.y, turn.z}, 1e-9));
                      });
        mark_axis(static_cast<std::size_t>(axis));
    }
}

bool fits_a_field(const ValueType& type) {
    if (type.kind != KeyKind::list) return type.kind != KeyKind::table;
    const ValueType& item = type.parts[0];
    return item.kind != KeyKind::table && (type.length == 0 || is_numeric(item) || item.kind == KeyKind::flag);
}

void draw_field(const FieldOfScene& field) {
    const ValueType& type = field.type;
    if (type.kind == KeyKind::flag) {
        bool is_on = field.node() != nullptr ? field.node()->value_or(false) : field.initial == "true";
        if (noted(field.name(), ImGui::Checkbox(("##" + field.name()).c_str(), &is_on)))
            field.set(is_on ? "true" : "false");
    } else if (type.kind == KeyKind::text) {
        type.choices.empty() ? text_field(field) : choice_field(field);
    } else if (type.length > 0 && is_whole_list(field)) {
        row_of_items(field);
    } else if (type.kind == KeyKind::list && !type.parts[0].choices.empty()) {
        several_choices(field);
    } else {
        draw_text_box(
            field.editor, field.name(), shown_value(field, field.path), field.hint, room_left(),
            [&](const std::string& typed) {
                if (typed.empty()) return field.set("");
                field.set(is_numeric(type) ? number_from(typed, type) : toml_of(*holder_of(typed).get("value")));
            });
    }
}

}  // namespace talus
