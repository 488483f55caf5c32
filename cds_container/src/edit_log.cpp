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

EditLog::Entry& EditLog::entry(ObjectId id) noexcept
try {
    if (id.slot >= latest_entry_.size()) {
        latest_entry_.resize(id.slot + 1);
    }
    std::uint32_t& index = latest_entry_[id.slot];
    if (index >= entries_.size() || entries_[index].id != id) {
        index = static_cast<std::uint32_t>(entries_.size());
        entries_.emplace_back().id = id;
    }
    return entries_[index];
} catch (const std::bad_alloc&) {
    return overflow_.emplace(Entry{});
}

void EditLog::note(ObjectId id)
{
    entry(id).only_rebuilt = false;
}

void EditLog::note_rebuild(ObjectId id, const Box& changed)
{
    entry(id).rebuilt.extend(changed);
}

void EditLog::clear(std::size_t object_count)
{
    most_entries_.note(entries_.size());
    if (most_entries_.should_trim(object_count)) {
        entries_ = std::vector<Entry>();
        latest_entry_ = std::vector<std::uint32_t>();
    }
    entries_.clear();
    overflow_.reset();
    triangles_ = 0;
}

std::vector<Box> EditLog::changed_boxes(const Frame& from, const Frame& to,
                                        const Store& store) const
{
    std::vector<Box> boxes;
    if (overflow_) {
        to.for_each_change(from, [&](const Object* before, const Object* after) {
            for (const Object* object : {before, after}) {
                if (object != nullptr && !object->bounds.isEmpty() && store.depends_on(*object)) {
                    boxes.push_back(object->bounds);
                }
            }
        });
        return boxes;
    }
    for (const Entry& edited : entries_) {
        const Object* before = from.find(edited.id);
        const Object* after = to.find(edited.id);
        const bool local = edited.only_rebuilt && before != nullptr && after != nullptr &&
                           matter_changes_locally(after->role, before->mesh, after->mesh);
        for (const Object* object : {before, after}) {
            if (object == nullptr || !store.depends_on(*object)) {
                continue;
            }
            const Box& box = local ? edited.rebuilt : object->bounds;
            if (!box.isEmpty() && (boxes.empty() || !boxes.back().contains(box))) {
                boxes.push_back(box);
            }
        }
    }
    return boxes;
}

} // namespace atrium::cds
