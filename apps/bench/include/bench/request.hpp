#pragma once

#include <optional>
#include <string>

#include <atrium/error.hpp>
#include <atrium/value.hpp>

namespace atrium::bench {

struct QueryRequest {
    std::string query;
    Value arguments;
};

/// Takes apart a request of `atrium query`. Nothing if it is an edit; throws if it is neither.
[[nodiscard]] inline std::optional<QueryRequest> as_query(const Value& request)
{
    const bool is_map = request.kind() == Value::Kind::map;
    if (is_map && request.find("op") != nullptr) {
        return std::nullopt;
    }
    if (!is_map || request.find("query") == nullptr) {
        throw Error(R"(a request is a JSON object with an "op" or a "query")");
    }
    QueryRequest asked{request.find("query")->text(), Value::map()};
    for (const Value& entry : request.entries()) {
        if (entry.key() != "query") {
            asked.arguments.set(entry.key(), entry);
        }
    }
    return asked;
}

} // namespace atrium::bench
