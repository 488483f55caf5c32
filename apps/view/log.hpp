#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <exception>
#include <ostream>
#include <string>

#include <atrium/function_ref.hpp>

namespace atrium::view {

/// What the viewer has told its user.
class Log {
public:
    enum class Kind : std::uint8_t { note, warning, error, command };
    struct Line {
        Kind kind;
        std::string text;
    };

    /// Each line is also written to `echo`, unless that is null.
    explicit Log(std::ostream* echo = nullptr) : echo_(echo) {}

    void say(std::string text, Kind kind = Kind::note)
    {
        constexpr std::array heads{"", "warning: ", "error: ", "> "};
        text.insert(0, heads.at(static_cast<std::size_t>(kind)));
        if (echo_ != nullptr) {
            *echo_ << text << '\n' << std::flush;
        }
        if (lines_.size() == most_lines) {
            lines_.pop_front();
        }
        lines_.push_back({kind, std::move(text)});
        ++count_;
    }

    /// Runs `action`, and logs any exception. Returns whether it succeeded.
    bool attempt(FunctionRef<void()> action)
    {
        try {
            action();
            return true;
        } catch (const std::exception& error) {
            say(error.what(), Kind::error);
            return false;
        }
    }

    [[nodiscard]] const std::deque<Line>& lines() const { return lines_; }
    /// How many lines it has ever logged, including those that it has dropped.
    [[nodiscard]] std::size_t count() const { return count_; }

private:
    static constexpr std::size_t most_lines = 300;

    std::ostream* echo_;
    std::deque<Line> lines_;
    std::size_t count_ = 0;
};

} // namespace atrium::view
