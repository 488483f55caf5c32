#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "change_list.hpp"

namespace atrium::cds {

/// Owns one configured structure, and brings it from frame to frame in two phases: advance() builds
/// it, and commit() follows once that frame is published. It holds nothing until it is first built.
///
/// Calls come under the container's lock, on the writer's thread, a thread of the pool, or a thread
/// that activates a query. Only a Draft is built without that lock.
class StructureInstance {
public:
    class Draft;

    StructureInstance(std::string name, std::function<std::unique_ptr<Structure>()> make)
        : name_(std::move(name)), make_(std::move(make))
    {
    }

    [[nodiscard]] bool has_reached(const Frame& frame) const
    {
        return view_ && &view_->frame() == &frame;
    }
    /// Builds the structure for a frame that is about to be published, and that `changes` leads to.
    /// For `may_postpone`, see Structure::allow_postponing.
    void advance(const std::shared_ptr<const Frame>& frame, const ChangeList& changes, float dt,
                 bool may_postpone);
    /// Returns its view of the published frame, and first builds it from nothing if it has none.
    const std::shared_ptr<const Traversal>& view_of(const std::shared_ptr<const Frame>& published);
    /// Returns null if it has a view of the published frame. Otherwise returns a draft to build,
    /// which is shared by all the threads that ask before it is adopted.
    [[nodiscard]] std::shared_ptr<Draft> draft(const std::shared_ptr<const Frame>& published);
    /// Takes over a finished draft, and gives it the changes up to the published frame. It does
    /// nothing if that draft has been adopted, or is no longer needed.
    void adopt(const std::shared_ptr<Draft>& draft, const std::shared_ptr<const Frame>& published);
    /// Notes that the frame of the last advance() has been published.
    void commit() { published_view_ = view_; }
    /// Frees the structure. Readers keep the views that they hold.
    void release();

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const std::shared_ptr<const Traversal>& view() const { return view_; }
    /// Null unless it is built. A copy may be used without the lock, as far as Structure allows.
    [[nodiscard]] const std::shared_ptr<Structure>& structure() const { return structure_; }
    [[nodiscard]] double build_ms() const { return build_ms_; }

private:
    void start(const std::shared_ptr<const Frame>& frame);
    void build(const std::shared_ptr<const Frame>& frame, std::span<const Change> changes,
               float dt);

    std::string name_;
    std::function<std::unique_ptr<Structure>()> make_;
    std::shared_ptr<Structure> structure_;
    /// The latest view, and the one in the snapshot. They differ between advance() and commit(),
    /// and after a build that failed.
    std::shared_ptr<const Traversal> view_;
    std::shared_ptr<const Traversal> published_view_;
    double build_ms_ = 0;
    /// The draft that is yet to be adopted. The threads that build it own it.
    std::weak_ptr<Draft> draft_;
};

/// A structure's first build, which takes long in a large world. It shares no state with the
/// StructureInstance that it is for, so the writer can go on meanwhile.
class StructureInstance::Draft {
public:
    Draft(const StructureInstance& target, std::shared_ptr<const Frame> frame)
        : instance_(target.name_, target.make_), frame_(std::move(frame))
    {
    }

    /// Builds it, or waits for the thread that is doing so. Any thread may call it.
    void finish();

private:
    friend class StructureInstance;

    std::mutex mutex_;
    StructureInstance instance_;
    /// Null once it is finished.
    std::shared_ptr<const Frame> frame_;
};

} // namespace atrium::cds
