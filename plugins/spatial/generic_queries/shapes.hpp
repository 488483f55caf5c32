#pragma once

#include <atrium/collision.hpp>
#include <atrium/toolkit/internal/matter.hpp>

// Collision's spheres, capsules and boxes against the world. `near` is scratch space.

namespace atrium::generic {

[[nodiscard]] Hit first_touch(const Traversal& geometry, const Sweep& sweep);

void find_contacts(const Traversal& geometry, const Capsule& capsule, toolkit::MatterFinder& matter,
                   std::vector<const Object*>& near, std::vector<Contact>& found);

void find_overlaps(const Traversal& geometry, const OrientedBox& box, toolkit::MatterFinder& matter,
                   std::vector<const Object*>& near, std::vector<ObjectId>& found);

} // namespace atrium::generic
