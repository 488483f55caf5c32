// Visibility: frustum culling, and optionally conservative occlusion culling.
//
// Each handle keeps a BoundsTable, which follows the snapshots that it answers from. Frustum
// culling searches that, and asks the structure only about the faces of objects that cross a plane.
// Occlusion culling starts from the objects whose bounds are in view. It runs on the thread that
// holds the handle.

#include "frustum_culling.hpp"
#include "generic_queries.hpp"
#include "occlusion.hpp"

namespace atrium::generic {
namespace {

class GenericVisibility final : public Visibility::Interface {
public:
    void attach(const QueryInputs& inputs)
    {
        geometry_ = inputs.structure;
        trimmer_.trim(geometry_->frame(), table_, frustum_culler_, occlusion_culler_);
        snapshot_ = inputs.snapshot;
        is_current_ = false;
    }

    std::span<const ObjectId> visible(const VisibilitySearch& search) override
    {
        const Frustum frustum(search.view);
        if (!is_current_) {
            table_.follow(*snapshot_);
            is_current_ = true;
        }
        if (!search.occlusion) {
            return frustum_culler_.find(*geometry_, table_, frustum, search);
        }
        VisibilitySearch wider = search;
        wider.layers |= search.occluders;
        wider.bounds_only = true;
        return occlusion_culler_.find(*geometry_, frustum, search,
                                      frustum_culler_.find(*geometry_, table_, frustum, wider));
    }

private:
    const Traversal* geometry_ = nullptr;
    /// The table catches up with it at the next search, so a handle costs nothing until it is used.
    std::optional<Snapshot> snapshot_;
    bool is_current_ = false;
    ScratchTrimmer trimmer_;
    BoundsTable table_;
    FrustumCuller frustum_culler_;
    OcclusionCuller occlusion_culler_;
};

} // namespace

QueryPrototype visibility()
{
    return prototype<GenericVisibility>();
}

} // namespace atrium::generic
