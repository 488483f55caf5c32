#pragma once

#include <map>
#include <optional>
#include <string>

#include <scene/scene_world.hpp>

// The JSON requests of `atrium query`, the bindings and the viewer's console. Each is an edit or a
// query.

namespace atrium::scene {

struct QueryRequest {
    std::string query;
    Value arguments;
};

/// Splits a query into its name and arguments. Returns nothing for an edit, and throws if the
/// request is neither.
[[nodiscard]] std::optional<QueryRequest> as_query(const Value& request);

/// Answers requests, on the writer's thread.
class RequestHandler {
public:
    explicit RequestHandler(SceneWorld& scene_world) : scene_world_(scene_world) {}

    [[nodiscard]] Value answer(const Value& request);
    /// The first request for each query activates it, and waits for the world to settle.
    [[nodiscard]] Value ask(const std::string& query, const Value& arguments);

private:
    SceneWorld& scene_world_;
    std::map<std::string, NamedQuery> handles_;
};

} // namespace atrium::scene
