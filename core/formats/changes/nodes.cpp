#include "core/formats/changes/changes.h"
#include "core/formats/input_limits.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/text/strings.h"
#include "core/formats/transforms.h"
#include "core/model/calendar.h"
#include "core/model/catalog.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

#include <set>

namespace signalbox::formats {
namespace {

/// "n09.lab" gives "n10.lab", and "big" gives "big2".
std::string nextHostName(std::string host) {
    const std::size_t labelEnd = std::min(host.find('.'), host.size());
    std::size_t digit = host.find_last_of("0123456789", labelEnd);
    if (digit == std::string::npos) {
        return host.insert(labelEnd, "2");
    }
    for (; host[digit] == '9'; --digit) {
        host[digit] = '0';
        if (digit == 0 || !isDigit(host[digit - 1])) {
            return host.insert(digit, "1");
        }
    }
    ++host[digit];
    return host;
}

std::set<std::string> allNodeNames(const Scenario& scenario) {
    std::set<std::string> all;
    for (const std::vector<std::string>& names : nodeNamesOf(scenario)) {
        all.insert(names.begin(), names.end());
    }
    return all;
}

void updateClosures(Scenario& scenario, const Scenario& before) {
    const std::set<std::string> oldNodes = allNodeNames(before);
    const std::vector<std::vector<std::string>> oldNames = nodeNamesOf(before);
    const std::vector<std::vector<std::string>> names = nodeNamesOf(scenario);
    const auto rules = std::make_shared<ClusterRules>(*scenario.rules);
    for (NodeClosure& closure : rules->closures) {
        std::set<std::string> closed(closure.nodes.begin(), closure.nodes.end());
        const bool whole = std::ranges::includes(closed, oldNodes);
        for (std::size_t endpoint = 0; endpoint < names.size(); ++endpoint) {
            for (const std::string& name : names[endpoint]) {
                // An endpoint's only node goes by the endpoint's name, so the first may have been renamed.
                const bool renamed = &name == &names[endpoint].front() && closed.contains(oldNames[endpoint].front());
                if ((whole || renamed) && closed.insert(name).second) {
                    closure.nodes.push_back(name);
                }
            }
        }
    }
    scenario.rules = rules;
}

std::vector<std::string> nodesNamed(const Scenario& scenario, std::string_view list) {
    const std::set<std::string> known = allNodeNames(scenario);
    if (list == "*") {
        return {known.begin(), known.end()};
    }
    const std::vector<std::vector<std::string>> names = nodeNamesOf(scenario);
    std::set<std::string> nodes;
    for (const std::string& name : expandHostlist(list, limits::nodes)) {
        const auto endpoint =
            std::ranges::find(scenario.endpoints, name, [](const EndpointEntry& entry) { return entry.declared.name; });
        if (known.contains(name)) {
            nodes.insert(name);
        } else if (endpoint != scenario.endpoints.end()) {
            const std::vector<std::string>& own =
                names[static_cast<std::size_t>(endpoint - scenario.endpoints.begin())];
            nodes.insert(own.begin(), own.end());
        } else {
            throw InputError(fmt::format("there is no node named {}", shown(name)), suggestNames(name, textsOf(known)));
        }
    }
    if (nodes.empty()) {
        throw InputError("no node is named for the maintenance", "Give a host list, as in maintenance.n[1-4].");
    }
    return {nodes.begin(), nodes.end()};
}

std::pair<Time, Time> maintenancePeriod(const Scenario& scenario, std::string_view text) {
    const std::optional<Calendar> calendar = calendarOf(scenario);
    const auto dateIn = [&](std::string_view part) { return calendar ? calendar->parse(part) : std::nullopt; };
    const auto endOfDay = [&](Time time) { return calendar->timeOf(absl::CivilDay(calendar->civil(time)) + 1); };
    const std::size_t slash = text.find('/');
    const std::string_view first = trim(text.substr(0, slash));
    const std::string_view second = slash == std::string_view::npos ? "" : trim(text.substr(slash + 1));

    std::optional<Time> from = dateIn(first);
    std::optional<Time> to = second.empty() ? from : dateIn(second);
    if (to && !second.contains(':')) {
        to = endOfDay(*to);
    }
    if (const std::optional<Duration> offset = parseDuration(first); !from && offset) {
        from = arrivalSpan(*scenario.workload).min + *offset;
    }
    if (const std::optional<Duration> length = parseDuration(second); from && !to && length) {
        to = *from + *length;
    }
    if (!from || !to) {
        throw InputError(fmt::format("{} is not a period", shown(text)),
                         calendar ? "Write a day, FROM/TO or FROM/LENGTH, as in 2026-03-03 or 2026-03-03T08:00/4h."
                                  : "These tasks have no dates. Write 2h/30m for 30 minutes, from 2 hours after the "
                                    "first arrival.");
    }
    if (*to <= *from) {
        throw InputError(fmt::format("the period {} does not end after it begins", shown(text)), "Give a later end.");
    }
    return {*from, *to};
}

/// A log cannot show a day that it does not hold, such as next Tuesday, but it may hold a Tuesday.
void checkWithinLog(const Scenario& scenario, Time from, Time to) {
    const Workload& tasks = *scenario.workload;
    auto [first, last] = submissionPeriod(tasks);
    for (const Recording& recording : tasks.recordings) {
        last = recording.start == never ? last : std::max(last, recording.start);
    }
    const std::optional<Calendar> calendar = calendarOf(scenario);
    if (!calendar || (to > first && from <= last)) {
        return;
    }
    const absl::CivilDay lastDay(calendar->civil(last));
    const absl::CivilDay like = absl::PrevWeekday(lastDay + 1, absl::GetWeekday(calendar->civil(from)));
    throw InputError(fmt::format("the maintenance is outside the log, which covers {} to {}",
                                 calendar->text(first, "%Y-%m-%d %H:%M"), calendar->text(last, "%Y-%m-%d %H:%M")),
                     calendar->timeOf(like + 1) > first
                         ? calendar->text(calendar->timeOf(like), "Try a like day within it: its last %A is %Y-%m-%d.")
                         : "Choose a time within it.");
}

} // namespace

std::vector<std::vector<std::string>> nodeNamesOf(const Scenario& scenario) {
    Catalog catalog;
    std::vector<std::vector<std::string>> names;
    for (const EndpointEntry& entry : scenario.endpoints) {
        const EndpointInfo& endpoint = catalog[catalog.addEndpoint(entry.declared)];
        names.emplace_back();
        for (std::size_t offset = 0; offset < endpoint.nodes; ++offset) {
            names.back().push_back(catalog.nodeName(endpoint.node(offset)));
        }
    }
    return names;
}

void nameNodes(Scenario& scenario, const Scenario& before) {
    std::set<std::string> taken = allNodeNames(before);
    for (EndpointEntry& entry : scenario.endpoints) {
        std::vector<std::string>& hosts = entry.declared.access.hosts;
        if (hosts.empty() || entry.declared.access.kind().reach == Reach::EachHost) {
            continue;
        }
        for (std::string name = hosts.back(); hosts.size() < entry.declared.nodes;) {
            name = nextHostName(std::move(name));
            if (taken.insert(name).second) {
                hosts.push_back(name);
            }
        }
        hosts.resize(entry.declared.nodes);
    }
    if (!scenario.rules->closures.empty()) {
        updateClosures(scenario, before);
    }
}

void addMaintenance(Scenario& scenario, std::string_view nodes, std::string_view period) {
    std::vector<std::string> names = nodesNamed(scenario, nodes);
    if (period.empty() || period == "none") {
        return;
    }
    const auto [from, to] = maintenancePeriod(scenario, period);
    checkWithinLog(scenario, from, to);
    const auto rules = std::make_shared<ClusterRules>(*scenario.rules);
    rules->closures.push_back({.name = fmt::format("maintenance of {}", nodes == "*" ? "all nodes" : nodes),
                               .nodes = std::move(names),
                               .from = from,
                               .to = to});
    scenario.rules = rules;
}

} // namespace signalbox::formats
