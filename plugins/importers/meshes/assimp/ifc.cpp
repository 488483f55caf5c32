// Reads the schema and the unit of length of an IFC file, which is a list of statements in the form
// of ISO 10303-21, such as `#5=IFCSIUNIT(*,.LENGTHUNIT.,.MILLI.,.METRE.);`.

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>

#include <atrium/error.hpp>

#include "formats.hpp"

namespace atrium::importers {
namespace {

/// Takes one statement off `text`, and returns it in upper case, without blanks and comments. Only
/// the strings of FILE_SCHEMA are kept. Some exporters leave a lone quote in a name, so a string
/// ends with its line at the latest.
std::string take_statement(std::string_view& text)
{
    std::string statement;
    bool quoted = false;
    while (!text.empty()) {
        if (!quoted && text.starts_with("/*")) {
            text.remove_prefix(std::min(text.find("*/", 2), text.size() - 2) + 2);
            continue;
        }
        const auto letter = static_cast<unsigned char>(text.front());
        text.remove_prefix(1);
        if (letter == '\'' || letter == '\n') {
            quoted = letter == '\'' && !quoted;
        } else if (letter == ';' && !quoted) {
            break;
        } else if (letter > ' ' && (!quoted || statement.starts_with("FILE_SCHEMA"))) {
            statement += static_cast<char>(std::toupper(letter));
        }
    }
    return statement;
}

/// The entities that tell the project's units, by their ids, such as "#5".
class IfcUnits {
public:
    void add(const std::string& statement)
    {
        const std::size_t equals = statement.find('=');
        const std::string_view entity = std::string_view(statement).substr(equals + 1);
        if (entity.starts_with("IFCPROJECT(")) {
            project_ = entity;
        } else if (entity.substr(0, entity.find('(')).find("UNIT") != std::string_view::npos) {
            entities_.emplace(statement.substr(0, equals), entity);
        }
    }

    /// Assimp applies metric units by itself, and takes any other for the metre.
    [[nodiscard]] double missing_factor() const
    {
        for (const std::string& assignment : referred_to_by(project_)) {
            for (const std::string& unit : referred_to_by(assignment)) {
                if (unit.find(".LENGTHUNIT.") != std::string::npos &&
                    !unit.starts_with("IFCSIUNIT(")) {
                    return metres_in(unit, 0);
                }
            }
        }
        return 1;
    }

private:
    [[nodiscard]] std::vector<std::string> referred_to_by(const std::string& entity) const
    {
        std::vector<std::string> found;
        for (std::size_t at = 0; (at = entity.find('#', at)) != std::string::npos; ++at) {
            const auto entry =
                entities_.find(entity.substr(at, entity.find_first_of(",)", at) - at));
            if (entry != entities_.end()) {
                found.push_back(entry->second);
            }
        }
        return found;
    }

    /// A unit that is not metric refers to a measure, which is a number of some other unit.
    [[nodiscard]] double metres_in(const std::string& unit, int depth) const
    {
        constexpr int max_depth = 8;
        for (const auto& [ending, metres] : {std::pair{",$,.METRE.)", 1.0},
                                             {".KILO.,.METRE.)", 1e3},
                                             {".DECI.,.METRE.)", 1e-1},
                                             {".CENTI.,.METRE.)", 1e-2},
                                             {".MILLI.,.METRE.)", 1e-3}}) {
            if (unit.ends_with(ending)) {
                return metres;
            }
        }
        for (const std::string& measure : referred_to_by(unit)) {
            const double count = std::strtod(measure.c_str() + (measure.rfind('(') + 1), nullptr);
            const std::vector<std::string> base = referred_to_by(measure);
            if (count > 0 && base.size() == 1 && depth < max_depth) {
                return count * metres_in(base[0], depth + 1);
            }
        }
        throw Error("its unit of length is not defined in metres");
    }

    std::string project_;
    std::map<std::string, std::string> entities_;
};

} // namespace

double check_ifc(std::string_view text)
{
    if (text.rfind("END-ISO-10303-21") == std::string_view::npos) {
        throw Error("it is cut off, or is not an IFC file: it lacks END-ISO-10303-21");
    }
    IfcUnits units;
    while (!text.empty()) {
        const std::string statement = take_statement(text);
        if (statement.starts_with("FILE_SCHEMA")) {
            // Assimp reads any IFC as 2x3. It skips the walls and shapes that are newer, or
            // crashes.
            const std::size_t start = statement.rfind('(') + 1;
            const std::string schema = statement.substr(start, statement.find(')') - start);
            if (!schema.starts_with("IFC2")) {
                throw Error("its schema is " + schema +
                            ", which Atrium does not read; export it as IFC2X3 or as glTF");
            }
        }
        units.add(statement);
    }
    return units.missing_factor();
}

} // namespace atrium::importers
