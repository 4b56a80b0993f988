#pragma once

#include "core/backends/scripts/task_values.h"
#include "core/model/events.h"

#include <set>

namespace signalbox {

/// Looks at each {name} in the commands of tasks that are yet to be launched.
class TemplateCheck {
public:
    /// `shell` is the run's.
    TemplateCheck(const RunInputs& inputs, std::string_view shell);

    /// Throws InputError if a value of the task could not reach its command intact.
    void check(const Task& task);
    /// One for each name that is filled in a plain command, and for each unknown name that looks like a misspelt
    /// column.
    [[nodiscard]] const std::vector<Note>& warnings() const { return warnings_; }

private:
    struct FunctionFacts {
        bool bourne = true;
        bool safe = false;         ///< Its own command takes any values.
        std::size_t inspected = 0; ///< Tasks whose names have been compared with its command's.
    };

    FunctionFacts& factsOf(FunctionId function);
    void warnIfFilled(const Task& task, std::string_view name, const TaskValues& values);
    void warnIfMisspelt(const Task& task, std::string_view text, std::string_view name, const TaskValues& values);

    const RunInputs& inputs_;
    bool hasBourneEndpoint_ = false;
    std::map<FunctionId, FunctionFacts> functions_;
    std::set<std::string, std::less<>> warnedOf_;
    std::vector<Note> warnings_;
};

} // namespace signalbox
