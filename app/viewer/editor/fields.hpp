// The inspector's controls for single values. Each shows what the scene has, or else its default, and edits the scene.
#pragma once

#include "app/viewer/editor/editor.hpp"

namespace talus {

struct FieldOfScene {
    Viewer& viewer;
    Editor& editor;
    KeyPath path;
    const ValueType& type;  // not one with alternatives
    std::string initial;    // the default as TOML; may be empty
    std::string hint;       // what stands in it while it is empty

    const TomlFile& scene() const { return editor.document.toml(); }
    const toml::node* node() const { return scene().find(path); }
    std::string name() const { return dotted_name(scene().root(), path); }
    // Empty to remove it.
    void set(const std::string& value) const;
};

// Whether one row of controls holds it.
bool fits_a_field(const ValueType& type);
// It takes the rest of the line, and the lines below for why what was typed is refused.
void draw_field(const FieldOfScene& field);
// Of a quaternion: the turns about x, then y, then z.
void draw_angles(const FieldOfScene& field);
// A line of text, which `take` gets once it has been typed. That may throw BadInput.
void draw_text_box(Editor& editor, const std::string& name, const std::string& value, const std::string& hint,
                   double width, const std::function<void(const std::string&)>& take);
void draw_refusals(const Editor& editor, const std::string& name);

}  // namespace talus
