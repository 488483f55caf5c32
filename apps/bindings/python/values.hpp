#pragma once

#include <string_view>

#include <pybind11/pybind11.h>

#include <atrium/error.hpp>
#include <atrium/value.hpp>

// Converts between Python's objects and Atrium's values, texts and errors. All of it needs the GIL.

namespace atrium::python {

namespace py = pybind11;

/// Takes over a new reference from Python's C interface, or throws its error if that is null.
[[nodiscard]] inline py::object checked(PyObject* made)
{
    if (made == nullptr) {
        throw py::error_already_set();
    }
    return py::reinterpret_steal<py::object>(made);
}

/// Takes what JSON can hold. Besides, arrays become lists, and paths become text.
[[nodiscard]] Value to_value(py::handle object);
/// Gives exactly what Python would read from the JSON that `atrium query` prints.
[[nodiscard]] py::object to_python(const Value& value);

/// The text of a Python string, which lasts as long as that does.
[[nodiscard]] std::string_view utf8_of(py::handle text);
/// Makes a Python string, replacing bad bytes, since a message may quote a path that is not UTF-8.
[[nodiscard]] py::object decoded(std::string_view text);

/// Makes this Python's pending exception, as an atrium.Error.
void set_python_error(const Error& error);

} // namespace atrium::python
