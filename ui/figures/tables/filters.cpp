#include "ui/figures/tables/filters.h"

#include "core/analysis/cut.h"
#include "core/analysis/recorded_states.h"
#include "core/analysis/sentences.h"
#include "ui/figures/results/watch_text.h"

#include <sstream>

namespace signalbox::ui {
namespace {

constexpr char folded(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// Gives each word a bit, so that what is found in a function's name is worked out once for all its tasks.
class SearchWords {
public:
    using Found = std::uint64_t;

    explicit SearchWords(const std::string& search) {
        std::istringstream stream(search);
        for (std::string word; words_.size() < 63 && stream >> word;) {
            std::ranges::transform(word, word.begin(), folded);
            words_.push_back(word);
        }
    }

    [[nodiscard]] bool empty() const { return words_.empty(); }
    [[nodiscard]] bool areAll(Found found) const { return found + 1 == Found{1} << words_.size(); }

    [[nodiscard]] Found in(std::string_view text) const {
        Found found = 0;
        for (std::size_t bit = 0; bit < words_.size(); ++bit) {
            if (!std::ranges::search(text, words_[bit], {}, [](char letter) { return folded(letter); }).empty()) {
                found |= Found{1} << bit;
            }
        }
        return found;
    }

    template <typename Key>
    [[nodiscard]] IdVector<Key, Found> inEach(const NameTable<Key>& names) const {
        IdVector<Key, Found> found;
        for (const std::string& name : names.all()) {
            found.add(in(name));
        }
        return found;
    }

private:
    std::vector<std::string> words_;
};

RecordTest taskSearch(const Snapshot& snapshot, const SearchWords& words) {
    const Catalog& catalog = snapshot.inputs.catalog();
    IdVector<JobClassId, SearchWords::Found> classes;
    for (const JobClass& jobClass : catalog.jobClasses()) {
        classes.add(words.in(jobClass.account) | words.in(jobClass.qos));
    }
    IdVector<FunctionId, SearchWords::Found> commands;
    for (const Function& function : catalog.functions()) {
        commands.add(words.in(function.command));
    }
    return [&snapshot, words, functions = words.inEach(catalog.functionNames()), users = words.inEach(catalog.users()),
            endpoints = words.inEach(catalog.endpointNames()), partitions = words.inEach(catalog.partitions()), classes,
            commands](std::size_t record) {
        const Task task = snapshot.inputs.task(TaskId(record));
        const EndpointId endpoint = snapshot.tasks[record].endpoint;
        const Recording* recording = isRecorded(snapshot.inputs) ? snapshot.inputs.recording(task.id) : nullptr;
        SearchWords::Found inParameters = 0;
        for (const auto& [name, value] : task.details().parameters) {
            inParameters |= words.in(value);
        }
        return words.areAll(inParameters | functions[task.function] | (task.user ? users[task.user] : 0) |
                            (endpoint ? endpoints[endpoint] : 0) | words.in(snapshot.inputs.taskName(task.id)) |
                            (task.partition ? partitions[task.partition] : 0) |
                            (task.jobClass ? classes[task.jobClass] : 0) |
                            (task.command ? words.in(task.command->text) : commands[task.function]) |
                            (recording != nullptr ? words.in(recording->host) : 0));
    };
}

} // namespace

RecordFilter filterOf(const TaskFilter& filter) {
    const SearchWords words(filter.search);
    if (filter.phases.empty() && !filter.endpoint && words.empty() && filter.selection.keepsAll() && !filter.range) {
        return {};
    }
    return [filter, words](const Snapshot& snapshot) -> RecordTest {
        return [&snapshot, filter,
                search = words.empty() ? RecordTest() : taskSearch(snapshot, words)](std::size_t record) {
            const TaskRecord& task = snapshot.tasks[record];
            const TaskPhase phase = shownState(snapshot.inputs, TaskId(record), task).phase;
            return (filter.phases.empty() || std::ranges::count(filter.phases, phase) > 0) &&
                   (!filter.range || wasActiveIn(*filter.range, snapshot, task)) &&
                   filter.selection.matches(snapshot, TaskId(record)) &&
                   (!filter.endpoint || task.endpoint == filter.endpoint) && (!search || search(record));
        };
    };
}

RecordFilter filterOf(const LogFilter& filter) {
    const SearchWords words(filter.search);
    if (filter.least <= LogLevel::Info && !filter.endpoint && !filter.task && words.empty()) {
        return {};
    }
    return [filter, words](const Snapshot& snapshot) -> RecordTest {
        const TaskId task = filter.task.value_or(TaskKey()).in(snapshot);
        return [&snapshot, filter, words, task](std::size_t record) {
            const LogEntry& entry = snapshot.log[record];
            return entry.level >= filter.least && (!filter.endpoint || entry.endpoint == filter.endpoint) &&
                   (!filter.task || (task && entry.task == task)) &&
                   (words.empty() || words.areAll(words.in(describe(snapshot.inputs, entry.event))));
        };
    };
}

RecordFilter filterOf(const NodeFilter& filter) {
    const SearchWords words(filter.search);
    if (filter.states.empty() && !filter.endpoint && words.empty()) {
        return {};
    }
    return [filter, words](const Snapshot& snapshot) -> RecordTest {
        return [&snapshot, filter, words](std::size_t record) {
            const Catalog& catalog = snapshot.inputs.catalog();
            const NodeId node(record);
            const NodeStatus* known = statusOf(snapshot, node);
            const NodeStatus status = known != nullptr ? *known : NodeStatus{.name = catalog.nodeName(node)};
            SearchWords::Found found = words.in(status.name) | words.in(status.slurmState) | words.in(status.reason);
            for (const std::string& partition : catalog[catalog.endpointOf(node)].partitions) {
                found |= words.in(partition);
            }
            return (filter.states.empty() || std::ranges::count(filter.states, status.state) > 0) &&
                   (!filter.endpoint || catalog.endpointOf(node) == filter.endpoint) && words.areAll(found);
        };
    };
}

} // namespace signalbox::ui
