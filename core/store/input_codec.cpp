#include "core/store/input_codec.h"

#include "core/formats/generator.h"
#include "core/store/archive.h"

namespace signalbox {
namespace archive {

/// Before version 3, the fields of each back end had places of their own.
void decodeOldAccess(Decoder& archive, Access& it) {
    std::map<std::string, std::string> texts;
    std::vector<std::string> sbatchArgs;
    archive(it.backend, it.hosts, it.sshConfig, it.login, texts["account"], texts["qos"], sbatchArgs, it.timeLimit,
            it.maxSubmitted, texts["id"], texts["collection"], it.workdir, it.sharedFilesystem, it.env, it.setup);
    if (archive.version == 2) {
        archive(it.shell, texts["constraint"], texts["gpu_type"], texts["user_endpoint_config"],
                texts["collection_root"]);
    }
    it.setFieldWords("sbatch_args", std::move(sbatchArgs));
    for (const auto& [name, text] : texts) {
        it.setField(name, text);
    }
}
void fields(auto& archive, Is<PilotSpec> auto& it) {
    archive(it.time, it.nodes, it.cpus, it.totalCpus, it.max, it.idle);
    if (it.nodes == 0 || it.max == 0) {
        refuseDamaged();
    }
}
void fields(auto& archive, Is<Access> auto& it) {
    if (archive.version >= 3) {
        archive(it.backend, it.hosts, it.sshConfig, it.login, it.timeLimit, it.maxSubmitted, it.workdir,
                it.sharedFilesystem, it.env, it.setup, it.shell, it.backendFields);
    } else if constexpr (std::is_same_v<decltype(archive), Decoder&>) {
        decodeOldAccess(archive, it);
    }
    if (archive.version >= 6) {
        archive(it.pilot);
    }
    std::ignore = it.kind(); // Refuses a back end of a later version.
}
void fields(auto& archive, Is<Endpoint> auto& it) {
    archive(it.name, it.group, it.site, it.nodes, it.perNode, it.cpusGiven, it.farMemory, it.farMemoryPerNode,
            it.launchTime, it.idleTimeout, it.takesFiles, it.partitions, it.access);
    if (archive.version >= 2) {
        archive(it.memoryDetected);
    }
    if (archive.version >= 4) {
        archive(it.features, it.weight);
    }
}
void fields(auto& archive, Is<Outage> auto& it) {
    archive(it.at, it.length);
}
void fields(auto& archive, Is<EndpointTruth> auto& it) {
    archive(it.speed, it.latency, it.outages, it.importTimes, it.missingImports);
}
void fields(auto& archive, Is<EndpointEntry> auto& it) {
    archive(it.declared, it.truth);
}
void fields(auto& archive, Is<Link> auto& it) {
    archive(it.first, it.second, it.latency, it.bandwidth);
}

void fields(auto& archive, Is<FarProfile> auto& it) {
    archive(it.minRatio, it.polynomial);
}
void fields(auto& archive, Is<TrainingProfile> auto& it) {
    archive(it.mode, it.stepsPerEpoch, it.converge, it.server, it.worker);
}
void fields(auto& archive, Is<StageProfile> auto& it) {
    archive(it.stages, it.iteration);
}
void fields(auto& archive, Is<PickledFunction> auto& it) {
    archive(it.callable, it.interpreter, it.path, it.version, it.initializer);
}
void fields(auto& archive, Is<Function> auto& it) {
    archive(it.name, it.request, it.timeLimit, it.slo, it.repeatable, it.imports, it.command, it.python, it.outputs,
            it.far, it.training, it.stages);
    if (archive.version >= 2) {
        archive(it.shell, it.constraint, it.gpuType, it.files);
    }
    if (archive.version >= 3) {
        archive(it.startup);
    }
    if (archive.version >= 6) {
        archive(it.pickled);
    }
    if (archive.version >= 7) {
        archive(it.restart);
    }
}
void fields(auto& archive, Is<TrainingTruth> auto& it) {
    archive(it.stepTime, it.loss);
    if (archive.version >= 7) {
        archive(it.modelSize, it.networkRate, it.localRate);
    }
}
void fields(auto& archive, Is<FunctionTruth> auto& it) {
    archive(it.duration, it.speedInGroup, it.training);
}
void fields(auto& archive, Is<FunctionEntry> auto& it) {
    archive(it.declared, it.truth);
}

void fields(auto& archive, Is<TransferSample> auto& it) {
    archive(it.size, it.time);
}
void fields(auto& archive, Is<TransferPrior> auto& it) {
    archive(it.from, it.to, it.samples, it.weights);
}
void fields(auto& archive, Is<ImportPrior> auto& it) {
    archive(it.package, it.group, it.time);
}
void fields(auto& archive, Is<SourceFile> auto& it) {
    archive(it.path, it.checksum);
}
void fields(auto& archive, Is<TaskDigest> auto& it) {
    archive(it.work, it.name);
}
void fields(auto& archive, Is<UsageLimit> auto& it) {
    archive(it.scope, it.counted, it.most);
}
void fields(auto& archive, Is<Qos> auto& it) {
    archive(it.name, it.priority, it.usageFactor, it.preempts, it.preemptMode, it.overridesPartition, it.limits);
}
void fields(auto& archive, Is<Association> auto& it) {
    archive(it.account, it.parent, it.user, it.partition, it.shares, it.defaultQos, it.limits);
}
void fields(auto& archive, Is<PartitionRules> auto& it) {
    archive(it.name, it.tier, it.jobFactor, it.wholeNodes, it.leastLoaded, it.preemptMode, it.qos, it.maxTime,
            it.billingWeights);
}
void fields(auto& archive, Is<NodeClosure> auto& it) {
    archive(it.kind, it.name, it.nodes, it.from, it.to);
}
void fields(auto& archive, Is<ClusterRules> auto& it) {
    archive(it.partitions, it.qos, it.associations, it.closures, it.unmodelled);
}
void fields(Encoder& encoder, const std::shared_ptr<const ClusterRules>& it) {
    encoder(*it);
}
void fields(Decoder& decoder, std::shared_ptr<const ClusterRules>& it) {
    ClusterRules rules;
    decoder(rules);
    it = std::make_shared<ClusterRules>(std::move(rules));
}
/// All but its workload.
void fields(auto& archive, Is<Scenario> auto& it) {
    archive(it.name, it.strategy, it.settings, it.seed, it.endpoints, it.links, it.functions, it.priors.transfers,
            it.priors.imports, it.priors.learned);
    if (archive.version >= 2) {
        archive(it.sources, it.completedEarlier);
    }
    if (archive.version >= 4) {
        archive(it.rules);
    }
}

void fields(auto& archive, Is<FileRef> auto& it) {
    archive(it.site, it.path, it.size, it.modified, it.checksum);
    if (archive.version >= 2) {
        archive(it.produced, it.inherited);
    }
}
/// The plain fields that are set come last, each under its name, so that a new one needs no new version of the blob.
void fields(Encoder& encoder, const TaskDetail& it) {
    encoder(it.files, it.outputs, it.after, it.stages, it.columns);
    for (const TaskFieldInfo& field : plainTaskFields()) {
        if (field.isSetIn(it)) {
            field.text != nullptr ? encoder(field.name, it.*field.text) : encoder(field.name, it.*field.number);
        }
    }
    encoder(std::string_view());
}
void fields(Decoder& decoder, TaskDetail& it) {
    if (decoder.version < 3) {
        decoder(it.args, it.files, it.outputs, it.after, it.epochs, it.stages, it.columns);
        return;
    }
    std::string name;
    for (decoder(it.files, it.outputs, it.after, it.stages, it.columns, name); !name.empty(); decoder(name)) {
        const TaskFieldInfo* field = findPlainField(name);
        if (field == nullptr) {
            refuseNewer();
        }
        field->text != nullptr ? decoder(it.*field->text) : decoder(it.*field->number);
    }
}
/// All but its command and detail.
void fields(auto& archive, Is<TaskRow> auto& it) {
    archive(it.function, it.user, it.partition, it.nodes, it.arrival, it.cpus, it.memory, it.gpus, it.timeLimit, it.slo,
            it.inputSize, it.repeatable, it.truth.duration, it.truth.exitCode, it.truth.recorded);
    if (archive.version >= 4) {
        archive(it.truth.withdrawn);
    }
}
void fields(auto& archive, Is<Recording> auto& it) {
    archive(it.start, it.finish, it.host);
    if (archive.version >= 4) {
        archive(it.state, it.exitCode, it.held, it.cpuTime, it.memoryUsed);
    }
    if (archive.version >= 5) {
        archive(it.estimatedStart);
    }
}
void fields(auto& archive, Is<CalendarOrigin> auto& it) {
    archive(it.since1970, it.zone, it.zoneless);
}

} // namespace archive

namespace {

/// Whether it has a command or a detail, and if so both.
void encodeOptionalParts(archive::Encoder& encoder, const TaskRow& row) {
    static const TaskCommand noCommand;
    encoder(row.command || row.detail);
    if (row.command || row.detail) {
        const TaskCommand& command = row.command ? *row.command : noCommand;
        encoder(command.text, row.details(), command.plain, command.literal, row.details().parameters);
    }
}

void decodeOptionalParts(archive::Decoder& decoder, TaskRow& row) {
    bool present = false;
    if (decoder(present); !present) {
        return;
    }
    TaskCommand command;
    TaskDetail detail;
    decoder(command.text, detail);
    if (decoder.version >= 2) {
        decoder(command.plain);
    }
    if (decoder.version >= 6) {
        decoder(command.literal, detail.parameters);
    }
    row.command = makeCommand(std::move(command.text), command.plain, command.literal);
    row.detail = detail == noTaskDetail ? nullptr : std::make_shared<TaskDetail>(std::move(detail));
}

template <typename Head>
InputBlobs encodeWithTasks(std::string kind, const Head& head, const Workload& tasks) {
    archive::Encoder names;
    names(head, tasks.functions.all(), tasks.users.all(), tasks.partitions.all(), tasks.origin, tasks.periodStart);
    archive::Encoder rows;
    rows(tasks.size(), !tasks.recordings.empty());
    for (const TaskId id : tasks.rows().ids()) {
        const TaskRow& row = tasks.rows()[id];
        rows(row, tasks.givenName(id));
        rows.origin = row.arrival;
        encodeOptionalParts(rows, row);
        if (!tasks.recordings.empty()) {
            rows(tasks.recordings[id]);
        }
    }
    return {std::move(kind), names.blob(), rows.blob()};
}

template <typename Key>
void decodeNames(archive::Decoder& decoder, NameTable<Key>& table) {
    std::vector<std::string> names;
    decoder(names);
    for (const std::string& name : names) {
        table.intern(name);
    }
}

void decodeRows(std::string_view blob, Workload& tasks) {
    archive::Decoder rows(blob);
    const std::size_t count = rows.length();
    bool recorded = false;
    rows(recorded);
    tasks.reserve(count);
    std::string name;
    for (std::size_t index = 0; index < count; ++index) {
        TaskRow row;
        rows(row, name);
        rows.origin = row.arrival;
        if (row.function.index() >= tasks.functions.size() || (row.user && row.user.index() >= tasks.users.size()) ||
            (row.partition && row.partition.index() >= tasks.partitions.size())) {
            archive::refuseDamaged();
        }
        decodeOptionalParts(rows, row);
        if (recorded) {
            rows(tasks.recordings.emplace_back());
        }
        tasks.add(std::move(row), name);
    }
}

template <typename Head>
std::shared_ptr<const Workload> decodeWithTasks(const InputBlobs& blobs, Head& head,
                                                std::vector<FunctionEntry>& functions) {
    auto tasks = std::make_shared<Workload>();
    archive::Decoder names(blobs.head);
    names(head);
    decodeNames(names, tasks->functions);
    decodeNames(names, tasks->users);
    decodeNames(names, tasks->partitions);
    if (names.version >= 4) {
        names(tasks->origin, tasks->periodStart);
    }
    if (!blobs.tasks.empty()) {
        decodeRows(blobs.tasks, *tasks);
    }
    if (names.version < 3) {
        // Functions had no `startup` then, and these times went with their names.
        addMuriStartupTimes(functions, *tasks);
    }
    return tasks;
}

} // namespace

InputBlobs encodeInput(const Scenario& scenario) {
    return encodeWithTasks("scenario", scenario, *scenario.workload);
}

InputBlobs encodeInput(const Addition& addition) {
    if (const auto* added = std::get_if<AddedTasks>(&addition)) {
        return encodeWithTasks("tasks", added->functions, *added->tasks);
    }
    archive::Encoder encoder;
    encoder(std::get<EndpointEntry>(addition));
    return {"endpoint", encoder.blob(), {}};
}

Scenario decodeScenario(const InputBlobs& blobs) {
    if (blobs.kind != "scenario") {
        archive::refuseDamaged();
    }
    Scenario scenario;
    scenario.workload = decodeWithTasks(blobs, scenario, scenario.functions);
    return scenario;
}

Addition decodeAddition(const InputBlobs& blobs) {
    if (blobs.kind == "tasks") {
        AddedTasks added;
        added.tasks = decodeWithTasks(blobs, added.functions, added.functions);
        return added;
    }
    if (blobs.kind != "endpoint") {
        archive::refuseDamaged();
    }
    EndpointEntry endpoint;
    archive::Decoder(blobs.head)(endpoint);
    return endpoint;
}

void encodeLoggedJob(archive::Encoder& encoder, const Workload& log, TaskId job) {
    using Name = std::optional<std::string_view>;
    TaskRow row = log.rows()[job];
    encoder(log.functions[std::exchange(row.function, {})]);
    encoder(row.user ? Name(log.users[std::exchange(row.user, {})]) : Name());
    encoder(row.partition ? Name(log.partitions[std::exchange(row.partition, {})]) : Name());
    encoder(row, log.givenName(job));
    encoder.origin = row.arrival;
    encodeOptionalParts(encoder, row);
    encoder(log.recordings[job]);
}

void decodeLoggedJob(archive::Decoder& decoder, Workload& log) {
    std::string function;
    std::optional<std::string> user;
    std::optional<std::string> partition;
    TaskRow row;
    std::string name;
    decoder(function, user, partition, row, name);
    decoder.origin = row.arrival;
    row.function = log.functions.intern(function);
    row.user = user ? log.users.intern(*user) : UserId();
    row.partition = partition ? log.partitions.intern(*partition) : PartitionId();
    decodeOptionalParts(decoder, row);
    decoder(log.recordings.emplace_back());
    log.add(std::move(row), name);
}

std::string encodeSubmittedTasks(std::span<const SubmittedTask> tasks) {
    archive::Encoder encoder;
    for (const auto& [row, name] : tasks) {
        encoder(row, name);
        encodeOptionalParts(encoder, row);
    }
    return encoder.blob();
}

std::vector<SubmittedTask> decodeSubmittedTasks(std::string_view blob) {
    std::vector<SubmittedTask> tasks;
    for (archive::Decoder decoder(blob); !decoder.atEnd();) {
        auto& [row, name] = tasks.emplace_back();
        decoder(row, name);
        decodeOptionalParts(decoder, row);
    }
    return tasks;
}

} // namespace signalbox
