#include "ui/figures/timeline/forecast_times.h"

#include "ui/figures/results/watch_text.h"

namespace signalbox::ui {

ForecastTimes forecastTimesOf(const Snapshot& run) {
    using namespace std::chrono_literals;
    if (!looksAhead(run)) {
        return {};
    }
    Time last = run.now;
    std::vector<Time> finishes;
    for (const QueueForecast& forecast : run.cluster->forecasts) {
        if (const Estimate& finish = forecast.times.finish; finish.expected != never) {
            finishes.push_back(finish.expected);
            last = std::max(last, finish.high != never ? finish.high : finish.expected);
        }
    }
    for (const auto& [closure, nodes] : run.inputs.catalog().closures()) {
        // A standing reservation may end in years.
        last = std::max(last, std::min(closure->to, after(closure->from, 24h)));
    }
    constexpr std::array<Duration, 10> roundLengths{5min, 15min, 30min, 1h, 2h, 4h, 8h, 12h, 24h, 72h};
    Duration most = 1h;
    if (!finishes.empty()) {
        const auto fourFifths = finishes.begin() + std::ssize(finishes) * 4 / 5;
        std::ranges::nth_element(finishes, fourFifths);
        most = std::min(*fourFifths - run.now, roundLengths.back());
    }
    const Duration near = *std::ranges::lower_bound(roundLengths, most);
    return {near, std::max(near, last - run.now)};
}

} // namespace signalbox::ui
