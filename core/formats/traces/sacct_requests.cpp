#include "core/formats/traces/sacct_requests.h"

#include "core/formats/clusters/slurm.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/traces/sacct_fields.h"
#include "core/model/quantities.h"

#include <numeric>

namespace signalbox::formats {

/// Slurm shortens large counts, as "1.50K".
std::optional<double> SacctRequests::count(Column column) {
    const std::string_view cell = table_.text(column);
    if (const auto scaled = cell.ends_with('K') ? quickNumber(cell.substr(0, cell.size() - 1)) : std::nullopt) {
        return std::min(std::round(*scaled * 1024), limits::processors);
    }
    return processorsIn(table_, column);
}

void SacctRequests::read(TaskRow& row) {
    const std::string_view list = table_.text(table_.text(allocated_).empty() ? requested_ : allocated_);
    const Tres tres = parseTres(list);
    const double statedNodes = count(nodes_).value_or(0);
    const double nodes = statedNodes > 0 ? statedNodes : tres.nodes;
    double cpus = count(cpus_).value_or(0);
    // ReqCPUS is the last resort: the job held what was allocated, and one that never started has an NCPUS of 0.
    cpus = tres.cpus > 0 && (cpus == 0 || cpus_ == askedCpus_) ? tres.cpus : cpus;
    cpus = cpus > 0 ? cpus : std::max({quickNumber(table_.text(askedCpus_)).value_or(0), nodes, 1.0});
    if (nodes > static_cast<double>(limits::nodes)) {
        table_.refuse(nodes_, "is too large", "Correct it.");
    }
    row.nodes = static_cast<std::uint32_t>(nodes);
    row.cpus = Cpus::of(std::min(cpus, limits::processors));
    row.memory = tres.memory ? *tres.memory : requestedMemory(row.cpus.value(), std::max(nodes, 1.0));
    const std::string_view gres = table_.text(gres_);
    const double gpus = tres.gpus > 0 ? tres.gpus : gpusInGres(gres).count * std::max(nodes, 1.0);
    row.gpus = gpus > 0 ? Gpus::of(std::min(gpus, limits::processors)) : row.gpus;
    const std::string_view limit = table_.text(limit_);
    if (!limit.empty() && isDigit(limit.front())) { // Else UNLIMITED or Partition_Limit. A bare number is minutes.
        const Duration given = required(table_.duration(limit_, 60), table_, limit_);
        row.timeLimit = given > Duration{} ? given : row.timeLimit;
    }
    if (gpus == 0 && (list.contains("gres/shard") || list.contains("gres/mps") || gres.contains("shard:") ||
                      gres.contains("mps:"))) {
        collector_.note(table_.line(), "had a share of a GPU (gres/shard or gres/mps), which was counted as no GPU");
    }
    const std::string_view constraint = table_.text(constraint_);
    row.detail = sharedDetail({.account = std::string(table_.text(account_)),
                               .qos = std::string(table_.text(qos_)),
                               .constraint = std::string(constraint == "(null)" ? "" : constraint),
                               .reservation = std::string(table_.text(reservation_)),
                               .exclusive = isOneOf(lower(table_.text(exclusive_)), "node yes true 1 exclusive topo")});
}

/// "4Gn" is for each node, "2800Mc" for each CPU, and "500G" for the job.
Bytes SacctRequests::requestedMemory(double cpus, double nodes) const {
    std::string_view cell = table_.text(memory_);
    double times = cell.ends_with('c') ? cpus : cell.ends_with('n') ? nodes : 1;
    if (cell.ends_with('c') || cell.ends_with('n') || cell.ends_with('?')) {
        cell.remove_suffix(1);
    }
    if (cell.empty()) {
        return Bytes(TaskRow::unset);
    }
    std::optional<Bytes> size = parseBytes(cell, mebibytes(1));
    // Old versions leak their flag for "per CPU", the top bit of a 32-bit count of MiB.
    if (const Bytes flag = mebibytes(0x1p31); size >= flag && size < flag * 2) {
        size = *size - flag;
        times = cpus;
    }
    if (!size || (*size * std::llround(times)).isUnlimited()) {
        table_.refuse(memory_, "is not an amount of memory", "Correct it.");
    }
    return *size * std::llround(times);
}

std::shared_ptr<const TaskDetail> SacctRequests::sharedDetail(JobOptions options) {
    const auto [entry, added] = details_.try_emplace(std::move(options));
    if (added) {
        entry->second = detailWith(entry->first);
    }
    return entry->second;
}

void SacctRequests::noteAllocation(TaskId task) {
    if (!requested_ && !askedCpus_) {
        return;
    }
    const TaskRow& row = collector_.tasks().rows()[task];
    const std::int64_t cpus = std::llround(row.cpus.value());
    // Without a NodeList, a partition's nodes are taken to be alike.
    std::string node = hosts_ ? firstHost(table_.text(hosts_)) : std::to_string(row.partition.index());
    NodeEvidence& evidence = evidence_[node];
    if (row.nodes <= 1) {
        evidence.threads = std::gcd(evidence.threads, cpus);
        evidence.cpus = std::max(evidence.cpus, hosts_ ? cpus : 0);
    }
    const std::string_view listed = tresValue(table_.text(requested_), "cpu");
    const double asked = quickNumber(listed.empty() ? table_.text(askedCpus_) : listed).value_or(0);
    if (asked > 0 && asked < row.cpus.value() && table_.text(exclusive_).empty()) {
        enlarged_.push_back({task, table_.line(), std::move(node), asked});
    }
}

void SacctRequests::markExclusiveJobs() {
    for (const auto& [task, line, node, asked] : enlarged_) {
        TaskRow& row = collector_.tasks().row(task);
        const NodeEvidence& evidence = evidence_[node];
        const std::int64_t cpus = std::llround(row.cpus.value());
        // At worst, each CPU that was asked for is given a core of its own.
        const double inWholeCores = asked * static_cast<double>(std::gcd(evidence.threads, cpus));
        if (row.cpus.value() > inWholeCores && cpus >= evidence.cpus) {
            JobOptions options = jobOptionsOf(row.details());
            options.exclusive = true;
            options.askedCpus = static_cast<std::uint32_t>(asked);
            row.detail = sharedDetail(std::move(options));
            collector_.note(line, "got more CPUs than asked for, which was taken as a request for exclusive nodes");
        }
    }
}

} // namespace signalbox::formats
