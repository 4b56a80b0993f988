// The options of slurm.conf, as settings.

#include "core/formats/clusters/slurm_site.h"
#include "core/formats/native/values.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::formats {
namespace {

enum class OptionKind : std::uint8_t { Count, Minutes, Seconds, Flag, Text };

struct OptionSetting {
    std::string_view option;
    std::string_view setting;
    OptionKind kind = OptionKind::Count;
};

constexpr std::array<OptionSetting, 11> priorityOptions{{
    {"priorityweightage", "priority_weight_age"},
    {"priorityweightjobsize", "priority_weight_size"},
    {"priorityweightfairshare", "priority_weight_fairshare"},
    {"priorityweightpartition", "priority_weight_partition"},
    {"priorityweightqos", "priority_weight_qos"},
    {"priorityweighttres", "priority_weight_tres", OptionKind::Text},
    {"prioritymaxage", "priority_max_age", OptionKind::Minutes},
    {"prioritydecayhalflife", "priority_decay_half_life", OptionKind::Minutes},
    {"prioritycalcperiod", "priority_calc_period", OptionKind::Minutes},
    {"priorityfavorsmall", "priority_favor_small", OptionKind::Flag},
    {"fairsharedampeningfactor", "fair_share_dampening"},
}};

constexpr std::array<OptionSetting, 10> schedulerParameters{{
    {"sched_interval", "sched_interval", OptionKind::Seconds},
    {"default_queue_depth", "default_queue_depth"},
    {"batch_sched_delay", "batch_sched_delay", OptionKind::Seconds},
    {"bf_interval", "bf_interval", OptionKind::Seconds},
    {"bf_window", "bf_window", OptionKind::Minutes},
    {"bf_resolution", "bf_resolution", OptionKind::Seconds},
    {"bf_max_job_test", "bf_max_job_test"},
    {"max_job_bf", "bf_max_job_test"},
    {"bf_max_job_user", "bf_max_job_user"},
    {"bf_max_job_part", "bf_max_job_part"},
}};

/// Options that limit or steer jobs in a way that is not modelled, as Slurm's manual spells them.
constexpr std::string_view unmodelledOptions =
    "PriorityWeightAssoc PriorityUsageResetPeriod PrioritySiteFactorPlugin PreemptExemptTime PreemptParameters "
    "MaxJobCount MaxMemPerCPU MaxMemPerNode Licenses JobSubmitPlugins OverTimeLimit CompleteWait "
    "SuspendTime BurstBufferType FederationParameters MCSPlugin";

std::optional<std::string> settingText(OptionKind kind, std::string_view value) {
    switch (kind) {
    case OptionKind::Count:
        return allDigits(value) ? std::optional(std::string(value)) : std::nullopt;
    case OptionKind::Minutes:
    case OptionKind::Seconds: {
        const std::optional<Duration> time = kind == OptionKind::Minutes ? slurmTime(value) : parseDuration(value);
        return time && *time != forever ? std::optional(timeText(*time)) : std::nullopt;
    }
    case OptionKind::Flag: {
        const std::optional<bool> flag = parseFlag(value);
        return flag ? std::optional(fmt::format("{}", *flag)) : std::nullopt;
    }
    case OptionKind::Text:
        break;
    }
    return std::string(value);
}

class OptionReader {
public:
    OptionReader(const SlurmSite& site, Contents& contents) : site_(site), contents_(contents) {}

    void read() {
        readPriority();
        readScheduler();
        readPreemption();
        readTopology();
        listUnmodelled("SelectTypeParameters", [](std::string_view item) {
            return isOneOf(lower(item), "cr_cpu cr_cpu_memory cr_core cr_core_memory cr_memory cr_lln none "
                                        "cr_core_default_dist_block cr_one_task_per_core");
        });
        for (const std::string_view name : split(unmodelledOptions, " ")) {
            const std::string_view value = site_.option(lower(name));
            // `scontrol show config` also prints what was left at its default.
            if (!saysNoRule(value) && (name != "MaxJobCount" || value != "10000")) {
                contents_.rules.unmodelled.push_back(fmt::format("{}={}", name, value));
            }
        }
    }

private:
    void set(std::string_view setting, std::string value, std::string_view option) {
        contents_.settings[std::string(setting)] = std::move(value);
        if (const auto found = site_.options.find(option); found != site_.options.end()) {
            contents_.settingLocations[std::string(setting)] = found->second.where;
        }
    }

    void convert(const OptionSetting& row, std::string_view value, std::string_view option) {
        std::optional<std::string> text = settingText(row.kind, value);
        if (!text) {
            throw InputError(fmt::format("{} is not a value for {}", shown(value), row.setting),
                             "Write a weight as a whole number, a time as 7-0 or 12:00:00, and a flag as YES or NO.",
                             site_.options.find(option)->second.where);
        }
        set(row.setting, std::move(*text), option);
    }

    /// Lists the items of an option that `take` does not accept.
    void listUnmodelled(std::string_view name, const std::function<bool(std::string_view item)>& take) {
        std::vector<std::string_view> others = split(site_.option(lower(name)), ",");
        std::erase_if(others, take);
        if (!others.empty()) {
            contents_.rules.unmodelled.push_back(fmt::format("{}={}", name, fmt::join(others, ",")));
        }
    }

    void readPriority() {
        // Slurm's default, which is not that of the `multifactor` strategy.
        for (const char* weight : {"priority_weight_age", "priority_weight_size", "priority_weight_fairshare"}) {
            set(weight, "0", "prioritytype");
        }
        if (site_.optionHas("prioritytype", "priority/basic")) { // First come, first served, whatever the weights.
            return;
        }
        for (const OptionSetting& row : priorityOptions) {
            if (const std::string_view value = site_.option(row.option); !value.empty()) {
                convert(row, value, row.option);
            }
        }
        std::vector<std::string_view> flags;
        listUnmodelled("PriorityFlags", [&](std::string_view item) {
            const std::string flag = lower(item);
            const bool modelled =
                flag.starts_with("no_normal_") || isOneOf(flag, "no_fair_tree small_relative_to_time max_tres");
            if (modelled) {
                flags.push_back(item);
            }
            return modelled || flag == "fair_tree";
        });
        if (!usesFairTree() && !site_.optionHas("priorityflags", "no_fair_tree")) {
            flags.emplace_back("NO_FAIR_TREE");
        }
        if (!flags.empty()) {
            set("priority_flags", fmt::format("{}", fmt::join(flags, ",")), "priorityflags");
        }
    }

    [[nodiscard]] bool usesFairTree() const {
        constexpr double firstByDefault = 19;
        const std::optional<double> year = quickNumber(site_.option("slurm_version").substr(0, 2));
        return !site_.optionHas("priorityflags", "depth_oblivious") &&
               (year.value_or(firstByDefault) >= firstByDefault || site_.optionHas("priorityflags", "fair_tree"));
    }

    void readScheduler() {
        if (site_.optionHas("schedulertype", "sched/builtin")) {
            set("backfill", "false", "schedulertype");
        }
        listUnmodelled("SchedulerParameters", [&](std::string_view item) {
            const std::string key = lower(item.substr(0, item.find('=')));
            const std::string_view value = item.substr(std::min(key.size() + 1, item.size()));
            if (key == "bf_interval" && value == "-1") {
                set("backfill", "false", "schedulerparameters");
                return true;
            }
            if (isOneOf(key, "bf_continue bf_max_time")) { // A modelled pass takes no time.
                return true;
            }
            const auto* row = std::ranges::find(schedulerParameters, key, &OptionSetting::option);
            if (row == schedulerParameters.end() || value == "-1") {
                return false;
            }
            convert(*row, value, "schedulerparameters");
            return true;
        });
    }

    void readPreemption() {
        const bool byQos = site_.optionHas("preempttype", "preempt/qos");
        if (!byQos && !site_.optionHas("preempttype", "preempt/partition_prio")) {
            listUnmodelled("PreemptType", saysNoRule);
        } else {
            const PreemptMode mode = preemptModeOf(site_.option("preemptmode"));
            set("preempt_type", byQos ? "qos" : "partition", "preempttype");
            set("preempt_mode",
                mode == PreemptMode::Requeue  ? "requeue"
                : mode == PreemptMode::Cancel ? "cancel"
                                              : "off",
                "preemptmode");
        }
        listUnmodelled("PreemptMode", isModelledPreemption);
    }

    void readTopology() {
        const std::string plugin = lower(site_.option("topologyplugin"));
        if (isOneOf(plugin, "topology/tree topology/block")) {
            const bool bestFit = plugin == "topology/tree" && site_.optionHas("selecttype", "select/cons_res");
            set("node_selection", bestFit ? "best-fit" : "first-fit", "topologyplugin");
        }
        if (!saysNoRule(plugin)) {
            contents_.rules.unmodelled.push_back(
                fmt::format("TopologyPlugin={}: all nodes count as under one switch", plugin));
        }
    }

    const SlurmSite& site_;
    Contents& contents_;
};

} // namespace

PreemptMode preemptModeOf(std::string_view text) {
    const std::string modes = lower(text);
    if (modes.empty() || modes == "cluster" || modes == "within") {
        return PreemptMode::Inherit;
    }
    return modes.contains("requeue")  ? PreemptMode::Requeue
           : modes.contains("cancel") ? PreemptMode::Cancel
                                      : PreemptMode::Off;
}

bool isModelledPreemption(std::string_view mode) {
    return mode.empty() || isOneOf(lower(mode), "off cluster requeue cancel");
}

void addSettings(const SlurmSite& site, Contents& contents) {
    if (!site.options.empty()) {
        OptionReader(site, contents).read();
    }
}

} // namespace signalbox::formats
