#pragma once

#include <array>

#include <atrium/importers.hpp>
#include <atrium/world.hpp>

namespace atrium::importers {

/// The unit of length and the up axis that a mesh file was saved in.
struct MeshConvention {
    /// Returns a copy with the `units` and `up` keys applied, where they are given.
    [[nodiscard]] MeshConvention overridden_by(Fields& keys) const
    {
        MeshConvention changed = *this;
        if (const Value* units = keys.optional("units")) {
            constexpr std::array lengths{1.0, 0.01, 0.001, 0.0254, 0.3048};
            changed.metres = units->kind() == Value::Kind::number
                                 ? units->number({1e-9, 1e9})
                                 : lengths.at(units->choice({"m", "cm", "mm", "in", "ft"}));
        }
        if (const Value* up = keys.optional("up")) {
            changed.has_z_up = up->choice({"y", "z"}) == 1;
        }
        return changed;
    }

    /// The transform from the file's space to metres with Y up.
    [[nodiscard]] Eigen::Affine3d to_world() const
    {
        Eigen::Affine3d transform = Eigen::Affine3d::Identity();
        if (has_z_up) {
            transform.linear() << 1, 0, 0, 0, 0, 1, 0, -1, 0;
        }
        return transform.scale(metres);
    }

    /// The length of one of the file's units.
    double metres = 1;
    bool has_z_up = false;
};

/// Makes the importer of the `mesh` key.
[[nodiscard]] Importer mesh_importer(World& world, const MeshConvention& defaults);

} // namespace atrium::importers
