#include "core/strategy/slurm/slurm_settings.h"

#include "core/model/errors.h"
#include "core/model/quantities.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace signalbox::slurm_model {
namespace {

std::vector<std::string> upperCaseItems(std::string_view list) {
    return absl::StrSplit(absl::AsciiStrToUpper(std::string(list)), absl::ByAnyChar(", "), absl::SkipEmpty());
}

const SettingSpec& specNamed(std::string_view name) {
    static const std::vector<SettingSpec> all = SlurmSettings::specs();
    return *std::ranges::find(all, name, &SettingSpec::name);
}

/// Slurm counts in seconds, and a period of nothing would never end.
Duration periodOf(std::string_view name, const Settings& settings) {
    return std::max<Duration>(specNamed(name).time(settings), std::chrono::seconds(1));
}

std::size_t countSetting(std::string_view name, const Settings& settings) {
    return static_cast<std::size_t>(specNamed(name).integer(settings));
}

} // namespace

TresWeights::TresWeights(std::string_view text) {
    for (const std::string& item : upperCaseItems(text)) {
        const std::string_view name = std::string_view(item).substr(0, item.find('='));
        std::string_view value = std::string_view(item).substr(std::min(name.size() + 1, item.size()));
        // "0.25G" is 0.25 for each GiB.
        const std::size_t power = value.empty() ? std::string_view::npos : std::string_view("KMGTP").find(value.back());
        value.remove_suffix(power == std::string_view::npos ? 0 : 1);
        const std::optional<double> weight = parseNumber(value);
        if (!weight) {
            throw InputError(fmt::format("'{}' is not a list of weights", text),
                             "Write it as CPU=1000,Mem=2000,GRES/gpu=3000.");
        }
        if (name == "CPU") {
            cpu = *weight;
        } else if (name == "MEM") {
            memory =
                power == std::string_view::npos ? *weight : *weight / std::pow(1024.0, static_cast<double>(power) - 1);
        } else if (name == "GRES/GPU" || (name.starts_with("GRES/GPU:") && gpu == 0)) {
            gpu = *weight;
        } else if (name == "NODE") {
            node = *weight;
        }
    }
}

std::vector<SettingSpec> SlurmSettings::specs() {
    using enum SettingKind;
    constexpr Topic priority{"Slurm's priority"};
    constexpr Topic mainPass{"Slurm's main pass"};
    constexpr Topic backfilling{"Slurm's backfill"};
    constexpr Topic preemption{"Slurm's preemption"};
    const auto backfills = [](const Situation& run) { return run.valueOf("backfill") != "false"; };
    return {
        captioned({"Weight of age", priority},
                  {"priority_weight_age", Number, "0", "Weight of the time that a job has waited."}),
        captioned({"Weight of size", priority},
                  {"priority_weight_size", Number, "0", "Weight of a job's share of all nodes and CPUs."}),
        captioned({"Weight of fair share", priority},
                  {"priority_weight_fairshare", Number, "0",
                   "Weight of how little a job's account and user have run lately."}),
        captioned({"Weight of partition", priority},
                  {"priority_weight_partition", Number, "0", "Weight of the job factor of its partition."}),
        captioned({"Weight of QOS", priority},
                  {"priority_weight_qos", Number, "0", "Weight of the priority of its QOS."}),
        captioned({"Weights of resources", priority},
                  {"priority_weight_tres", Text, "",
                   "Weights of its shares of its partition, such as CPU=1000,GRES/gpu=3000."}),
        captioned({"Full age", priority},
                  {"priority_max_age", Time, "7d", "The wait at which the age factor is full."}),
        captioned({"Half-life of usage", priority}, {"priority_decay_half_life", Time, "7d",
                                                     "The time in which past usage counts for half; 0 never forgets."}),
        captioned({"Recalculate every", priority},
                  {"priority_calc_period", Time, "5m", "The time between calculations of priority."}),
        captioned({"First calculation", priority},
                  {"priority_calc_offset", Time, "0s", "When the first of them is, on the run's clock."}),
        captioned({"Favour small jobs", priority},
                  {"priority_favor_small", Flag, "false", "Whether the size factor favours small jobs."}),
        captioned({"Flags", priority}, {"priority_flags", Text, "", "Slurm's PriorityFlags, such as NO_FAIR_TREE."}),
        captioned({"Fair-share dampening", priority}, {"fair_share_dampening",
                                                       Number,
                                                       "1",
                                                       "With NO_FAIR_TREE, how much usage beyond a share is forgiven.",
                                                       {},
                                                       1}),
        captioned({"Time between passes", mainPass},
                  {"sched_interval", Time, "60s", "The time between main passes over the whole queue."}),
        captioned({"Queue depth", mainPass},
                  {"default_queue_depth", Integer, "100", "The most jobs that a main pass tries after an event."}),
        captioned(
            {"Delay for submissions", mainPass},
            {"batch_sched_delay", Time, "3s", "The least time between the main passes that submissions set off."}),
        captioned({"Reaction time", mainPass},
                  {"pass_delay", Time, "0.5s",
                   "The time until a pass can see a submission or an end; Slurm looks once a second."}),
        captioned({"Backfill", backfilling}, {"backfill", Flag, "true", "Whether there are backfill passes."}),
        captioned({"Time between backfills", backfilling, backfills},
                  {"bf_interval", Time, "30s", "The time between backfill passes."}),
        captioned({"Window", backfilling, backfills}, {"bf_window", Time, "1d", "How far ahead backfill plans."}),
        captioned({"Resolution", backfilling, backfills},
                  {"bf_resolution", Time, "60s", "What backfill rounds its times to."}),
        captioned({"Jobs in a pass", backfilling, backfills},
                  {"bf_max_job_test", Integer, "500", "The most jobs that a backfill pass plans."}),
        captioned({"Jobs of one user", backfilling, backfills},
                  {"bf_max_job_user", Integer, "0", "The most of one user; 0 is no limit."}),
        captioned({"Jobs of one partition", backfilling, backfills},
                  {"bf_max_job_part", Integer, "0", "The most of one partition; 0 is no limit."}),
        captioned({"Choice of nodes", mainPass}, {"node_selection",
                                                  Choice,
                                                  "consecutive",
                                                  "How a job's nodes are chosen among those of lowest weight.",
                                                  {"consecutive", "best-fit", "first-fit", "least-loaded"}}),
        captioned({"Preempt by", preemption}, {"preempt_type",
                                               Choice,
                                               "none",
                                               "What lets one job preempt another: its QOS, or its partition's tier.",
                                               {"none", "qos", "partition"}}),
        captioned({"Preempted jobs", preemption}, {"preempt_mode",
                                                   Choice,
                                                   "off",
                                                   "What happens to a preempted job, unless its QOS or partition says.",
                                                   {"off", "requeue", "cancel"}}),
    };
}

SlurmSettings::SlurmSettings(const Settings& settings)
    : ageWeight(specNamed("priority_weight_age").number(settings)),
      sizeWeight(specNamed("priority_weight_size").number(settings)),
      fairShareWeight(specNamed("priority_weight_fairshare").number(settings)),
      partitionWeight(specNamed("priority_weight_partition").number(settings)),
      qosWeight(specNamed("priority_weight_qos").number(settings)),
      tresWeights(specNamed("priority_weight_tres").text(settings)),
      maxAge(specNamed("priority_max_age").time(settings)),
      halfLife(specNamed("priority_decay_half_life").time(settings)),
      calcPeriod(periodOf("priority_calc_period", settings)),
      calcOffset(specNamed("priority_calc_offset").time(settings)),
      favorSmall(specNamed("priority_favor_small").flag(settings)),
      flags(upperCaseItems(specNamed("priority_flags").text(settings))),
      dampening(specNamed("fair_share_dampening").number(settings)),
      schedInterval(periodOf("sched_interval", settings)), queueDepth(countSetting("default_queue_depth", settings)),
      batchDelay(specNamed("batch_sched_delay").time(settings)), passDelay(specNamed("pass_delay").time(settings)),
      backfill(specNamed("backfill").flag(settings)), backfillInterval(periodOf("bf_interval", settings)),
      window(specNamed("bf_window").time(settings)), resolution(periodOf("bf_resolution", settings)),
      mostTested(countSetting("bf_max_job_test", settings)), mostPerUser(countSetting("bf_max_job_user", settings)),
      mostPerPartition(countSetting("bf_max_job_part", settings)),
      nodeSelection(specNamed("node_selection").choice<NodeSelection>(settings)),
      preemptType(specNamed("preempt_type").choice<PreemptType>(settings)),
      preemptMode(std::array{PreemptMode::Off, PreemptMode::Requeue,
                             PreemptMode::Cancel}[specNamed("preempt_mode").choice<std::size_t>(settings)]) {}

} // namespace signalbox::slurm_model
