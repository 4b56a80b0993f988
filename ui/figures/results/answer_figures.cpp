#include "ui/figures/results/answer_figures.h"

#include "core/model/vocabulary.h"
#include "ui/figures/results/comparison_figures.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

const ChangeSize* sizeOfChange(const Contender& contender) {
    return contender.changes.size() == 1 && contender.changes.front().size ? &*contender.changes.front().size : nullptr;
}

/// What the contenders vary; null unless all that have a size agree on it.
const ChangeSize* variedSize(const Comparison& comparison) {
    const ChangeSize* first = nullptr;
    for (const Contender& contender : comparison.contenders) {
        const ChangeSize* size = sizeOfChange(contender);
        if (contender.changes.size() > 1 || (size != nullptr && first != nullptr && size->title != first->title)) {
            return nullptr;
        }
        first = first == nullptr ? size : first;
    }
    return first;
}

/// Infinite for a change without a size, such as lifting a limit.
double placeOnCurve(const Contender& contender, const ChangeSize& varied) {
    const ChangeSize* size = sizeOfChange(contender);
    return size != nullptr             ? size->after
           : contender.changes.empty() ? varied.before
                                       : std::numeric_limits<double>::infinity();
}

std::vector<std::size_t> inOrderOfSize(const Answer& answer, const Comparison& comparison, const ChangeSize& varied) {
    std::vector<std::size_t> order = answer.order;
    std::ranges::stable_sort(order, {}, [&](std::size_t index) {
        return placeOnCurve(comparison.contenders[answer.alternatives[index].contender], varied);
    });
    return order;
}

Unit unitOfSize(const ChangeSize& size) {
    static constexpr std::array units{Unit::Count, Unit::Number, Unit::Share, Unit::Seconds, Unit::Bytes};
    return units.at(static_cast<std::size_t>(size.unit));
}

} // namespace

Table alternativesTable(const Answer& answer, const Comparison& comparison) {
    Table table{
        .columns = {
            {"What was tried", false}, {capitalised(qs(plainNameOf(answer.metric)))}, {"Change"}, {"Finding", false}}};
    const bool withLongest = answer.metric != Metric::MaxWait;
    if (withLongest) {
        table.columns.push_back({"Longest wait"});
    }
    const ChangeSize* varied = answer.oneStrategy ? variedSize(comparison) : nullptr;
    const std::optional<double> before = answer.alternatives[answer.baseline].value;
    for (const std::size_t index : varied != nullptr ? inOrderOfSize(answer, comparison, *varied) : answer.order) {
        const Alternative& one = answer.alternatives[index];
        std::vector<Cell>& cells = table.rows.emplace_back(
            std::vector<Cell>{{labelOf(comparison.contenders[one.contender])},
                              cellOf(one.value, unitOf(answer.metric)),
                              index == answer.baseline ? Cell{"", 0} : changeCell(before, one.value, one.margin),
                              {qs(findingInWords(answer, one))}});
        cells[0].strong = cells[1].strong = answer.oneStrategy ? index == answer.asked : index == answer.winner();
        if (withLongest) {
            cells.push_back(cellOf(one.longestWait, Unit::Seconds));
        }
    }
    return table;
}

Table groupsTable(const std::vector<GroupChange>& groups, const QString& noun, const Comparison& comparison) {
    const bool withError =
        std::ranges::any_of(groups, [](const GroupChange& group) { return group.error.has_value(); });
    Table table{.columns = {{noun, false},
                            {qs(vocabularyOf(*comparison.today).task.manyTitle)},
                            {"Mean wait before"},
                            {"After"},
                            {"Change"},
                            {"Finding", false}}};
    if (withError) {
        table.columns.push_back({"Replay's error"});
    }
    for (const GroupChange& group : groups) {
        table.rows.push_back(
            {{qs(group.name)},
             cellOf(group.jobs + group.jobsLost),
             cellOf(group.before, Unit::Seconds),
             cellOf(group.after, Unit::Seconds),
             changeCell(group.before, group.after),
             {group.jobsLost > 0 ? countText(group.jobsLost) + " would not complete" : qs(phraseOf(group.finding))}});
        if (withError) {
            table.rows.back().push_back(cellOf(group.error, Unit::Seconds));
        }
    }
    return table;
}

Chart sizeCurve(const Answer& answer, const Comparison& comparison) {
    const ChangeSize* varied = variedSize(comparison);
    if (varied == nullptr) {
        return {};
    }
    std::map<std::string, std::vector<QPointF>> byStrategy;
    std::vector<double> sizes;
    for (const std::size_t index : inOrderOfSize(answer, comparison, *varied)) {
        const Alternative& one = answer.alternatives[index];
        const Contender& contender = comparison.contenders[one.contender];
        if (const double size = placeOnCurve(contender, *varied); one.value && std::isfinite(size)) {
            byStrategy[contender.runs.front().info.strategy].emplace_back(sizes.emplace_back(size), *one.value);
        }
    }
    if (sizes.empty() || sizes.front() == sizes.back()) {
        return {};
    }
    const double room = (sizes.back() - sizes.front()) / 25;
    Chart chart{.title = capitalised(qs(plainNameOf(answer.metric))),
                .note = "simulated",
                .x = {.title = qs(varied->title),
                      .unit = unitOfSize(*varied),
                      .min = std::max(sizes.front() - room, 0.0),
                      .max = sizes.back() + room},
                .y = {.unit = unitOf(answer.metric)},
                .guides = {{Guide::Kind::Vertical, varied->before, "today"}}};
    if (const std::optional<double> base = answer.alternatives[answer.baseline].value; base && answer.error) {
        const double low = std::max(*base - answer.error->amount(), 0.0);
        const double high = *base + answer.error->amount();
        chart.series.push_back({.name = "Within the replay's error of the baseline",
                                .mark = Mark::Band,
                                .ink = Ink::Neutral,
                                .points = {{*chart.x.min, *base}, {*chart.x.max, *base}},
                                .low = {low, low},
                                .high = {high, high}});
    }
    for (const auto& [strategy, points] : byStrategy) {
        const Ink ink = strategyInk(strategy);
        chart.series.push_back({.name = "Under " + qs(strategy), .ink = ink, .points = points});
        chart.series.push_back({.mark = Mark::Scatter, .ink = ink, .points = points});
    }
    return chart;
}

} // namespace signalbox::ui
