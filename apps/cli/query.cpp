#include "query.hpp"

#include <istream>
#include <map>
#include <ostream>

#include <scene/json.hpp>

namespace atrium::cli {
namespace {

constexpr std::size_t max_request_mib = 64;
constexpr std::size_t max_request_bytes = max_request_mib << 20U;

/// Like std::getline, but of a line that is too long it keeps only enough to tell.
bool read_line(std::istream& input, std::string& line)
{
    line.clear();
    std::streambuf& bytes = *input.rdbuf();
    for (int byte = bytes.sbumpc(); byte != '\n'; byte = bytes.sbumpc()) {
        if (byte == std::istream::traits_type::eof()) {
            return !line.empty();
        }
        if (line.size() <= max_request_bytes) {
            line += static_cast<char>(byte);
        }
    }
    return true;
}

bool is_blank(std::string_view line)
{
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    const std::size_t start = line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    return line.find_first_not_of(" \t\r", start) == std::string_view::npos;
}

class Responder {
public:
    explicit Responder(scene::Stage& stage) : stage_(stage) {}

    Value answer(std::string_view line)
    {
        if (line.size() > max_request_bytes) {
            throw Error("a request may be at most " + std::to_string(max_request_mib) + " MiB");
        }
        if (line.find('\0') != std::string_view::npos) {
            throw Error("requests must be UTF-8 text; this line holds a zero byte, as UTF-16 does");
        }
        const Value request = scene::from_json(line);
        if (request.kind() == Value::Kind::map) {
            if (request.find("op") != nullptr) {
                Fields fields(request);
                scene::apply_edit(stage_.world(), stage_.edits().read(fields));
                return Value::map({{"ok", true}});
            }
            if (const Value* name = request.find("query")) {
                return ask(name->text(), request);
            }
        }
        throw Error(R"(a request is a JSON object with an "op" or a "query")");
    }

private:
    Value ask(const std::string& name, const Value& request)
    {
        auto handle = handles_.find(name);
        if (handle == handles_.end()) {
            NamedQuery query = stage_.world().query(name);
            stage_.world().settle();
            handle = handles_.emplace(name, std::move(query)).first;
        }
        Value arguments = Value::map();
        for (const Value& entry : request.entries()) {
            if (entry.key() != "query") {
                arguments.set(entry.key(), entry);
            }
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
    std::string line;
    for (std::size_t number = 1; read_line(requests, line); ++number) {
        if (is_blank(line)) {
            continue;
        }
        Value answer;
        try {
            answer = responder.answer(line);
        } catch (const std::exception& error) {
            answer = Value::map({{"error", error.what()}});
            messages << "atrium: request on line " << number << ": " << error.what() << '\n';
            all_accepted = false;
        }
        if (!(answers << scene::to_json(answer) << '\n' << std::flush)) {
            throw Error("cannot write the answers");
        }
    }
    return all_accepted;
}

} // namespace atrium::cli
