#include "query.hpp"

#include <map>
#include <ostream>

#include <bench/request.hpp>
#include <scene/json.hpp>

#include "request_lines.hpp"

namespace atrium::cli {
namespace {

class Responder {
public:
    explicit Responder(scene::Stage& stage) : stage_(stage) {}

    Value answer(const Value& request)
    {
        if (const auto asked = bench::as_query(request)) {
            return ask(asked->query, asked->arguments);
        }
        Fields fields(request);
        scene::apply_edit(stage_.world(), stage_.edits().read(fields));
        return Value::map({{"ok", true}});
    }

private:
    Value ask(const std::string& name, const Value& arguments)
    {
        auto handle = handles_.find(name);
        if (handle == handles_.end()) {
            NamedQuery query = stage_.world().query(name);
            stage_.world().settle();
            handle = handles_.emplace(name, std::move(query)).first;
        }
        return handle->second(arguments);
    }

    scene::Stage& stage_;
    std::map<std::string, NamedQuery> handles_;
};

} // namespace

bool answer_requests(scene::Stage& stage, std::istream& requests, std::ostream& answers,
                     std::ostream& messages)
{
    Responder responder(stage);
    bool all_accepted = true;
    for (RequestLines lines(requests); lines.advance();) {
        Value answer;
        try {
            answer = responder.answer(lines.request());
        } catch (const std::exception& error) {
            answer = Value::map({{"error", error.what()}});
            messages << "atrium: request on line " << lines.number() << ": " << error.what()
                     << '\n';
            all_accepted = false;
        }
        if (!(answers << scene::to_json(answer) << '\n' << std::flush)) {
            throw Error("cannot write the answers");
        }
    }
    return all_accepted;
}

} // namespace atrium::cli
