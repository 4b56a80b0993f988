// The only file that includes CLI11, which is slow to compile.

#include "app/parser.h"

#include "app/session_argument.h"
#include "core/model/errors.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include <filesystem>

namespace signalbox::app {
namespace {

std::string listOfCommands(std::span<const CommandSpec> commands) {
    std::string text = "Commands:\n";
    for (const CommandSpec& command : commands) {
        text += fmt::format("  {:<12}{}\n", command.name, command.summary);
    }
    return text + "\n'signalbox COMMAND --help' lists a command's options.";
}

CLI::Option* declare(CLI::App& parser, const Option& option) {
    if (option.kind == Option::Kind::Flag) {
        return parser.add_flag(option.name, option.help)->disable_flag_override();
    }
    CLI::Option* declared = parser.add_option(option.name, CLI::callback_t(), option.help);
    declared->type_name(option.valueName)->required(option.required);
    if (option.kind == Option::Kind::Repeated) {
        // A named option takes one value each time, so that it never swallows a positional one.
        option.name.starts_with('-') ? declared->take_all() : declared->expected(1, -1)->allow_extra_args()->take_all();
    }
    return declared;
}

[[noreturn]] void refuseWords(const CLI::App& parser, const CommandSpec& command, const std::string& cause) {
    std::vector<std::string> names;
    std::ranges::transform(command.options, std::back_inserter(names), &Option::name);
    std::erase_if(names, [](const std::string& name) { return !name.starts_with('-'); });
    const std::string help = fmt::format("See '{} --help'.", parser.get_name());
    for (const std::string& word : parser.remaining()) {
        if (word.starts_with('-') && word != "--") {
            const std::string name = word.substr(0, word.find('='));
            throw InputError(fmt::format("'{}' has no option {}", parser.get_name(), name),
                             names.empty() ? help : suggestNames(name, names));
        }
    }
    throw InputError(cause, help);
}

ExitStatus parseAndRun(CLI::App& parser, const CommandSpec& command, std::vector<std::string> words) {
    std::vector<CLI::Option*> declared;
    for (const Option& option : command.options) {
        declared.push_back(declare(parser, option));
    }
    try {
        std::ranges::reverse(words);
        parser.parse(words);
    } catch (const CLI::Success& request) {
        parser.exit(request);
        return ExitStatus::Success;
    } catch (const CLI::ParseError& error) {
        refuseWords(parser, command, error.what());
    }
    std::map<std::string, std::vector<std::string>, std::less<>> given;
    for (std::size_t index = 0; index < declared.size(); ++index) {
        if (declared[index]->count() > 0) {
            given[command.options[index].name] = declared[index]->results();
        }
    }
    return command.run(Arguments(std::move(given)));
}

} // namespace

ExitStatus dispatch(std::vector<std::string> words, std::span<const CommandSpec> commands,
                    const CommandSpec& fallback) {
    if (!words.empty() && words.front() == "help") {
        words.erase(words.begin());
        words.emplace_back("--help");
    }
    const std::string first = words.empty() ? "" : words.front();
    if (const auto command = std::ranges::find(commands, first, &CommandSpec::name); command != commands.end()) {
        CLI::App parser(command->summary, "signalbox " + command->name);
        return parseAndRun(parser, *command, withSessionAsDeclared(command->options, {words.begin() + 1, words.end()}));
    }
    std::error_code error;
    if (!first.empty() && !first.starts_with('-') && first.find_first_of("./") == std::string::npos &&
        !std::filesystem::exists(first, error)) {
        std::vector<std::string> names;
        std::ranges::transform(commands, std::back_inserter(names), &CommandSpec::name);
        throw InputError(fmt::format("'{}' is neither a command nor a file", first), suggestNames(first, names));
    }
    CLI::App parser(fallback.summary, "signalbox");
    parser.set_version_flag("--version", "signalbox " SIGNALBOX_VERSION);
    parser.footer(listOfCommands(commands));
    return parseAndRun(parser, fallback, std::move(words));
}

} // namespace signalbox::app
