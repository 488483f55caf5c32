#include "edit_log.hpp"

namespace atrium::cds {
namespace {

/// Whether matter stays the same wherever the triangles stay the same. In an open mesh that is not
/// so, since a front face and the back face that ends its matter may lie any distance apart. Around
/// an inward mesh, matter reaches to the bounds, so those must not change. Open terrain counts as
/// local all the same: what may change far below it is not worth finding a whole valley's rooms
/// again.
bool matter_changes_locally(Role role, const Mesh& before, const Mesh& after)
{
    if (role == Role::terrain && !before.closed() && !after.closed()) {
        return true;
    }
    return before.closed() && after.closed() && before.faces_inward() == after.faces_inward() &&
           (!after.faces_inward() || before.bounds().isApprox(after.bounds(), 0));
}

} // namespace

void EditLog::note_rebuild(const Object& after, const Box& changed) noexcept
try {
    const Traits traits(after);
    Rebuilds& rebuilds = rebuilds_.try_emplace(after.id, Rebuilds{traits}).first->second;
    rebuilds.box.extend(changed);
    rebuilds.traits_held = rebuilds.traits_held && rebuilds.traits == traits;
} catch (const std::bad_alloc&) {
    is_complete_ = false;
}

void EditLog::clear()
{
    rebuilds_.clear();
    is_complete_ = true;
}

const Box* EditLog::local_change(const Object& before, const Object& after) const
{
    const auto found = rebuilds_.find(after.id);
    if (!is_complete_ || found == rebuilds_.end() || before.id != after.id) {
        return nullptr;
    }
    const Rebuilds& rebuilds = found->second;
    const bool only_rebuilt = rebuilds.traits_held && rebuilds.traits == Traits(before) &&
                              rebuilds.traits == Traits(after);
    return only_rebuilt && matter_changes_locally(after.role, before.mesh, after.mesh)
               ? &rebuilds.box
               : nullptr;
}

EditLog::Difference EditLog::difference(const Frame& from, const Frame& to,
                                        const Store& store) const
{
    Difference found;
    std::vector<Box>& boxes = found.boxes;
    to.for_each_change(from, [&](const Object* before, const Object* after) {
        const bool has_both = before != nullptr && after != nullptr;
        if (has_both ? before->mesh.identity() != after->mesh.identity() : before != nullptr) {
            found.drops_a_mesh = true;
        }
        const Box* const local = has_both ? local_change(*before, *after) : nullptr;
        for (const Object* object : {before, after}) {
            if (object == nullptr || !store.depends_on(*object)) {
                continue;
            }
            const Box& box = local != nullptr ? *local : object->bounds;
            if (!box.isEmpty() && (boxes.empty() || !boxes.back().contains(box))) {
                boxes.push_back(box);
            }
        }
    });
    return found;
}

} // namespace atrium::cds
