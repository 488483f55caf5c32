#include <array>
#include <cstdio>

#include "boundary.hpp"

namespace atrium::c {
namespace {

/// It has a fixed size, so that it can also report that memory has run out.
thread_local std::array<char, 2048> last_error{};

atrium_status record_error(atrium_status status, const char* text)
{
    std::snprintf(last_error.data(), last_error.size(), "%s", text);
    return status;
}

} // namespace

atrium_status status_of_exception() noexcept
{
    try {
        throw;
    } catch (const NoSoundCard& error) {
        return record_error(ATRIUM_NO_SOUND_CARD, error.what());
    } catch (const std::bad_alloc&) {
        return record_error(ATRIUM_OUT_OF_MEMORY, "there is not enough memory");
    } catch (const std::exception& error) {
        return record_error(ATRIUM_ERROR, error.what());
    } catch (...) {
        return record_error(ATRIUM_ERROR, "a plugin threw something that is not a std::exception");
    }
}

} // namespace atrium::c

const char* atrium_last_error()
{
    return atrium::c::last_error.data();
}

const char* atrium_version()
{
    return ATRIUM_VERSION;
}
