#include "core/formats/native/rules_fields.h"

#include "core/formats/input_limits.h"
#include "core/formats/native/fields.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/text/strings.h"

namespace signalbox::formats {
namespace {

template <typename Rule>
using RuleFields = std::vector<Field<Rule>>;

/// In the order in which they are written.
template <typename Rule>
const RuleFields<Rule>& ruleFields();

template <typename Rule, typename Value>
Field<Rule> ruleField(std::string key, Value Rule::* member, Codec<Value> codec) {
    const Value fallback = Rule().*member;
    return {{std::move(key), "", ""},
            [=](Rule& rule, const Node& node) { rule.*member = codec.read(node); },
            [=](Rule& rule) { return rule.*member == fallback ? Node() : codec.write(rule.*member); }};
}

template <typename Rule>
Rule ruleFrom(const Node& node) {
    const RuleFields<Rule>& fields = ruleFields<Rule>();
    const std::vector<std::string> keys = textsOf(fields, [](const Field<Rule>& field) { return field.info.name; });
    node.allowKeys("this part of `rules`", keys);
    Rule rule;
    for (const Field<Rule>& field : fields) {
        if (const Node& value = node[field.info.name]) {
            field.set(rule, value);
        }
    }
    return rule;
}

template <typename Rule>
Node ruleNode(Rule rule) {
    Node node = Node::map();
    for (const Field<Rule>& field : ruleFields<Rule>()) {
        node.set(field.info.name, field.get(rule));
    }
    return node;
}

template <typename Rule>
Codec<std::vector<Rule>> ruleList() {
    return {[](const Node& node) {
                std::vector<Rule> rules;
                for (const Node& item : itemsFrom(node)) {
                    rules.push_back(ruleFrom<Rule>(item));
                }
                return rules;
            },
            [](const std::vector<Rule>& rules) {
                return Node::listOf(rules, [](const Rule& rule) { return ruleNode(rule); });
            }};
}

/// The words are in the order of the enumeration.
template <typename Enum, const auto& words>
Codec<Enum> wordAmong() {
    return {[](const Node& node) { return static_cast<Enum>(choiceFrom(node, words)); },
            [](const Enum& value) { return Node::scalar(std::string(words.at(static_cast<std::size_t>(value)))); }};
}

constexpr std::array<std::string_view, 4> preemptModeWords{"inherit", "off", "requeue", "cancel"};
constexpr std::array<std::string_view, 4> limitScopeWords{"group", "user", "account", "job"};
constexpr std::array<std::string_view, 5> limitCountedWords{"jobs", "cpus", "nodes", "gpus", "bytes"};
constexpr std::array<std::string_view, 2> closureKindWords{"reservation", "down"};

double ruleAmountFrom(const Node& node) {
    const double amount = numberFrom(node);
    if (amount < 0) {
        refuseNode(node, "a number of at least 0", "Correct it.");
    }
    return amount;
}

constexpr Codec<double> ruleAmount{ruleAmountFrom, [](const double& value) { return numberNode(value); }};

template <>
const RuleFields<UsageLimit>& ruleFields<UsageLimit>() {
    static const RuleFields<UsageLimit> fields{
        ruleField("per", &UsageLimit::scope, wordAmong<UsageLimit::Scope, limitScopeWords>()),
        ruleField("of", &UsageLimit::counted, wordAmong<UsageLimit::Counted, limitCountedWords>()),
        ruleField("most", &UsageLimit::most, ruleAmount),
    };
    return fields;
}

template <>
const RuleFields<PartitionRules>& ruleFields<PartitionRules>() {
    const Codec<std::uint32_t> tier{
        [](const Node& node) { return static_cast<std::uint32_t>(wholeFrom(node, 0, UINT16_MAX)); },
        [](const std::uint32_t& value) { return numberNode(value); }};
    static const RuleFields<PartitionRules> fields{
        ruleField("name", &PartitionRules::name, codecs::text),
        ruleField("tier", &PartitionRules::tier, tier),
        ruleField("job_factor", &PartitionRules::jobFactor, ruleAmount),
        ruleField("whole_nodes", &PartitionRules::wholeNodes, codecs::flag),
        ruleField("least_loaded", &PartitionRules::leastLoaded, codecs::flag),
        ruleField("preempt_mode", &PartitionRules::preemptMode, wordAmong<PreemptMode, preemptModeWords>()),
        ruleField("qos", &PartitionRules::qos, codecs::text),
        ruleField("max_time", &PartitionRules::maxTime, codecs::limit),
        ruleField("billing_weights", &PartitionRules::billingWeights, codecs::text),
    };
    return fields;
}

template <>
const RuleFields<Qos>& ruleFields<Qos>() {
    static const RuleFields<Qos> fields{
        ruleField("name", &Qos::name, codecs::text),
        ruleField("priority", &Qos::priority, ruleAmount),
        ruleField("usage_factor", &Qos::usageFactor, ruleAmount),
        ruleField("preempts", &Qos::preempts, codecs::texts),
        ruleField("preempt_mode", &Qos::preemptMode, wordAmong<PreemptMode, preemptModeWords>()),
        ruleField("overrides_partition", &Qos::overridesPartition, codecs::flag),
        ruleField("limits", &Qos::limits, ruleList<UsageLimit>()),
    };
    return fields;
}

template <>
const RuleFields<Association>& ruleFields<Association>() {
    using Shares = std::optional<double>;
    const Codec<Shares> shares{
        [](const Node& node) { return lower(node.asText()) == "parent" ? Shares() : Shares(ruleAmountFrom(node)); },
        [](const Shares& value) { return value ? numberNode(*value) : Node::scalar("parent"); }};
    static const RuleFields<Association> fields{
        ruleField("account", &Association::account, codecs::text),
        ruleField("parent", &Association::parent, codecs::text),
        ruleField("user", &Association::user, codecs::text),
        ruleField("partition", &Association::partition, codecs::text),
        ruleField("shares", &Association::shares, shares),
        ruleField("default_qos", &Association::defaultQos, codecs::text),
        ruleField("limits", &Association::limits, ruleList<UsageLimit>()),
    };
    return fields;
}

std::vector<std::string> closedNodesFrom(const Node& node) {
    std::vector<std::string> names;
    for (const std::string& item : textsFrom(node)) {
        std::ranges::move(expandHostlist(item, limits::nodes - names.size(), node.line), std::back_inserter(names));
    }
    return names;
}

template <>
const RuleFields<NodeClosure>& ruleFields<NodeClosure>() {
    const Codec<Time> moment{[](const Node& node) { return Time(limitFrom(node)); },
                             [](const Time& value) { return Node::scalar(timeText(value.time_since_epoch())); }};
    static const RuleFields<NodeClosure> fields{
        ruleField("kind", &NodeClosure::kind, wordAmong<NodeClosure::Kind, closureKindWords>()),
        ruleField("name", &NodeClosure::name, codecs::text),
        ruleField("nodes", &NodeClosure::nodes, Codec<std::vector<std::string>>{closedNodesFrom, textsNode}),
        ruleField("from", &NodeClosure::from, moment),
        ruleField("to", &NodeClosure::to, moment),
    };
    return fields;
}

template <>
const RuleFields<ClusterRules>& ruleFields<ClusterRules>() {
    static const RuleFields<ClusterRules> fields{
        ruleField("partitions", &ClusterRules::partitions, ruleList<PartitionRules>()),
        ruleField("qos", &ClusterRules::qos, ruleList<Qos>()),
        ruleField("associations", &ClusterRules::associations, ruleList<Association>()),
        ruleField("closures", &ClusterRules::closures, ruleList<NodeClosure>()),
        ruleField("unmodelled", &ClusterRules::unmodelled, codecs::texts),
    };
    return fields;
}

} // namespace

ClusterRules rulesFrom(const Node& node) {
    return ruleFrom<ClusterRules>(node);
}

Node nodeOf(const ClusterRules& rules) {
    return rules == ClusterRules() ? Node() : ruleNode(rules);
}

} // namespace signalbox::formats
