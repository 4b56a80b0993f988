#include "core/formats/load.h"

#include "core/formats/changes/changes.h"
#include "core/formats/clusters/cluster_export.h"
#include "core/formats/native/entries.h"
#include "core/formats/native/scenario_file.h"
#include "core/formats/native/task_columns.h"
#include "core/formats/native/task_reader.h"
#include "core/formats/native/values.h"
#include "core/formats/reading.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/readers.h"
#include "core/formats/transforms.h"
#include "core/model/advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <fstream>
#include <set>

namespace signalbox {
namespace formats {
namespace {

/// None for what cannot be read twice, such as a pipe.
std::optional<std::uint32_t> checksumOf(const std::filesystem::path& path) {
    if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
        return std::nullopt;
    }
    std::ifstream file(path, std::ios::binary);
    std::vector<char> buffer(std::size_t{1} << 16U);
    uLong checksum = 0;
    while (file.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
        checksum = crc32(checksum, reinterpret_cast<const Bytef*>(buffer.data()), static_cast<uInt>(file.gcount()));
    }
    return static_cast<std::uint32_t>(checksum);
}

/// Joins a request's files and overrides into one scenario.
class Loader {
public:
    explicit Loader(const LoadRequest& request, bool inspecting = false) : request_(request), inspecting_(inspecting) {}

    /// Of the file that was given as the scenario.
    [[nodiscard]] const FormatInfo& format() const { return format_; }

    LoadedScenario load() {
        openScenario();
        applyEarlyOverrides();
        findExport();
        readFunctionsFile();
        readEndpointsFile();
        readWorkload();
        readExportedCluster();
        addBuiltinFunctions(scenario());
        applyEntryOverrides("functions.");
        warnOfMisspeltFunctions();
        scenario().workload = locateWindowErrors([&] { return file_.window.cut(scenario(), wantsWholeLog()); });
        // Before the load is scaled, or an assumed machine would grow with it.
        ensureEndpoints();
        if (file_.load != 1) {
            scenario().workload = scaleLoad(*scenario().workload, file_.load);
        }
        applyEntryOverrides("endpoints.");
        for (const auto& [key, value] : entryOverrides_) {
            if (changesCluster(key)) {
                applyOverride(scenario(), key, value);
            }
        }
        notes().ignored = scenario().rules->unmodelled;
        loadModels();
        markRecoded();
        if (request_.progress && !request_.progress(1)) {
            throw LoadCancelled();
        }
        return std::move(file_.loaded);
    }

private:
    Scenario& scenario() { return file_.loaded.scenario; }
    LoadNotes& notes() { return file_.loaded.notes; }

    /// Copies the workload, unless it is the one that this loader owns.
    Workload& editWorkload() {
        if (scenario().workload != ownWorkload_) {
            scenario().workload = ownWorkload_ = std::make_shared<Workload>(*scenario().workload);
        }
        return *ownWorkload_;
    }

    void noteSource(const Source& source, bool onDisk = true) {
        if (source.recoding().firstLine() > 0) {
            recodings_.emplace(source.name(), source.recoding());
        }
        const std::string path = anchored({}, source.name());
        if (request_.mode == Mode::Live && onDisk && !path.starts_with("/dev/") && !path.starts_with("/proc/")) {
            if (const std::optional<std::uint32_t> checksum = checksumOf(path)) {
                scenario().sources.push_back({path, *checksum});
            }
        }
    }

    void markRecoded() {
        for (const auto& [name, recoding] : recodings_) {
            if (const std::size_t line = recodedLineIn(scenario(), recoding);
                line > 0 && !scenario().workload->recoded) {
                editWorkload().recoded = Location{name, line};
            }
        }
    }

    /// The file that was given as the scenario may turn out to be one of the others.
    void openScenario() {
        if (request_.scenario.empty() && request_.scenarioText.empty()) {
            return;
        }
        if (request_.scenarioText.empty() && ClusterExport::isAt(request_.scenario)) {
            format_ = ClusterExport::format();
            file_.loaded.trace = request_.scenario;
            scenario().name = (anchored(request_.scenario, ".") / "").parent_path().filename();
            return;
        }
        Input input(request_.scenarioText.empty()
                        ? Source::fromFile(traceFileIn(request_.scenario), request_.progress)
                        : Source::fromBytes(request_.scenarioText,
                                            request_.scenario.empty() ? "scenario.yaml" : request_.scenario.string()));
        noteSource(input.source(), request_.scenarioText.empty());
        const bool named = !request_.format.empty() && request_.trace.empty() && !input.isDocument();
        format_ = named ? formatNamed(request_.format).info : requireFormat(input).info;
        const auto take = [&](std::optional<Input>& role, const std::filesystem::path& given, std::string_view flag) {
            if (!given.empty()) {
                throw InputError(fmt::format("this is no scenario but a second file for {}", flag),
                                 "Give one of the two.", input.source().at());
            }
            role.emplace(std::move(input));
        };
        switch (format_.kind) {
        case FileKind::Scenario:
            file_ = readScenarioFile(input);
            noteEncoding(input.source(), notes());
            scenarioInput_.emplace(std::move(input));
            break;
        case FileKind::Endpoints:
            take(endpointsInput_, request_.endpoints, "--endpoints");
            break;
        case FileKind::Functions:
            take(functionsInput_, request_.functions, "--functions");
            break;
        case FileKind::Model:
            if (inspecting_) {
                loadModel(scenario().priors, format_.name == "import-model" ? "import_model" : "transfer_model",
                          input.name());
                break;
            }
            throw InputError("this is a model of transfer or import times, not a scenario", advise(Advice::NameModel),
                             input.source().at());
        default:
            take(traceInput_, request_.trace, "--trace");
        }
    }

    /// Applies the overrides that affect reading, and keeps those of endpoints and functions until they are read.
    void applyEarlyOverrides() {
        scenario().seed = request_.seed.value_or(scenario().seed);
        columns_ = request_.columns;
        for (const std::string& text : request_.overrides) {
            const auto [key, value] = splitOverride(text);
            const std::string_view rest = std::string_view(key).substr(key.find('.') + 1);
            Node node = value.empty() ? Node() : Node::scalar(value);
            node.key = key;
            if (key.starts_with("endpoints.") || key.starts_with("functions.") || changesCluster(key)) {
                entryOverrides_.emplace_back(key, value);
            } else if (key.starts_with("columns.") || key.starts_with("units.")) {
                const std::string field(taskFieldNamed(rest).name);
                ColumnSource& source = columns_.try_emplace(field, scenarioColumn(field)).first->second;
                (key.starts_with("units.") ? source.unit : source.column) = value;
            } else if (key.starts_with("generate.")) {
                overrideGenerator(rest, std::move(node));
            } else if (key == "load") {
                file_.load = node ? positiveFrom(node) : 1;
            } else if (key == "window.from") {
                file_.window.from = std::move(node);
            } else if (key == "window.to") {
                file_.window.to = std::move(node);
            } else {
                applyOverride(scenario(), key, value);
                overridden_.insert(key);
                file_.loaded.settingLocations.erase(key);
                file_.loaded.strategyLocation = key == "strategy" ? Location() : file_.loaded.strategyLocation;
            }
        }
    }

    [[nodiscard]] ColumnSource scenarioColumn(const std::string& field) const {
        const auto found = file_.loaded.columns.find(field);
        return found == file_.loaded.columns.end() ? ColumnSource() : found->second;
    }

    void overrideGenerator(std::string_view key, Node value) {
        if (file_.tasks || file_.matrix || !file_.loaded.trace.empty() || !request_.trace.empty() || traceInput_) {
            throw InputError(fmt::format("generate.{} is set, but the tasks come from a file", key),
                             "Leave it out, or use a scenario with `generate`.");
        }
        if (!file_.generate) {
            file_.generate = Node::map();
        }
        const bool setsRate = isOneOf(key, "over every");
        std::erase_if(file_.generate.items, [&](const Node& item) {
            return keyOf(item.key) == keyOf(key) || (setsRate && isOneOf(keyOf(item.key), "over every"));
        });
        file_.generate.set(std::string(key), std::move(value));
    }

    void applyEntryOverrides(std::string_view prefix) {
        for (const auto& [key, value] : entryOverrides_) {
            if (key.starts_with(prefix)) {
                applyOverride(scenario(), key, value);
            }
        }
    }

    /// An error in an end of the window names the scenario file only if that end has a line in it.
    template <typename Work>
    std::invoke_result_t<Work> locateWindowErrors(const Work& work) {
        const bool inFile = scenarioInput_ && (file_.window.from.line > 0 || file_.window.to.line > 0);
        return locateErrors(inFile ? scenarioInput_->source().at() : Location(), work);
    }

    [[nodiscard]] const std::filesystem::path& endpointsPath() const {
        return request_.endpoints.empty() ? file_.endpointsFile : request_.endpoints;
    }

    /// The cluster comes from an export that is given as the endpoints, else as the scenario or the trace.
    void findExport() {
        for (const std::filesystem::path& path : {endpointsPath(), request_.trace, file_.loaded.trace}) {
            if (!export_ && ClusterExport::isAt(path)) {
                export_.emplace(path);
            }
        }
        if (export_ && scenario().strategy.empty() && request_.mode == Mode::Simulated) {
            scenario().strategy = "slurm";
        }
    }

    /// Reads the file for one role, if there is any.
    std::optional<Contents> readPart(std::optional<Input>& input, const std::filesystem::path& given,
                                     const std::filesystem::path& named, FileKind kind) {
        if (!input && given.empty() && named.empty()) {
            return std::nullopt;
        }
        if (!input) {
            noteSource(input.emplace(Source::fromFile(given.empty() ? named : given)).source());
        }
        const Format& format = given.empty() && named.empty() ? formatNamed(format_.name) : requireFormat(*input, kind);
        return readAs(format, kind, {*input, {}, notes()});
    }

    static Contents readAs(const Format& format, FileKind kind, const Reading& reading) {
        const FileKind found = format.info.kind == FileKind::Table ? FileKind::Trace : format.info.kind;
        if (found != kind) {
            throw InputError(
                fmt::format("this file was given as the {}, but is in the format '{}'", nameOf(kind), format.info.name),
                found == FileKind::Scenario ? fmt::format("Give it as the scenario, or add the key `{}`.",
                                                          kind == FileKind::Trace ? "tasks" : nameOf(kind))
                                            : advise(found == FileKind::Model       ? Advice::NameModel
                                                     : found == FileKind::Endpoints ? Advice::OpenAsEndpoints
                                                     : found == FileKind::Functions ? Advice::OpenAsFunctions
                                                                                    : Advice::OpenAsTrace),
                reading.input.source().at());
        }
        return format.readFrom(reading);
    }

    void readFunctionsFile() {
        if (auto part = readPart(functionsInput_, request_.functions, file_.functionsFile, FileKind::Functions)) {
            scenario().functions = std::move(part->functions);
        }
        for (const FunctionEntry& function : scenario().functions) {
            defined_.insert(function.declared.name);
        }
        std::ranges::copy_if(request_.knownFunctions, std::back_inserter(scenario().functions),
                             [&](const FunctionEntry& function) { return !defined_.contains(function.declared.name); });
    }

    void readEndpointsFile() {
        if (ClusterExport::isAt(endpointsPath())) {
            scenario().endpoints.clear();
        } else if (auto part =
                       readPart(endpointsInput_, request_.endpoints, file_.endpointsFile, FileKind::Endpoints)) {
            scenario().endpoints = std::move(part->endpoints);
            scenario().rules = std::make_shared<ClusterRules>(overlaid(*scenario().rules, part->rules));
            std::ranges::move(part->links, std::back_inserter(scenario().links));
            takeSettings(*part);
        }
    }

    /// Those that nothing has set yet.
    void takeSettings(Contents& part) {
        for (const auto& [name, value] : part.settings) {
            if (!overridden_.contains(name) && scenario().settings.try_emplace(name, value).second) {
                file_.loaded.settingLocations[name] = part.settingLocations[name];
            }
        }
    }

    /// Endpoints, partitions and settings from elsewhere come before the export's.
    void readExportedCluster() {
        if (export_) {
            auto [part, guessed] = export_->readCluster(scenario(), export_->folder() == file_.loaded.trace, notes());
            if (scenario().endpoints.empty()) {
                scenario().endpoints = std::move(part.endpoints);
                file_.loaded.endpointsAssumed = guessed;
            }
            scenario().rules = std::make_shared<ClusterRules>(overlaid(std::move(part.rules), *scenario().rules));
            takeSettings(part);
        }
        if (std::shared_ptr<Workload> limited = withPartitionLimits(*scenario().workload, *scenario().rules)) {
            scenario().workload = ownWorkload_ = std::move(limited);
        }
    }

    void readWorkload() {
        LoadedScenario& loaded = file_.loaded;
        if (!request_.trace.empty()) {
            loaded.trace = request_.trace;
            loaded.traceFormat.clear();
        } else if (traceInput_) {
            loaded.trace = request_.scenario;
        }
        if (!loaded.trace.empty()) {
            readTrace();
        } else if (file_.tasks || file_.matrix) {
            columns_.merge(loaded.columns);
            scenario().workload = locateErrors(scenarioInput_->source().at(), [&] {
                return readTaskList(file_.tasks, {*scenarioInput_, options(), notes()}, file_.matrix).tasks;
            });
        } else if (file_.generate) {
            scenario().workload =
                locateErrors({scenarioInput_ ? scenarioInput_->name() : "", file_.generate.line}, [&] {
                    return generateWorkload(generatorSpecFrom(file_.generate, scenario().seed), scenario().functions);
                });
        }
    }

    bool wantsWholeLog() {
        const SettingSpec& wholeLog = *std::ranges::find(loadSettings(), "whole_log", &SettingSpec::name);
        return wholeLog.given(scenario().settings)
                   ? wholeLog.flag(scenario().settings)
                   : request_.wholeLog || export_ || lower(scenario().strategy) == "slurm";
    }

    ReadOptions options() {
        return {.columns = columns_,
                .functions = scenario().functions,
                .settings = scenario().settings,
                .seed = scenario().seed,
                .window = locateWindowErrors([&] { return file_.window.offsets(); }),
                .wholeLog = wantsWholeLog()};
    }

    /// The dates in an export's log are in the cluster's time zone, whichever they are shown in.
    Contents readLog(const Format& format, Input& input, const std::optional<ClusterExport>& owner) {
        ReadOptions reading = options();
        if (owner && !owner->zone().empty()) {
            reading.settings["time_zone"] = owner->zone();
        }
        Contents contents = readAs(format, FileKind::Trace, {input, reading, notes()});
        if (contents.tasks->size() == 0) {
            throw InputError("the file has no tasks", "Add rows below its header, or check the export that made it.",
                             input.source().at());
        }
        if (owner) {
            contents.tasks = owner->dated(std::move(contents.tasks), scenario().settings, notes());
        }
        return contents;
    }

    void readTrace() {
        LoadedScenario& loaded = file_.loaded;
        const std::optional<ClusterExport> owner =
            ClusterExport::isAt(loaded.trace) ? std::optional(ClusterExport(loaded.trace)) : std::nullopt;
        if (!traceInput_) {
            traceInput_.emplace(
                Source::fromFile(owner ? owner->logFile() : traceFileIn(loaded.trace), request_.progress));
            noteSource(traceInput_->source());
        }
        Input& input = *traceInput_;
        const std::string& named = request_.format.empty() ? loaded.traceFormat : request_.format;
        const Format* format = named.empty() ? &requireFormat(input, FileKind::Trace) : &formatNamed(named);
        // A scenario's mapping also serves another export of the same table.
        const auto suits = [&](const auto& entry) {
            const std::string& column = entry.second.column;
            return column.empty() ||
                   (input.layout() != nullptr && (column.starts_with('#') || input.layout()->has(keyOf(column))));
        };
        if (request_.trace.empty() || std::ranges::all_of(loaded.columns, suits)) {
            columns_.merge(loaded.columns);
        }
        const bool mapped =
            std::ranges::any_of(columns_, [](const auto& entry) { return !entry.second.column.empty(); });
        if (named.empty() && mapped && format->read != readTasks && !input.isDocument()) {
            format = &formatNamed("table");
        }
        Contents contents = readLog(*format, input, owner);
        if (!columns_.empty() && format->read != readTasks) {
            notes().warnings.push_back(fmt::format("Columns and units apply to tables, not to the format '{}'. To use "
                                                   "them, {}.",
                                                   format->info.name, advise(Advice::ReadAsTable)));
        }
        format_ = format_.kind == FileKind::Scenario ? format_ : format->info;
        loaded.traceFormat = format->info.name;
        loaded.columns = std::move(contents.columns);
        file_.window = contents.windowApplied && options().window != TimeWindow() ? ScenarioWindow() : file_.window;
        traceMachine_ = std::move(contents.endpoints);
        std::erase_if(contents.functions,
                      [&](const FunctionEntry& function) { return defined_.contains(function.declared.name); });
        std::set<std::string_view> added;
        for (const FunctionEntry& function : contents.functions) {
            added.insert(function.declared.name);
        }
        std::erase_if(scenario().functions,
                      [&](const FunctionEntry& function) { return added.contains(function.declared.name); });
        std::ranges::copy(contents.functions, std::back_inserter(scenario().functions));
        scenario().workload = ownWorkload_ = contents.tasks;
        traceInput_.reset();
    }

    /// A task may name a function that nothing defines, so "Resize" would otherwise miss "resize" in silence.
    void warnOfMisspeltFunctions() {
        std::map<std::string, std::string_view> spellings;
        std::set<std::string_view> defined;
        for (const FunctionEntry& function : scenario().functions) {
            spellings.emplace(keyOf(function.declared.name), function.declared.name);
            defined.insert(function.declared.name);
        }
        spellings.erase("");
        for (const std::string& name : scenario().workload->functions.all()) {
            if (const auto near = spellings.find(keyOf(name)); near != spellings.end() && !defined.contains(name)) {
                notes().warnings.push_back(
                    fmt::format("Tasks name the function {}, which is not {} and does not get its fields.", shown(name),
                                shown(near->second)));
                spellings.erase(near);
            }
        }
    }

    void ensureEndpoints() {
        std::vector<EndpointEntry>& endpoints = scenario().endpoints;
        file_.loaded.endpointsAssumed = file_.loaded.endpointsAssumed || endpoints.empty();
        if (!endpoints.empty()) {
            checkPartitions();
        } else if (request_.mode == Mode::Live) {
            endpoints = {{{.name = "local", .partitions = scenario().workload->partitions.all()}}};
        } else if (!traceMachine_.empty() || inspecting_) {
            endpoints = std::move(traceMachine_);
        } else {
            endpoints = {machineFor(scenario())};
            const Endpoint& machine = endpoints.front().declared;
            const double gpus = machine.perNode.gpus.value();
            if (scenario().workload->size() > 0) {
                notes().warnings.push_back(
                    fmt::format("No endpoints were given, so the tasks run on {} of {} CPUs{}. {}",
                                counted(machine.nodes, "node"), machine.perNode.cpus.value(),
                                gpus > 0 ? fmt::format(" and {} GPUs", gpus) : "", advise(Advice::NameOwnEndpoints)));
            }
        }
    }

    /// A log replayed on a cluster that has none of its partitions is a what-if, not a mistake.
    void checkPartitions() {
        constexpr std::size_t mostNamed = 8;
        const Workload& tasks = *scenario().workload;
        std::set<std::string> offered;
        for (const EndpointEntry& entry : scenario().endpoints) {
            const Endpoint& endpoint = entry.declared;
            offered.insert(endpoint.partitions.begin(), endpoint.partitions.end());
            if (endpoint.partitions.empty()) {
                offered.insert(endpoint.name);
            }
        }
        std::vector<std::string> missing;
        for (const std::string& name : tasks.partitions.all()) {
            if (!offered.contains(name)) {
                missing.push_back(shown(name));
            }
        }
        if (missing.empty()) {
            return;
        }
        const bool drop = missing.size() == tasks.partitions.size() && tasks.rows().front().truth.recorded;
        notes().warnings.push_back(fmt::format(
            "No endpoint is in the partition {}{}, so {}.",
            fmt::join(std::span(missing).first(std::min(missing.size(), mostNamed)), " or "),
            missing.size() > mostNamed ? " and others" : "",
            drop ? "the jobs may run anywhere" : "tasks that ask for it are rejected; list it in `partitions`"));
        if (drop) {
            Workload& freed = editWorkload();
            for (const TaskId id : freed.rows().ids()) {
                freed.row(id).partition = {};
            }
            freed.partitions = {};
        }
    }

    void loadModels() {
        for (const auto& [name, path] : scenario().settings) {
            if (isModelSetting(name) && !overridden_.contains(name)) {
                loadModel(scenario().priors, name, path);
            }
        }
    }

    const LoadRequest& request_;
    bool inspecting_;
    FormatInfo format_;
    ScenarioFile file_;
    std::optional<Input> scenarioInput_;
    std::optional<Input> endpointsInput_;
    std::optional<Input> functionsInput_;
    std::optional<Input> traceInput_;
    std::optional<ClusterExport> export_; ///< The one that describes the cluster.
    ColumnMapping columns_;
    std::set<std::string> overridden_;
    std::set<std::string> defined_; ///< The functions of the scenario, or of the functions file.
    std::map<std::string, Recoding> recodings_;
    std::vector<std::pair<std::string, std::string>> entryOverrides_;
    std::shared_ptr<Workload> ownWorkload_;
    std::vector<EndpointEntry> traceMachine_;
};

} // namespace

Inspected loadAnyFile(const std::filesystem::path& path, const LoadRequest& options) {
    const LoadRequest request{.scenario = path,
                              .format = options.format,
                              .columns = options.columns,
                              .overrides = options.overrides,
                              .progress = options.progress};
    Loader loader(request, true);
    LoadedScenario loaded = loader.load();
    return {loader.format(), std::move(loaded)};
}

} // namespace formats

std::vector<std::string> changedSources(const Scenario& scenario) {
    std::vector<std::string> changed;
    for (const auto& [path, checksum] : scenario.sources) {
        if (formats::checksumOf(path).value_or(checksum) != checksum && std::ranges::count(changed, path) == 0) {
            changed.push_back(path);
        }
    }
    return changed;
}

LoadedScenario loadScenario(const LoadRequest& request) {
    return formats::Loader(request).load();
}

} // namespace signalbox
