// The Collision query. PairFinder answers for pairs of objects, and shape_queries.cpp for shapes.
// It runs on the thread that holds the handle.

#include "generic_queries.hpp"
#include "pair_finder.hpp"

namespace atrium::generic {
namespace {

class GenericCollision final : public Collision::Interface {
public:
    void attach(const QueryInputs& inputs)
    {
        geometry_ = inputs.structure;
        trimmer_.trim(geometry_->frame(), matter_, pairs_, near_, contacts_, overlaps_);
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
            hits[i] = sweep_shape(*geometry_, sweeps[i]);
        }
    }

    std::span<const Contact> contacts(const Shape& shape, ContactMode /*mode*/) override
    {
        find_contacts(*geometry_, std::get<Capsule>(shape), matter_, near_, contacts_);
        return contacts_;
    }

    std::span<const ObjectId> overlaps(const Shape& shape) override
    {
        find_overlaps(*geometry_, std::get<OrientedBox>(shape), matter_, near_, overlaps_);
        return overlaps_;
    }

private:
    const Traversal* geometry_ = nullptr;
    ScratchTrimmer trimmer_;
    toolkit::MatterFinder matter_;
    PairFinder pairs_;
    std::vector<const Object*> near_;
    std::vector<Contact> contacts_;
    std::vector<ObjectId> overlaps_;
};

} // namespace

QueryPrototype collision()
{
    return prototype<GenericCollision>();
}

} // namespace atrium::generic
