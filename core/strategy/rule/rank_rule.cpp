#include "core/strategy/rule/rank_rule.h"

#include "core/strategy/rule/rank_parser.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>

namespace signalbox {
namespace {

constexpr std::array<RankVariable, rankInputCount> variablesOfRank{{
    {"arrival", "When the task arrived, in seconds from the start of the run"},
    {"wait", "Seconds since it arrived"},
    {"limit", "Its time limit in seconds; infinite if it has none"},
    {"predicted", "Its predicted run time in seconds"},
    {"estimate", "Its time limit if it has one, else its predicted run time"},
    {"cpus", "The CPUs that it asks for"},
    {"gpus", "The GPUs that it asks for"},
    {"memory", "The memory that it asks for, in GiB"},
    {"nodes", "The nodes that it asks for, else the fewest that it fits"},
    {"priority", "Its own priority, else that of its QOS, else 0"},
    {"usage", "The CPU seconds that its user has had lately"},
}};

// WFP3 is from Tang et al., Cluster 2009, and F1 from Carastan-Santos and de Camargo, SC 2017.
constexpr auto presetsOfRank = std::to_array<RankPreset>({
    {"shortest", "Shortest first", "estimate"},
    {"smallest-area", "Smallest area first", "estimate * cpus"},
    {"wfp3", "WFP3: long waits, short and wide tasks first", "-(wait / estimate)^3 * cpus"},
    {"f1", "F1: small and early tasks first", "log10(estimate) * cpus + 870 * log10(max(arrival, 1))"},
});

template <int Seconds>
double timesSeconds(double amount) {
    return amount * Seconds;
}

} // namespace

RankParser::RankParser() {
    using Math = mu::MathImpl<double>;
    // Folding constants would round differently from the rule as it is written.
    parser.EnableOptimizer(false);
    // The library's own list depends on its version, and has random numbers in some.
    parser.ClearFun();
    parser.ClearConst();
    parser.DefineFun("min", Math::Min);
    parser.DefineFun("max", Math::Max);
    parser.DefineFun("abs", Math::Abs);
    parser.DefineFun("sqrt", Math::Sqrt);
    parser.DefineFun("exp", Math::Exp);
    parser.DefineFun("log", Math::Log);
    parser.DefineFun("log2", Math::Log2);
    parser.DefineFun("log10", Math::Log10);
    parser.DefineFun("floor", +[](double x) { return std::floor(x); });
    parser.DefineFun("ceil", +[](double x) { return std::ceil(x); });
    parser.DefinePostfixOprt("s", timesSeconds<1>);
    parser.DefinePostfixOprt("m", timesSeconds<60>);
    parser.DefinePostfixOprt("h", timesSeconds<3600>);
    parser.DefinePostfixOprt("d", timesSeconds<86400>);
    for (std::size_t input = 0; input < rankInputCount; ++input) {
        parser.DefineVar(std::string(variablesOfRank[input].name), &values[static_cast<RankInput>(input)]);
    }
}

std::string rankExpressionOf(std::string_view rule) {
    std::string expression = absl::AsciiStrToLower(std::string(rule));
    std::ranges::replace_if(expression, absl::ascii_isspace, ' ');
    const std::string name(absl::StripAsciiWhitespace(expression));
    const auto* preset = std::ranges::find(presetsOfRank, name, &RankPreset::name);
    return preset == presetsOfRank.end() ? expression : std::string(preset->expression);
}

std::span<const RankVariable> rankVariables() {
    return variablesOfRank;
}

std::span<const RankPreset> rankPresets() {
    return presetsOfRank;
}

RankRule::RankRule(std::string_view rule)
    : expression_(rankExpressionOf(rule)), parsed_(std::make_unique<RankParser>()) {
    validateRank(rule);
    parsed_->parser.SetExpr(expression_);
    const mu::varmap_type& used = parsed_->parser.GetUsedVar();
    for (std::size_t input = 0; input < rankInputCount; ++input) {
        reads_[input] = used.contains(std::string(variablesOfRank[input].name));
    }
}

RankRule::RankRule(const RankRule& other) : expression_(other.expression_), reads_(other.reads_) {}

RankRule::~RankRule() = default;

double RankRule::rank(const RankValues& values) const {
    if (!parsed_) {
        parsed_ = std::make_unique<RankParser>();
        parsed_->parser.SetExpr(expression_);
    }
    parsed_->values = values;
    return parsed_->parser.Eval();
}

} // namespace signalbox
