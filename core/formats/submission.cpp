#include "core/formats/submission.h"

#include "core/formats/generator.h"
#include "core/formats/input_limits.h"
#include "core/formats/native/task_reader.h"
#include "core/formats/reading.h"
#include "core/formats/text/other_programs.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

Submission submissionOf(formats::Contents contents, LoadNotes notes, const formats::Source& source,
                        const SubmissionTarget& target) {
    if (contents.tasks->size() == 0) {
        throw InputError("there are no tasks", "Give commands, one a line, or a task table.", source.at());
    }
    Scenario scenario{.functions = std::move(contents.functions), .workload = contents.tasks};
    addBuiltinFunctions(scenario);
    if (source.recoding().firstLine() > 0) {
        Scenario joined = scenario;
        if (target.run != nullptr) {
            for (const Function& function : target.run->catalog().functions()) {
                joined.functions.push_back({function});
            }
        }
        if (const std::size_t line = formats::recodedLineIn(joined, source.recoding())) {
            formats::refuseRecoded(source.at(line));
        }
    }
    return {std::move(contents.tasks), std::move(scenario.functions), std::move(notes)};
}

} // namespace

Submission parseSubmission(std::string_view text, const SubmissionTarget& target, std::string_view format) {
    using namespace formats;
    Input input(Source::fromBytes(std::string(text), target.source));
    const Format* chosen = format.empty() ? recognize(input, FileKind::Trace) : &formatNamed(format);
    if (chosen == nullptr) {
        refuseOtherProgramsOutput(input.source());
    }
    if (chosen == nullptr || (format.empty() && chosen->info.name == "table" && input.layout()->knownHeadings == 0)) {
        chosen = &formatNamed("commands");
    } else if (chosen->info.name != "commands") {
        chosen = &formatNamed("tasks");
    }
    LoadNotes notes;
    Contents contents = chosen->readFrom({input, {.target = &target}, notes});
    return submissionOf(std::move(contents), std::move(notes), input.source(), target);
}

Submission parseSubmission(std::span<const TaskCells> tasks, const SubmissionTarget& target) {
    using namespace formats;
    NameTable<Column> headings;
    for (const TaskCells& task : tasks) {
        for (const auto& [column, text] : task) {
            if (headings.intern(column).index() >= limits::columns) {
                throw InputError(fmt::format("the tasks have more than {} columns", limits::columns),
                                 "Put them in `args`.");
            }
        }
    }
    Table table(target.source, headings.all(), tasks.size(), [&](std::size_t index, std::vector<std::string>& cells) {
        for (const auto& [column, text] : tasks[index]) {
            cells[headings.find(column).index()] = text;
        }
        return tasks.size() > 1 ? index + 1 : 0;
    });
    Input input(Source::fromBytes({}, target.source));
    LoadNotes notes;
    Contents contents = readTasksInMemory(table, {input, {.target = &target}, notes});
    return submissionOf(std::move(contents), std::move(notes), input.source(), target);
}

} // namespace signalbox
