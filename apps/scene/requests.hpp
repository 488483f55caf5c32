#pragma once

#include <map>
#include <optional>
#include <string>

#include <scene/scene_world.hpp>

// The requests of `atrium query`.

namespace atrium::scene {

struct QueryRequest {
    std::string query;
    Value arguments;
};

/// Takes one apart. Nothing if it is an edit; throws if it is neither.
[[nodiscard]] std::optional<QueryRequest> as_query(const Value& request);

/// Answers them, on the writer's thread.
class Responder {
public:
    explicit Responder(Stage& stage) : stage_(stage) {}

    [[nodiscard]] Value answer(const Value& request);
    /// The first of each query waits for what it needs.
    [[nodiscard]] Value ask(const std::string& query, const Value& arguments);

private:
    Stage& stage_;
    std::map<std::string, NamedQuery> handles_;
};

} // namespace atrium::scene
