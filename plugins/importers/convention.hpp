#pragma once

#include <array>

#include <atrium/fields.hpp>

namespace atrium::importers {

/// The unit of length and the up axis that a mesh file was saved in.
struct Convention {
    /// With whichever of `units` and `up` are given.
    [[nodiscard]] Convention changed_by(Fields& keys) const
    {
        Convention changed = *this;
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

    [[nodiscard]] Eigen::Affine3d to_world() const
    {
        Eigen::Affine3d placement = Eigen::Affine3d::Identity();
        if (has_z_up) {
            placement.linear() << 1, 0, 0, 0, 0, 1, 0, -1, 0;
        }
        return placement.scale(metres);
    }

    double metres = 1;
    bool has_z_up = false;
};

} // namespace atrium::importers
