#pragma once

#include <atrium/container.hpp>

namespace atrium::toolkit {

/// A query that only leads to a structure: the one that it is bound to, or if it is composed, that
/// of the query which it needs.
template <const std::string_view& Id>
class BoundStructure : public QueryHandle {
public:
    static constexpr std::string_view id = Id;

    class Answer final : public Query {
    public:
        using Type = BoundStructure;
        void attach(const QueryInputs& inputs) { structure = inputs.structure; }

        const Traversal* structure = nullptr;
    };

    /// It lasts until the next call.
    [[nodiscard]] const Traversal& get() { return *current<Answer>().structure; }
};

} // namespace atrium::toolkit
