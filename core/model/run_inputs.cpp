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
    catalog_ = std::move(catalog);
    truths_ = std::move(truths);
    addTasks(scenario_->workload, scenario_->functions);
}

TaskId RunInputs::addTasks(std::shared_ptr<const Workload> tasks, const std::vector<FunctionEntry>& functions) {
    auto catalog = std::make_shared<Catalog>(*catalog_);
    auto truths = std::make_shared<Truths>(*truths_);
    const auto addFunction = [&](const FunctionEntry& function) {
        const FunctionId id = catalog->addFunction(function.declared);
        if (id.index() == truths->functions.size()) {
            truths->functions.add(function.truth);
        }
        return id;
    };
    std::ranges::for_each(functions, addFunction);

    const TaskId first(taskCount_);
    auto batch = std::make_shared<Batch>(Batch{.first = first, .tasks = std::move(tasks)});
    for (const std::string& name : batch->tasks->functions.all()) {
        batch->functions.add(addFunction({.declared = {.name = name}}));
    }
    for (const std::string& name : batch->tasks->users.all()) {
        batch->users.add(catalog->addUser(name));
    }
    for (const std::string& name : batch->tasks->partitions.all()) {
        batch->partitions.add(catalog->addPartition(name));
    }
    for (const TaskRow& row : batch->tasks->rows()) {
        if (row.detail) {
            for (const FileRef& file : row.detail->files) {
                catalog->addSite(file.site);
            }
        }
    }
    taskCount_ += batch->tasks->size();
    batches_.push_back(std::move(batch));
    catalog_ = std::move(catalog);
    truths_ = std::move(truths);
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

std::pair<const RunInputs::Batch&, TaskId> RunInputs::locate(TaskId id) const {
    if (batches_.size() == 1) {
        return {*batches_.front(), id};
    }
    const Batch& batch = **std::prev(std::ranges::upper_bound(batches_, id, {}, &Batch::first));
    return {batch, TaskId(id.index() - batch.first.index())};
}

Task RunInputs::task(TaskId id) const {
    const auto [batch, local] = locate(id);
    const TaskRow& row = batch.tasks->rows()[local];
    const FunctionId functionId = batch.functions[row.function];
    const Function& function = (*catalog_)[functionId];
    Task task{
        .id = id,
        .function = functionId,
        .user = row.user ? batch.users[row.user] : UserId(),
        .partition = row.partition ? batch.partitions[row.partition] : PartitionId(),
        .arrival = row.arrival,
        .request = {givenOr(row.cpus, function.request.cpus), givenOr(row.memory, function.request.memory),
                    givenOr(row.gpus, function.request.gpus), function.request.bandwidth},
        .timeLimit = givenOr(row.timeLimit, function.timeLimit),
        .slo = givenOr(row.slo, function.slo),
        .inputSize = row.inputSize,
        .nodes = row.nodes,
        .repeatable = row.repeatable.value_or(function.repeatable.value_or(mode_ == Mode::Simulated)),
        .detail = row.detail,
    };
    if (function.training) {
        task.request = function.training->server + function.training->worker;
    }
    if (row.inputSize < 0) {
        task.inputSize = row.detail ? measuredInputSize(*row.detail) : 0;
    }
    return task;
}

Time RunInputs::arrival(TaskId id) const {
    const auto [batch, local] = locate(id);
    return batch.tasks->rows()[local].arrival;
}

std::string RunInputs::taskName(TaskId id) const {
    const auto [batch, local] = locate(id);
    const std::string_view given = batch.tasks->givenName(local);
    return given.empty() ? std::to_string(id.index() + 1) : std::string(given);
}

TaskTruth RunInputs::truth(TaskId id) const {
    const auto [batch, local] = locate(id);
    const TaskRow& row = batch.tasks->rows()[local];
    TaskTruth result = row.truth;
    if (result.duration == forever) {
        const FunctionId function = batch.functions[row.function];
        const std::optional<FarProfile>& far = (*catalog_)[function].far;
        result.duration = truth(function).duration.value_or(far ? fromSeconds(far->secondsAt(1)) : forever);
    }
    return result;
}

} // namespace signalbox
