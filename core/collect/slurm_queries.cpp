#include "core/collect/slurm_queries.h"

#include "core/formats/text/strings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::collect {
namespace {

using namespace formats;

bool saysAnyOf(const ProcessResult& result, std::initializer_list<std::string_view> phrases) {
    const std::string said = lower(result.err + result.out.substr(0, result.out.find('\n')));
    return !result.ok() && std::ranges::any_of(phrases, [&](std::string_view phrase) { return said.contains(phrase); });
}

SlurmQuery ofAccounts(std::vector<std::string> selection, std::string_view cluster, std::string_view fields) {
    selection.insert(selection.begin(), {"sacctmgr", "-P", "show"});
    if (!cluster.empty()) {
        selection.push_back(fmt::format("Clusters={}", cluster));
    }
    return {std::move(selection), textsOf(split(fields, " "))};
}

std::vector<std::string> rowsOfPeriod(const char* table, std::string_view from, std::string_view to) {
    return {table, fmt::format("Start={}", from), fmt::format("End={}", to)};
}

} // namespace

std::vector<std::string> SlurmQuery::command() const {
    std::vector<std::string> all = words;
    if (!fields.empty()) {
        all.push_back(fmt::format("format={}", fmt::join(fields, ",")));
    }
    return all;
}

SlurmQuery query::ofController(std::string_view what) {
    const std::string_view options = what == "config" ? "" : what == "reservation" ? "-o" : "-a -o";
    return {textsOf(split(fmt::format("scontrol {} show {}", options, what), " "))};
}

SlurmQuery query::qos() {
    return ofAccounts({"qos"}, "", "");
}

SlurmQuery query::associations(std::string_view cluster) {
    return ofAccounts({"assoc"}, cluster,
                      "Cluster Account ParentName User Partition Share GrpJobs GrpTRES GrpSubmit GrpWall GrpTRESMins "
                      "GrpTRESRunMins MaxJobs MaxTRES MaxTRESPerNode MaxSubmit MaxWall MaxTRESMins QOS DefaultQOS");
}

SlurmQuery query::nodeEvents(std::string_view cluster, std::string_view from, std::string_view to) {
    return ofAccounts(rowsOfPeriod("events", from, to), cluster, "NodeName Start End State Reason");
}

SlurmQuery query::pastReservations(std::string_view cluster, std::string_view from, std::string_view to) {
    return ofAccounts(rowsOfPeriod("reservation", from, to), cluster, "Name Start End NodeName TRES Flags");
}

/// Constraints and JobName may both hold '|'. The columns between them show where the one ends.
std::vector<std::string> query::jobFields() {
    return textsOf(split("JobID JobIDRaw Cluster User Account QOS Partition Submit Eligible Start End Elapsed NNodes "
                         "NCPUS ReqCPUS ReqMem ReqTRES AllocTRES Timelimit TotalCPU NodeList Reservation Priority "
                         "Reason Flags Exclusive Constraints State ExitCode JobName",
                         " "));
}

bool refusesUs(const ProcessResult& result) {
    constexpr int notFound = 127;
    return result.status == notFound || saysAnyOf(result, {"denied", "not permitted", "not allowed", "disabled",
                                                           "sacct: not found", "sacct: command not found"});
}

bool wantsShorterPeriod(const ProcessResult& result) {
    return saysAnyOf(result, {"too wide", "too large", "did not finish"});
}

/// sacct says `Invalid field requested: "X"` or "X has been removed", and sacctmgr "Unknown field 'X'".
bool dropUnknownField(const ProcessResult& result, std::vector<std::string>& fields) {
    const std::string complaint = lower(result.err);
    if (result.ok() || fields.size() <= 1 || !(complaint.contains(" field") || complaint.contains("please use"))) {
        return false;
    }
    for (const std::string_view word : split(complaint, " \n\"',:")) {
        if (const auto found = std::ranges::find(fields, word, lower); found != fields.end()) {
            fields.erase(found);
            return true;
        }
    }
    return false;
}

} // namespace signalbox::collect
