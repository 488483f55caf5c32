#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "shared_world.hpp"

// Methods of World that use Python's own fast calling convention. pybind11's dispatch, with its
// defaults and keywords, takes longer than a ray does.

namespace atrium::python {

/// Runs `work` for a caller that is Python itself: it returns a new reference, or else null with
/// Python's exception set.
[[nodiscard]] PyObject* guarded(FunctionRef<py::object()> work);

/// One argument of a call, with its name for errors.
struct Argument {
    /// It is null if the argument was left out.
    py::handle value;
    std::string_view name;

    template <class Type>
    [[nodiscard]] Type value_or(Type fallback, const char* wanted) const
    {
        if (!value) {
            return fallback;
        }
        try {
            return value.cast<Type>();
        } catch (const py::builtin_exception&) {
            // That is a cast_error, or a reference_cast_error for a None in a list.
            throw py::type_error(std::string(name) + " must be " + wanted);
        }
    }

    [[nodiscard]] LayerMask mask() const
    {
        return value_or(all_layers, "a whole number from 0 to 0xFFFFFFFF");
    }
};

/// The parameters of a method.
class Signature {
public:
    /// Each parameter is written as in Python, such as "origins", "*" or "ignore=None". The texts
    /// must be literals. A default is only for show, except that None counts as left out if it is
    /// the default.
    Signature(const char* name, const std::vector<std::string_view>& parameters, const char* help);

    /// The text from which Python takes both the signature and the help.
    [[nodiscard]] const char* doc() const { return doc_.c_str(); }

private:
    friend class Arguments;

    struct Parameter {
        std::string_view name;
        /// It is empty if the parameter is required.
        std::string_view fallback;
    };

    [[nodiscard]] std::size_t index_of(std::string_view name) const;
    [[noreturn]] void refuse(const char* problem, std::string_view name) const;

    std::string name_;
    std::string doc_;
    std::vector<Parameter> parameters_;
    std::size_t most_positional_ = 0;
};

/// The arguments of one call, by name.
class Arguments {
public:
    /// Throws a TypeError unless they fit the signature.
    Arguments(const Signature& signature, PyObject* const* given, std::size_t positional,
              PyObject* keywords);

    [[nodiscard]] Argument operator[](std::string_view name) const
    {
        return {values_[signature_.index_of(name)], name};
    }

private:
    static constexpr std::size_t most_parameters = 12;

    const Signature& signature_;
    std::array<PyObject*, most_parameters> values_{};
};

/// Makes `Run` a method of World. Call it once for each function.
template <py::object (*Run)(SharedWorld&, const Arguments&)>
void add_method(py::class_<SharedWorld>& world, const char* name,
                const std::vector<std::string_view>& parameters, const char* help)
{
    // Python keeps pointers to both for as long as the process lives.
    static const Signature signature(name, parameters, help);
    PyObject* (*call)(PyObject*, PyObject* const*, Py_ssize_t, PyObject*) =
        [](PyObject* self, PyObject* const* given, Py_ssize_t positional, PyObject* keywords) {
            return guarded([&] {
                return Run(py::cast<SharedWorld&>(self),
                           Arguments(signature, given, positional, keywords));
            });
        };
    static PyMethodDef definition{name,
                                  reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call)),
                                  METH_FASTCALL | METH_KEYWORDS, signature.doc()};
    world.attr(name) =
        checked(PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(world.ptr()), &definition));
}

} // namespace atrium::python
