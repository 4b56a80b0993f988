#include "core/formats/clusters/cluster_export.h"

#include "core/formats/clusters/export_files.h"
#include "core/formats/clusters/guessed_nodes.h"
#include "core/formats/clusters/slurm_accounts.h"
#include "core/formats/clusters/slurm_closures.h"
#include "core/formats/clusters/slurm_estimates.h"
#include "core/formats/text/strings.h"
#include "core/formats/transforms.h"
#include "core/model/advice.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

/// It may be compressed. Empty if there is none.
std::filesystem::path fileInExport(const std::filesystem::path& folder, std::string_view name) {
    for (const std::filesystem::path& path : {folder / name, folder / fmt::format("{}.gz", name)}) {
        if (std::error_code error; std::filesystem::exists(path, error)) {
            return path;
        }
    }
    return {};
}

std::string_view givenSetting(const Settings& settings, std::string_view name) {
    const auto found = settings.find(name);
    return found == settings.end() ? std::string_view() : found->second;
}

Time endOfLog(const Workload& log) {
    Time last = log.recordings.empty() ? never : arrivalSpan(log).max;
    for (const Recording& recording : log.recordings) {
        last = recording.finish == never ? last : std::max(last, recording.finish);
    }
    return last;
}

} // namespace

bool ClusterExport::isAt(const std::filesystem::path& path) {
    std::error_code error;
    return std::filesystem::is_directory(path, error) &&
           std::ranges::any_of(
               std::array{exportFile::jobs, exportFile::nodes, exportFile::slurmConf, exportFile::config},
               [&](std::string_view name) { return !fileInExport(path, name).empty(); });
}

FormatInfo ClusterExport::format() {
    return {"cluster-export", FileKind::Scenario, "A Slurm cluster's jobs, nodes and rules, in a folder"};
}

ClusterExport::ClusterExport(std::filesystem::path folder) : folder_(std::move(folder)) {
    const std::optional<Source> source = open(exportFile::period);
    if (!source) {
        return;
    }
    period_.where = source->at();
    for (const std::string_view line : firstLines(*source, sampledSlurmLines)) {
        const std::size_t mark = line.find('=');
        const std::string key = keyOf(line.substr(0, mark));
        if (mark == std::string_view::npos || !isOneOf(key, "from to timezone")) {
            throw InputError(fmt::format("{} is not a line of a period", shown(line)),
                             "Write From=DATE, To=DATE and TimeZone=NAME, each on its own line.", period_.where);
        }
        period_.pairs.emplace_back(key, trim(line.substr(mark + 1)));
    }
    if (!zone().empty()) {
        locateErrors(period_.where, [&] { return timeZoneNamed(zone()); });
    }
}

std::filesystem::path ClusterExport::logFile() const {
    std::filesystem::path path = fileInExport(folder_, exportFile::jobs);
    if (path.empty()) {
        throw InputError(fmt::format("the folder has no {}, so it has no jobs", exportFile::jobs),
                         fmt::format("Add the output of sacct -aXDP, or {}.", advise(Advice::ExportAsEndpoints)),
                         {folder_.string()});
    }
    return path;
}

std::shared_ptr<Workload> ClusterExport::dated(std::shared_ptr<Workload> log, const Settings& settings,
                                               LoadNotes& notes) const {
    if (!log->origin) {
        return log;
    }
    if (!log->origin->zoneless && !zone().empty()) {
        log->origin->zone = zone();
    }
    ExportClock clock(*log->origin, givenSetting(settings, "time_zone"));
    if (const std::optional<Source> estimates = open(exportFile::estimates)) {
        addSlurmEstimates(*estimates, clock, *log, notes);
    }
    const std::optional<Time> from = clock.timeIn(period_, "from");
    if (!from || log->recordings.empty()) {
        return log;
    }
    return locateErrors(period_.where, [&] { return cutPeriod(*log, *from); });
}

std::optional<Source> ClusterExport::open(std::string_view name) const {
    const std::filesystem::path path = fileInExport(folder_, name);
    std::optional<Source> source = path.empty() ? std::nullopt : std::optional(Source::fromFile(path));
    return source && !trim(source->text()).empty() ? std::move(source) : std::nullopt;
}

void ClusterExport::reportMissing(std::string_view name, std::string_view loss, ClusterRules& rules,
                                  LoadNotes& notes) const {
    notes.warn({folder_.string()}, fmt::format("it has no {}, so a replay lacks {}.", name, loss));
    rules.unmodelled.push_back(fmt::format("What the export does not give: {}", loss));
}

/// What a running Slurm shows comes before what its file says.
SlurmSite ClusterExport::readSite(Location& nodesFile, LoadNotes& notes) const {
    SlurmSite site;
    for (const std::string_view name :
         {exportFile::slurmConf, exportFile::config, exportFile::nodes, exportFile::partitions}) {
        std::optional<Source> source = open(name);
        if (!source) {
            continue;
        }
        Input input(std::move(*source));
        SlurmSite part = siteIn(input, notes);
        if (part.options.empty() && part.nodes.empty() && part.partitions.empty()) {
            throw InputError("the file describes no settings, nodes or partitions of Slurm's",
                             "Export it again with scontrol, or remove it.", input.source().at());
        }
        part.options.merge(site.options);
        site.options = std::move(part.options);
        site.nodeSets.merge(part.nodeSets);
        if (!part.nodes.empty()) {
            site.nodes = std::move(part.nodes);
            nodesFile = input.source().at();
        }
        if (!part.partitions.empty()) {
            site.partitions = std::move(part.partitions);
        }
    }
    return site;
}

void ClusterExport::readAccounts(const SlurmSite& site, std::string_view cluster, ClusterRules& rules,
                                 LoadNotes& notes) const {
    if (const std::optional<Source> source = open(exportFile::qos)) {
        addQos(*source, enforcesLimits(site), rules);
    } else {
        reportMissing(exportFile::qos, "the priorities and limits of each QOS", rules, notes);
    }
    if (const std::optional<Source> source = open(exportFile::associations)) {
        addAssociations(*source, enforcesLimits(site), cluster.empty() ? site.option("clustername") : cluster, rules,
                        notes);
    } else {
        reportMissing(exportFile::associations, "the shares and limits of accounts and users", rules, notes);
    }
}

void ClusterExport::readClosures(const Scenario& scenario, SlurmSite& site, ClusterRules& rules,
                                 LoadNotes& notes) const {
    const Workload& tasks = *scenario.workload;
    if (!tasks.origin) {
        rules.unmodelled.emplace_back("Reservations and the nodes' down-time, since the tasks have no dates");
        return;
    }
    const std::string ownZone = zone();
    ExportClock clock(*tasks.origin, ownZone.empty() ? givenSetting(scenario.settings, "time_zone") : ownZone);
    ClosureReader reader(clock, endOfLog(tasks), rules, notes);
    if (const std::optional<Source> source = open(exportFile::reservations)) {
        reader.readReservations(*source, site.nodes);
    } else {
        reportMissing(exportFile::reservations, "reservations", rules, notes);
    }
    if (const std::optional<Source> source = open(exportFile::events)) {
        reader.readEvents(*source);
    } else {
        reportMissing(exportFile::events, "the times when nodes were down or drained", rules, notes);
    }
    reader.takeDownNodes(site.nodes);
    reader.finish();
    if (clock.guessedZone()) {
        notes.warn({folder_.string()}, fmt::format("some files have local dates and others do not, so reservations and "
                                                   "down-time may be hours off. Give the cluster's zone {}.",
                                                   advise(Advice::SetTimeZone)));
    }
}

ClusterExport::Cluster ClusterExport::readCluster(const Scenario& scenario, bool ownLog, LoadNotes& notes) const {
    const Location here{folder_.string()};
    Location nodesFile = here;
    SlurmSite site = readSite(nodesFile, notes);
    ClusterRules rules;
    if (site.options.empty()) {
        reportMissing(exportFile::config, "the site's priority weights and scheduler settings", rules, notes);
    }
    if (site.partitions.empty()) {
        reportMissing(exportFile::partitions, "the tiers, priorities and limits of partitions", rules, notes);
    }
    if (ownLog && site.optionHas("privatedata", "jobs") && scenario.workload->users.size() == 1) {
        notes.warn(here, "the site hides other users' jobs, so the cluster looks emptier than it was.");
    }
    readAccounts(site, givenSetting(scenario.settings, "cluster"), rules, notes);
    readClosures(scenario, site, rules, notes);

    const bool guess = site.nodes.empty() && scenario.endpoints.empty();
    if (ownLog && !site.nodes.empty() && scenario.endpoints.empty()) {
        if (const std::vector<std::string> gone = nodesOnlyIn(*scenario.workload, site.nodes); !gone.empty()) {
            notes.warn(nodesFile, fmt::format("jobs ran on {} that it does not describe, such as {}, so a replay has a "
                                              "smaller cluster than they had.",
                                              counted(gone.size(), "node"), shown(gone.front())));
        }
    }
    if (guess) {
        site.nodes =
            nodesGuessedFrom(ownLog ? *scenario.workload : *loadScenario({.trace = logFile()}).scenario.workload);
    }
    if (guess && !site.nodes.empty()) {
        notes.warn(here, fmt::format("it has no {}, so {} were guessed from where its jobs ran: each has the most CPUs "
                                     "and GPUs that were in use on it at once, and unlimited memory.",
                                     exportFile::nodes, counted(site.nodes.size(), "node")));
        rules.unmodelled.emplace_back("The real nodes: these are guessed from where the log's jobs ran");
    }
    const std::optional<CalendarOrigin>& origin = scenario.workload->origin;
    const std::string offset =
        origin ? calculationOffset(site, ExportClock(*origin, givenSetting(scenario.settings, "time_zone"))) : "";
    // What is wrong with nodes that other endpoints replace is of no interest.
    LoadNotes unheard;
    Contents contents = contentsOf(std::move(site), nodesFile, scenario.endpoints.empty() ? notes : unheard);
    if (!offset.empty()) {
        contents.settings["priority_calc_offset"] = offset;
    }
    rules.partitions = std::move(contents.rules.partitions);
    rules.unmodelled.insert(rules.unmodelled.begin(), contents.rules.unmodelled.begin(),
                            contents.rules.unmodelled.end());
    contents.rules = std::move(rules);
    return {std::move(contents), guess};
}

ClusterRules overlaid(ClusterRules rules, const ClusterRules& other) {
    const auto take = [](auto& own, const auto& theirs) {
        if (!theirs.empty()) {
            own = theirs;
        }
    };
    take(rules.partitions, other.partitions);
    take(rules.qos, other.qos);
    take(rules.associations, other.associations);
    take(rules.closures, other.closures);
    for (const std::string& phrase : other.unmodelled) {
        if (std::ranges::count(rules.unmodelled, phrase) == 0) {
            rules.unmodelled.push_back(phrase);
        }
    }
    if (!rules.qos.empty() || !rules.associations.empty() || !rules.closures.empty()) {
        std::erase(rules.unmodelled, notInSlurmConf);
    }
    return rules;
}

std::shared_ptr<Workload> withPartitionLimits(const Workload& tasks, const ClusterRules& rules) {
    IdVector<PartitionId, Duration> limitOf;
    for (const std::string& name : tasks.partitions.all()) {
        const auto found = std::ranges::find(rules.partitions, name, &PartitionRules::name);
        limitOf.push_back(found == rules.partitions.end() ? forever : found->maxTime);
    }
    std::shared_ptr<Workload> limited;
    for (const TaskId id : tasks.rows().ids()) {
        if (const TaskRow& row = tasks.rows()[id]; row.truth.recorded && row.timeLimit.count() == TaskRow::unset &&
                                                   row.partition && limitOf[row.partition] != forever) {
            limited = limited ? limited : std::make_shared<Workload>(tasks);
            limited->row(id).timeLimit = limitOf[row.partition];
        }
    }
    return limited;
}

} // namespace signalbox::formats
