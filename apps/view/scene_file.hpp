#pragma once

#include <filesystem>
#include <optional>

#include <atrium/world.hpp>

#include "editable_scene.hpp"

namespace atrium::view {

/// Returns `wanted` if no such file exists, and otherwise that name with a number before its
/// extension.
[[nodiscard]] std::filesystem::path unused_path(const std::filesystem::path& wanted);

/// A file's path as a new entry should hold it. It is relative, so that saving keeps it relative.
[[nodiscard]] inline std::string path_text(const std::filesystem::path& file)
{
    return std::filesystem::proximate(file).string();
}

/// The file from which the viewer reads a scene, and to which it saves it.
class SceneFile {
public:
    explicit SceneFile(const std::filesystem::path& path) : path_(path) {}

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    /// Where to save by default: path(), or if that is a geometry file, a new scene file beside it.
    [[nodiscard]] std::filesystem::path default_target() const;

    /// A geometry file reads as a scene of one object. Call accept() once it has loaded.
    [[nodiscard]] Value read(const Value& config);
    void accept();
    /// Whether it has been written to since it was last read or saved, and has since stayed the
    /// same from one call to the next.
    [[nodiscard]] bool has_changed();

    /// Replaces `target` atomically, and makes it this object's file. Files in `scratch` that the
    /// scene names are copied beside it. If the old file held comments or changes that the new one
    /// lacks, it is kept as a backup, whose path is returned. `is_older` says that the scene
    /// descends from an earlier load than the file on disk, which then has such changes.
    std::optional<std::filesystem::path> write(const EditableScene& edited,
                                               const std::filesystem::path& target, World& world,
                                               const std::filesystem::path& scratch, bool is_older);

private:
    using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

    [[nodiscard]] Stamp stamp() const;

    std::filesystem::path path_;
    /// As of the last accept() or write().
    std::string text_;
    std::string text_read_;
    Stamp known_;
    Stamp seen_;
};

} // namespace atrium::view
