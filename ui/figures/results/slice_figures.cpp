#include "ui/figures/results/slice_figures.h"

#include "core/analysis/recorded_states.h"
#include "ui/figures/results/status_text.h"
#include "ui/widgets/text.h"

#include <QComboBox>

namespace signalbox::ui {

void nameDimensions(QComboBox& box, const Vocabulary& words, const QString& pattern) {
    for (int index = 0; const Dimension dimension : allDimensions) {
        const QString text = pattern.arg(qs(wordFor(dimension, words)));
        index < box.count() ? box.setItemText(index, text) : box.addItem(text);
        ++index;
    }
}

QString keepLargest(std::vector<Slice>& slices, std::size_t (*count)(const Slice&), Dimension dimension,
                    const Vocabulary& words) {
    constexpr std::size_t most = 300;
    std::erase_if(slices, [count](const Slice& slice) { return count(slice) == 0; });
    std::ranges::stable_sort(slices, std::greater(), count);
    QString heading = capitalised(qs(wordFor(dimension, words)));
    if (slices.size() > most) {
        heading += QString(" (the %1 largest of %2)").arg(countText(most), countText(slices.size()));
        slices.resize(most);
    }
    return heading;
}

Chart waitBySizeChart(const Snapshot& run) {
    Chart chart{.title = "Mean wait by size",
                .x = {.unit = Unit::Seconds},
                .emptyText = QString("This fills in as %1 end.").arg(qs(wordsOf(run).task.many))};
    chart.note = isRecorded(run.inputs) ? "" : "of those that completed";
    Series bars{.mark = Mark::Bars, .ink = Ink::Orange};
    for (const Slice& slice : breakdown(run, Dimension::Width)) {
        if (slice.meanWait) {
            bars.points.emplace_back(*slice.meanWait, static_cast<double>(chart.y.categories.size()));
            chart.y.categories << qs(slice.name);
        }
    }
    chart.series = {std::move(bars)};
    return chart;
}

} // namespace signalbox::ui
