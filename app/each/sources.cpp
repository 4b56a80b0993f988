#include "app/each/sources.h"

#include "app/terminal.h"
#include "core/backends/scripts/command_template.h"
#include "core/formats/text/strings.h"
#include "core/model/errors.h"
#include "core/posix/posix.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <unistd.h>

namespace signalbox::app {
namespace {

bool beginsSource(std::string_view word) {
    return word == ":::" || word == ":::+" || word == "::::" || word == "::::+";
}

/// Each value ends at the separator or at the end of the file. "-" is standard input.
std::vector<std::string> valuesInFile(const std::string& path, char separator) {
    const Location where{path == "-" ? "standard input" : path};
    const auto refuse = [&] {
        throw InputError(
            fmt::format("the values cannot be read: {}", formats::lower(std::generic_category().message(errno))),
            "Name a file with a value on each line.", where);
    };
    const posix::Fd file(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) {
        refuse();
    }
    if (::isatty(file.get()) != 0) {
        printMessage("note", "Type a value on each line, then Ctrl-D. 'signalbox each --help' shows other ways.");
    }
    std::vector<std::string> values(1);
    std::string buffer(std::size_t{1} << 16U, '\0');
    for (std::size_t total = 0;;) {
        const ssize_t count = ::read(file.get(), buffer.data(), buffer.size());
        if (count == 0) {
            break;
        }
        if (count < 0) {
            if (errno != EINTR && errno != EAGAIN) {
                refuse();
            }
            pollfd wanted{.fd = file.get(), .events = POLLIN, .revents = 0};
            ::poll(&wanted, 1, -1);
            continue;
        }
        for (const char c : std::string_view(buffer.data(), static_cast<std::size_t>(count))) {
            if (c == separator) {
                values.emplace_back();
            } else if (c == '\0') {
                throw InputError("a value holds a NUL character", "If NULs separate the values, add -0.",
                                 {where.file, values.size()});
            } else {
                values.back() += c;
            }
        }
        // An input may never end.
        total += static_cast<std::size_t>(count);
        checkSweepSize(static_cast<double>(values.size() - 1), static_cast<double>(total));
    }
    if (values.back().empty()) {
        values.pop_back();
    }
    return values;
}

/// `words` begin with ::: or its like.
void addSources(std::span<const std::string> words, char separator, std::vector<MatrixAxis>& axes) {
    std::string_view kind;
    for (const std::string& word : words) {
        if (beginsSource(word)) {
            kind = word;
            if (!kind.starts_with("::::")) {
                axes.push_back({.linked = kind.ends_with('+')});
            }
        } else if (kind.starts_with("::::")) {
            axes.push_back({.values = valuesInFile(word, separator), .linked = kind.ends_with('+')});
        } else {
            // As GNU parallel does, so that ::: "$(ls)" gives a value for each line.
            std::ranges::copy(std::vector<std::string>(absl::StrSplit(word, separator)),
                              std::back_inserter(axes.back().values));
        }
    }
}

std::vector<std::string> pathsFrom(const Arguments& arguments, std::string_view option) {
    std::vector<std::string> paths;
    for (const std::string& list : arguments.all(option)) {
        std::ranges::move(formats::textsOf(formats::split(list, ",;")), std::back_inserter(paths));
    }
    return paths;
}

} // namespace

Options sweepOptions() {
    return {
        {.name = "COMMAND",
         .kind = Option::Kind::Rest,
         .help = "A command with {}, {1}, {NAME}, {.}, {/}, {//}, {/.} or {#}; then ::: VALUE... or :::: FILE... for "
                 "each list of values, or :::+ and ::::+ for one that moves with the list before it. Without a list, "
                 "the values are the lines of standard input. Without a command, they are the commands"},
        Option::repeated("--with", "NAME=A,B", "A named parameter, {NAME}; 1..100 is a range; repeatable"),
        Option::repeated("--arg-file", "FILE", "A list of values, as :::: FILE").alsoCalled("-a"),
        Option::flag("--null", "Values end at NUL characters, not at line breaks").alsoCalled("-0"),
        Option::flag("--quote", "Each word of COMMAND stays one word").alsoCalled("-q"),
        {.name = "--cpus", .valueName = "N", .help = "CPUs for each task; by default 1"},
        {.name = "--memory", .valueName = "SIZE", .help = "Memory for each task, such as 4G"},
        {.name = "--gpus", .valueName = "N", .help = "GPUs for each task"},
        {.name = "--time",
         .valueName = "TIME",
         .help = "Each task's time limit, such as 90s or 2h",
         .aliases = "--timeout"},
        Option::repeated("--files", "PATH,...", "What each task reads, copied to where it runs; takes {} and its like"),
        Option::repeated("--outputs", "PATH,...", "What each task writes, brought back here; takes {} and its like"),
    };
}

Sweep sweepFrom(const Arguments& arguments) {
    const std::vector<std::string> words = arguments.all("COMMAND");
    const auto sources = std::ranges::find_if(words, beginsSource);
    std::vector<std::string> command(words.begin(), sources);
    if (arguments.has("--quote")) {
        std::ranges::transform(command, command.begin(), [](const std::string& word) {
            return word == "{}" ? word : shellQuote(word); // Bare, it gives a word for each list.
        });
    }
    Sweep sweep{.command = fmt::format("{}", fmt::join(command, " ")),
                .cpus = arguments.text("--cpus"),
                .memory = arguments.text("--memory"),
                .gpus = arguments.text("--gpus"),
                .timeLimit = arguments.text("--time"),
                .files = pathsFrom(arguments, "--files"),
                .outputs = pathsFrom(arguments, "--outputs")};
    const char separator = arguments.has("--null") ? '\0' : '\n';
    std::ranges::transform(arguments.all("--with"), std::back_inserter(sweep.axes), namedAxis);
    for (const std::string& file : arguments.all("--arg-file")) {
        sweep.axes.push_back({.values = valuesInFile(file, separator)});
    }
    addSources({sources, words.end()}, separator, sweep.axes);
    const bool lacksValues = std::ranges::count(sweep.axes, "", &MatrixAxis::name) == 0 &&
                             (sweep.axes.empty() || fillsAny(sweep.command, [](std::string_view name) {
                                  return parameterWords({{"1", ""}}, name).has_value();
                              }));
    if (lacksValues) {
        const bool readsInput = sources == words.end() && !(words.empty() && arguments.has("--stay-open"));
        sweep.axes.push_back({.values = readsInput ? valuesInFile("-", separator) : std::vector<std::string>()});
    }
    return sweep;
}

} // namespace signalbox::app
