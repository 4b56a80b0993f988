#include "core/formats/clusters/slurm_closures.h"

#include "core/formats/input_limits.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace signalbox::formats {
namespace {

constexpr std::string_view closedNodeKeys = "nodename nodes nodelist";

std::vector<std::string> closedNodes(const SlurmRecord& record) {
    return locateErrors(record.where, [&] { return expandHostlist(record[closedNodeKeys], limits::nodes); });
}

/// The events also hold nodes that sleep to save power, which wake for a job.
bool onlySleeps(const SlurmRecord& event) {
    const std::string state = lower(event["state"]);
    return lower(event["reason"]) == "powered down" ||
           ((state.starts_with("idle") || state.starts_with("pow")) && !state.contains("drain"));
}

} // namespace

ExportClock::ExportClock(const CalendarOrigin& origin, std::string_view zone)
    : calendar_(origin, origin.zone.empty() ? zone : origin.zone), zoneless_(origin.zoneless),
      zoneKnown_(!origin.zone.empty() || !zone.empty()) {}

std::optional<Time> ExportClock::timeOf(std::string_view text) {
    if (const std::optional<Time> local = calendar_.parse(text)) {
        guessedZone_ = guessedZone_ || (!zoneless_ && !zoneKnown_);
        return local;
    }
    absl::Time time;
    if (!absl::ParseTime(allDigits(text) ? "%s" : absl::RFC3339_full, std::string(text), &time, nullptr)) {
        return std::nullopt;
    }
    guessedZone_ = guessedZone_ || zoneless_;
    return calendar_.timeOf(time);
}

std::optional<Time> ExportClock::timeIn(const SlurmRecord& record, std::string_view keys) {
    const std::string_view text = record[keys];
    if (text.empty() || isOneOf(lower(text), "unknown none 0")) {
        return std::nullopt;
    }
    const std::optional<Time> time = timeOf(text);
    if (!time) {
        record.refuse(keys, "a date", "Write it as 2026-03-01T14:30:00, or as seconds since 1970.");
    }
    return time;
}

std::optional<ClosureReader::Span> ClosureReader::spanIn(const SlurmRecord& record) {
    constexpr std::string_view startKeys = "timestart start starttime";
    if (!record.has(startKeys)) {
        throw InputError("there is no column TimeStart", "Export the file again, with Start and End.", record.where);
    }
    const std::optional<Time> from = clock_.timeIn(record, startKeys);
    const Time to = clock_.timeIn(record, "timeend end endtime").value_or(never);
    return from && to > std::max(*from, Time()) ? std::optional(Span(std::max(*from, Time()), to)) : std::nullopt;
}

void ClosureReader::readReservations(const Source& source, std::span<const SlurmNode> nodes) {
    std::vector<SlurmRecord> rows = scontrolRecords(source, "ReservationName");
    if (rows.empty() && !source.text().starts_with("No reservations")) {
        rows = sacctmgrRecords(source, "name");
    }
    if (!rows.empty() && !rows.front().has(closedNodeKeys)) {
        notes_.warn(source.at(), "it names no nodes, so no reservation holds any. Export it with "
                                 "format=Name,Start,End,Nodes,TRES,Flags.");
        return;
    }
    std::map<std::string, double> cpusOf;
    for (SlurmNode node : nodes) {
        node.computeResources();
        cpusOf[node.machine.name] = node.machine.resources.cpus.value();
    }
    std::set<std::string> unmodelled;
    for (const SlurmRecord& row : rows) {
        const std::optional<Span> span = spanIn(row);
        if (!span) {
            continue;
        }
        const std::string name(row["name reservationname"]);
        std::vector<std::string> held = closedNodes(row);
        if (lower(row[closedNodeKeys]) == "all") {
            held = textsOf(cpusOf | std::views::keys);
        }
        double cpus = 0;
        for (std::string& node : held) {
            cpus += cpusOf.contains(node) ? cpusOf[node] : 0;
            spans_[{NodeClosure::Kind::Reservation, name, std::move(node)}].push_back(*span);
        }
        if (const double asked = parseTres(row["tres"]).cpus; held.empty()) {
            unmodelled.insert(fmt::format("The reservation {}, which holds no nodes", name));
        } else if (asked > 0 && asked < cpus) {
            unmodelled.insert(fmt::format("That the reservation {} holds only part of its nodes", name));
        }
        for (const std::string_view flag : split(row["flags"], ",")) {
            if (isOneOf(lower(flag), "flex magnetic time_float any_nodes")) {
                unmodelled.insert(fmt::format("The flag {} of the reservation {}", flag, name));
            }
        }
    }
    std::ranges::copy(unmodelled, std::back_inserter(rules_.unmodelled));
}

void ClosureReader::readEvents(const Source& source) {
    for (const SlurmRecord& event : sacctmgrRecords(source, closedNodeKeys)) {
        const std::optional<Span> span = spanIn(event);
        if (!span || span->first > logEnd_ || onlySleeps(event)) {
            continue;
        }
        const std::string reason(event["reason"].empty() ? event["state"] : event["reason"]);
        for (std::string& node : closedNodes(event)) {
            spans_[{NodeClosure::Kind::Down, reason, std::move(node)}].push_back(*span);
        }
    }
}

void ClosureReader::takeDownNodes(std::span<SlurmNode> nodes) {
    for (SlurmNode& node : nodes) {
        const std::optional<Time> since = node.isDown() ? clock_.timeOf(node.reasonTime) : std::nullopt;
        if (since && *since <= logEnd_) {
            add({NodeClosure::Kind::Down, node.reason, {node.machine.name}, std::max(*since, Time())});
        }
        if (since) {
            node.state.clear();
        }
    }
}

void ClosureReader::add(const NodeClosure& closure) {
    for (const std::string& node : closure.nodes) {
        spans_[{closure.kind, closure.name, node}].emplace_back(closure.from, closure.to);
    }
}

void ClosureReader::addEarlier(const NodeClosure& closure, Time end) {
    for (const std::string& node : closure.nodes) {
        std::vector<Span>& spans = spans_[{closure.kind, closure.name, node}];
        Span* first = nullptr;
        for (Span& span : spans) {
            if (span.first < closure.to && closure.from < span.second && (first == nullptr || span < *first)) {
                first = &span;
            }
        }
        if (first != nullptr) {
            first->first = std::min(first->first, closure.from);
        } else if (closure.from < end) {
            spans.emplace_back(closure.from, std::min(closure.to, end));
        }
    }
}

void ClosureReader::finish() {
    std::map<std::tuple<Span, NodeClosure::Kind, std::string>, std::vector<std::string>> nodesOf;
    for (auto& [closed, spans] : spans_) {
        std::ranges::sort(spans);
        for (auto next = spans.begin(); next != spans.end();) {
            Span joined = *next;
            for (; next != spans.end() && next->first <= joined.second; ++next) {
                joined.second = std::max(joined.second, next->second);
            }
            nodesOf[{joined, closed.kind, closed.name}].push_back(closed.node);
        }
    }
    for (auto& [key, nodes] : nodesOf) {
        const auto& [span, kind, name] = key;
        rules_.closures.push_back({kind, name, std::move(nodes), span.first, span.second});
    }
}

} // namespace signalbox::formats
