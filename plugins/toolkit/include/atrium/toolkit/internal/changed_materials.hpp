#pragma once

#include <algorithm>

#include <atrium/material.hpp>

namespace atrium::toolkit {

/// Whether a material of one frame has been redefined in a later frame of the same world. One that
/// has only been added does not count, since nothing in the earlier frame was made of it.
[[nodiscard]] inline bool any_material_redefined(const Frame& earlier, const Frame& later)
{
    if (earlier.resource_version() == later.resource_version()) {
        return false;
    }
    const std::size_t count = std::min(earlier.resource_names(material_resource).size(),
                                       later.resource_names(material_resource).size());
    for (std::size_t id = 0; id < count; ++id) {
        if (&earlier.resource<Material>(id) != &later.resource<Material>(id)) {
            return true;
        }
    }
    return false;
}

/// Whether two frames of one world have the very same materials, none added and none redefined.
[[nodiscard]] inline bool have_same_materials(const Frame& a, const Frame& b)
{
    return a.resource_names(material_resource).size() ==
               b.resource_names(material_resource).size() &&
           !any_material_redefined(a, b);
}

} // namespace atrium::toolkit
