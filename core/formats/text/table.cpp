#include "core/formats/text/table.h"

#include "core/formats/text/strings.h"

#include <fmt/format.h>

namespace signalbox::formats {

Table::Table(const Source& source, const TableLayout& layout, RowRepair repair)
    : file_(source.name()), headings_(layout.headings), namedWidth_(headings_.size()), headerLine_(layout.headerLine),
      records_(std::in_place, source, layout.dialect), repair_(std::move(repair)), styles_(headings_.size()) {
    while (namedWidth_ > 0 && headings_[namedWidth_ - 1].empty()) {
        --namedWidth_;
    }
    while (records_->line() < headerLine_ && records_->next()) {
    }
    readUnitsRow();
    start_ = records_;
    start_->lines().silence();
}

Table::Table(std::string file, std::vector<std::string> headings, std::size_t rows, RowMaker maker)
    : file_(std::move(file)), headings_(std::move(headings)), maker_(std::move(maker)), madeRows_(rows),
      styles_(headings_.size()) {}

void Table::readUnitsRow() {
    Records ahead = *records_;
    if (headerLine_ == 0 || !ahead.next()) {
        return;
    }
    std::vector<std::string> units;
    bool sure = false; // A row of one-letter cells may as well be a task named "b" or "s".
    for (const std::string_view cell : ahead.cells()) {
        const std::optional<HeadingWithUnit> parts = splitUnit(fmt::format("x {}", cell));
        const bool isUnit = parts && parts->key == "x";
        if (!isUnit && !keyOf(cell).empty() && !isOneOf(keyOf(cell), "unit units count cores cpus gpus")) {
            return;
        }
        if (isUnit && units.size() < headings_.size()) {
            sure = sure || !isOneOf(keyOf(headings_[units.size()]), "id name function user command after args group");
        }
        units.push_back(isUnit ? parts->unit : "");
    }
    if (sure) {
        units_ = std::move(units);
        records_->next();
    }
}

Column Table::find(std::string_view keys) const {
    for (const std::string_view key : split(keys, " ")) {
        if (const auto found = std::ranges::find(headings_, key, keyOf); found != headings_.end()) {
            return Column(static_cast<std::size_t>(found - headings_.begin()));
        }
    }
    return {};
}

std::string Table::unitOf(Column column) const {
    if (column.index() < units_.size() && !units_[column.index()].empty()) {
        return units_[column.index()];
    }
    const std::optional<HeadingWithUnit> parts = column ? splitUnit(headings_[column.index()]) : std::nullopt;
    return parts ? parts->unit : "";
}

std::size_t Table::likelyRows() const {
    if (!records_) {
        return madeRows_;
    }
    constexpr std::size_t sampledBytes = 1U << 16U;
    const std::string_view text = records_->source().text();
    const auto lines = static_cast<std::size_t>(std::ranges::count(text.substr(0, sampledBytes), '\n')) + 1;
    return text.size() <= sampledBytes ? lines : text.size() / sampledBytes * lines * 5 / 4;
}

bool Table::next() {
    if (!records_) {
        if (nextRow_ == madeRows_) {
            return false;
        }
        madeCells_.assign(headings_.size(), {});
        line_ = maker_(nextRow_++, madeCells_);
        madeViews_.resize(madeCells_.size());
        std::ranges::transform(madeCells_, madeViews_.begin(), trim);
        cells_ = madeViews_;
        return true;
    }
    do {
        if (!records_->next()) {
            return false;
        }
        cells_ = records_->cells();
    } while (holdsNoData());
    if (repair_) {
        repair_(*records_);
        cells_ = records_->cells();
    }
    line_ = records_->line();
    return true;
}

bool Table::holdsNoData() const {
    const std::string_view first = cells_.front();
    if (first.empty() || first.front() == '-') { // Blank, or a rule of dashes.
        return std::ranges::all_of(
            cells_, [](std::string_view cell) { return cell.find_first_not_of('-') == std::string_view::npos; });
    }
    if (first.front() == '#') { // Unless it is an id such as "#12".
        const std::string_view raw = records_->raw();
        return raw.starts_with("# ") ||
               (raw.starts_with('#') && (cells_.size() != headings_.size() || namedWidth_ < 2));
    }
    return headings_.size() > 1 && std::ranges::equal(cells_, headings_);
}

bool Table::isTotal() {
    const std::string_view label = cells_.empty() ? "" : cells_.front();
    const bool mayBe = !label.empty() && std::string_view("TSG").contains(label.front());
    if (!mayBe || !records_ || namedWidth_ < 2 || !isOneOf(keyOf(label), "total totals sum grandtotal")) {
        return false;
    }
    Records ahead = *records_;
    ahead.lines().silence();
    while (ahead.next()) {
        if (!ahead.blank()) {
            return false;
        }
    }
    // A task may be named "Total" too, but then its other cells are not all numbers.
    return std::ranges::all_of(cells_.subspan(1),
                               [](std::string_view cell) { return cell.empty() || isDigit(cell[0]); });
}

void Table::checkShape() const {
    if (records_ && records_->unclosedQuote()) {
        throw RowError("a quote is not closed", "Close it, and write a quote inside a quoted cell twice.", here());
    }
    if (cells_.size() > headings_.size() &&
        !std::ranges::all_of(cells_.subspan(headings_.size()), &std::string_view::empty)) {
        throw RowError(fmt::format("the row has {} cells, but the header has {}", cells_.size(), headings_.size()),
                       "Put a cell that holds the separator in double quotes.", here());
    }
}

Table Table::rewound() const {
    Table copy = *this;
    copy.records_ = start_;
    copy.nextRow_ = 0;
    return copy;
}

void Table::refuse(Column column, std::string_view complaint, std::string remedy) const {
    throw RowError(fmt::format("{} in the column {} {}", shown(text(column)),
                               shown(column ? headings_[column.index()] : ""), complaint),
                   std::move(remedy), here());
}

} // namespace signalbox::formats
