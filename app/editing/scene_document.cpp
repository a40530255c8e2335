#include "app/editing/scene_document.hpp"

#include <nlohmann/json.hpp>

#include "app/editing/scene_keys.hpp"
#include "sim/io/files.hpp"

namespace talus {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_undone = 500;

constexpr std::string_view blank_scene = R"(format = 1

[world]
min = [-0.5, -0.5, -0.1]
max = [0.5, 0.5, 1]

[time]
end = 2
probe_every = 0.02
)";

// Through links, since a path with .. in it goes on from where a link leads.
fs::path real_folder_of(const fs::path& file) { return fs::weakly_canonical(fs::absolute(file).parent_path()); }

std::string named_from(const fs::path& scene, const fs::path& other) {
    const fs::path real = real_folder_of(other) / other.filename();
    const fs::path relative = real.lexically_relative(real_folder_of(scene));
    return (relative.empty() || relative.string().starts_with("../../../") ? real : relative).string();
}

TomlFile moved(const std::string& text, const fs::path& from, const fs::path& to) {
    const TomlFile before(text, to.string());
    TomlFile after = before;
    if (real_folder_of(from) == real_folder_of(to)) return after;
    for_each_text(before.root(), "path", [&](const KeyPath& path, const std::string& name) {
        const std::string named = shipped_mesh(name) ? name : named_from(to, from.parent_path() / name);
        if (named != name) after.set(path, toml_text(named));
    });
    return after;
}

}  // namespace

SceneDocument::SceneDocument(std::string text, const fs::path& file)
    : file_(fs::absolute(file)), toml_(text, file_.string()), unmodified_(std::move(text)) {}

SceneDocument SceneDocument::blank() { return {std::string(blank_scene), "untitled.toml"}; }

SceneDocument SceneDocument::open(const std::string& name) {
    const auto shipped = std::ranges::find(shipped_scenes(), name, &EmbeddedFile::name);
    if (std::error_code unseen; shipped == shipped_scenes().end() || fs::is_regular_file(name, unseen)) {
        SceneDocument document(read_file(name, largest_edited_scene), name);
        document.on_disk_ = document.unmodified_;
        return document;
    }
    const TomlFile given(std::string(shipped->text), name);
    TomlFile copy = given;
    for_each_text(given.root(), "path", [&](const KeyPath& path, const std::string& text) {
        const std::string embedded = shipped_prefix + fs::path(text).filename().string();
        if (shipped_mesh(embedded)) copy.set(path, toml_text(embedded));
    });
    return {copy.text(), name + ".toml"};
}

std::string SceneDocument::to_json() const {
    nlohmann::json json{{"file", file_.string()}, {"text", toml_.text()}};
    if (on_disk_) json["on_disk"] = *on_disk_;
    return json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace);
}

SceneDocument SceneDocument::from_json(const std::string& json) {
    const nlohmann::json parsed = nlohmann::json::parse(json);
    SceneDocument document(parsed.at("text"), parsed.at("file").get<std::string>());
    if (parsed.contains("on_disk")) document.on_disk_ = parsed["on_disk"];
    document.unmodified_ = document.on_disk_.value_or("");
    return document;
}

void SceneDocument::edit(const std::function<void(TomlFile&)>& change, bool amends) {
    amends = amends && can_amend_;
    TomlFile changed = amends ? TomlFile(past_.back().text, file_.string()) : toml_;
    can_amend_ = amends;
    change(changed);
    if (changed.text().size() > largest_edited_scene)
        throw BadInput({file_.string()}, "the scene would be over 1 MiB", "put its long tables into CSV files");
    if (changed.text() == toml_.text()) return;
    if (!amends) past_.push_back({toml_.text(), file_});
    if (past_.size() > most_undone) past_.erase(past_.begin());
    toml_ = std::move(changed);
    future_.clear();
    can_amend_ = toml_.text() != past_.back().text;
    if (!can_amend_) past_.pop_back();
}

void SceneDocument::move_between(std::vector<Version>& from, std::vector<Version>& to) {
    if (from.empty()) return;
    TomlFile other = moved(from.back().text, from.back().file, file_);
    to.push_back({toml_.text(), file_});
    toml_ = std::move(other);
    from.pop_back();
    can_amend_ = false;
}

bool SceneDocument::has_changed_on_disk() const {
    return on_disk_ && path_exists(file_) && start_of_file(file_, on_disk_->size() + 1) != *on_disk_;
}

bool SceneDocument::would_overwrite(const fs::path& target) const {
    return on_disk_ && is_same_path(target, file_) ? has_changed_on_disk() : path_exists(target);
}

void SceneDocument::save(const fs::path& target) {
    check_writable(target);
    TomlFile saved = moved(toml_.text(), file_, fs::absolute(target));
    AtomicFile out(target);
    out.stream() << saved.text();
    out.commit(Durability::on_disk);
    file_ = fs::absolute(target);
    toml_ = std::move(saved);
    on_disk_ = unmodified_ = toml_.text();
    can_amend_ = false;
}

void SceneDocument::reload() {
    const std::string text = read_file(file_, largest_edited_scene);
    edit([&](TomlFile& toml) { toml = TomlFile(text, file_.string()); });
    on_disk_ = unmodified_ = text;
}

std::string SceneDocument::path_to(const fs::path& other) const { return named_from(file_, other); }

}  // namespace talus
