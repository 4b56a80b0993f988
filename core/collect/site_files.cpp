#include "core/collect/site_files.h"

#include "core/formats/clusters/export_files.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>

namespace signalbox::collect {

using namespace formats;

bool SiteFiles::accept(const File& file, const ProcessResult& answer) {
    const bool hidden = hides(file.privateData);
    // To those from whom it is hidden, sacctmgr may print a table without rows.
    const bool blank =
        !answer.out.contains(file.mark) || (hidden && answer.out.contains('|') && !trim(answer.out).contains('\n'));
    if (answer.ok() && !blank) {
        return wroteAny_ = true;
    }
    notes_.push_back(fmt::format("{} could not be read: {}. {}", file.holds,
                                 hidden        ? fmt::format("the site hides them (PrivateData={})", file.privateData)
                                 : answer.ok() ? "Slurm shows none"
                                               : answer.complaint(),
                                 folder_.read(file.name) ? fmt::format("The earlier {} stays.", file.name)
                                                         : "A replay does without them."));
    return false;
}

void SiteFiles::replace(const File& file, const ProcessResult& answer) {
    if (accept(file, answer)) {
        folder_.write(file.name, answer.out);
    }
}

void SiteFiles::addTo(const File& file, const ProcessResult& answer, std::vector<std::string_view> keyColumns) {
    if (!accept(file, answer)) {
        return;
    }
    KeptTable table(std::move(keyColumns));
    table.merge(Source::fromBytes(answer.out, "sacctmgr"));
    // The site may have purged the earlier rows. One that then lay in the future, and is gone now, was called off.
    if (const std::optional<Source> old = folder_.read(file.name);
        old && folder_.period && !old->text().starts_with("ReservationName=")) {
        const std::map<std::string, KeptTable::Entry> current = table.entries();
        table.merge(*old, [&](const std::string& key) { return !current.contains(key); });
        std::erase_if(table.entries(), [&](const auto& entry) {
            return !current.contains(entry.first) && folder_.timeOf(entry.second.time) > folder_.period->to;
        });
    }
    folder_.write(file.name, table.text());
}

ProcessResult SiteFiles::ask(SlurmQuery query) const {
    return query.fields.empty() ? client_.run(query.words)
                                : client_.runWithFields(std::move(query.words), "format=", query.fields);
}

void SiteFiles::readConfig() {
    const ProcessResult answer = ask(query::ofController("config"));
    config_ = siteShownByScontrol(Source::fromBytes(answer.out, "scontrol"));
    const std::string_view cluster = config_.option("clustername");
    for (const std::string_view name : {exportFile::config, exportFile::slurmConf}) {
        if (std::optional<Source> source = folder_.read(name)) {
            Input input(std::move(*source));
            LoadNotes unheard;
            if (const std::string old(siteIn(input, unheard).option("clustername"));
                !old.empty() && !cluster.empty() && lower(old) != lower(cluster)) {
                throw InputError(
                    fmt::format("this is an export of the cluster {}, not of {}", shown(old), shown(cluster)),
                    "Collect into a new folder.", {folder_.path().string()});
            }
        }
    }
    replace({exportFile::config, "The scheduler's settings", "", "SchedulerType"}, answer);
}

void SiteFiles::readPresent() {
    readConfig();
    replace({exportFile::nodes, "The nodes", "nodes", "NodeName="}, ask(query::ofController("node")));
    replace({exportFile::partitions, "The partitions", "partitions", "PartitionName="},
            ask(query::ofController("partition")));
    replace({exportFile::qos, "The priorities and limits of each QOS", "", "Name|"}, ask(query::qos()));
    replace({exportFile::associations, "The shares and limits of accounts", "users", "Account|"},
            ask(query::associations(config_.option("clustername"))));
    if (hides("users")) {
        notes_.emplace_back(
            "The site hides other users' shares and limits (PrivateData=users), unless you are one of its operators.");
    }
}

void SiteFiles::readPast(Time from, Time to) {
    // A reservation keeps jobs from starting as soon as their time limits reach into it.
    constexpr std::chrono::days longestReach(366);
    const std::string_view cluster = config_.option("clustername");
    const std::string start = client_.argument(from);
    addTo({exportFile::events, "The times when nodes were down", "events", "NodeName|"},
          ask(query::nodeEvents(cluster, start, client_.argument(to))), {"timestart start", "nodename"});

    const File reservations{exportFile::reservations, "The past reservations", "reservations", "Name|"};
    addTo(reservations, ask(query::pastReservations(cluster, start, client_.argument(to + longestReach))),
          {"timestart start", "name"});
    // The controller still knows those that have not ended.
    if (const std::optional<Source> kept = folder_.read(reservations.name);
        !kept || kept->text().starts_with("ReservationName=")) {
        if (const ProcessResult current = ask(query::ofController("reservation"));
            current.ok() && current.out.starts_with("ReservationName=")) {
            folder_.write(reservations.name, current.out);
        }
    }
}

} // namespace signalbox::collect
