#pragma once

#include <filesystem>

#include <atrium/function_ref.hpp>
#include <atrium/importers.hpp>

#include "surfaces.hpp"

namespace atrium::importers {

/// The range of `voxel_size`, `tile_size` and `wall_height`, in metres.
inline constexpr Range cell_lengths{1e-4, 1e3};

/// Throws if `options` has a key that the importer does not know, and otherwise reads the file.
[[nodiscard]] Imported import_file(const Importer& importer, const std::filesystem::path& file,
                                   const Value& options);

/// What every importer needs while it reads one file: the `surfaces` rules, and errors and warnings
/// that start with the file's name.
class ImportContext {
public:
    /// `options` must outlive this.
    ImportContext(World& world, const std::filesystem::path& file, const Value& options);

    [[nodiscard]] SurfaceRules& surfaces() { return surfaces_; }

    /// Runs `step` if the file exists, and adds the file's name to any Error that it throws.
    void with_file_name(FunctionRef<void()> step) const;
    /// Runs the last step in the same way, and then warns of the patterns that matched nothing.
    [[nodiscard]] Mesh finish(FunctionRef<Mesh()> step) const;

    void warn(const std::string& text) const;

private:
    World* world_;
    std::filesystem::path file_;
    SurfaceRules surfaces_;
};

} // namespace atrium::importers
