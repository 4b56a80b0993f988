#include "tests/watch/fake_queue.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace signalbox::test {
namespace {

// In the files that these read, \037 ends a cell and \036 stands for a line break within one.
const std::map<std::string_view, std::string_view> fakeCommands{
    {"squeue", R"sh(for word; do mark=${word##*:}; done
sed "s/$(printf '\037')/$mark/g" "$here/queue" | tr '\036' '\n')sh"},
    {"sacct", R"sh(for word; do case $word in
    --starttime=*) from=$(/bin/date -d "${word#*=}" +%s) ;;
    --endtime=*) to=$(/bin/date -d "${word#*=}" +%s) ;;
    --jobs=*) ids=,${word#*=}, ;;
    --delimiter=*) mark=${word#*=} ;;
esac; done
awk -F '\037' -v from="$from" -v to="$to" -v ids="$ids" \
    'NR == 1 || (ids ? index(ids, "," $1 ",") : $2 != "N/A" && $2 >= from && $2 <= to)' "$here/accounted" |
    sed "s/$(printf '\037')/$mark/g" | tr '\036' '\n')sh"},
    {"scontrol", R"sh(while test "$1" != show; do shift; done; cat "$here/$2")sh"},
    {"sacctmgr", R"sh(cat "$here/db-$3")sh"},
    {"date", R"sh(case $1 in *%z) echo "$(cat "$here/now") +0000" ;; *) cat "$here/now" ;; esac)sh"},
    {"id", "echo ann"},
    {"timeout", R"sh(exec /usr/bin/timeout "$@")sh"},
};

std::string fakeTime(int seconds) {
    return seconds < 0 ? "N/A" : std::to_string(FakeQueue::epoch + seconds);
}

std::string fakeRow(std::vector<std::string> cells) {
    std::ranges::replace(cells.back(), '\n', '\036');
    return fmt::format("{}\037\n", fmt::join(cells, "\037"));
}

bool hasStarted(const FakeJob& job) {
    return job.start >= 0 && job.state != "PENDING";
}

std::string fakeTres(const FakeJob& job) {
    return fmt::format("cpu={},mem={}M,node={}", job.cpus, job.cpus * 100, job.nodes);
}

std::string fakeElapsed(const FakeJob& job, int now) {
    const int seconds = hasStarted(job) ? (job.end < 0 ? now : job.end) - job.start : 0;
    return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

} // namespace

FakeQueue::FakeQueue() {
    for (const auto& [command, script] : fakeCommands) {
        precede(command, "");
    }
    setNow(0);
    setQueue({});
    setAccounted({});
    configure("");
    setAnswer("node", "NodeName=n1 CPUTot=4 RealMemory=4000 State=IDLE Partitions=main\n"
                      "NodeName=n2 CPUTot=4 RealMemory=4000 State=IDLE Partitions=main\n");
    setAnswer("partition", "PartitionName=main Default=YES Nodes=n[1-2] State=UP TotalCPUs=8 TotalNodes=2\n");
    setAnswer("reservation", "No reservations in the system\n");
    setAnswer("db-qos", "Name|Priority\nnormal|0\n");
    setAnswer("db-assoc", "Account|ParentName|User\nroot||\n");
    setAnswer("db-events", "NodeName|TimeStart|TimeEnd|State|Reason\n");
    setAnswer("db-reservation", "Name|TimeStart|TimeEnd|NodeName\n");
    files_.write("calls", "");
}

SlurmAccess FakeQueue::access() const {
    return {.env = {{"PATH", files_.path().string() + ":/usr/bin:/bin"}, {"TZ", "UTC"}}};
}

void FakeQueue::setNow(int seconds) {
    now_ = seconds;
    files_.write("now", fakeTime(seconds) + '\n');
}

void FakeQueue::setQueue(const std::vector<FakeJob>& jobs) const {
    std::string rows;
    for (const FakeJob& job : jobs) {
        rows += fakeRow({job.id,
                         job.rawId.empty() ? job.id.substr(0, job.id.find_first_of("_+")) : job.rawId,
                         job.user,
                         "root",
                         "normal",
                         job.partition,
                         fakeTime(job.submit),
                         fakeTime(job.eligible),
                         fakeTime(job.start),
                         fakeTime(job.end),
                         fakeElapsed(job, now_),
                         job.limit,
                         job.state,
                         job.exitCode,
                         std::to_string(job.nodes),
                         std::to_string(job.cpus),
                         fakeTres(job),
                         job.gres,
                         "N/A",
                         hasStarted(job) ? job.hosts : "",
                         "(null)",
                         "(null)",
                         job.exclusive ? "NO" : "OK",
                         std::to_string(job.priority),
                         job.reason,
                         job.dependency,
                         job.name});
    }
    files_.write("queue", rows);
}

void FakeQueue::setAccounted(const std::vector<FakeJob>& jobs) const {
    std::string rows = fakeRow({"JobID", "End", "User", "Account", "QOS", "Partition", "Submit", "Eligible", "Start",
                                "Elapsed", "Timelimit", "State", "ExitCode", "AllocTRES", "NodeList", "JobName"});
    for (const FakeJob& job : jobs) {
        rows += fakeRow({job.id, fakeTime(job.end), job.user, "root", "normal", job.partition, fakeTime(job.submit),
                         fakeTime(job.eligible), fakeTime(job.start), fakeElapsed(job, now_), job.limit, job.state,
                         job.exitCode, fakeTres(job), hasStarted(job) ? job.hosts : "None assigned", job.name});
    }
    files_.write("accounted", rows);
}

void FakeQueue::configure(std::string_view lines) const {
    setAnswer("config", fmt::format("ClusterName = fake\nSchedulerType = sched/backfill\nMinJobAge = 300 sec\n"
                                    "AccountingStorageType = accounting_storage/slurmdbd\n{}\n",
                                    lines));
}

void FakeQueue::precede(std::string_view command, std::string_view lines) const {
    const std::string_view record = command.starts_with('s') ? R"(echo "${0##*/} $*" >>"$here/calls")" : "";
    const std::string script =
        fmt::format("#!/bin/sh\nhere=${{0%/*}}\n{}\n{}\n{}\n", record, lines, fakeCommands.at(command));
    std::filesystem::permissions(files_.write(command, script), std::filesystem::perms::owner_all);
}

void FakeQueue::refuse(std::string_view command, std::string_view pattern, std::string_view complaint) const {
    precede(command, fmt::format("case $* in {}) echo '{}' >&2; exit 1; esac", pattern, complaint));
}

QString FakeQueue::takeCalls() const {
    const QString calls = QString::fromStdString(readFile(files_.path("calls")));
    files_.write("calls", "");
    return calls;
}

} // namespace signalbox::test
