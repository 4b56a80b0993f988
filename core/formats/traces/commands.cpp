#include "core/formats/traces/commands.h"

#include "core/formats/native/task_cells.h"
#include "core/formats/text/command_lines.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/readers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::formats {
namespace {

bool endsInContinuation(std::string_view line) {
    return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

/// True for a line that means nothing by itself, but only to the lines around it.
bool belongsToScript(std::string_view command) {
    const std::string_view word = command.substr(0, command.find_first_of(" \t"));
    return word.size() <= std::string_view("source").size() &&
           isOneOf(word, "cd pushd export source . set done fi esac") &&
           command.find_first_of(";&|") == std::string_view::npos;
}

void warnOfScript(const Reading& reading, std::size_t line) {
    const Source& source = reading.input.source();
    const std::vector<std::string_view> words =
        split(source.text().starts_with("#!") ? firstLines(source, 1, "").front().substr(2) : "", " \t");
    std::string name = source.name();
    if (name.find_first_of(" \t()&;<>") != std::string::npos) {
        name = '"' + name + '"';
    }
    reading.notes.warn(
        source.at(line),
        fmt::format("this looks like a script, but each line is a task in a shell of its own, so cd, variables "
                    "and loops do not carry over. To run it as one task, give a list with the one line: {} {}",
                    words.empty() ? "bash" : fmt::format("{}", fmt::join(words, " ")), name));
}

} // namespace

void giveCommand(TaskRow& row, std::string_view command, TaskCollector& collector) {
    row.function = collector.function(programOf(command));
    row.command = makeCommand(std::string(command), command.contains('{'));
}

std::string_view withoutFinalBlanks(std::string_view command) {
    const std::string_view bare = command.substr(0, command.find_last_not_of(" \t\n") + 1);
    return command.substr(0, bare.size() + (endsInContinuation(bare) ? 1 : 0));
}

bool isCommandList(Input& input, FileKind /*expected*/) {
    return !input.isDocument() && !isOneOf(input.source().extension(), ".csv .tsv .swf .conf") &&
           looksLikeCommands(input.source());
}

Contents readCommands(const Reading& reading) {
    reading.input.readAsWritten();
    const Source& source = reading.input.source();
    TaskCollector collector(reading, TaskCollector::Origin::Written);
    std::size_t scriptLine = source.text().starts_with("#!") ? 1 : 0;
    for (Lines lines(source); const std::optional<std::string_view> line = lines.next();) {
        const std::string_view content = trim(*line);
        if (content.empty() || content.starts_with('#')) {
            continue;
        }
        const std::size_t first = lines.number();
        std::string_view command(content.begin(), line->end());
        while (endsInContinuation(command) && lines.peek()) {
            command = std::string_view(command.begin(), lines.next()->end());
        }
        scriptLine = scriptLine == 0 && belongsToScript(command) ? first : scriptLine;
        TaskRow row;
        giveCommand(row, withoutFinalBlanks(command), collector);
        collector.add(std::move(row), {}, first);
    }
    Contents contents{.tasks = collector.finishAndLink(reading.options.functions)};
    if (scriptLine > 0 && contents.tasks->size() > 1) {
        warnOfScript(reading, scriptLine);
    }
    return contents;
}

} // namespace signalbox::formats
