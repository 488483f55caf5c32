#include <atrium/object.hpp>

namespace atrium {
namespace {

/// What every nameless object refers to. It is never destroyed, since an object may be static too.
const std::string& no_name()
{
    static const union Kept {
        Kept() : text() {}
        ~Kept() {} // NOLINT(modernize-use-equals-default): the default is deleted.
        std::string text;
    } kept;
    return kept.text;
}

} // namespace

Named::Named(std::string_view text) : name(text.empty() ? no_name() : *new SharedText(text)) {}

} // namespace atrium
