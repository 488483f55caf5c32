#include "query.hpp"

#include <ostream>

#include <scene/json.hpp>
#include <scene/requests.hpp>

#include "request_lines.hpp"

namespace atrium::cli {

bool answer_requests(scene::SceneWorld& scene_world, std::istream& requests, std::ostream& answers,
                     std::ostream& messages)
{
    scene::RequestHandler handler(scene_world);
    bool all_accepted = true;
    for (RequestLines lines(requests); lines.advance();) {
        Value answer;
        try {
            answer = handler.answer(lines.request());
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
