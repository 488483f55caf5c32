#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include <atrium/error.hpp>

namespace atrium {

/// Keeps a world to one version of each interface, and remembers who brought it.
///
/// A versioned id is a name, a slash and a number, as in "RayShooting/1". Other ids are ignored.
/// Each `user` is worded for a message, as in `plugin "grid"`. It has no lock of its own.
class InterfaceVersions {
public:
    /// Throws an Error that names both users, if another version of `id` has been recorded.
    void check(std::string_view id, std::string_view user) const
    {
        const auto found = first_uses_.find(versioned_name(id));
        if (found != first_uses_.end() && found->second.id != id) {
            throw Error(std::string(user) + " was built against " + std::string(id) + ", but " +
                        found->second.user + " has " + found->second.id +
                        ". Only one version of an interface is served, so rebuild whichever was "
                        "built against other headers than the installed ones");
        }
    }

    /// Checks `id`, and makes it the only version of its name from here on.
    void record(std::string_view id, std::string_view user)
    {
        check(id, user);
        if (const std::string_view name = versioned_name(id); !name.empty()) {
            first_uses_.try_emplace(std::string(name), Use{std::string(id), std::string(user)});
        }
    }

private:
    struct Use {
        std::string id;
        std::string user;
    };

    /// Returns the id less its number, or nothing if it has no version.
    [[nodiscard]] static std::string_view versioned_name(std::string_view id)
    {
        const std::string_view name = id.substr(0, id.find_last_not_of("0123456789") + 1);
        return name.ends_with('/') && name != id ? name : std::string_view();
    }

    std::map<std::string, Use, std::less<>> first_uses_;
};

} // namespace atrium
