// Collision detection in two phases: BroadPhase lists the pairs whose bounding boxes touch, and
// NarrowPhase tests their hulls and their triangles. A search of the whole world reuses both
// results for objects that have not changed. Pairs are always ordered by the ages of their objects,
// so every structure gives the same list. It runs on the thread that holds the handle.

#include "pair_finder.hpp"

#include <algorithm>

#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/search.hpp>

#include "frustum.hpp"

namespace atrium::generic {

void PairFinder::attach(const QueryInputs& inputs)
{
    geometry_ = inputs.structure;
    broad_phase_.follow(inputs.snapshot);
}

std::span<const ObjectPair> PairFinder::pairs(const PairSearch& search)
{
    if (search.range || search.view) {
        find_pairs_in_region(search);
        return pairs_;
    }
    const auto collides = [&](const NearPair& pair) {
        return narrow_phase_.touch(*geometry_, pair);
    };
    const BroadPhase::PairTest test = collides;
    return broad_phase_.list(*geometry_, search.layers, search.bounds_only ? nullptr : &test);
}

bool PairFinder::collide(ObjectId a, ObjectId b)
{
    const Object* first = geometry_->frame().find(a);
    const Object* second = geometry_->frame().find(b);
    if (first == nullptr || second == nullptr || first == second) {
        return false;
    }
    return first->order < second->order ? touch(*first, *second) : touch(*second, *first);
}

bool PairFinder::touch(const Object& older, const Object& newer)
{
    return narrow_phase_.touch(*geometry_, older, newer);
}

/// Bypasses the cached list, so that the cost depends on what is in the range or the view and
/// not on the size of the world.
void PairFinder::find_pairs_in_region(const PairSearch& search)
{
    pairs_.clear();
    choose_objects(search);
    for (const Object* older : by_age_) {
        toolkit::find_objects(*geometry_, Probe::around(toolkit::padded_bounds(*older)), near_);
        for (const Object* newer : near_) {
            if (newer->order > older->order &&
                std::ranges::binary_search(by_age_, newer->order, {}, &Object::order) &&
                (search.bounds_only
                     ? extents_touch(Extent::of(older->bounds), Extent::of(newer->bounds))
                     : touch(*older, *newer))) {
                pairs_.push_back({older->id, newer->id});
            }
        }
    }
}

/// Fills `by_age_` with the objects that pass the search's filters, the oldest first.
void PairFinder::choose_objects(const PairSearch& search)
{
    const auto frustum = search.view ? std::optional<Frustum>(*search.view) : std::nullopt;
    by_age_.clear();
    if (frustum) {
        frustum->find_objects(*geometry_, by_age_);
    } else {
        const Box space(Vec3::Constant(-max_coordinate), Vec3::Constant(max_coordinate));
        toolkit::find_objects(*geometry_, Probe::around(space.intersection(*search.range)),
                              by_age_);
    }
    std::erase_if(by_age_, [&](const Object* object) {
        return !toolkit::sees(search.layers, {}, *object) || toolkit::is_air(*object) ||
               (search.range &&
                (search.range->isEmpty() || !search.range->intersects(object->bounds))) ||
               (frustum && !frustum->contains_a_face_of(*geometry_, *object));
    });
}

} // namespace atrium::generic
