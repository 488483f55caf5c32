#pragma once

#include <array>

#include <pybind11/stl.h>

#include <atrium/math.hpp>

// pybind11's own caster for Eigen needs version 2.12 to work with NumPy 2.

// NOLINTBEGIN(readability-identifier-naming): pybind11 names these.
template <>
struct pybind11::detail::type_caster<atrium::Vec3> {
    PYBIND11_TYPE_CASTER(atrium::Vec3, const_name("Sequence[float]"));

    bool load(handle source, bool converts)
    {
        make_caster<std::array<float, 3>> numbers;
        if (!numbers.load(source, converts)) {
            return false;
        }
        value = atrium::Vec3(cast_op<std::array<float, 3>&>(numbers).data());
        return true;
    }

    static handle cast(const atrium::Vec3& vector, return_value_policy /*policy*/,
                       handle /*parent*/)
    {
        return module_::import("numpy")
            .attr("array")(make_tuple(vector.x(), vector.y(), vector.z()), "float32")
            .release();
    }
};
// NOLINTEND(readability-identifier-naming)
