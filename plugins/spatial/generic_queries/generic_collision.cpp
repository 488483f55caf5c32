// The Collision query. PairFinder answers for pairs of objects, and shape_queries.cpp for shapes.
// It runs on the thread that holds the handle.

#include "generic_queries.hpp"
#include "pair_finder.hpp"
#include "shape_queries.hpp"

namespace atrium::generic {
namespace {

class GenericCollision final : public Collision::Interface {
public:
    void attach(const QueryInputs& inputs)
    {
        geometry_ = inputs.structure;
        trimmer_.trim(geometry_->frame(), shapes_, pairs_);
        pairs_.attach(inputs);
    }

    std::span<const ObjectPair> pairs(const PairSearch& search) override
    {
        return pairs_.pairs(search);
    }

    bool collide(ObjectId a, ObjectId b) override { return pairs_.collide(a, b); }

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
    const Traversal* geometry_ = nullptr;
    ScratchTrimmer trimmer_;
    PairFinder pairs_;
    ShapeQueries shapes_;
};

} // namespace

QueryPrototype collision()
{
    return prototype<GenericCollision>();
}

} // namespace atrium::generic
