#include "ui/pages/results/result_rows.h"

#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/ranges.h>

namespace signalbox::ui {
namespace {

struct KeyedResult {
    std::size_t row = 0;
    bool empty = true;
    std::variant<double, std::string> key;
};

KeyedResult keyedBy(std::size_t row, std::string cell) {
    constexpr std::size_t longestKey = 200;
    if (const std::optional<double> number = parseNumber(cell)) {
        return {row, false, *number};
    }
    cell.resize(std::min(cell.size(), longestKey));
    return {row, cell.empty(), std::move(cell)};
}

} // namespace

std::string contentText(const TaskResult& row, std::size_t mostBytes) {
    ResultContent content = contentOf(row, mostBytes);
    if (content.cut) {
        content.text.erase(std::min(content.text.rfind('\n'), content.text.size()));
    }
    const bool cut = content.cut || content.text.size() > mostBytes;
    content.text.resize(std::min(content.text.size(), mostBytes));
    return cut ? content.text + "…" : content.text;
}

std::vector<std::size_t> resultRows(const Results& results, const ResultQuery& query,
                                    const std::atomic<bool>& cancelled) {
    const std::string search = formats::lower(query.search);
    const std::vector<std::string_view> words = formats::split(search, " ");
    const std::string sortedBy = query.sortColumn ? results.headings().at(*query.sortColumn) : "";
    const bool readsFiles = !words.empty() || sortedBy == "value" || sortedBy == "output";
    const RunNumber latest = results.runs().back().record.info.number;
    std::vector<KeyedResult> kept;
    for (std::size_t index = 0; index < results.size() && !cancelled; ++index) {
        if (words.empty() && !query.only && !query.sortColumn) {
            kept.push_back({index});
            continue;
        }
        const TaskResult row = results.row(index);
        if (query.only && (row.run != latest || !std::ranges::binary_search(*query.only, row.task))) {
            continue;
        }
        std::vector<std::string> cells = results.cells(row, readsFiles ? contentText(row) : "");
        const std::string all = words.empty() ? "" : formats::lower(fmt::format("{}", fmt::join(cells, "\n")));
        if (std::ranges::all_of(words, [&](std::string_view word) { return all.contains(word); })) {
            kept.push_back(query.sortColumn ? keyedBy(index, std::move(cells[*query.sortColumn])) : KeyedResult{index});
        }
    }
    if (query.sortColumn) {
        std::ranges::stable_sort(kept, [&](const KeyedResult& a, const KeyedResult& b) {
            return a.empty != b.empty ? b.empty : query.descending ? b.key < a.key : a.key < b.key;
        });
    }
    std::vector<std::size_t> rows(kept.size());
    std::ranges::transform(kept, rows.begin(), &KeyedResult::row);
    return rows;
}

} // namespace signalbox::ui
