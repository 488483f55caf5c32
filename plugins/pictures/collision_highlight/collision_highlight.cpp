// The `collision_highlight` plugin. After each build, on the writer's thread, it asks Collision for
// the pairs that touch, and sends those objects in a Highlight message for a renderer to colour.

#include <atrium/collision_highlight.hpp>

#include <algorithm>
#include <optional>
#include <vector>

#include <atrium/collision.hpp>
#include <atrium/world.hpp>

namespace atrium {
namespace {

class CollisionHighlightPlugin final : public Plugin, CollisionHighlight {
public:
    CollisionHighlightPlugin(World& world, Fields& settings)
        : world_(world), built_(world.subscribe<Built>([this](const Built& /*built*/) { send(); }))
    {
        // A listing loads every plugin, so this one starts only if a configuration names it.
        marks_ = settings.map().key().empty() ? Marks::none : Marks::all;
        if (const Value* marks = settings.optional("marks")) {
            marks_ = static_cast<Marks>(marks->choice({"none", "props", "all"}));
        }
        world.provide<CollisionHighlight>(*this);
    }

private:
    void mark(Marks marks) override { marks_ = marks; }

    void send()
    {
        const auto marked = marks_ != Marks::none ? find_colliding() : std::vector<ObjectId>();
        world_.send(Highlight{plugin, marked, yellow});
    }

    [[nodiscard]] std::vector<ObjectId> find_colliding()
    {
        if (!collision_) {
            collision_ = world_.query<Collision>();
        }
        std::vector<ObjectId> marked;
        for (const auto& [a, b] : collision_->pairs()) {
            for (const ObjectId object : {a, b}) {
                if (marks_ == Marks::all || collision_->frame().find(object)->role == Role::prop) {
                    marked.push_back(object);
                }
            }
        }
        std::ranges::sort(marked);
        marked.erase(std::ranges::unique(marked).begin(), marked.end());
        return marked;
    }

    World& world_;
    Marks marks_;
    std::optional<Collision> collision_;
    Subscription built_;
};

} // namespace
} // namespace atrium

ATRIUM_PLUGIN(atrium::CollisionHighlightPlugin)
