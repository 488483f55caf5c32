#pragma once

#include <exception>
#include <string>
#include <string_view>

#include <atrium/error.hpp>

namespace atrium {

/// Runs a plugin's code. An Error is already worded for users, and passes through. Any other
/// exception becomes an Error that names the plugin, structure or query that threw it.
template <class Work>
auto call_plugin(std::string_view kind, std::string_view name, const Work& work)
{
    const auto failure = [&](const char* cause) {
        return Error(std::string(kind) + " \"" + std::string(name) + "\" failed: " + cause);
    };
    try {
        return work();
    } catch (const Error&) {
        throw;
    } catch (const std::exception& error) {
        throw failure(error.what());
    } catch (...) {
        throw failure("it threw something that is not a std::exception");
    }
}

} // namespace atrium
