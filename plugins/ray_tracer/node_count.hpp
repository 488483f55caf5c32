#pragma once

#include <atrium/container.hpp>
#include <atrium/ray_shooting.hpp>

namespace atrium::tracer {

/// Leads to the structure that RayShooting is bound to.
class RayStructure : public QueryHandle {
public:
    static constexpr std::string_view id = "RayStructure/1";

    class Answer final : public Query {
    public:
        using Type = RayStructure;
        void attach(const QueryInputs& inputs) { structure = inputs.structure; }

        const Traversal* structure = nullptr;
    };

    /// It lasts until the next call.
    [[nodiscard]] const Traversal& get() { return *current<Answer>().structure; }
};

/// The nodes that a structure tests as it looks for a ray's first hit, through Traversal.
[[nodiscard]] std::uint64_t count_nodes(const Traversal& structure, const Ray& ray);

} // namespace atrium::tracer
