// Collision detection in two phases: BroadPhase lists the pairs whose bounding boxes touch, and
// NarrowPhase tests their triangles. A search of the whole world reuses both results for objects
// that have not changed. Pairs are always ordered by the ages of their objects, so every structure
// gives the same list. It runs on the thread that holds the handle.

#include <algorithm>

#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/search.hpp>

#include "broad_phase.hpp"
#include "frustum.hpp"
#include "generic_queries.hpp"
#include "narrow_phase.hpp"
#include "shape_queries.hpp"

namespace atrium::generic {
namespace {

class GenericCollision final : public Collision::Interface {
public:
    void attach(const QueryInputs& inputs)
    {
        geometry_ = inputs.structure;
        trimmer_.trim(geometry_->frame(), shapes_, narrow_phase_, broad_phase_, by_age_, near_,
                      pairs_);
        broad_phase_.follow(inputs.snapshot);
    }

    std::span<const ObjectPair> pairs(const PairSearch& search) override
    {
        if (search.bounds_only && search.layers == all_layers && !search.range && !search.view) {
            return broad_phase_.current(*geometry_).ids;
        }
        pairs_.clear();
        search.range || search.view ? find_pairs_in_region(search) : find_pairs(search);
        return pairs_;
    }

    bool collide(ObjectId a, ObjectId b) override
    {
        const Object* first = geometry_->frame().find(a);
        const Object* second = geometry_->frame().find(b);
        if (first == nullptr || second == nullptr || first == second) {
            return false;
        }
        return first->order < second->order ? touch(*first, *second) : touch(*second, *first);
    }

    void sweep(std::span<const Sweep> sweeps, std::span<Hit> hits) override
    {
        for (std::size_t i = 0; i < sweeps.size(); ++i) {
            hits[i] = shapes_.sweep(*geometry_, sweeps[i]);
        }
    }

    std::span<const Contact> contacts(const Shape& shape, ContactMode mode) override
    {
        return shapes_.contacts(*geometry_, shape, mode);
    }

    std::span<const ObjectId> overlaps(const Shape& shape) override
    {
        return shapes_.overlaps(*geometry_, shape);
    }

private:
    [[nodiscard]] bool touch(const Object& older, const Object& newer)
    {
        return narrow_phase_.touch(*geometry_, older, newer);
    }

    void find_pairs(const PairSearch& search)
    {
        const Frame& frame = geometry_->frame();
        BroadPhase::PairList& near = broad_phase_.current(*geometry_);
        const std::vector<ObjectPair>& ids = near.ids;
        for (std::size_t i = 0; i < ids.size(); ++i) {
            auto& [orders, layers, collide] = near.state_of(i);
            if ((layers[0] & search.layers) == 0 || (layers[1] & search.layers) == 0) {
                continue;
            }
            if (!search.bounds_only && !collide) {
                collide = touch(*frame.find(ids[i].a), *frame.find(ids[i].b));
            }
            if (search.bounds_only || *collide) {
                pairs_.push_back(ids[i]);
            }
        }
    }

    /// Bypasses the cached list, so that the cost depends on what is in the range or the view and
    /// not on the size of the world.
    void find_pairs_in_region(const PairSearch& search)
    {
        choose_objects(search);
        for (const Object* older : by_age_) {
            toolkit::find_objects(*geometry_, Probe::around(toolkit::padded_bounds(*older)), near_);
            for (const Object* newer : near_) {
                if (newer->order > older->order &&
                    std::ranges::binary_search(by_age_, newer->order, {}, &Object::order) &&
                    (search.bounds_only ? bounds_touch(*older, *newer) : touch(*older, *newer))) {
                    pairs_.push_back({older->id, newer->id});
                }
            }
        }
    }

    /// Fills `by_age_` with the objects that pass the search's filters, the oldest first.
    void choose_objects(const PairSearch& search)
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

    const Traversal* geometry_ = nullptr;
    ScratchTrimmer trimmer_;
    ShapeQueries shapes_;
    NarrowPhase narrow_phase_;
    BroadPhase broad_phase_;
    std::vector<const Object*> by_age_;
    std::vector<const Object*> near_;
    std::vector<ObjectPair> pairs_;
};

} // namespace

QueryPrototype collision()
{
    return prototype<GenericCollision>();
}

} // namespace atrium::generic
