#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace signalbox {

/// A place in an input. Either part may be missing.
struct Location {
    std::string file;
    std::size_t line = 0; ///< From 1.
};

/// Something is wrong with what the user gave. Commands end with status 2.
class InputError : public std::runtime_error {
public:
    /// The cause is a clause in lower case without a full stop; the remedy is a sentence.
    InputError(std::string cause, std::string remedy, Location where = {});

    [[nodiscard]] const std::string& cause() const { return cause_; }
    [[nodiscard]] const std::string& remedy() const { return remedy_; }
    [[nodiscard]] const Location& where() const { return where_; }

private:
    std::string cause_;
    std::string remedy_;
    Location where_;
};

/// The input is sound but the machine, network or file system failed. Commands end with status 3.
class EnvironmentError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A remedy for an unknown name: "Did you mean 'a' or 'b'?", or else the choices.
std::string suggestNames(std::string_view unknown, std::span<const std::string> known);

} // namespace signalbox
