#include "core/model/run_inputs.h"

namespace signalbox {
namespace {

template <typename Value>
Value givenOr(Value given, Value fallback) {
    return given == Value(TaskRow::unset) ? fallback : given;
}

float measuredInputSize(const TaskDetail& detail) {
    auto size = static_cast<double>(detail.args.size());
    for (const FileRef& file : detail.files) {
        size += file.size.value();
    }
    return static_cast<float>(size);
}

} // namespace

RunInputs::RunInputs(Scenario scenario, Mode mode)
    : mode_(mode), scenario_(std::make_shared<Scenario>(std::move(scenario))) {
    auto catalog = std::make_shared<Catalog>();
    auto truths = std::make_shared<Truths>();
    for (const EndpointEntry& endpoint : scenario_->endpoints) {
        catalog->addEndpoint(endpoint.declared);
        truths->endpoints.add(endpoint.truth);
    }
    for (const Link& link : scenario_->links) {
        catalog->addLink(link);
    }
    catalog->setRules(scenario_->rules);
    catalog->setSince1970(scenario_->workload->origin.value_or(CalendarOrigin()).since1970);
    catalog_ = std::move(catalog);
    truths_ = std::move(truths);
    scenarioIds_ = std::make_shared<IdMap>(addNames(*scenario_->workload, scenario_->functions));
    firstSubmitted_ = scenario_->workload->size();
}

void RunInputs::IdMap::apply(TaskRow& row) const {
    row.function = of(row.function);
    row.user = of(row.user);
    row.partition = of(row.partition);
}

RunInputs::IdMap RunInputs::addNames(const Workload& tasks, const std::vector<FunctionEntry>& functions) {
    // Most submissions name nothing new, and then the catalog is not copied.
    std::shared_ptr<Catalog> catalog;
    std::shared_ptr<Truths> truths;
    const auto grown = [&]() -> Catalog& {
        if (!catalog) {
            catalog_ = catalog = std::make_shared<Catalog>(*catalog_);
            truths_ = truths = std::make_shared<Truths>(*truths_);
        }
        return *catalog;
    };
    const auto addFunction = [&](const FunctionEntry& function) {
        FunctionId id = catalog_->functionNames().find(function.declared.name);
        if (!id) {
            id = grown().addFunction(function.declared);
            truths->functions.add(function.truth);
        }
        return id;
    };
    std::ranges::for_each(functions, addFunction);

    IdMap ids;
    for (const std::string& name : tasks.functions.all()) {
        ids.functions.add(addFunction({.declared = {.name = name}}));
    }
    for (const std::string& name : tasks.users.all()) {
        const UserId known = catalog_->users().find(name);
        ids.users.add(known ? known : grown().addUser(name));
    }
    for (const std::string& name : tasks.partitions.all()) {
        const PartitionId known = catalog_->partitions().find(name);
        ids.partitions.add(known ? known : grown().addPartition(name));
    }
    for (const TaskRow& row : tasks.rows()) {
        if (!row.detail) {
            continue;
        }
        for (const FileRef& file : row.detail->files) {
            if (!catalog_->sites().find(file.site)) {
                grown().addSite(file.site);
            }
        }
        if (const JobOptions options = jobOptionsOf(*row.detail);
            options != JobOptions() && !catalog_->findJobClass(options)) {
            grown().addJobClass(options);
        }
        for (const TaskFieldInfo& field : taskFields) {
            if (field.isShown() && field.isSetIn(*row.detail)) {
                shown_.set(static_cast<std::size_t>(fieldOf(field)));
            }
        }
    }
    return ids;
}

TaskId RunInputs::addTasks(const std::shared_ptr<const Workload>& tasks, const std::vector<FunctionEntry>& functions) {
    const TaskId first(taskCount());
    const IdMap ids = addNames(*tasks, functions);
    for (const TaskId id : tasks->rows().ids()) {
        ids.apply(submitted_.append(SubmittedTask{tasks->rows()[id], std::string(tasks->givenName(id))}).row);
    }
    return first;
}

EndpointId RunInputs::addEndpoint(const EndpointEntry& endpoint) {
    auto catalog = std::make_shared<Catalog>(*catalog_);
    auto truths = std::make_shared<Truths>(*truths_);
    const EndpointId id = catalog->addEndpoint(endpoint.declared);
    truths->endpoints.add(endpoint.truth);
    catalog_ = std::move(catalog);
    truths_ = std::move(truths);
    return id;
}

const TaskRow& RunInputs::storedRow(TaskId id) const {
    return wasSubmitted(id) ? submitted_[id.index() - firstSubmitted_].row : scenario_->workload->rows()[id];
}

TaskRow RunInputs::row(TaskId id) const {
    TaskRow copy = storedRow(id);
    if (!wasSubmitted(id)) {
        scenarioIds_->apply(copy);
    }
    return copy;
}

Task RunInputs::task(TaskId id) const {
    const TaskRow& row = storedRow(id);
    const FunctionId functionId = runId(id, row.function);
    const Function& function = (*catalog_)[functionId];
    Task task{
        .id = id,
        .function = functionId,
        .user = runId(id, row.user),
        .partition = runId(id, row.partition),
        .arrival = row.arrival,
        .request = {givenOr(row.cpus, function.request.cpus), givenOr(row.memory, function.request.memory),
                    givenOr(row.gpus, function.request.gpus), function.request.bandwidth},
        .timeLimit = givenOr(row.timeLimit, function.timeLimit),
        .slo = givenOr(row.slo, function.slo),
        .inputSize = row.inputSize,
        .nodes = row.nodes,
        .jobClass = jobClassOf(row),
        .repeatable = row.repeatable.value_or(function.repeatable.value_or(mode_ == Mode::Simulated)),
        .onceOnly = !row.repeatable.value_or(function.repeatable.value_or(true)),
        .detail = row.detail,
        .command = row.command,
    };
    if (function.training) {
        task.request = function.training->server + function.training->worker;
    }
    if (row.inputSize < 0) {
        task.inputSize = row.detail ? measuredInputSize(*row.detail) : 0;
    }
    return task;
}

JobClassId RunInputs::jobClassOf(const TaskRow& row) const {
    return row.detail && !catalog_->jobClasses().empty() ? catalog_->findJobClass(jobOptionsOf(*row.detail))
                                                         : JobClassId();
}

const JobOptions& RunInputs::jobOptions(TaskId id) const {
    return (*catalog_)[jobClassOf(storedRow(id))];
}

const Recording* RunInputs::recording(TaskId id) const {
    const IdVector<TaskId, Recording>& recordings = scenario_->workload->recordings;
    return id.index() < recordings.size() ? &recordings[id] : nullptr;
}

Time RunInputs::arrival(TaskId id) const {
    return storedRow(id).arrival;
}

std::string_view RunInputs::givenName(TaskId id) const {
    return wasSubmitted(id) ? submitted_[id.index() - firstSubmitted_].name : scenario_->workload->givenName(id);
}

std::string RunInputs::taskName(TaskId id) const {
    const std::string_view given = givenName(id);
    return given.empty() ? std::to_string(id.index() + 1) : std::string(given);
}

TaskTruth RunInputs::truth(TaskId id) const {
    const TaskRow& row = storedRow(id);
    TaskTruth result = row.truth;
    if (result.duration == forever) {
        const FunctionId function = runId(id, row.function);
        const std::optional<FarProfile>& far = (*catalog_)[function].far;
        result.duration = truth(function).duration.value_or(far ? fromSeconds(far->secondsAt(1)) : forever);
    }
    return result;
}

} // namespace signalbox
