#include "core/live/control/task_finder.h"

#include <charconv>

namespace signalbox {

void TaskFinder::catchUp(const RunInputs& inputs) {
    for (; known_ < inputs.taskCount(); ++known_) {
        if (const std::string_view name = inputs.givenName(TaskId(known_)); !name.empty()) {
            byHash_[absl::HashOf(name)] = TaskId(known_);
        }
    }
}

TaskId TaskFinder::find(const RunInputs& inputs, std::string_view name) {
    catchUp(inputs);
    TaskId found;
    if (const auto named = byHash_.find(absl::HashOf(name));
        named != byHash_.end() && inputs.givenName(named->second) == name) {
        found = named->second;
    }
    // Of two that go by one name, the later is meant.
    std::size_t number = 0;
    std::from_chars(name.begin(), name.end(), number);
    if (number >= 1 && number <= inputs.taskCount() && (!found || found.index() < number) &&
        inputs.taskName(TaskId(number - 1)) == name) {
        found = TaskId(number - 1);
    }
    return found;
}

} // namespace signalbox
