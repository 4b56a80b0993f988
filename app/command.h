#pragma once

// A command is a file that defines one function returning its CommandSpec, and a row in app/commands.h and main.cpp.

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace signalbox::app {

enum class ExitStatus : std::uint8_t {
    Success = 0,
    TasksIncomplete = 1,
    BadInput = 2,          ///< Also the status after an InputError.
    EnvironmentFailed = 3, ///< Also the status after any other exception.
};

struct Option {
    enum class Kind : std::uint8_t {
        Flag,
        Single,
        Repeated,
        Rest, ///< Positional: the first word that is no option, and all that follow it.
    };

    std::string name; ///< "--seed"; without dashes, as in "SCENARIO", it is positional.
    Kind kind = Kind::Single;
    std::string valueName; ///< For the help: "FILE", "N".
    std::string help;
    bool required = false;
    /// For --session: the first argument stands for it, if that names a session.
    bool isSession = false;
    std::string aliases; ///< Other names, separated by commas, such as "-j,--max-procs".

    static Option flag(std::string name, std::string help) {
        return {std::move(name), Kind::Flag, "", std::move(help)};
    }
    static Option repeated(std::string name, std::string valueName, std::string help) {
        return {std::move(name), Kind::Repeated, std::move(valueName), std::move(help)};
    }
    [[nodiscard]] Option alsoCalled(std::string names) const {
        Option option = *this;
        option.aliases = std::move(names);
        return option;
    }
};

using Options = std::vector<Option>;

Options operator+(Options first, const Options& second);

/// What the user gave, by the option's name.
class Arguments {
public:
    explicit Arguments(std::map<std::string, std::vector<std::string>, std::less<>> given) : given_(std::move(given)) {}

    [[nodiscard]] bool has(std::string_view name) const { return given_.contains(name); }
    /// Empty if it was not given.
    [[nodiscard]] std::string text(std::string_view name) const;
    [[nodiscard]] std::vector<std::string> all(std::string_view name) const;
    /// Every value, split at commas.
    [[nodiscard]] std::vector<std::string> list(std::string_view name) const;
    /// Throws InputError unless it is one, such as 90s, 2h or 1-00:00:00.
    [[nodiscard]] std::optional<std::chrono::microseconds> duration(std::string_view name) const;
    /// Throws InputError unless it is a whole number in the range.
    [[nodiscard]] std::optional<std::uint64_t> whole(std::string_view name, std::uint64_t least = 0,
                                                     std::uint64_t most = UINT64_MAX) const;

private:
    std::map<std::string, std::vector<std::string>, std::less<>> given_;
};

struct CommandSpec {
    std::string name;
    std::string summary;
    Options options;
    /// No Qt application object exists yet: a command that needs one makes its own.
    std::function<ExitStatus(const Arguments&)> run;
    /// What to do instead of each option of another program, by its name. Only for a command with a Rest option.
    std::map<std::string, std::string, std::less<>> foreignOptions;
};

} // namespace signalbox::app
