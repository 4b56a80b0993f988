#include "core/analysis/totals.h"

namespace signalbox {
namespace {

template <std::optional<Spread> Totals::* Figure, double Spread::* Part>
std::optional<double> partOf(const Totals& totals) {
    const std::optional<Spread>& spread = totals.*Figure;
    return spread ? std::optional((*spread).*Part) : std::nullopt;
}

constexpr std::array<MetricSpec, 10> metricTable{{
    {Metric::MeanJct, "mean-jct", "Mean JCT", MetricSpec::Unit::Seconds, false, partOf<&Totals::jct, &Spread::mean>},
    {Metric::P95Jct, "p95-jct", "95th pct. JCT", MetricSpec::Unit::Seconds, false, partOf<&Totals::jct, &Spread::p95>},
    {Metric::MeanWait, "mean-wait", "Mean wait", MetricSpec::Unit::Seconds, false,
     partOf<&Totals::wait, &Spread::mean>},
    {Metric::MaxWait, "max-wait", "Longest wait", MetricSpec::Unit::Seconds, false,
     partOf<&Totals::wait, &Spread::max>},
    {Metric::Makespan, "makespan", "Makespan", MetricSpec::Unit::Seconds, false,
     [](const Totals& all) { return all.makespan; }},
    {Metric::BoundedSlowdown, "slowdown", "Bounded slowdown", MetricSpec::Unit::Plain, false,
     [](const Totals& all) { return all.boundedSlowdown; }},
    {Metric::DeadlineMisses, "deadline-misses", "Deadline misses", MetricSpec::Unit::Plain, false,
     [](const Totals& all) { return std::optional(static_cast<double>(all.deadlineMisses)); }},
    {Metric::CpuUtilization, "cpu", "CPU utilization", MetricSpec::Unit::Share, true,
     [](const Totals& all) { return all.utilization.cpu; }},
    {Metric::GpuUtilization, "gpu", "GPU utilization", MetricSpec::Unit::Share, true,
     [](const Totals& all) { return all.utilization.gpu; }},
    {Metric::EtaError, "eta-error", "Mean ETA error", MetricSpec::Unit::Seconds, false,
     [](const Totals& all) { return all.eta.meanAbsError; }},
}};

} // namespace

std::span<const MetricSpec> allMetrics() {
    return metricTable;
}

const MetricSpec& specOf(Metric metric) {
    return metricTable.at(static_cast<std::size_t>(metric));
}

} // namespace signalbox
