#include "tests/collect/fake_slurm.h"

#include <fmt/format.h>

namespace signalbox::test {
namespace {

constexpr std::string_view showScript = R"(while test "$1" != show; do shift; done; cat "$here/$2")";

constexpr std::string_view sacctScript = R"(echo 'JobID|User|Submit|Start|End|NCPUS|NodeList|State|JobName'
awk -F '|' -v from="$from" -v to="$to" -v ids="$ids" \
    'NF > 1 { wanted = ids ? index(ids, "," $1 ",") : $3 < to && ($5 == "Unknown" || $5 >= from) } wanted' "$here/jobs")";

constexpr std::string_view opening = R"(#!/bin/sh
here=${0%/*}
echo "${0##*/} $*" >>"$here/calls"
for word; do case $word in
    --starttime=*) from=$(date -d "${word#*=}" +%s) ;;
    --endtime=*) to=$(date -d "${word#*=}" +%s) ;;
    --jobs=*) ids=,${word#*=}, ;;
esac; done)";

} // namespace

FakeSlurm::FakeSlurm() : oldPath_(qgetenv("PATH")), oldZone_(qgetenv("TZ")) {
    setJobs("1|ann|1709287200|1709287200|1709380800|2|n1|COMPLETED|two|days\n"
            "2|bob|1709373600|1709373600|1709373660|1|n1|FAILED|two\nlines\n"
            "3|ann|1709460000|1709460000|Unknown|1|n1|RUNNING|long\n");
    setAnswer("config", "Configuration data as of 1\nClusterName = fake\nSchedulerType = sched/backfill\n");
    setAnswer("node", "NodeName=n1 CPUTot=4 State=IDLE Partitions=main\n");
    setAnswer("partition", "PartitionName=main Nodes=n1 TotalCPUs=4\n");
    setAnswer("qos", "Name|Priority\nnormal|0\n");
    setAnswer("assoc", "Account|ParentName|User\nroot||\n");
    setAnswer("events", "NodeName|TimeStart|TimeEnd|State|Reason\n");
    setAnswer("reservation", "Name|TimeStart|TimeEnd|NodeName\n");
    files_.write("calls", "");
    for (const char* command : {"sacct", "scontrol", "sacctmgr"}) {
        precede(command, "");
    }
    qputenv("PATH", fmt::format("{}:/usr/bin:/bin", files_.path().string()).c_str());
    qputenv("TZ", "Europe/Berlin");
}

FakeSlurm::~FakeSlurm() {
    qputenv("PATH", oldPath_);
    oldZone_.isEmpty() ? qunsetenv("TZ") : qputenv("TZ", oldZone_);
}

void FakeSlurm::precede(std::string_view command, std::string_view lines) const {
    const std::string script =
        fmt::format("{}\n{}\n{}\n", opening, lines, command == "sacct" ? sacctScript : showScript);
    std::filesystem::permissions(files_.write(command, script), std::filesystem::perms::owner_all);
}

void FakeSlurm::refuse(std::string_view command, std::string_view pattern, std::string_view complaint) const {
    precede(command, fmt::format("case $* in {}) echo '{}' >&2; exit 1; esac", pattern, complaint));
}

QString FakeSlurm::calls() const {
    return QString::fromStdString(readFile(files_.path("calls")));
}

} // namespace signalbox::test
