#pragma once

#include <iosfwd>
#include <string>

#include <atrium/value.hpp>

namespace atrium::cli {

/// Reads JSON Lines.
class RequestLines {
public:
    explicit RequestLines(std::istream& input) : input_(input) {}

    /// Goes to the next line that is not blank, if there is one.
    [[nodiscard]] bool advance();
    /// Counts from 1.
    [[nodiscard]] std::size_t number() const { return number_; }
    /// Throws if this line is not JSON, or is too long.
    [[nodiscard]] Value request() const;

private:
    std::istream& input_;
    std::string line_;
    int line_end_ = 0;
    std::size_t number_ = 0;
};

} // namespace atrium::cli
