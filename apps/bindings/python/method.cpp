#include "method.hpp"

#include <algorithm>

namespace atrium::python {

PyObject* guarded(FunctionRef<py::object()> work)
{
    try {
        return work().release().ptr();
    } catch (py::error_already_set& error) {
        error.restore();
    } catch (const py::builtin_exception& error) {
        error.set_error();
    } catch (const Error& error) {
        return guarded([&] {
            set_python_error(error);
            return py::object();
        });
    } catch (const std::bad_alloc&) {
        PyErr_NoMemory();
    } catch (const std::exception& error) {
        PyErr_SetString(PyExc_RuntimeError, error.what());
    }
    return nullptr;
}

Signature::Signature(const char* name, const std::vector<std::string_view>& parameters,
                     const char* help)
    : name_(name), doc_(name_ + "($self, /"),
      most_positional_(std::ranges::find(parameters, "*") - parameters.begin())
{
    for (const std::string_view text : parameters) {
        (doc_ += ", ") += text;
        if (text != "*") {
            const std::size_t end = std::min(text.find('='), text.size());
            parameters_.push_back({text.substr(0, end), text.substr(end)});
        }
    }
    (doc_ += ")\n--\n\n") += help;
}

std::size_t Signature::index_of(std::string_view name) const
{
    const auto found = std::ranges::find(parameters_, name, &Parameter::name);
    if (found == parameters_.end()) {
        refuse("got an unexpected keyword argument", name);
    }
    return found - parameters_.begin();
}

void Signature::refuse(const char* problem, std::string_view name) const
{
    throw py::type_error(name_ + "() " + problem + " '" + std::string(name) + "'");
}

Arguments::Arguments(const Signature& signature, PyObject* const* given, std::size_t positional,
                     PyObject* keywords)
    : signature_(signature)
{
    const auto& parameters = signature.parameters_;
    ATRIUM_ASSERT(parameters.size() <= most_parameters);
    if (positional > signature.most_positional_) {
        signature.refuse("takes only keyword arguments after",
                         parameters[signature.most_positional_ - 1].name);
    }
    std::copy_n(given, positional, values_.begin());
    for (Py_ssize_t i = 0; keywords != nullptr && i < PyTuple_GET_SIZE(keywords); ++i) {
        const std::string_view name = utf8_of(PyTuple_GET_ITEM(keywords, i));
        if (std::exchange(values_[signature.index_of(name)], given[positional + i]) != nullptr) {
            signature.refuse("got two values for the argument", name);
        }
    }
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (values_[i] == nullptr && parameters[i].fallback.empty()) {
            signature.refuse("is missing the argument", parameters[i].name);
        }
        if (values_[i] == Py_None && parameters[i].fallback == "=None") {
            values_[i] = nullptr;
        }
    }
}

} // namespace atrium::python
