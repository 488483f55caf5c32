#include <scene/requests.hpp>

#include <atrium/store_failure.hpp>

namespace atrium::scene {

std::optional<QueryRequest> as_query(const Value& request)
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

Value RequestHandler::answer(const Value& request)
{
    if (const auto asked = as_query(request)) {
        return ask(asked->query, asked->arguments);
    }
    Fields fields(request);
    apply_edit(scene_world_.world(), scene_world_.edits().read(fields));
    return Value::map({{"ok", true}});
}

Value RequestHandler::ask(const std::string& query, const Value& arguments)
{
    auto handle = handles_.find(query);
    if (handle == handles_.end()) {
        NamedQuery opened = scene_world_.world().query(query);
        settle_or_warn(scene_world_.world());
        handle = handles_.emplace(query, std::move(opened)).first;
    }
    return handle->second(arguments);
}

} // namespace atrium::scene
