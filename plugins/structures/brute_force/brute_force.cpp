// The `brute_force` structure, which is the oracle. It offers every object and every triangle to
// every probe, so its answers are those that each other structure must give. It keeps no state.

#include <algorithm>
#include <numeric>

#include <atrium/container.hpp>

namespace atrium {
namespace {

class Everything final : public Traversal {
public:
    using Traversal::Traversal;

    Visit visit_objects(const Probe& /*probe*/, ObjectVisitor visit) const override
    {
        Visit state = Visit::more;
        frame().for_each_object([&](const Object& object) {
            if (state == Visit::more && object.mesh.triangle_count() > 0) {
                state = visit(object);
            }
        });
        return state;
    }

    Visit visit_triangles(const Object& object, const Probe& /*probe*/,
                          TriangleVisitor visit) const override
    {
        std::array<std::uint32_t, 64> batch{};
        const auto parts = object.mesh.parts();
        for (std::uint32_t part = 0; part < parts.size(); ++part) {
            const std::size_t count = parts[part]->triangles.size();
            for (std::uint32_t first = 0; first < count; first += batch.size()) {
                const auto triangles =
                    std::span(batch).first(std::min(batch.size(), count - first));
                std::iota(triangles.begin(), triangles.end(), first);
                if (visit(part, triangles) == Visit::stop) {
                    return Visit::stop;
                }
            }
        }
        return Visit::more;
    }

    [[nodiscard]] std::size_t bytes() const override { return sizeof(*this); }
};

class BruteForce final : public Structure {
public:
    std::shared_ptr<const Traversal> build(const std::shared_ptr<const Frame>& frame,
                                           std::span<const Change> /*changes*/,
                                           float /*dt*/) override
    {
        return std::make_shared<const Everything>(frame);
    }
};

class BruteForcePlugin final : public Plugin {
public:
    BruteForcePlugin(World& world, Fields& /*settings*/)
    {
        world.service<Container>().add_structure("brute_force", [](Fields& /*settings*/) {
            return StructureSetup{[] { return std::make_unique<BruteForce>(); }};
        });
    }
};

} // namespace
} // namespace atrium

ATRIUM_PLUGIN(atrium::BruteForcePlugin)
