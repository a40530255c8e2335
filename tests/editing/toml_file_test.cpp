#include "app/editing/toml_file.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>
#include <regex>

#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

// Every way that TOML has to write a table, and text that looks like its syntax.
constexpr std::string_view awkward_toml = R"(# opening
top = 1   # about top
world = { min = [0, 0, 0], inner.deep = "a,}#b", empty = {} }
dotted . "a.b" = 'c:\d'
dotted.c.d = 1979-05-27 07:32:00   # a date with a space
poem = """
# no comment
[no.header] \""" ""\
"""""
inline = [
    # before the first
    { name = "é", at = [1, 2] },   # first
    { name = 'two' }   # second
]

# about the output
[output.grid]
cell = 0.1

[[walls]]
name = "a"
[walls.plane]
point = [0, 0, 0]
[[walls.motion]]
rpm = 3

[materials."rock %s"]
density = 2

[[ walls ]]   # the second
name = "b")";

TomlFile awkward_file() { return {std::string(awkward_toml), "awkward.toml"}; }

std::vector<KeyPath> all_paths_in(const toml::node& root, const KeyPath& path = {}) {
    std::vector<KeyPath> paths{path};
    for (const KeyPath& child : children_of(root, path))
        std::ranges::copy(all_paths_in(root, child), std::back_inserter(paths));
    return paths;
}

// By their paths. A table that has become empty may go or stay.
std::map<KeyPath, std::string> leaves_in(const toml::node& root) {
    std::map<KeyPath, std::string> leaves;
    for (const KeyPath& path : all_paths_in(root)) {
        if (node_at(root, path)->is_value()) leaves[path] = toml_of(*node_at(root, path));
    }
    return leaves;
}

// The same edit in the text, and in toml++'s own tables.
void edit_at_random(TomlFile& file, toml::table& oracle, std::mt19937& random) {
    const std::vector<KeyPath> paths = all_paths_in(file.root());
    const KeyPath& path = paths[random() % paths.size()];
    auto& node = *const_cast<toml::node*>(node_at(oracle, path));
    auto* parent = path.empty() ? nullptr : const_cast<toml::node*>(node_at(oracle, parent_of(path)));
    const std::string key = fmt::format("key {}", random() % 1000000);
    const auto number = static_cast<std::int64_t>(random() % 1000);
    const unsigned choice = random() % 4;
    if (choice == 0 && parent != nullptr) {
        file.erase(path);
        if (parent->is_table()) parent->as_table()->erase(path.back());
        if (parent->is_array()) parent->as_array()->erase(parent->as_array()->begin() + std::stoi(path.back()));
    } else if (node.is_table() && choice == 1) {
        file.set(path / key / "x", std::to_string(number));
        node.as_table()->insert(key, toml::table{{"x", number}});
    } else if (node.is_table() && choice == 2) {
        file.add_table(path / key, {{"x", std::to_string(number)}});
        node.as_table()->insert(key, toml::table{{"x", number}});
    } else if (node.is_table()) {
        file.set(path / key, std::to_string(number));
        node.as_table()->insert(key, number);
    } else if (node.is_array()) {
        file.append_table(path, {{"x", std::to_string(number)}});
        node.as_array()->push_back(toml::table{{"x", number}});
    } else if (parent != nullptr) {
        file.set(path, std::to_string(number));
        if (parent->is_table()) parent->as_table()->insert_or_assign(path.back(), number);
        if (parent->is_array())
            parent->as_array()->replace(parent->as_array()->begin() + std::stoi(path.back()), number);
    }
}

TEST(EditedToml, HasTheValuesOfTheSameEditsInATable) {
    std::vector<std::string> texts(20, std::string(awkward_toml));
    texts.insert(texts.end(), 10, "\xef\xbb\xbf" + std::regex_replace(texts[0], std::regex("\n"), "\r\n"));
    for (const EmbeddedFile& scene : shipped_scenes()) texts.emplace_back(scene.text);
    for (unsigned seed = 0; seed < texts.size(); ++seed) {
        std::mt19937 random(seed);
        TomlFile file(texts[seed], "random.toml");
        for (int edit = 0; edit < 20; ++edit) {
            const std::string before = file.text();
            toml::table oracle = file.root();
            ASSERT_NO_THROW(edit_at_random(file, oracle, random)) << before;
            ASSERT_EQ(leaves_in(file.root()), leaves_in(oracle)) << before << "\nbecame\n" << file.text();
        }
        if (texts[seed].find('\r') == std::string::npos) continue;
        EXPECT_EQ(std::ranges::count(file.text(), '\r'), std::ranges::count(file.text(), '\n'));
        EXPECT_THAT(file.text(), testing::StartsWith("\xef\xbb\xbf"));
    }
}

std::string awkward_with(std::string_view old_text, std::string_view new_text) {
    std::string text(awkward_toml);
    return text.replace(text.find(old_text), old_text.size(), new_text);
}

TEST(EditedToml, ChangesNoTextButThatOfTheEdit) {
    const auto after = [](const std::function<void(TomlFile&)>& edit) {
        TomlFile file = awkward_file();
        edit(file);
        return file.text();
    };
    EXPECT_EQ(after([](TomlFile& file) { file.set({"top"}, "2.5"); }), awkward_with("top = 1", "top = 2.5"));
    EXPECT_EQ(after([](TomlFile& file) { file.set({"inline", "0", "at", "1"}, "7"); }), awkward_with("1, 2]", "1, 7]"));
    EXPECT_EQ(after([](TomlFile& file) { file.set({"world", "max"}, "3"); }), awkward_with("{} }", "{}, max = 3 }"));
    EXPECT_EQ(after([](TomlFile& file) {
                  file.set({"walls", "0", "until"}, "1");
              }),
              awkward_with("\"a\"\n", "\"a\"\nuntil = 1\n"));
    EXPECT_EQ(after([](TomlFile& file) { file.append_table({"inline"}, {}); }),
              awkward_with(" }   # second\n", " },   # second\n    {},\n"));
    EXPECT_EQ(after([](TomlFile& file) { file.erase({"output"}); }),
              awkward_with("\n# about the output\n[output.grid]\ncell = 0.1\n", ""));
    EXPECT_EQ(after([](TomlFile& file) { file.erase({"top"}); }), awkward_with("top = 1   # about top\n", ""));
    EXPECT_EQ(after([](TomlFile& file) {
                  file.add_table({"materials", "ice"}, {{"density", "917"}});
              }),
              awkward_with("density = 2\n", "density = 2\n\n[materials.ice]\ndensity = 917\n"));
    EXPECT_EQ(after([](TomlFile& file) {
                  file.rename({"materials", "rock %s"}, "stone");
              }),
              awkward_with("\"rock %s\"", "stone"));
}

TEST(EditedToml, UsersTextStaysText) {
    const std::string hostile = "a\"\n[[walls]]\n# \\ ''' \t é";
    TomlFile file = awkward_file();
    file.add_table({"materials", hostile}, {{"name", toml_text(hostile)}});
    EXPECT_EQ(file.find({"materials", hostile, "name"})->value_or(std::string()), hostile);
    EXPECT_EQ(file.find({"walls"})->as_array()->size(), 2U);
}

}  // namespace
}  // namespace talus
