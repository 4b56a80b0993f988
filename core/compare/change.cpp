#include "core/compare/change.h"

#include "core/analysis/sentences.h"
#include "core/formats/changes/changes.h"
#include "core/formats/overrides.h"
#include "core/formats/text/strings.h"
#include "core/model/calendar.h"
#include "core/model/quantities.h"
#include "core/model/vocabulary.h"
#include "core/run/preparation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

namespace signalbox {
namespace {

using Changes = std::vector<Change>;
using SizeUnit = ChangeSize::Unit;

/// "8 more nodes", "1 fewer CPU".
std::string moreOrFewer(double difference, std::string_view noun) {
    return fmt::format("{:g} {} {}{}", std::abs(difference), difference > 0 ? "more" : "fewer", noun,
                       std::abs(difference) == 1 ? "" : "s");
}

const EndpointEntry* endpointNamed(const Scenario& scenario, const std::string& name) {
    const auto found =
        std::ranges::find(scenario.endpoints, name, [](const EndpointEntry& entry) { return entry.declared.name; });
    return found == scenario.endpoints.end() ? nullptr : &*found;
}

double sumOverNodes(const Scenario& scenario, const std::function<double(const Resources&)>& amountOf) {
    double sum = 0;
    for (const EndpointEntry& entry : scenario.endpoints) {
        sum += amountOf(entry.declared.perNode) * entry.declared.nodes;
    }
    return sum;
}

void addNodeChanges(Changes& changes, const Scenario& before, const Scenario& after) {
    std::map<double, std::vector<const Endpoint*>> byDifference;
    for (const EndpointEntry& old : before.endpoints) {
        const EndpointEntry* now = endpointNamed(after, old.declared.name);
        byDifference[(now != nullptr ? now->declared.nodes : 0.0) - old.declared.nodes].push_back(&old.declared);
    }
    for (const EndpointEntry& now : after.endpoints) {
        if (endpointNamed(before, now.declared.name) == nullptr) {
            byDifference[now.declared.nodes].push_back(&now.declared);
        }
    }
    byDifference.erase(0);
    const auto one = [](const Resources&) { return 1.0; };
    const ChangeSize size{"Nodes in the cluster", SizeUnit::Count, sumOverNodes(before, one), sumOverNodes(after, one)};
    for (const auto& [difference, endpoints] : byDifference) {
        const bool single = endpoints.size() == 1;
        const std::string like = fmt::format(" like {}{}", single ? "" : "each of ",
                                             listInWords(formats::textsOf(endpoints, &Endpoint::name)));
        changes.push_back(
            {.phrase = moreOrFewer(difference, "node") + (single && before.endpoints.size() == 1 ? "" : like),
             .detail = single && byDifference.size() == 1
                           ? fmt::format("Each such node has {}. That makes {:.0f} nodes in place of {:.0f}.",
                                         formatResources(endpoints.front()->perNode), size.after, size.before)
                           : "",
             .size = size});
    }
}

/// Its phrase lacks the endpoint's name.
Change fieldChange(const Scenario& before, const Scenario& after, const EndpointEntry& old, const EndpointEntry& now,
                   std::string field) {
    for (const auto& [name, resource, noun] :
         {std::tuple{"cpus", Resource::Cpu, "CPU"}, {"gpus", Resource::Gpu, "GPU"}}) {
        if (field == name) {
            const auto amount = [kind = resource](const Resources& node) { return node[kind]; };
            return {.phrase = fmt::format(
                        "{} in{}", moreOrFewer(amount(now.declared.perNode) - amount(old.declared.perNode), noun),
                        now.declared.nodes > 1 ? " each node of" : ""),
                    .size = ChangeSize{fmt::format("{}s in the cluster", noun), SizeUnit::Count,
                                       sumOverNodes(before, amount), sumOverNodes(after, amount)}};
        }
    }
    const Bytes had = old.declared.perNode.memory;
    const Bytes has = now.declared.perNode.memory;
    if (field == "memory" && !had.isUnlimited() && !has.isUnlimited()) {
        return {.phrase = fmt::format("{} {} memory in each node of", formatBytes(std::max(has - had, had - has)),
                                      has > had ? "more" : "less"),
                .size = ChangeSize{"Memory of a node", SizeUnit::Bytes, had.value(), has.value()}};
    }
    const std::string value = fieldText(now, field);
    formats::replaceAll(field, "_", " ");
    return {.phrase = value.empty() ? fmt::format("the default {} for", field)
                                    : fmt::format("{} as the {} of", value, field)};
}

void addHardwareChanges(Changes& changes, const Scenario& before, const Scenario& after) {
    std::map<std::string, std::pair<Change, std::vector<std::string>>> alike;
    for (const EndpointEntry& old : before.endpoints) {
        const EndpointEntry* now = endpointNamed(after, old.declared.name);
        if (now == nullptr || *now == old) {
            continue;
        }
        for (const FieldInfo& field : endpointFields()) {
            if (!formats::isOneOf(field.name, "nodes hosts") &&
                fieldText(old, field.name) != fieldText(*now, field.name)) {
                const Change change = fieldChange(before, after, old, *now, field.name);
                alike.try_emplace(change.phrase, change, 0).first->second.second.push_back(old.declared.name);
            }
        }
    }
    for (auto& [change, names] : alike | std::views::values) {
        change.phrase = fmt::format("{} {}", change.phrase, listInWords(names));
        changes.push_back(change);
    }
}

void addLimitChanges(Changes& changes, const ClusterRules& before, const ClusterRules& after) {
    using formats::NamedLimit;
    const auto inBytes = [](const NamedLimit& named) { return named.limit.counted == UsageLimit::Counted::Memory; };
    const auto amount = [&](const NamedLimit& named) {
        return inBytes(named) ? formatBytes(Bytes::of(named.limit.most)) : fmt::format("{:.0f}", named.limit.most);
    };
    std::map<std::string, NamedLimit> old;
    for (const NamedLimit& named : formats::limitsOf(before)) {
        old.emplace(named.key, named);
    }
    for (const NamedLimit& now : formats::limitsOf(after)) {
        const auto was = old.extract(now.key);
        const std::string brief = fmt::format("a limit of {}", amount(now));
        if (!was) {
            changes.push_back({fmt::format("{} on {}", brief, now.phrase), brief});
        } else if (const double most = was.mapped().limit.most; most != now.limit.most) {
            changes.push_back(
                {.phrase =
                     fmt::format("{} the limit on {} from {} to {}", now.limit.most > most ? "raising" : "lowering",
                                 now.phrase, amount(was.mapped()), amount(now)),
                 .brief = brief,
                 .size = ChangeSize{fmt::format("Limit on {}", now.phrase),
                                    inBytes(now) ? SizeUnit::Bytes : SizeUnit::Count, most, now.limit.most}});
        }
    }
    for (const NamedLimit& gone : old | std::views::values) {
        changes.push_back({fmt::format("lifting the limit of {} on {}", amount(gone), gone.phrase), "no limit"});
    }
}

void addClosureChanges(Changes& changes, const Scenario& before, const Scenario& after) {
    const std::optional<Calendar> calendar = calendarOf(after);
    for (const NodeClosure& closure : after.rules->closures) {
        if (std::ranges::any_of(before.rules->closures, [&](const NodeClosure& old) {
                return old.name == closure.name && old.from == closure.from && old.to == closure.to;
            })) {
            continue;
        }
        const std::string length = closure.to == never ? "good" : formatDuration(closure.to - closure.from);
        const std::string from =
            calendar ? calendar->text(closure.from, "%A %Y-%m-%d at %H:%M") : formatClock(closure.from);
        changes.push_back(
            {.phrase = fmt::format("taking {} out for {} from {}", listInWords(closure.nodes), length, from),
             .brief = fmt::format("{} out for {}", formats::counted(closure.nodes.size(), "node"), length),
             .detail = "It is known beforehand, so nothing starts there that might still be running by then.",
             .size = ChangeSize{"Time out of service", SizeUnit::Seconds, 0, toSeconds(closure.to - closure.from)}});
    }
}

void addWorkChange(Changes& changes, const Scenario& before, const Scenario& after) {
    const Workload& old = *before.workload;
    const Workload& now = *after.workload;
    const Noun& task = vocabularyOf(before).task;
    const auto oldSpan = formats::submissionPeriod(old);
    const auto span = formats::submissionPeriod(now);
    if (old.size() == now.size()) {
        if (span.max > span.min && span.max - span.min != oldSpan.max - oldSpan.min) {
            const double pace = toSeconds(oldSpan.max - oldSpan.min) / toSeconds(span.max - span.min);
            changes.push_back({.phrase = fmt::format("{} arriving {:.3g} times as fast", task.many, pace),
                               .size = ChangeSize{"Pace of arrivals", SizeUnit::Share, 1, pace}});
        }
        return;
    }
    const auto within = [&](const TaskRow& row) { return row.arrival >= span.min && row.arrival <= span.max; };
    const auto cpuTime = [](const Scenario& scenario) {
        const IdVector<TaskId, double> times = formats::cpuTimesOf(scenario);
        return std::reduce(times.begin(), times.end());
    };
    const double oldWork = cpuTime(before);
    const bool window = std::ranges::count_if(old.rows(), within) == std::ranges::count_if(now.rows(), within);
    if (window || oldWork == 0) {
        changes.push_back({fmt::format("{} in place of {}", formats::counted(now.size(), task.one), old.size())});
        return;
    }
    const double share = cpuTime(after) / oldWork;
    const double added = static_cast<double>(now.size()) - static_cast<double>(old.size());
    changes.push_back(
        {.phrase = fmt::format("{:.0f}% {} work", std::abs(share - 1) * 100, added > 0 ? "more" : "less"),
         .detail = fmt::format("Work is CPU time. That is {} in the same period, drawn at random from today's.",
                               moreOrFewer(added, task.one)),
         .size = ChangeSize{"Work, as a share of today's", SizeUnit::Share, 1, share}});
}

std::optional<double> settingSize(const SettingSpec& spec, const std::string& value) {
    if (spec.kind == SettingKind::Time) {
        const std::optional<Duration> time = parseDuration(value);
        return time ? std::optional(toSeconds(*time)) : std::nullopt;
    }
    return parseNumber(value);
}

void addSettingChanges(Changes& changes, const Settings& before, const Settings& after) {
    for (const SettingSpec& spec : before == after ? std::span<const SettingSpec>() : knownSettings()) {
        const auto valueIn = [&](const Settings& settings) {
            return spec.given(settings) ? settings.at(spec.name) : spec.fallback;
        };
        const std::string old = valueIn(before);
        const std::string now = valueIn(after);
        const std::optional<double> from = settingSize(spec, old);
        const std::optional<double> to = settingSize(spec, now);
        if (old == now || (from && from == to)) {
            continue;
        }
        Change& change =
            changes.emplace_back(fmt::format("setting “{}” to {}", spec.summary, now.empty() ? "its default" : now));
        if (from && to) {
            change.size = {spec.summary, spec.kind == SettingKind::Time ? SizeUnit::Seconds : SizeUnit::Number, *from,
                           *to};
        }
    }
}

void addFunctionChanges(Changes& changes, const Scenario& before, const Scenario& after) {
    for (const FunctionEntry& now :
         before.functions == after.functions ? std::span<const FunctionEntry>() : std::span(after.functions)) {
        const auto found = std::ranges::find(before.functions, now.declared.name,
                                             [](const FunctionEntry& entry) { return entry.declared.name; });
        const FunctionEntry old = found == before.functions.end() ? FunctionEntry{{.name = now.declared.name}} : *found;
        for (const FieldInfo& field : old == now ? std::span<const FieldInfo>() : functionFields()) {
            if (const std::string value = fieldText(now, field.name); value != fieldText(old, field.name)) {
                std::string words = field.name;
                std::ranges::replace_if(words, [](char letter) { return letter == '_' || letter == '.'; }, ' ');
                changes.push_back({fmt::format("{} as the {} of {}", value.empty() ? "the default" : value, words,
                                               now.declared.name)});
            }
        }
    }
}

} // namespace

std::vector<Change> changesBetween(const Scenario& before, const Scenario& after) {
    Changes changes;
    if (before.endpoints != after.endpoints) {
        addNodeChanges(changes, before, after);
        addHardwareChanges(changes, before, after);
    }
    if (*before.rules != *after.rules) {
        addLimitChanges(changes, *before.rules, *after.rules);
        addClosureChanges(changes, before, after);
    }
    if (before.workload != after.workload) {
        addWorkChange(changes, before, after);
    }
    addSettingChanges(changes, before.settings, after.settings);
    addFunctionChanges(changes, before, after);
    for (Change& change : changes) {
        change.brief = change.brief.empty() ? change.phrase : change.brief;
    }
    return changes;
}

std::string listInWords(std::span<const std::string> items, std::size_t most) {
    if (items.size() > most) {
        return fmt::format("{} and {} others", fmt::join(items.first(most - 1), ", "), items.size() - most + 1);
    }
    return items.size() < 2 ? fmt::format("{}", fmt::join(items, ""))
                            : fmt::format("{} and {}", fmt::join(items.first(items.size() - 1), ", "), items.back());
}

std::string asSentenceStart(std::string text) {
    if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') {
        text[0] = static_cast<char>(text[0] - 'a' + 'A');
    }
    return text;
}

} // namespace signalbox
