#pragma once

#include <filesystem>
#include <optional>

#include <atrium/world.hpp>

#include "editable_scene.hpp"

namespace atrium::view {

/// Itself, or with a number before its extension.
[[nodiscard]] std::filesystem::path unused_path(const std::filesystem::path& wanted);

/// As the text of a new entry's path. It is relative, so that a save keeps it so.
[[nodiscard]] inline std::string path_text(const std::filesystem::path& file)
{
    return std::filesystem::proximate(file).string();
}

/// The file that a draft comes from and goes to.
class SceneFile {
public:
    explicit SceneFile(const std::filesystem::path& path) : path_(path) {}

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    /// That, or for a geometry file a scene file beside it which does not exist yet.
    [[nodiscard]] std::filesystem::path default_target() const;

    /// A geometry file reads as a scene of one object. Call accept() once it has loaded.
    [[nodiscard]] Value read(const Value& config);
    void accept();
    /// Whether it has been written to since it was last read or saved, and has since stayed the
    /// same from one call to the next.
    [[nodiscard]] bool has_changed();

    /// Replaces `target` all at once, and goes by that file from now on. Files of the draft's that
    /// lie in `scratch` are copied beside it. Returns where the old file was kept, if it held
    /// comments or changes that the new one lacks, as it does if the draft `is_older`.
    std::optional<std::filesystem::path> write(const Draft& draft,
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
