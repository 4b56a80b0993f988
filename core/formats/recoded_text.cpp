#include "core/formats/reading.h"
#include "core/model/task_fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::formats {

std::size_t recodedLineIn(const Scenario& scenario, const Recoding& recoding) {
    if (recoding.firstLine() == 0) {
        return 0;
    }
    std::string run;
    const auto add = [](std::string& text, const auto&... parts) { ((text += parts, text += '\n'), ...); };
    const auto joined = [](const std::vector<std::string>& texts) { return fmt::format("{}", fmt::join(texts, " ")); };
    for (const auto& [endpoint, truth] : scenario.endpoints) {
        add(run, endpoint.access.setup, endpoint.access.workdir);
        for (const BackendField& field : allBackendFields()) {
            if (field.type == BackendField::Type::Arguments) {
                add(run, joined(endpoint.access.fieldWords(field.name)));
            }
        }
        for (const auto& [name, value] : endpoint.access.env) {
            add(run, value);
        }
    }
    const Workload& tasks = *scenario.workload;
    IdVector<FunctionId, std::string> templates(tasks.functions.size());
    for (const auto& [function, truth] : scenario.functions) {
        std::string text;
        add(text, function.command, function.python, joined(function.outputs), joined(function.files));
        run += text;
        if (const FunctionId id = tasks.functions.find(function.name)) {
            templates[id] = text;
        }
    }
    std::size_t line = recoding.lineOf(run);
    for (TaskId id(0); line == 0 && id.index() < tasks.size(); id = TaskId(id.index() + 1)) {
        const TaskRow& row = tasks.rows()[id];
        const TaskDetail& detail = row.details();
        run = templates[row.function];
        add(run, row.command ? row.command->text : "", detail.args, joined(detail.outputs));
        const auto addIfUsed = [&](std::string_view name, std::string_view value) {
            add(run, run.contains(fmt::format("{{{}}}", name)) ? value : "");
        };
        addIfUsed("id", tasks.givenName(id));
        addIfUsed("function", tasks.functions[row.function]);
        addIfUsed("user", row.user ? tasks.users[row.user] : "");
        for (const auto& [column, text] : namedValuesOf(detail)) {
            addIfUsed(column, text);
        }
        line = recoding.lineOf(run);
    }
    return line;
}

void refuseRecoded(const Location& where) {
    throw InputError("the line is not UTF-8, and a command is never run on a guess at its encoding",
                     "Save the file as UTF-8, or convert it, as with iconv -f WINDOWS-1252 -t UTF-8.", where);
}

} // namespace signalbox::formats
