#pragma once

#include <atrium/container.hpp>

namespace atrium::toolkit {

/// A query with no questions of its own, which gives a plugin the Traversal of a structure. That is
/// the structure that the query is bound to or, if it is composed, that of the query which it
/// needs.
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

    /// The reference lasts until the next call.
    [[nodiscard]] const Traversal& get() { return *current<Answer>().structure; }
};

} // namespace atrium::toolkit
