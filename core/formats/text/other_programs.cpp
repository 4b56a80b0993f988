#include "core/formats/text/other_programs.h"

#include <QRegularExpression>

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

struct OtherOutput {
    const char* name;
    QRegularExpression line; ///< Matches one of its first lines.
    const char* remedy = "Turn it into a table with a row for each job, and a header such as id,arrival,duration,cpus.";
};

const OtherOutput* findOtherOutput(const Source& source) {
    using Line = QRegularExpression;
    constexpr const char* useSacct = "For Slurm's jobs, give the output of sacct --parsable2, or of squeue --json.";
    static const std::array<OtherOutput, 9> outputs{{
        {"LSF's output",
         Line(R"(^("[A-Z]+_[A-Z_\d]+" "\d|JOBID\s+USER\s+STAT\s|Job <\d+\S*>,|Accounting information about jobs))")},
        {"sinfo's output without the sizes of the nodes",
         Line(R"(^\s*(PARTITION|NODELIST|HOSTNAMES|REASON)(\s+[A-Z][A-Z_(/):]*)+\s*$)"),
         "For Slurm's nodes, give slurm.conf or the output of scontrol show node."},
        {"the text output of Slurm's squeue or sprio", Line(R"(^\s*JOBID\s.*\b(PARTITION|NODELIST|ST|PRIORITY)\b)"),
         useSacct},
        {"Slurm's scontrol show job, or its log of completed jobs", Line(R"(^JobId=\d+\s+\w+=)"), useSacct},
        {"the log of a Slurm daemon", Line(R"(^\[\d{4}-\d\d-\d\dT[\d:.]+\] (_?slurm|sched|_job_|Running as primary))"),
         useSacct},
        {"Grid Engine's accounting file", Line(R"(^([^:\s]*:){4}[^:]*:\d+:[^:]*:-?\d+:\d+:\d+:\d+:)")},
        {"Grid Engine's output", Line(R"(^(qname\s{2,}\S+\s*$|job-ID\s+prior\s))")},
        {"HTCondor's output",
         Line(R"(^(\s*ID\s+OWNER\s+SUBMITTED|OWNER\s+BATCH_NAME|-- Schedd: |\d{3} \(\d+\.\d+\.\d+\) |)"
              R"((ClusterId|GlobalJobId|JobUniverse) = ))")},
        {"PBS's output",
         Line(R"(^(\d\d/\d\d/\d{4} \d\d:\d\d:[\d.]+;\w+;|Job Id: \d|Job I[dD]\s+(Name|Username)\s|Job id\s+Name\s))")},
    }};
    constexpr std::size_t sampledLines = 40;
    constexpr std::size_t sampledBytes = 400;
    if (source.text().starts_with("#!")) {
        return nullptr;
    }
    for (const std::string_view line : firstLines(source, sampledLines)) {
        const QString start = QString::fromUtf8(line.substr(0, sampledBytes));
        const auto* found =
            std::ranges::find_if(outputs, [&](const OtherOutput& output) { return start.contains(output.line); });
        if (found != outputs.end()) {
            return found;
        }
    }
    return nullptr;
}

} // namespace

bool isOtherProgramsOutput(const Source& source) {
    return findOtherOutput(source) != nullptr;
}

void refuseOtherProgramsOutput(const Source& source) {
    if (const OtherOutput* output = findOtherOutput(source)) {
        throw InputError(fmt::format("this is {}, which Signalbox does not read", output->name), output->remedy,
                         source.at());
    }
}

} // namespace signalbox::formats
