#include "structure_instance.hpp"

#include <chrono>
#include <utility>

#include <atrium/internal/plugin_call.hpp>

namespace atrium::cds {

void StructureInstance::advance(const std::shared_ptr<const Frame>& frame,
                                const ChangeList& changes, float dt, bool may_postpone)
{
    if (!view_) {
        start(frame);
        return;
    }
    call_plugin("structure", name_, [&] { structure_->allow_postponing(may_postpone); });
    if (changes.starts_at(view_->frame())) {
        build(frame, changes.all(), dt);
    } else {
        // It has reached a frame that was never published.
        ChangeList own;
        own.find(view_->frame(), *frame);
        build(frame, own.all(), dt);
    }
}

const std::shared_ptr<const Traversal>&
StructureInstance::view_of(const std::shared_ptr<const Frame>& published)
{
    if (!published_view_) {
        start(published);
        commit();
    }
    return published_view_;
}

std::shared_ptr<StructureInstance::Draft>
StructureInstance::draft(const std::shared_ptr<const Frame>& published)
{
    if (published_view_) {
        return nullptr;
    }
    std::shared_ptr<Draft> shared = draft_.lock();
    if (!shared) {
        draft_ = shared = std::make_shared<Draft>(*this, published);
    }
    return shared;
}

void StructureInstance::Draft::finish()
{
    const std::scoped_lock lock(mutex_);
    if (frame_) {
        instance_.start(frame_);
        frame_.reset();
    }
}

void StructureInstance::adopt(const std::shared_ptr<Draft>& draft,
                              const std::shared_ptr<const Frame>& published)
{
    if (draft_.lock() != draft) {
        return;
    }
    draft_.reset();
    if (published_view_) {
        return;
    }
    StructureInstance& built = draft->instance_;
    structure_ = std::move(built.structure_);
    view_ = std::move(built.view_);
    build_ms_ = built.build_ms_;
    if (!has_reached(*published)) {
        advance(published, ChangeList(), 0, false);
    }
    commit();
}

void StructureInstance::release()
{
    structure_.reset();
    view_.reset();
    published_view_.reset();
}

void StructureInstance::start(const std::shared_ptr<const Frame>& frame)
{
    std::vector<Change> everything;
    everything.reserve(frame->object_count());
    frame->for_each_object([&](const Object& object) {
        everything.push_back({Change::Kind::add, nullptr, &object});
    });
    view_.reset();
    structure_ = call_plugin("structure", name_, make_);
    build(frame, everything, 0);
}

void StructureInstance::build(const std::shared_ptr<const Frame>& frame,
                              std::span<const Change> changes, float dt)
{
    // The previous view is kept until the end, since the changes point into its frame. If the build
    // throws there is no view, so the next one starts afresh.
    const auto previous = std::exchange(view_, nullptr);
    const auto began = std::chrono::steady_clock::now();
    auto built =
        call_plugin("structure", name_, [&] { return structure_->build(frame, changes, dt); });
    if (!built || &built->frame() != frame.get()) {
        throw Error("structure \"" + name_ + "\" returned no traversal of the frame it was given");
    }
    view_ = std::move(built);
    build_ms_ =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - began).count();
}

} // namespace atrium::cds
