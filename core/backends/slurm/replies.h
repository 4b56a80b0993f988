#pragma once

// Reads what login.sh, sinfo and sbatch print. Any text is safe: what makes no sense is passed over or read as zero.

#include "core/backends/slurm/job_end.h"

#include <map>
#include <set>

namespace signalbox::slurm {

/// formats::split(), with words that outlive the text.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// Removes the first word, and gives it as an exit status.
int takeStatus(std::string_view& text);
/// Takes from the text a line with a count, and then that many bytes. Returns those bytes.
std::string_view takeBlock(std::string_view& text);

/// The job id at the start of the text, to which sbatch may have added ";cluster".
std::string slurmIdIn(std::string_view text);

/// A job in squeue's list.
struct QueueRow {
    std::string id;
    std::string state;
    std::string reason;
    bool onePartition = true;                      ///< The reason of a job in several partitions is true of only one.
    std::optional<std::chrono::sys_seconds> start; ///< Slurm's estimate, while it is pending.
    std::optional<std::chrono::sys_seconds> end;   ///< While it runs: when its time is up.
};

/// From seconds since 1970.
std::optional<std::chrono::sys_seconds> wallTimeIn(std::string_view text);

/// What the script of one round has printed about one job.
struct JobReply {
    std::map<std::string, std::string> lines; ///< The details, by first word.
    std::vector<QueueRow> queued;             ///< Several after a repeated submission.
};

/// From lines of "WORD JOB DETAILS", by job. What concerns no job is under "-".
std::map<std::string, JobReply> repliesByJob(std::string_view answer);

/// From the lines with which login.sh answers `past`.
Accounting accountingIn(const JobReply& reply);

struct Partitions {
    std::set<std::string> all;
    std::vector<std::string> byDefault; ///< For a job that names none, unless the site routes it.
};

/// From sinfo's names, the default with a star, and the value of SBATCH_PARTITION.
Partitions partitionsIn(std::string_view names, std::string_view preferred);

/// From "STATUS MICROSECONDS SIGNALLED [PROGRAM...]". The time is by the node's wall clock; if that was set back, it is
/// zero.
ExitRecord exitRecordIn(std::string_view details);

/// One line of sinfo: a node in one of its partitions.
struct NodeRow {
    std::string node;
    std::string partition;
    bool isDefault = false;
    Resources size;
    bool working = false;
    bool open = false;
    Duration timeLimit = forever;
    std::map<std::string, Gpus> gpusByType;
    std::vector<std::string> features;
};

/// The --format of sinfo that nodeRowsIn reads.
inline constexpr std::string_view nodeRowFormat = "%N|%P|%c|%m|%G|%T|%a|%l|%f";
std::vector<NodeRow> nodeRowsIn(std::string_view listing);

/// What it means when sbatch refuses a job.
enum class Refusal : std::uint8_t {
    Limit,     ///< Too many jobs are in the queue; it will be taken later.
    Closed,    ///< Its partition is drained or inactive; it will be taken when that opens.
    Uncertain, ///< The controller did not answer, and may have taken the job.
    Final,
};

Refusal refusalOf(int status, std::string_view complaint);

/// The limit that sbatch names before its sentence on policy, such as "MaxCpuPerAccount"; empty if there is none.
std::string_view limitNamedIn(std::string_view complaint);

} // namespace signalbox::slurm
