// A structure for the check to find fault with. It loses each object that has moved or, with
// `triangles: true`, every triangle of a mesh but the first.

#include <set>

#include <atrium/container.hpp>

namespace atrium {
namespace {

class FlawedView final : public Traversal {
public:
    FlawedView(std::shared_ptr<const Frame> frame, std::set<ObjectId> lost, bool loses_triangles)
        : Traversal(std::move(frame)), lost_(std::move(lost)), loses_triangles_(loses_triangles)
    {
    }

    Visit visit_objects(const Probe& /*probe*/, ObjectVisitor visit) const override
    {
        bool stopped = false;
        frame().for_each_object([&](const Object& object) {
            stopped = stopped || (!lost_.contains(object.id) && visit(object) == Visit::stop);
        });
        return stopped ? Visit::stop : Visit::more;
    }

    Visit visit_triangles(const Object& object, const Probe& /*probe*/,
                          TriangleVisitor visit) const override
    {
        const std::size_t count = loses_triangles_ ? 1 : object.mesh.triangle_count();
        for (std::uint32_t triangle = 0; triangle < count; ++triangle) {
            if (visit(0, {&triangle, 1}) == Visit::stop) {
                return Visit::stop;
            }
        }
        return Visit::more;
    }

    [[nodiscard]] std::size_t bytes() const override { return 1; }

private:
    std::set<ObjectId> lost_;
    bool loses_triangles_;
};

class Flawed final : public Structure {
public:
    explicit Flawed(bool loses_triangles) : loses_triangles_(loses_triangles) {}

    std::shared_ptr<const Traversal> build(const std::shared_ptr<const Frame>& frame,
                                           std::span<const Change> changes, float /*dt*/) override
    {
        for (const Change& change : changes) {
            if (change.kind == Change::Kind::update) {
                lost_.insert(change.after->id);
            }
        }
        return std::make_shared<FlawedView>(frame, lost_, loses_triangles_);
    }

private:
    std::set<ObjectId> lost_;
    bool loses_triangles_;
};

struct FlawedPlugin final : Plugin {
    FlawedPlugin(World& world, Fields& /*settings*/)
    {
        world.service<Container>().add_structure("flawed", [](Fields& settings) {
            return StructureSetup{[triangles = settings.boolean("triangles", false)] {
                return std::make_unique<Flawed>(triangles);
            }};
        });
    }
};

} // namespace
} // namespace atrium

ATRIUM_PLUGIN(atrium::FlawedPlugin)
