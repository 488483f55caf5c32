#include "foliage_count.hpp"

#include <algorithm>

#include <atrium/detail/platform.hpp>

namespace atrium::sound::geometry {
namespace {

bool has_foliage(const Heeded& heeded, const Object& object, const MeshPart& part)
{
    const bool by_default = heeded.is_foliage(object.material);
    if (part.materials.empty()) {
        return by_default;
    }
    return std::ranges::any_of(part.materials, [&](MaterialId own) {
        return own == object_material ? by_default : heeded.is_foliage(own);
    });
}

/// Counts an object's parts that have foliage, but not those that it shares with `other`. An object
/// that moves, or has one chunk replaced, then needs no look at all of its triangles.
std::ptrdiff_t count_unshared(const Heeded& heeded, const Object* object, const Object* other)
{
    if (object == nullptr) {
        return 0;
    }
    const auto parts = object->mesh.parts();
    const auto shared = other != nullptr && other->material == object->material
                            ? other->mesh.parts()
                            : parts.first(0);
    std::ptrdiff_t count = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const bool is_shared = i < shared.size() && shared[i] == parts[i];
        count += !is_shared && has_foliage(heeded, *object, *parts[i]) ? 1 : 0;
    }
    return count;
}

} // namespace

void FoliageCount::catch_up(const Snapshot& snapshot, Heeded& heeded)
{
    const Frame& frame = snapshot.frame();
    if (heeded.read(frame) || !seen_) {
        parts_ = 0;
        frame.for_each_object(
            [&](const Object& object) { parts_ += count_unshared(heeded, &object, nullptr); });
    } else {
        frame.for_each_change(seen_->frame(), [&](const Object* before, const Object* after) {
            parts_ += count_unshared(heeded, after, before) - count_unshared(heeded, before, after);
        });
    }
    ATRIUM_ASSERT(parts_ >= 0);
    seen_ = snapshot;
}

} // namespace atrium::sound::geometry
