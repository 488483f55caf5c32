// RayShooting and OcclusionRay for structures that have no native version. The toolkit does the
// geometry, so that generic and native versions agree. A large batch of rays is split among the
// workers; everything else runs on the caller's thread.

#include <atrium/toolkit/internal/matter.hpp>
#include <atrium/toolkit/internal/slices.hpp>
#include <atrium/toolkit/internal/trace_through.hpp>

#include "generic_queries.hpp"

namespace atrium::generic {
namespace {

class GenericRayShooting final : public RayShooting::Interface {
public:
    explicit GenericRayShooting(std::shared_ptr<Workers> workers) : workers_(std::move(workers)) {}

    void attach(const QueryInputs& inputs)
    {
        trace_.geometry = inputs.structure;
        trimmer_.trim(inputs.structure->frame(), contacts_);
    }

    void closest(std::span<const Ray> rays, std::span<Hit> hits) override
    {
        toolkit::share_batch(*workers_, rays, hits, [&](auto some, auto answers) {
            toolkit::closest_hits(some, answers, trace_);
        });
    }

    void any(std::span<const Ray> rays, std::span<bool> blocked) override
    {
        toolkit::share_batch(*workers_, rays, blocked, [&](auto some, auto answers) {
            toolkit::any_hits(some, answers, trace_);
        });
    }

    std::span<const Hit> all(const Ray& ray) override
    {
        return toolkit::all_hits(ray, contacts_, trace_);
    }

private:
    std::shared_ptr<Workers> workers_;
    toolkit::TraceThrough trace_;
    ScratchTrimmer trimmer_;
    toolkit::AllContacts contacts_;
};

class GenericOcclusionRay final : public OcclusionRay::Interface {
public:
    void attach(const QueryInputs& inputs)
    {
        geometry_ = inputs.structure;
        trimmer_.trim(geometry_->frame(), matter_);
    }

    std::span<const Layer> layers(const Segment& segment) override
    {
        return matter_.layers(*geometry_, segment, [](const Object& /*object*/) { return true; });
    }

private:
    const Traversal* geometry_ = nullptr;
    ScratchTrimmer trimmer_;
    toolkit::MatterFinder matter_;
};

} // namespace

QueryPrototype ray_shooting(const std::shared_ptr<Workers>& workers)
{
    return prototype<GenericRayShooting>(workers);
}

QueryPrototype occlusion_ray()
{
    return prototype<GenericOcclusionRay>();
}

} // namespace atrium::generic
