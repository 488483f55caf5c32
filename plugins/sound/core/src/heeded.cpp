#include <sound/heeded.hpp>

#include <algorithm>
#include <utility>

namespace atrium::sound {

bool Heeded::read(const Frame& frame)
{
    if (std::exchange(resource_version_, frame.resource_version()) == frame.resource_version()) {
        return false;
    }
    const LayerMask old_layers = layers();
    if (!frame.resource_names(SoundLayers::resource_type).empty()) {
        world_layers_ = frame.resource<SoundLayers>(0).layers;
    }
    bool changed = is_foliage_.empty() || layers() != old_layers;
    // The table never shrinks, so that objects of an earlier frame can still be looked up.
    const std::size_t known = is_foliage_.size();
    const std::size_t count = frame.resource_names(material_resource).size();
    is_foliage_.resize(std::max(known, count));
    for (std::size_t id = 0; id < count; ++id) {
        const bool foliage = frame.resource<Material>(id).falloff == Falloff::foliage;
        changed = changed || (id < known && is_foliage_[id] != foliage);
        is_foliage_[id] = foliage;
    }
    return changed;
}

bool Heeded::has_own_materials(const Object& object)
{
    return std::ranges::any_of(object.mesh.parts(),
                               [](const auto& part) { return !part->materials.empty(); });
}

void Heeded::for_each_change(const Frame& frame, const Frame* earlier,
                             FunctionRef<void(const Object*, const Object*)> visit) const
{
    const auto note = [&](const Object* before, const Object* after) {
        before = before != nullptr && includes(*before) ? before : nullptr;
        after = after != nullptr && includes(*after) ? after : nullptr;
        if (before != nullptr || after != nullptr) {
            visit(before, after);
        }
    };
    if (earlier != nullptr) {
        frame.for_each_change(*earlier, note);
    } else {
        frame.for_each_object([&](const Object& object) { note(nullptr, &object); });
    }
}

// The whole structure keeps the frame alive, so this pointer to it owns nothing.
HeededGeometry::HeededGeometry(const Traversal& whole, const Heeded& heeded)
    : Traversal({std::shared_ptr<const Frame>(), &whole.frame()}), whole_(whole), heeded_(heeded)
{
}

Visit HeededGeometry::visit_objects(const Probe& probe, ObjectVisitor visit) const
{
    return whole_.visit_objects(probe, [&](const Object& object) {
        return heeded_.includes(object) ? visit(object) : Visit::more;
    });
}

Visit HeededGeometry::visit_triangles(const Object& object, const Probe& probe,
                                      TriangleVisitor visit) const
{
    const auto visit_runs = [&](std::uint32_t index, std::span<const std::uint32_t> triangles) {
        const MeshPart& part = *object.mesh.parts()[index];
        if (part.materials.empty()) {
            return heeded_.is_foliage(object.material) ? Visit::more : visit(index, triangles);
        }
        const auto is_foliage = [&](std::uint32_t triangle) {
            return heeded_.is_foliage(object.material_of(part, triangle));
        };
        for (auto first = triangles.begin(); first != triangles.end();) {
            const auto last = std::find_if(first, triangles.end(), is_foliage);
            if (first != last && visit(index, {first, last}) == Visit::stop) {
                return Visit::stop;
            }
            first = std::find_if_not(last, triangles.end(), is_foliage);
        }
        return Visit::more;
    };
    return whole_.visit_triangles(object, probe, visit_runs);
}

} // namespace atrium::sound
