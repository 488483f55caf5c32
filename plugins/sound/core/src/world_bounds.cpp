#include <sound/world_bounds.hpp>

namespace atrium::sound {
namespace {

/// Metres that an outermost object may retreat before the box is measured again. A door that swings
/// or a guard who paces at the edge of the world then costs nothing.
constexpr float max_inset = 16;
/// Measuring looks at no more than this many objects a frame, on average, even if the outermost
/// object is removed in every frame. A larger value shrinks the box of a large world sooner.
constexpr std::size_t objects_per_frame = 1024;

} // namespace

void WorldBounds::note_change(const Object* before, const Object* after)
{
    if (after != nullptr) {
        extend(*after);
    }
    for (int face = 0; face < 6 && before != nullptr; ++face) {
        if (outermost_[face] == before->id) {
            may_shrink_ = may_shrink_ || after == nullptr || after->id != before->id ||
                          inset(*after, face) > max_inset;
        }
    }
}

void WorldBounds::finish(const Frame& frame, const Heeded& heeded)
{
    if (frames_to_wait_ > 0 && frame.object_count() >= objects_per_frame) {
        --frames_to_wait_;
    } else if (may_shrink_) {
        *this = {};
        heeded.for_each_change(frame, nullptr, [&](const Object* /*before*/, const Object* object) {
            extend(*object);
        });
        frames_to_wait_ = frame.object_count() / objects_per_frame;
    }
}

void WorldBounds::extend(const Object& object)
{
    if (box_.contains(object.bounds) || object.bounds.isEmpty()) {
        return;
    }
    for (int face = 0; face < 6; ++face) {
        if (inset(object, face) < 0) {
            outermost_[face] = object.id;
        }
    }
    box_.extend(object.bounds);
}

float WorldBounds::inset(const Object& object, int face) const
{
    const int axis = face % 3;
    return face < 3 ? object.bounds.min()[axis] - box_.min()[axis]
                    : box_.max()[axis] - object.bounds.max()[axis];
}

} // namespace atrium::sound
