#include "ui/figures/tables/row_order.h"

#include <absl/container/flat_hash_map.h>

#include <numeric>
#include <unordered_set>

namespace signalbox::ui {
namespace {

using KeyedRecord = std::pair<double, std::uint32_t>;

/// A million records have few distinct names, so those are sorted once and the records by their rank.
void keyByName(const Snapshot& snapshot, const SortKey& key, std::vector<KeyedRecord>& keyed) {
    absl::flat_hash_map<const char*, std::size_t> positions;
    std::vector<std::string_view> names;
    std::unordered_set<std::string> texts;
    for (auto& [value, record] : keyed) {
        const std::string_view name = key.name != nullptr
                                          ? key.name(snapshot, record)
                                          : std::string_view(*texts.insert(key.text(snapshot, record)).first);
        const auto [entry, added] = positions.try_emplace(name.data(), names.size());
        if (added) {
            names.push_back(name);
        }
        value = static_cast<double>(entry->second);
    }
    std::vector<std::size_t> order(names.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t position) { return names[position]; });
    std::vector<double> ranks(names.size());
    for (std::size_t rank = 0; rank < order.size(); ++rank) {
        ranks[order[rank]] = names[order[rank]].empty() ? std::nan("") : static_cast<double>(rank);
    }
    for (KeyedRecord& each : keyed) {
        each.first = ranks[static_cast<std::size_t>(each.first)];
    }
}

void sortRecords(const Snapshot& snapshot, const TableQuery& query, std::vector<std::uint32_t>& records) {
    std::vector<KeyedRecord> keyed;
    keyed.reserve(records.size());
    for (const std::uint32_t record : records) {
        keyed.emplace_back(query.key.number != nullptr ? query.key.number(snapshot, record) : 0, record);
    }
    if (query.key.number == nullptr) {
        keyByName(snapshot, query.key, keyed);
    }
    for (auto& [value, record] : keyed) {
        value = std::isnan(value) ? std::numeric_limits<double>::infinity() : query.descending ? -value : value;
    }
    std::ranges::stable_sort(keyed, [](const KeyedRecord& a, const KeyedRecord& b) { return a.first < b.first; });
    std::ranges::transform(keyed, records.begin(), &KeyedRecord::second);
}

} // namespace

RowOrder orderRows(const Snapshot& snapshot, std::size_t count, const TableQuery& query,
                   const std::atomic<bool>& cancelled) {
    RowOrder result;
    const RecordTest keep = query.filter ? query.filter(snapshot) : RecordTest();
    for (std::uint32_t record = 0; record < count && !cancelled.load(std::memory_order_relaxed); ++record) {
        if (!keep || keep(record)) {
            result.records.push_back(record);
        }
    }
    if (cancelled) {
        return {};
    }
    if (query.key) {
        sortRecords(snapshot, query, result.records);
    } else if (query.descending) {
        std::ranges::reverse(result.records);
    }
    result.rows.assign(count, RowOrder::hidden);
    for (std::uint32_t row = 0; row < result.records.size(); ++row) {
        result.rows[result.records[row]] = row;
    }
    return result;
}

} // namespace signalbox::ui
