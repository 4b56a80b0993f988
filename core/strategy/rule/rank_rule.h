#pragma once

// The language of the setting `rank`: an expression over what a scheduler may know of a waiting task.

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace signalbox {

inline constexpr std::string_view rankSetting = "rank";

/// A position in rankVariables().
enum class RankInput : std::uint8_t {
    Arrival,
    Wait,
    Limit,
    Predicted,
    Estimate,
    Cpus,
    Gpus,
    Memory,
    Nodes,
    Priority,
    Usage,
};
inline constexpr std::size_t rankInputCount = static_cast<std::size_t>(RankInput::Usage) + 1;

struct RankVariable {
    std::string_view name;
    std::string_view meaning; ///< With its unit.
};

struct RankPreset {
    std::string_view name; ///< Stands for the expression, as the whole of a rule.
    std::string_view title;
    std::string_view expression;
};

std::span<const RankVariable> rankVariables();
std::span<const RankPreset> rankPresets();

/// What is wrong with a rule, and which of its bytes are at fault.
struct RankFault {
    std::string message; ///< A clause in lower case.
    std::string remedy;  ///< A sentence.
    std::size_t position = 0;
    std::size_t length = 0; ///< 0 if something is missing at the end.
};

std::optional<RankFault> findRankFault(std::string_view rule);
/// Throws InputError if findRankFault() finds one.
void validateRank(std::string_view rule);

/// The inputs of one task, in the units of rankVariables().
class RankValues {
public:
    double& operator[](RankInput input) { return values_[static_cast<std::size_t>(input)]; }

private:
    std::array<double, rankInputCount> values_{};
};

struct RankParser;

/// A valid rule. Copies share nothing that changes, so each may be used on its own thread.
class RankRule {
public:
    /// Throws InputError.
    explicit RankRule(std::string_view rule);
    RankRule(const RankRule& other);
    RankRule& operator=(const RankRule&) = delete;
    ~RankRule();

    [[nodiscard]] bool reads(RankInput input) const { return reads_[static_cast<std::size_t>(input)]; }
    /// It may be infinite, or not a number.
    [[nodiscard]] double rank(const RankValues& values) const;

private:
    std::string expression_;
    std::bitset<rankInputCount> reads_;
    mutable std::unique_ptr<RankParser> parsed_; ///< A copy makes its own when it first needs one.
};

} // namespace signalbox
