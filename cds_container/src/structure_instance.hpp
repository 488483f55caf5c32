#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <atrium/structure.hpp>

namespace atrium::cds {

/// A configured structure, which holds nothing until it is first built.
class StructureInstance {
public:
    StructureInstance(std::string name, std::function<std::unique_ptr<Structure>()> make)
        : name_(std::move(name)), make_(std::move(make))
    {
    }

    [[nodiscard]] bool has_reached(const Frame& frame) const
    {
        return view_ && &view_->frame() == &frame;
    }
    /// Brings it up to a frame that is ending.
    void advance(const std::shared_ptr<const Frame>& frame, float dt);
    /// Its view of the published frame, built from nothing if need be.
    const std::shared_ptr<const Traversal>& view_of(const std::shared_ptr<const Frame>& published);
    /// The frame that it was last brought to has been published.
    void commit() { published_view_ = view_; }
    /// Frees it, but for what readers still hold.
    void release();

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const std::shared_ptr<const Traversal>& view() const { return view_; }
    [[nodiscard]] double build_ms() const { return build_ms_; }

private:
    void start(const std::shared_ptr<const Frame>& frame);
    void build(const std::shared_ptr<const Frame>& frame, std::span<const Change> changes,
               float dt);

    std::string name_;
    std::function<std::unique_ptr<Structure>()> make_;
    std::unique_ptr<Structure> structure_;
    /// These differ between a Build message and its commit, and after a build that failed.
    std::shared_ptr<const Traversal> view_;
    std::shared_ptr<const Traversal> published_view_;
    std::vector<Change> changes_;
    double build_ms_ = 0;
};

} // namespace atrium::cds
