// The keys of the selected part, laid out from the table of keys.
#include <fmt/format.h>

#include "app/editing/scene_keys.hpp"
#include "app/viewer/editor/fields.hpp"
#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

// The rest are in the file.
constexpr std::size_t most_entries_shown = 40;

std::string title_of(const ValueType& type) {
    if (type.kind == ValueType::Kind::list && type.title.empty())
        return type.parts[0].kind == ValueType::Kind::list ? "rows" : "list";
    if (!type.choices.empty()) return std::string(type.choices[0]);
    return type.title.empty() ? "number" : type.title == "path" ? "file" : type.title;
}

// A region's key does not say what shape it gives.
std::string name_of_form(std::string_view key) {
    return std::string(key == "min" ? "box" : key == "ends" ? "cylinder" : key == "centre" ? "ball" : key);
}

std::string default_of(const KeyInfo& key) {
    if (key.is_required) return "required";
    std::string words = key.initial.empty() ? Key{"", "", key.by_default}.plain_help() : key.initial;
    std::erase_if(words, [](char letter) { return letter == '`' || letter == '"'; });
    return words;
}

std::string help_of(const KeyInfo& key, const ValueType& type) {
    std::string help = key.plain_help();
    std::erase(help, '`');
    if (std::isfinite(type.range.low)) help += "\nIt must be " + range_in_words(type) + ".";
    if (!key.is_required && !default_of(key).empty()) help += "\nDefault: " + default_of(key);
    return help;
}

class Inspector {
public:
    Inspector(Viewer& viewer, Editor& editor) : viewer_(viewer), editor_(editor), scene_(editor.document.toml()) {}

    void part(const KeyPath& path) {
        const KeyInfo* section = key_in(scene_type(), path[0]);
        const ValueType* type = type_at(scene_.root(), path);
        coloured_text(accent_colour, dotted_name(scene_.root(), path));
        if (section != nullptr) faint_text(section->plain_help());
        error_at(path);
        ImGui::Separator();
        if (type == nullptr || type->kind != ValueType::Kind::table) return;
        if (path.size() > 1 && (path[0] == "materials" || key_in(*type, "name") != nullptr)) name_row(path);
        table(path, *type);
    }

private:
    std::string name_of(const KeyPath& path) const { return dotted_name(scene_.root(), path); }

    void error_at(const KeyPath& path, bool or_within = false) const {
        if (!editor_.blamed || !(or_within ? is_within(*editor_.blamed, path) : *editor_.blamed == path)) return;
        coloured_text(error_colour, without_place(editor_.problem, editor_.document.file()));
        noted("Error " + name_of(path), false);
    }

    // Leaves the cursor where the control goes.
    static void label(std::string_view name, std::string_view unit, const std::string& help, bool is_set) {
        const double column = 0.42 * ImGui::GetWindowWidth();
        ImGui::AlignTextToFramePadding();
        ImGui::BeginGroup();
        ImGui::TextColored(ImColor(is_set ? text_colour : faint_colour), "%s", std::string(name).c_str());
        if (!unit.empty()) ImGui::SameLine();
        if (!unit.empty()) ImGui::TextColored(ImColor(110, 150, 165), "%s", std::string(unit).c_str());
        ImGui::EndGroup();
        if (!help.empty()) tooltip(help);
        if (ImGui::GetItemRectMax().x - ImGui::GetWindowPos().x < column - 0.2 * em()) ImGui::SameLine();
        ImGui::SetCursorPosX(static_cast<float>(column));
    }

    void name_row(const KeyPath& part) {
        const toml::node* name = scene_.find(part / "name");
        const std::string now = part[0] == "materials" ? part[1] : name != nullptr ? name->value_or(std::string()) : "";
        const std::string control = name_of(part / "name");
        label("name", "", "Whatever refers to it follows a new name.", !now.empty());
        draw_text_box(editor_, control, now, "", ImGui::GetContentRegionAvail().x, [&](const std::string& typed) {
            if (typed.empty()) throw BadInput("a name cannot be empty");
            TomlFile trial = scene_;
            rename_part(trial, part, typed);
            edit_scene(viewer_, [&editor = editor_, part, typed](TomlFile& scene) {
                const KeyPath renamed = rename_part(scene, part, typed);
                return editor.selected == part ? renamed : KeyPath{};
            });
        });
        draw_refusals(editor_, control);
        error_at(part / "name");
    }

    // Returns the one that was just chosen.
    static std::optional<std::size_t> menu_of(const std::string& control, const std::string& now,
                                              const std::vector<std::array<std::string, 2>>& choices) {
        std::optional<std::size_t> chosen;
        ImGui::SetNextItemWidth(-1);
        if (!ImGui::BeginCombo(("##" + control).c_str(), now.c_str(), ImGuiComboFlags_HeightLarge)) {
            noted(control, false);
            return chosen;
        }
        for (std::size_t k = 0; k < choices.size(); ++k) {
            const auto& [name, help] = choices[k];
            if (row_of_list("Choice " + name, name, name == now) && name != now) chosen = k;
            if (!help.empty()) tooltip(help);
        }
        ImGui::EndCombo();
        return chosen;
    }

    // With a first value. A file is asked for.
    void with_first_value(const KeyPath& path, const ValueType& type,
                          const std::function<void(TomlFile&, const Site&, const std::string&)>& set) {
        const auto edit = [&viewer = viewer_, &editor = editor_, path, &type,
                           set](const std::optional<std::string>& file) {
            edit_scene(viewer, [&editor, path, &type, set, file](TomlFile& scene) {
                const Site about = editor.site(scene);
                set(scene, about, file ? toml_text(*file) : first_value(scene, about, path, type));
                return KeyPath{};
            });
        };
        alternative_of(type, nullptr).title == "path" ? browse_for_value(viewer_, edit) : edit(std::nullopt);
    }

    void form_row(const KeyPath& path, const ValueType& type, const std::string& form) {
        const std::vector<const KeyInfo*> leading = leading_keys(type);
        std::vector<std::array<std::string, 2>> choices(leading.size());
        std::ranges::transform(leading, choices.begin(), [](const KeyInfo* key) {
            return std::array{name_of_form(key->name), help_of(*key, *key->type)};
        });
        // It alone needs none of its leading keys.
        const bool is_distribution = type.title == "distribution";
        if (is_distribution) choices.push_back({"uniform", "From min to max."});
        label("given by", "", "These keys exclude each other.", true);
        const auto chosen =
            menu_of("Form " + name_of(path), is_distribution && form.empty() ? "uniform" : name_of_form(form), choices);
        if (!chosen) return;
        if (*chosen == leading.size()) return start_value(path, type);
        const std::string_view key = leading[*chosen]->name;
        with_first_value(path / key, *leading[*chosen]->type,
                         [path, key](TomlFile& scene, const Site& about, const std::string& value) {
                             change_form(scene, about, path, key, value);
                         });
    }

    void table(const KeyPath& path, const ValueType& type) {
        const toml::node* node = scene_.find(path);
        if (node != nullptr && !node->is_table()) return remove_button(path);
        const std::string form = node != nullptr ? form_of(type, *node->as_table()) : "";
        const auto is_needed = [&](const KeyInfo& key) {
            return scene_.find(path / key.name) != nullptr || (key.is_required && applies(key, form));
        };
        const std::vector<const KeyInfo*> leading = leading_keys(type);
        for (const KeyInfo& key : type.keys) {
            if (!leading.empty() && &key == leading[0]) form_row(path, type, form);
            if (key.name == "name" && path.size() == 2) continue;
            if (is_needed(key) || applies(key, form)) value(path / key.name, key, *key.type, is_needed(key));
        }
        for (const KeyPath& child : children_of(scene_.root(), path)) {
            if (key_in(type, child.back()) != nullptr) continue;
            label(child.back(), "", "Scenes have no such key.", true);
            remove_button(child);
            error_at(child, true);
        }
    }

    void start_value(const KeyPath& path, const ValueType& type) {
        with_first_value(path, type, [path](TomlFile& scene, const Site&, const std::string& value) {
            set_key(scene, path, value);
        });
    }

    bool small_button(const std::string& verb, const KeyPath& path) const {
        return noted(verb + " " + name_of(path), ImGui::Button((verb + "##" + name_of(path)).c_str()));
    }

    void remove_button(const KeyPath& path) {
        if (small_button("Remove", path)) FieldOfScene{viewer_, editor_, path, scene_type(), "", ""}.set("");
    }

    // A small menu after the label, for a key that can be given in several ways.
    void alternatives_menu(const KeyPath& path, const ValueType& all, const ValueType& now) {
        const std::string control = "Give " + name_of(path);
        if (!ImGui::BeginCombo(("##" + control).c_str(), nullptr, ImGuiComboFlags_NoPreview)) {
            noted(control, false);
            tooltip("Other ways to give it");
            return ImGui::SameLine();
        }
        ImGui::Dummy({static_cast<float>(10 * em()), 0});
        for (const ValueType* each : alternatives_of(all)) {
            const bool is_now = each == &now && scene_.find(path) != nullptr;
            if (row_of_list("Choice " + title_of(*each), title_of(*each), is_now) && !is_now) start_value(path, *each);
        }
        ImGui::EndCombo();
        ImGui::SameLine();
    }

    void field(const KeyPath& path, const ValueType& type, const std::string& initial, const std::string& hint) {
        draw_field({viewer_, editor_, path, type, initial, hint});
        draw_refusals(editor_, name_of(path));
        error_at(path, true);
    }

    void entries(const KeyPath& path, const KeyInfo& key, const ValueType& list) {
        const ValueType& item = list.parts[0];
        const std::vector<KeyPath> children = children_of(scene_.root(), path);
        for (const KeyPath& child : std::span(children).first(std::min(children.size(), most_entries_shown))) {
            if (list.length == 0) value(child, {{child.back(), "", key.help}, {}, false}, item, true);
            if (list.length > 0) field(child, item, "", "");
        }
        if (children.size() > most_entries_shown)
            faint_text(fmt::format("and {} more", children.size() - most_entries_shown));
        if (list.length > 0 || !small_button("Add to", path)) return;
        edit_scene(viewer_, [&editor = editor_, path, &item](TomlFile& scene) {
            scene.append_table(path, first_members(scene, editor.site(scene), path / "0", item));
            return KeyPath{};
        });
    }

    void value(const KeyPath& path, const KeyInfo& key, const ValueType& all, bool is_needed) {
        const toml::node* node = scene_.find(path);
        const ValueType& type = alternative_of(all, node);
        const bool is_field = fits_a_field(type);
        label(key.name, key.unit, help_of(key, type), is_needed);
        // Three numbers need the whole width.
        if (is_field && type.length > 2 && is_needed) {
            ImGui::NewLine();
        }
        if (all.kind == ValueType::Kind::either) alternatives_menu(path, all, type);
        if (is_field) field(path, type, key.initial, default_of(key));
        if (key.name == "orientation") {
            label("as angles", "°", "The same turn, about x, then y, then z.", is_needed);
            draw_angles({viewer_, editor_, path, type, "", ""});
        }
        if (is_field) return;
        if (node == nullptr && small_button("Add", path)) start_value(path, type);
        if (node != nullptr) key.is_required ? ImGui::NewLine() : remove_button(path);
        error_at(path);
        if (node == nullptr) return;
        const glm::dvec2 top = wide(ImGui::GetCursorScreenPos());
        ImGui::Indent();
        type.kind == ValueType::Kind::table ? table(path, type) : entries(path, key, type);
        ImGui::Unindent();
        ImGui::GetWindowDrawList()->AddLine(im(top + 1.0), im({top.x + 1, ImGui::GetCursorScreenPos().y - 0.4 * em()}),
                                            IM_COL32(70, 77, 94, 255));
    }

    Viewer& viewer_;
    Editor& editor_;
    const TomlFile& scene_;
};

}  // namespace

void draw_inspector(Viewer& viewer, Editor& editor) {
    Inspector(viewer, editor).part(editor.selected);
    ImGui::Separator();
    if (viewer.snapshot && viewer.snapshot->particles() > 0 && viewer.snapshot->scene->time.step &&
        editor.problem.empty())
        faint_text(fmt::format("The run starts with {} particles, and has steps of {}.", viewer.snapshot->particles(),
                               with_unit(viewer.snapshot->scene->time.step.value_or(0), "s")));
    for (const std::string& note : viewer.preview->notes())
        faint_text("Note: " + without_place(note, editor.document.file()));
}

}  // namespace talus
