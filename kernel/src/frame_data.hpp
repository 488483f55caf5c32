#pragma once

#include <atrium/frame.hpp>

#include "object_table.hpp"
#include "resources.hpp"

namespace atrium {

struct Frame::Data {
    std::uint64_t number;
    std::size_t object_count;
    ObjectTable objects;
    std::shared_ptr<const Resources> resources;
};

} // namespace atrium
