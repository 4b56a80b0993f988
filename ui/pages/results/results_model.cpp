#include "ui/pages/results/results_model.h"

#include "ui/figures/results/status_text.h"
#include "ui/pages/results/result_rows.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {

ResultsModel::ResultsModel(QObject* parent) : QAbstractTableModel(parent) {
    readSoon_.setSingleShot(true);
    connect(&readSoon_, &QTimer::timeout, this, &ResultsModel::readWanted);
}

void ResultsModel::present(std::shared_ptr<const Results> results, std::vector<std::size_t> rows) {
    std::vector<std::string> headings = results ? results->headings() : std::vector<std::string>();
    const bool reshaped = headings != headings_;
    const auto count = static_cast<int>(rows.size());
    if (reshaped) {
        beginResetModel();
        cache_.clear();
        rowCount_ = count;
    } else if (count < rowCount_) {
        beginRemoveRows({}, count, rowCount_ - 1);
        rowCount_ = count;
        endRemoveRows();
    }
    if (results != results_) {
        reading_.cancel();
        wanted_.clear();
        for (Cached& row : cache_ | std::views::values) {
            row.current = false;
        }
    }
    discardInBackground(std::exchange(results_, std::move(results)));
    headings_ = std::move(headings);
    rows_ = std::move(rows);
    if (reshaped) {
        endResetModel();
    } else if (count > rowCount_) {
        beginInsertRows({}, rowCount_, count - 1);
        rowCount_ = count;
        endInsertRows();
    }
    repaintAll();
}

void ResultsModel::repaintAll() {
    if (rowCount_ > 0) {
        Q_EMIT dataChanged(index(0, 0), index(rowCount_ - 1, columnCount() - 1));
    }
}

const ResultsModel::Cached& ResultsModel::cached(std::size_t record) const {
    constexpr std::size_t mostCached = 2000;
    if (cache_.size() >= mostCached && !cache_.contains(record)) {
        cache_.clear();
        wanted_.clear();
    }
    const auto [entry, added] = cache_.try_emplace(record);
    if (added) {
        const TaskResult row = results_->row(record);
        entry->second = {row.state, results_->cells(row, {}), false};
    }
    if (!std::exchange(entry->second.current, true)) {
        wanted_.insert(record);
        readSoon_.start();
    }
    return entry->second;
}

void ResultsModel::readWanted() {
    if (reading_.busy() || wanted_.empty()) {
        return;
    }
    using Read = std::vector<std::pair<std::size_t, Cached>>;
    reading_.start(
        [results = results_, records = std::exchange(wanted_, {})](Job::Control&) {
            Read read;
            for (const std::size_t record : records) {
                const TaskResult row = results->row(record);
                read.emplace_back(record, Cached{row.state, results->cells(row, contentText(row))});
            }
            return read;
        },
        [this](Read read) {
            for (auto& [record, row] : read) {
                cache_[record] = std::move(row);
            }
            repaintAll();
            readWanted();
        });
}

int ResultsModel::rowOf(std::size_t record) const {
    const auto found = std::ranges::find(rows_, record);
    return found == rows_.end() ? -1 : static_cast<int>(found - rows_.begin());
}

int ResultsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : rowCount_;
}

int ResultsModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(headings_.size());
}

QVariant ResultsModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole && role != Qt::DecorationRole)) {
        return {};
    }
    const auto section = static_cast<std::size_t>(index.column());
    const Cached& row = cached(recordAt(index.row()));
    if (role == Qt::DecorationRole) {
        return headings_[section] == "state" ? iconOf(badgeOf(row.state)) : QVariant();
    }
    const QString text = qs(row.cells[section]);
    if (role == Qt::ToolTipRole) {
        return text.size() > 10 ? literalRichText(text.left(2000)) : QVariant();
    }
    return firstLine(text, 400);
}

QVariant ResultsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
        return {};
    }
    if (role == Qt::TextAlignmentRole) {
        return (Qt::AlignVCenter | Qt::AlignLeft).toInt();
    }
    static const std::map<std::string_view, const char*> inWords{
        {"exit_code", "exit code"}, {"run_s", "seconds run"}, {"session_run", "in run"}};
    const std::string& heading = headings_[static_cast<std::size_t>(section)];
    return role == Qt::DisplayRole ? qs(inWords.contains(heading) ? inWords.at(heading) : heading) : QVariant();
}

} // namespace signalbox::ui
