#pragma once

/// @file
/// The exception that Atrium throws, and a helper for wording one.

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include <atrium/export.hpp>

namespace atrium {

/// The exception that Atrium throws for a bad argument, file or plugin. Its text names the cause,
/// and is fit to show to a user.
class ATRIUM_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Returns the text of an error for a `name` that is not among the `known` ones, such as `unknown
/// material "concret"; did you mean "concrete"?`. It lists the choices if they are few or none is
/// similar. `kind` says what was looked for.
[[nodiscard]] ATRIUM_API std::string unknown_name(std::string_view kind, std::string_view name,
                                                  std::span<const std::string> known);

} // namespace atrium
