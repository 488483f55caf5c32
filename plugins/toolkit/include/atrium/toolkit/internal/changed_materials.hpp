#pragma once

#include <atrium/material.hpp>

namespace atrium::toolkit {

/// Whether two frames of one world have the very same materials, none added and none redefined.
[[nodiscard]] inline bool have_same_materials(const Frame& a, const Frame& b)
{
    const std::size_t count = a.resource_names(material_resource).size();
    bool same = count == b.resource_names(material_resource).size();
    for (std::size_t id = 0; same && id < count && a.resource_version() != b.resource_version();
         ++id) {
        same = &a.resource<Material>(id) == &b.resource<Material>(id);
    }
    return same;
}

} // namespace atrium::toolkit
