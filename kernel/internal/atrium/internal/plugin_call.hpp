#pragma once

#include <exception>
#include <string>
#include <string_view>

#include <atrium/error.hpp>

namespace atrium {

/// Runs a plugin's code. An Error is worded for users already, and passes. Anything else that it
/// throws stops here, and becomes an Error that names the culprit.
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
