#include "structure_instance.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include <atrium/detail/platform.hpp>
#include <atrium/internal/plugin_call.hpp>

namespace atrium::cds {
namespace {

/// In changes: how far ahead find_changes() prefetches. It does little with each, so it takes this
/// many to hide a cache miss.
constexpr std::size_t change_lookahead = 12;

/// Lists what differs between two frames: first the removals, then the rest in the order of slots.
void find_changes(const Frame& from, const Frame& to, std::vector<Change>& changes)
{
    // The pairs are all listed before any object is read, so that objects can be prefetched.
    changes.clear();
    to.for_each_change(from, [&](const Object* before, const Object* after) {
        changes.push_back({Change::Kind::add, before, after});
    });
    std::vector<Change> removals;
    for (std::size_t i = 0; i < changes.size(); ++i) {
        const Change& soon = changes[std::min(i + change_lookahead, changes.size() - 1)];
        for (const Object* object : {soon.before, soon.after}) {
            if (object != nullptr) {
                platform::prefetch(object);
                platform::prefetch(&object->mesh);
            }
        }
        auto& [kind, before, after] = changes[i];
        if (before != nullptr && (after == nullptr || after->id != before->id)) {
            removals.push_back({Change::Kind::remove, std::exchange(before, nullptr), nullptr});
        } else if (before != nullptr) {
            kind = before->mesh.identity() == after->mesh.identity() ? Change::Kind::update
                                                                     : Change::Kind::rebuild;
        }
    }
    if (!removals.empty()) {
        std::erase_if(changes, [](const Change& change) { return change.after == nullptr; });
        changes.insert(changes.begin(), removals.begin(), removals.end());
    }
}

} // namespace

void StructureInstance::advance(const std::shared_ptr<const Frame>& frame, float dt)
{
    if (!view_) {
        start(frame);
    } else {
        find_changes(view_->frame(), *frame, changes_);
        most_changes_.note(changes_.size());
        build(frame, changes_, dt);
        if (most_changes_.should_trim(frame->object_count())) {
            changes_ = std::vector<Change>();
        }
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

void StructureInstance::release()
{
    structure_.reset();
    changes_ = std::vector<Change>();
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
