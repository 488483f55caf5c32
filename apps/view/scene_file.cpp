#include "scene_file.hpp"

#include <fstream>
#include <sstream>

#include <atrium/importers.hpp>
#include <commands/output_file.hpp>
#include <scene/extension.hpp>
#include <scene/scene_world.hpp>

#include "scene_text.hpp"

namespace atrium::view {
namespace {

namespace fs = std::filesystem;

std::string content_of(const fs::path& file)
{
    return (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
}

/// Rewrites the paths in entries, so that they lead to the same files from another folder.
struct Relocation {
    [[nodiscard]] Value of(const Value& entry) const
    {
        Value changes = Value::map();
        for (const std::string& key : keys) {
            // A hull may have a list of points in place of a path.
            if (const Value* file = entry.find(key);
                file != nullptr && !file->is_null() && file->kind() != Value::Kind::list) {
                changes.set(key, path_to(*file));
            }
        }
        return with(entry, changes);
    }

    [[nodiscard]] Value path_to(const Value& given) const
    {
        const fs::path file = fs::weakly_canonical(fs::absolute(given.path()));
        if (file.parent_path() == scratch) {
            fs::copy_file(file, folder / file.filename(), fs::copy_options::skip_existing);
            return file.filename().string();
        }
        // One that is absolute, or was written for this folder, stays as it was spelt.
        const std::string whole = fs::absolute(given.path()).string();
        const fs::path base = whole.substr(0, whole.size() - given.text().size());
        if (std::error_code ignored; base.empty() || fs::equivalent(base, folder, ignored)) {
            return given;
        }
        return file.lexically_relative(folder).string();
    }

    fs::path folder;
    fs::path scratch;
    std::vector<std::string> keys{"sound", "map", "bake", "hull"};
};

} // namespace

fs::path unused_path(const fs::path& wanted)
{
    fs::path path = wanted;
    for (int number = 2; fs::exists(fs::symlink_status(path)); ++number) {
        path.replace_filename(wanted.stem().string() + '-' + std::to_string(number) +
                              wanted.extension().string());
    }
    return path;
}

fs::path SceneFile::default_target() const
{
    return scene::is_scene_file(path_) ? path_
                                       : unused_path(fs::path(path_).replace_extension(".yaml"));
}

Value SceneFile::read(const Value& config)
{
    known_ = seen_ = stamp();
    if (scene::is_scene_file(path_)) {
        Value document = Value::load(path_);
        text_read_ = content_of(path_);
        return document;
    }
    World world(config);
    const Value object =
        Value::map({{"name", path_.stem().string()},
                    {world.service<Importers>().for_file(path_).key, path_text(path_)}});
    return Value::map({{"version", 1}, {"objects", Value::list({object})}});
}

void SceneFile::accept()
{
    text_ = text_read_;
}

bool SceneFile::has_changed()
{
    const Stamp now = stamp();
    return std::exchange(seen_, now) == now && now != known_ && now != Stamp();
}

std::optional<fs::path> SceneFile::write(const EditableScene& edited, const fs::path& target,
                                         World& world, const fs::path& scratch, bool is_older)
{
    if (!scene::is_scene_file(target)) {
        throw Error("a scene's name must end in .yaml, .yml or .json");
    }
    if (fs::exists(target) &&
        (fs::status(target).permissions() & fs::perms::owner_write) == fs::perms::none) {
        throw Error(target.string() + " is read-only; `save FILE` in the console writes another");
    }
    cli::OutputFile output(target);
    Relocation relocation{fs::canonical(fs::absolute(target).parent_path()), scratch};
    for (const Importer& importer : world.service<Importers>().all()) {
        relocation.keys.push_back(importer.key);
    }
    EditableScene moved = edited;
    for (Entries* entries : {&moved.objects, &moved.sources, &moved.fields, &moved.timeline}) {
        for (Entry& entry : *entries) {
            entry = entry_of(relocation.of(*entry));
        }
    }
    moved.rest = entry_of(relocation.of(*moved.rest));
    const std::string text = scene::extension_of(target) == ".json"
                                 ? scene_json(moved.document())
                                 : rewrite_yaml(text_, moved.document());

    std::optional<fs::path> backup;
    if (fs::is_regular_file(target) &&
        (is_older || content_of(target) != text_ || !keeps_comments(text_, text))) {
        backup = unused_path(fs::path(target) += ".bak");
        fs::copy_file(target, *backup);
    }
    output.commit(text);
    path_ = target;
    text_ = text;
    known_ = seen_ = stamp();
    return backup;
}

SceneFile::Stamp SceneFile::stamp() const
{
    std::error_code problem;
    const Stamp found{fs::last_write_time(path_, problem), fs::file_size(path_, problem)};
    return problem ? Stamp() : found;
}

} // namespace atrium::view
