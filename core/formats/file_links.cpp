#include "core/formats/file_links.h"

#include "core/formats/braces.h"
#include "core/formats/input_limits.h"
#include "core/formats/matrix.h"
#include "core/formats/native/input_files.h"
#include "core/formats/output_index.h"
#include "core/formats/text/json.h"
#include "core/formats/text/strings.h"
#include "core/model/globs.h"

#include <fmt/format.h>

#include <set>

namespace signalbox {
namespace formats {
namespace {

/// The path in the normal form that an OutputIndex takes.
std::string indexedPath(const std::filesystem::path& path) {
    std::string text = path.lexically_normal();
    if (text.size() > 1 && text.ends_with('/')) {
        text.pop_back();
    }
    return text == "." ? "" : text;
}

/// The values for the {names} in one task's paths.
struct PathValues {
    std::string name;
    std::string_view user;
    std::string_view partition;
    const Function& function;
    const TaskDetail& detail;
    const TaskCommand* command = nullptr;

    [[nodiscard]] std::optional<std::string> valueOf(std::string_view key) const {
        for (const auto& [column, text] : namedValuesOf(detail)) {
            if (column == key) {
                return text;
            }
        }
        const Node args = detail.args.empty() ? Node() : parseJson(detail.args).value_or(Node());
        for (std::size_t index = 0; index < args.items.size(); ++index) {
            if (const Node& item = args.items[index];
                item.isScalar() && key == (args.isMap() ? item.key : std::to_string(index))) {
                return item.text;
            }
        }
        const std::pair<std::string_view, std::string_view> fields[] = {
            {"id", name}, {"function", function.name}, {"user", user}, {"partition", partition}};
        for (const auto& [field, text] : fields) {
            if (field == key) {
                return std::string(text);
            }
        }
        // These are known only at the launch, so they match anything.
        if (isOneOf(key, "args arrival cpus memory gpus nodes input_size epochs duration time_limit slo")) {
            return "*";
        }
        const TaskFieldInfo* unset = findPlainField(key);
        return unset != nullptr && unset->text != nullptr ? std::optional<std::string>("") : std::nullopt;
    }

    [[nodiscard]] std::string filled(std::string_view text) const {
        return expandText(text, [&](std::string_view key) {
            return parameterWords(detail.parameters, key).or_else([&] {
                return valueOf(key).transform([](const std::string& value) { return std::vector{value}; });
            });
        });
    }

    [[nodiscard]] std::vector<std::string> outputs() const {
        std::vector<std::string> paths;
        for (const std::string& output : detail.outputs.empty() ? function.outputs : detail.outputs) {
            paths.push_back(indexedPath(command != nullptr && command->literal ? output : filled(output)));
        }
        return paths;
    }
};

/// The outputs of a run that tasks are joining. Its completed tasks may be many, and are read only if need be.
class RunOutputs {
public:
    explicit RunOutputs(const SubmissionTarget* target) : run_(target != nullptr ? target->run : nullptr) {
        if (run_ == nullptr || !target->incomplete) {
            addCompleted();
            return;
        }
        for (const auto& [id, ended] : target->incomplete()) {
            add(id);
            if (ended) {
                failed_.insert(id);
            }
        }
    }

    [[nodiscard]] const OutputIndex& index() const { return index_; }
    [[nodiscard]] bool hasFailed(TaskId task) const { return failed_.contains(task); }

    /// Indexes all of the run's tasks. False if that was done already.
    bool addCompleted() {
        if (run_ == nullptr || std::exchange(hasCompleted_, true)) {
            return false;
        }
        index_ = {};
        for (std::size_t id = 0; id < run_->taskCount(); ++id) {
            add(TaskId(id));
        }
        return true;
    }

private:
    void add(TaskId id) {
        const Task task = run_->task(id);
        const Catalog& catalog = run_->catalog();
        const PathValues values{run_->taskName(id),
                                task.user ? catalog.users()[task.user] : std::string_view(),
                                task.partition ? catalog.partitions()[task.partition] : std::string_view(),
                                catalog[task.function],
                                task.details(),
                                task.command.get()};
        for (const std::string& output : values.outputs()) {
            // A task that failed and was submitted again is no longer the file's writer.
            OutputIndex::Writers& writers = index_[output];
            while (!isGlob(output) && !writers.empty() && hasFailed(writers.back().task)) {
                writers.pop_back();
            }
            writers.push_back({id, values.function.name});
        }
    }

    const RunInputs* run_;
    OutputIndex index_;
    std::set<TaskId> failed_;
    bool hasCompleted_ = false;
};

class FileLinker {
public:
    FileLinker(const Workload& tasks, const LinkOptions& options)
        : tasks_(tasks), options_(options), firstId_(options.target != nullptr ? options.target->taskCount : 0) {
        const RunInputs* run = options.target != nullptr ? options.target->run : nullptr;
        std::map<std::string_view, const Function*> defined;
        for (const FunctionEntry& function : options.functions) {
            defined.emplace(function.declared.name, &function.declared);
        }
        for (const std::string& name : tasks.functions.all()) {
            const FunctionId known = run != nullptr ? run->catalog().functionNames().find(name) : FunctionId();
            const auto found = defined.find(name);
            functions_.add(known                    ? run->catalog()[known]
                           : found != defined.end() ? *found->second
                                                    : Function{.name = name});
        }
    }

    DetailChanges link() {
        const auto hasFiles = [&](const TaskRow& row) {
            return !functions_[row.function].files.empty() || !row.details().files.empty();
        };
        if (std::ranges::none_of(tasks_.rows(), hasFiles)) {
            return {};
        }
        runOutputs_.emplace(options_.target);
        DetailChanges changes;
        for (const TaskId id : dependencyOrder(tasks_, firstId_)) {
            const TaskRow& row = tasks_.rows()[id];
            const TaskId runId(firstId_ + id.index());
            const std::string_view given = tasks_.givenName(id);
            const PathValues values{given.empty() ? std::to_string(runId.index() + 1) : std::string(given),
                                    row.user ? tasks_.users[row.user] : std::string_view(),
                                    row.partition ? tasks_.partitions[row.partition] : std::string_view(),
                                    functions_[row.function],
                                    row.details(),
                                    row.command.get()};
            if (std::exchange(function_, values.function.name) != values.function.name) {
                earlier_.absorb(recent_);
            }
            outputs_ = values.outputs();
            if (hasFiles(row)) {
                TaskDetail detail =
                    locateErrors(options_.placeOf ? options_.placeOf(id) : Location(), [&] { return linked(values); });
                if (detail != values.detail) {
                    changes.emplace_back(id, std::make_shared<TaskDetail>(std::move(detail)));
                }
            }
            for (const std::string& output : outputs_) {
                recent_[output].push_back({runId, function_});
            }
        }
        return changes;
    }

private:
    struct Match {
        std::vector<TaskId> writers;
        std::string path;   ///< The spelling by which they were found.
        bool exact = false; ///< One declares this very path.
    };

    TaskDetail linked(const PathValues& values) {
        TaskDetail detail = values.detail;
        std::erase_if(detail.files, [](const FileRef& file) { return file.inherited; });
        for (FileRef& file : detail.files) {
            link(file, detail.after);
        }
        for (const std::string& text : values.function.files) {
            FileRef file = fileFromText(values.filled(text), {});
            const std::vector<std::string> paths = spellingsOf(file);
            const auto known = std::ranges::find_if(values.detail.files, [&](const FileRef& other) {
                return other.site == file.site && std::ranges::count(paths, indexedPath(other.path)) > 0;
            });
            if (known == values.detail.files.end() || known->inherited) {
                file = known != values.detail.files.end() && isUnmeasured(file) ? *known : file;
                link(file, detail.after);
                detail.files.emplace_back(std::move(file)).inherited = true;
            }
        }
        if (detail.after.size() != values.detail.after.size()) {
            std::ranges::sort(detail.after);
            detail.after.erase(std::ranges::unique(detail.after).begin(), detail.after.end());
        }
        dependencies_ += detail.after.size();
        if (dependencies_ > limits::tasks) {
            throw InputError(fmt::format("the inputs imply more than the limit of {} dependencies", limits::tasks),
                             "Name the files more narrowly.");
        }
        return detail;
    }

    void link(FileRef& file, std::vector<TaskId>& after) {
        const std::optional<FileRef> present = isUnmeasured(file) ? measure(file) : file;
        Match match = writersOf(file);
        const bool needsCompletedTasks =
            match.writers.empty()
                ? !present
                : std::ranges::any_of(match.writers, [&](TaskId writer) { return runOutputs_->hasFailed(writer); });
        if (needsCompletedTasks && runOutputs_->addCompleted()) {
            match = writersOf(file);
        }
        std::ranges::copy(match.writers, std::back_inserter(after));
        if (match.exact && std::ranges::count(outputs_, match.path) > 0) {
            // This task rewrites the file, so later readers need to wait only for it.
            earlier_[match.path].clear();
            recent_[match.path].clear();
        }
        if (!isUnmeasured(file)) {
            const bool relative = !file.path.starts_with('/');
            file.produced = file.produced || (!match.writers.empty() && (file.site.empty() ? relative : match.exact));
        } else if (!match.writers.empty() && (match.exact || !present || isGlob(match.path))) {
            file = {.path = match.path, .size = present ? present->size : Bytes(), .produced = true};
        } else if (present) {
            file = *present;
        } else {
            refuseMissing(file);
        }
    }

    /// Cached, since many tasks may name one large folder.
    std::optional<FileRef> measure(const FileRef& file) {
        const auto [known, isNew] = measured_.try_emplace({file.path, file.modified, file.checksum});
        if (isNew) {
            known->second = measuredFile(file);
        }
        return known->second;
    }

    /// The ways in which an output could name the file.
    [[nodiscard]] std::vector<std::string> spellingsOf(const FileRef& file) const {
        const std::filesystem::path full = isUnmeasured(file) ? fullPath(file) : std::filesystem::path(file.path);
        std::vector<std::string> paths{indexedPath(isUnmeasured(file) ? writtenPath(file) : full)};
        if (file.site.empty() && full.is_absolute()) {
            const std::filesystem::path inside = full.lexically_relative(workingFolder_);
            for (const std::string& path :
                 {indexedPath(full), indexedPath(inside.native().starts_with("..") ? full : inside)}) {
                if (std::ranges::count(paths, path) == 0) {
                    paths.push_back(path);
                }
            }
        }
        return paths;
    }

    Match writersOf(const FileRef& file) {
        for (const std::string& path : spellingsOf(file)) {
            Match match{.path = path};
            // If a task's own outputs overlap its input, as with the input "d/a" and the output "d/*", other tasks of
            // its function count as writers only if they declare exactly that path.
            const bool overlapsOwnOutput =
                std::ranges::any_of(outputs_, [&](const std::string& output) { return pathsOverlap(path, output); });
            const auto take = [&](const std::string& output, const OutputIndex::Writers& writers) {
                const bool exact = output == path && !isGlob(path);
                for (const auto& [task, function] : writers) {
                    if (exact || !overlapsOwnOutput || function != function_) {
                        match.writers.push_back(task);
                        match.exact = match.exact || exact;
                    }
                }
            };
            runOutputs_->index().find(path, take);
            earlier_.find(path, take);
            if (!overlapsOwnOutput) {
                recent_.find(path, take);
            } else if (!isGlob(path)) {
                take(path, recent_[path]);
            }
            if (!match.writers.empty()) {
                return match;
            }
        }
        return {};
    }

    const Workload& tasks_;
    const LinkOptions& options_;
    std::size_t firstId_;
    std::filesystem::path workingFolder_ = indexedPath(anchored({}, "."));
    IdVector<FunctionId, Function> functions_;
    std::optional<RunOutputs> runOutputs_;
    OutputIndex earlier_;
    OutputIndex recent_;        ///< Of the latest stretch of tasks of one function, which a look-up can often skip.
    std::string_view function_; ///< Of the task at hand.
    std::vector<std::string> outputs_; ///< Of the task at hand.
    std::map<std::tuple<std::string, std::int64_t, std::string>, std::optional<FileRef>> measured_;
    std::size_t dependencies_ = 0;
};

} // namespace
} // namespace formats

// A depth-first search with a stack of its own, since a chain of tasks can be a million long.
std::vector<TaskId> dependencyOrder(const Workload& tasks, std::size_t firstId,
                                    const std::function<void(std::span<const TaskId>)>& foundCycle) {
    enum class Mark : std::uint8_t { New, OnPath, Done };
    IdVector<TaskId, Mark> marks(tasks.size());
    IdVector<TaskId, std::uint32_t> visited(tasks.size()); // How much of each task's `after`.
    std::vector<TaskId> order;
    std::vector<TaskId> path;
    const auto enter = [&](TaskId task) {
        if (marks[task] == Mark::New) {
            marks[task] = Mark::OnPath;
            path.push_back(task);
        } else if (marks[task] == Mark::OnPath && foundCycle) {
            foundCycle({std::ranges::find(path, task), path.end()});
        }
    };
    for (const TaskId root : marks.ids()) {
        for (enter(root); !path.empty();) {
            const TaskId task = path.back();
            const std::vector<TaskId>& after = tasks.rows()[task].details().after;
            if (visited[task] == after.size()) {
                marks[task] = Mark::Done;
                order.push_back(task);
                path.pop_back();
            } else if (const std::size_t before = after[visited[task]++].index();
                       before >= firstId && before - firstId < tasks.size()) {
                enter(TaskId(before - firstId));
            }
        }
    }
    return order;
}

DetailChanges linkFiles(const Workload& tasks, const LinkOptions& options) {
    return formats::FileLinker(tasks, options).link();
}

std::shared_ptr<const Workload> withFilesLinked(const Scenario& scenario) {
    const DetailChanges changes = linkFiles(*scenario.workload, {.functions = scenario.functions});
    if (changes.empty()) {
        return scenario.workload;
    }
    const auto tasks = std::make_shared<Workload>(*scenario.workload);
    for (const auto& [id, detail] : changes) {
        tasks->row(id).detail = detail;
    }
    return tasks;
}

} // namespace signalbox
