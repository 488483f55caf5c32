#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include <atrium/export.hpp>

namespace atrium {

/// What Atrium throws. The text names the cause, and is fit to show to a user.
class ATRIUM_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Words a failed look-up: `unknown material "concret"; did you mean "concrete"?`, with the
/// choices if they are few or none is near.
[[nodiscard]] ATRIUM_API std::string unknown_name(std::string_view kind, std::string_view name,
                                                  std::span<const std::string> known);

} // namespace atrium
