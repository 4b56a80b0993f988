// The only file that includes CLI11, which is slow to compile.

#include "app/parser.h"

#include "app/session_argument.h"
#include "core/formats/text/strings.h"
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
    const std::string names = option.aliases.empty() ? option.name : fmt::format("{},{}", option.aliases, option.name);
    if (option.kind == Option::Kind::Flag) {
        return parser.add_flag(names, option.help)->disable_flag_override();
    }
    CLI::Option* declared = parser.add_option(names, CLI::callback_t(), option.help);
    declared->type_name(option.valueName)->required(option.required);
    if (option.kind != Option::Kind::Single) {
        // A named option takes one value each time, so that it never swallows a positional one.
        option.name.starts_with('-') ? declared->take_all() : declared->expected(1, -1)->allow_extra_args()->take_all();
    }
    return declared;
}

[[noreturn]] void refuseOption(const CLI::App& parser, const CommandSpec& command, const std::string& name) {
    std::vector<std::string> names;
    std::ranges::transform(command.options, std::back_inserter(names), &Option::name);
    std::erase_if(names, [](const std::string& each) { return !each.starts_with('-'); });
    const auto foreign = command.foreignOptions.find(name);
    throw InputError(fmt::format("'{}' has no option {}", parser.get_name(), name),
                     foreign != command.foreignOptions.end() ? foreign->second
                     : names.empty()                         ? fmt::format("See '{} --help'.", parser.get_name())
                                                             : suggestNames(name, names));
}

[[noreturn]] void refuseWords(const CLI::App& parser, const CommandSpec& command, const std::string& cause) {
    for (const std::string& word : parser.remaining()) {
        if (word.starts_with('-') && word != "--") {
            refuseOption(parser, command, word.substr(0, word.find('=')));
        }
    }
    throw InputError(cause, fmt::format("See '{} --help'.", parser.get_name()));
}

/// Whether the word, which is one long option or several short ones, takes the next word as a value.
bool takesNextWord(const CLI::App& parser, const CommandSpec& command, const std::string& word) {
    const auto takesValue = [&](const std::string& name) {
        const auto option = std::ranges::find_if(command.options, [&](const Option& each) {
            return each.name == name || std::ranges::count(formats::split(each.aliases, ","), name) > 0;
        });
        if (option == command.options.end() && !formats::isOneOf(name, "-h --help")) {
            refuseOption(parser, command, name);
        }
        return option != command.options.end() && option->kind != Option::Kind::Flag;
    };
    if (word.starts_with("--")) {
        return takesValue(word.substr(0, word.find('='))) && !word.contains('=');
    }
    for (std::size_t at = 1; at < word.size(); ++at) {
        if (takesValue({'-', word[at]})) {
            return at + 1 == word.size();
        }
    }
    return false;
}

/// Takes out of `words` all that follows the options.
std::vector<std::string> takeRest(const CLI::App& parser, const CommandSpec& command, std::vector<std::string>& words) {
    auto end = words.begin();
    while (end != words.end() && end->starts_with('-') && *end != "-" && *end != "--") {
        end += takesNextWord(parser, command, *end) && end + 1 != words.end() ? 2 : 1;
    }
    std::vector<std::string> rest(end != words.end() && *end == "--" ? end + 1 : end, words.end());
    words.erase(end, words.end());
    return rest;
}

ExitStatus parseAndRun(CLI::App& parser, const CommandSpec& command, std::vector<std::string> words) {
    std::vector<CLI::Option*> declared;
    for (const Option& option : command.options) {
        declared.push_back(declare(parser, option));
    }
    std::map<std::string, std::vector<std::string>, std::less<>> given;
    if (const auto rest = std::ranges::find(command.options, Option::Kind::Rest, &Option::kind);
        rest != command.options.end()) {
        given[rest->name] = takeRest(parser, command, words);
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
