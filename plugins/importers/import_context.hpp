#pragma once

#include <filesystem>

#include <atrium/function_ref.hpp>
#include <atrium/importers.hpp>

#include "surfaces.hpp"

namespace atrium::importers {

/// What `voxel_size`, `tile_size` and `wall_height` may be.
inline constexpr Range cell_lengths{1e-4, 1e3};

/// Checks the options' keys, and reads the file.
[[nodiscard]] Imported import_file(const Importer& importer, const std::filesystem::path& file,
                                   const Value& options);

/// What every importer does about one file: its `surfaces`, and messages that start with its name.
class Reading {
public:
    /// `options` must outlive this.
    Reading(World& world, const std::filesystem::path& file, const Value& options);

    [[nodiscard]] Surfaces& surfaces() { return surfaces_; }

    /// Adds the file's name to any Error from `step`.
    void attempt(FunctionRef<void()> step) const;
    /// Likewise for the last step, after which unused patterns get a warning.
    [[nodiscard]] Mesh finish(FunctionRef<Mesh()> step) const;

    void warn(const std::string& text) const;

private:
    World* world_;
    std::filesystem::path file_;
    Surfaces surfaces_;
};

} // namespace atrium::importers
