#include "core/watch/slurm/queue_listing.h"

#include "core/backends/scripts/command_template.h"
#include "core/backends/slurm/job_end.h"
#include "core/formats/clusters/slurm.h"
#include "core/formats/text/marked_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/wait.h>

namespace signalbox::polling {
namespace {

using namespace formats;

// clang-format off
enum class QueueField : std::uint8_t {
    Id, RawId, User, Account, Qos, Partition, Submit, Eligible, Start, End, Used, Limit, State, ExitCode,
    Nodes, Cpus, Tres, PerNode, PerJob, Hosts, Features, Reservation, Sharing, Priority, Reason, Dependency, Name,
};
constexpr auto queueFields = std::to_array<std::string_view>({
    "JobArrayID", "JobID", "UserName", "Account", "QOS", "Partition", "SubmitTime", "EligibleTime", "StartTime",
    "EndTime", "TimeUsed", "TimeLimit", "State", "exit_code", "NumNodes", "NumCPUs", "tres-alloc", "tres-per-node",
    "tres-per-job", "NodeList", "Feature", "Reservation", "OverSubscribe", "PriorityLong", "Reason", "Dependency", "Name",
});
// clang-format on
static_assert(queueFields.size() == static_cast<std::size_t>(QueueField::Name) + 1);

/// Without --array, squeue merges an array's held and requeued tasks into one row with its other waiting ones. With it,
/// an array may take a million rows. So this joins the rows that differ only in their task, before they are sent.
constexpr std::string_view joinArrayRows = R"(
function endRun() { printf "%s%s", from, from == last ? "" : "-" last }
function flush() {
    if (count == 1) print array "_" from rest
    if (count > 1) { endRun(); print "]" rest }
    count = 0
}
{
    row = row $0
    if (substr($0, length($0) - length(mark) + 1) != mark) { row = row "\n"; next }
    id = substr(row, 1, index(row, mark) - 1)
    if (id !~ /^[0-9]+_[0-9]+$/) { flush(); print row; row = ""; next }
    split(id, part, "_")
    tail = substr(row, length(id) + 1)
    row = ""
    if (count == 0 || part[1] != array || tail != rest) {
        flush(); array = part[1]; from = part[2]; rest = tail
    } else {
        if (count == 1) printf "%s_[", array
        if (part[2] != last + 1) { endRun(); printf ","; from = part[2] }
    }
    last = part[2]; count++
}
END { flush(); printf "%s", row })";

class QueueRow {
public:
    using enum QueueField;

    /// The headings of sacct's under which fill() gives it.
    static constexpr std::string_view headings = "JobID User Account QOS Partition Submit Eligible Start End Elapsed "
                                                 "Timelimit State ExitCode NNodes NCPUS AllocTRES ReqGRES NodeList "
                                                 "Constraints Reservation Exclusive JobName";

    QueueRow(const MarkedRows& rows, std::size_t index) : rows_(rows), index_(index) {}

    [[nodiscard]] std::string text(QueueField field) const {
        std::string cell = rows_.text(index_, static_cast<std::size_t>(field));
        return field != Name && (cell == "(null)" || cell == "N/A") ? "" : cell;
    }

    /// As sacct would give it. Unknown for a job on its way out.
    [[nodiscard]] RecordedState state() const {
        const std::string word = text(State);
        if (isOneOf(word, "CONFIGURING RESIZING SIGNALING STOPPED")) {
            return RecordedState::Running;
        }
        if (word != "REQUEUED" && slurm::groupOfState(word) == slurm::StateGroup::Waiting) {
            return RecordedState::Pending;
        }
        return word == "REQUEUED" ? RecordedState::Unknown : recordedStateNamed(word);
    }

    void fill(std::vector<std::string>& cells) const {
        const RecordedState shown = state();
        const bool waits = shown == RecordedState::Pending;
        const bool runs = shown == RecordedState::Running || shown == RecordedState::Suspended;
        const bool started = runs || (!waits && !text(Hosts).empty());
        const std::string used = text(Used);
        const std::string nodes = text(Nodes);
        std::array values{text(Id),
                          text(User),
                          text(Account),
                          text(Qos),
                          text(Partition),
                          text(Submit),
                          text(waits ? Submit : Eligible),
                          started ? text(Start) : "",
                          waits || runs ? "" : text(End),
                          started && used != "INVALID" ? used : "0",
                          text(Limit),
                          std::string(nameOf(shown)),
                          exitCode(),
                          nodes.substr(0, nodes.find('-')),
                          text(Cpus),
                          resources(),
                          text(PerNode),
                          started ? text(Hosts) : "",
                          text(Features),
                          text(Reservation),
                          std::string(text(Sharing) == "NO" ? "yes" : "no"),
                          text(Name)};
        std::ranges::move(values, cells.begin());
    }

    void addWait(ListedJob& listed, Time now) const {
        // Behind jobs without a time limit, Slurm's estimate is a year away, which is none.
        constexpr std::chrono::days farthestEstimate(360);
        listed.reason = text(Reason);
        listed.dependency = text(Dependency);
        listed.priority = quickNumber(text(Priority)).value_or(0);
        if (const std::string asked = text(Partition); asked.contains(',')) {
            listed.partitions = textsOf(split(asked, ","));
        }
        listed.estimate = time(Start) < now + farthestEstimate ? time(Start) : never;
        if (const Time eligible = time(Eligible); eligible > now) {
            listed.notBefore = eligible;
        } else {
            moveArrival(listed.job.row, listed.job.recording, std::max(eligible, listed.job.submit()));
        }
    }

private:
    [[nodiscard]] Time time(QueueField field) const {
        const std::optional<double> seconds = quickNumber(text(field));
        return seconds ? timeAt(*seconds) : never;
    }

    /// Slurm 22.05 gives the status as wait() does, and later versions as sacct does.
    [[nodiscard]] std::string exitCode() const {
        std::string cell = text(ExitCode);
        if (const std::optional<double> number = quickNumber(cell); number && *number <= UINT16_MAX) {
            const auto status = static_cast<int>(*number);
            return fmt::format("{}:{}", WEXITSTATUS(status), WTERMSIG(status));
        }
        return cell.contains(':') ? cell : "";
    }

    /// They lack the GPUs at a site that does not account for those.
    [[nodiscard]] std::string resources() const {
        const std::string perJob = text(PerJob);
        std::string tres = text(Tres);
        if (const double gpus = perJob.empty() ? 0 : gpusInGres(perJob).count; gpus > 0 && !tres.contains("gres/gpu")) {
            tres += fmt::format(",gres/gpu={}", gpus);
        }
        return tres;
    }

    const MarkedRows& rows_;
    std::size_t index_;
};

} // namespace

collect::SlurmCall queueCall(std::string_view mark) {
    const auto marked = [&](std::string_view field) { return fmt::format("{}:{}", field, mark); };
    return {.words = {"squeue", "--all", "--array", "--local", "--noheader", "--states=all",
                      fmt::format("--Format={}", fmt::join(textsOf(queueFields, marked), ","))},
            .filter = fmt::format("awk -v mark={} {}", shellQuote(mark), shellQuote(joinArrayRows)),
            .needed = true};
}

QueueListing readQueueListing(std::string_view answer, std::string_view mark, Time now) {
    const MarkedRows rows(answer, mark, queueFields.size());
    std::vector<std::size_t> clear;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        if (QueueRow(rows, index).state() != RecordedState::Unknown) {
            clear.push_back(index);
        }
    }
    SlurmJobs read = readJobRows(
        textsOf(split(QueueRow::headings, " ")), clear.size(),
        [&](std::size_t index, std::vector<std::string>& cells) { QueueRow(rows, clear[index]).fill(cells); });
    QueueListing listing{.problem = std::move(read.problem)};
    listing.jobs.reserve(read.jobs.size());
    std::vector<bool> taken(rows.size());
    for (SlurmJob& job : read.jobs) {
        taken[clear[job.rowIndex]] = true;
        const QueueRow row(rows, clear[job.rowIndex]);
        ListedJob& listed = listing.jobs.emplace_back(ListedJob{std::move(job), row.text(QueueField::RawId)});
        if (isWaiting(listed.job.recording)) {
            row.addWait(listed, now);
        }
    }
    for (std::size_t index = 0; index < rows.size(); ++index) {
        if (!taken[index]) {
            listing.unclear.push_back(QueueRow(rows, index).text(QueueField::Id));
        }
    }
    return listing;
}

} // namespace signalbox::polling
