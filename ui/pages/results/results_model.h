#pragma once

#include "core/live/results/results.h"
#include "ui/widgets/job.h"

#include <QAbstractTableModel>
#include <QTimer>

#include <set>
#include <unordered_map>

namespace signalbox::ui {

/// Shows some rows of the results. Values and output are read in the background, and only for the rows in sight.
class ResultsModel : public QAbstractTableModel {
public:
    explicit ResultsModel(QObject* parent = nullptr);

    /// Null clears it. It is reset only if the headings change.
    void present(std::shared_ptr<const Results> results, std::vector<std::size_t> rows);

    [[nodiscard]] const std::shared_ptr<const Results>& results() const { return results_; }
    [[nodiscard]] const std::vector<std::string>& headings() const { return headings_; }
    /// For Results::row().
    [[nodiscard]] std::size_t recordAt(int row) const { return rows_.at(static_cast<std::size_t>(row)); }
    /// Negative if it is not shown.
    [[nodiscard]] int rowOf(std::size_t record) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Cached {
        TaskPhase state = TaskPhase::Future;
        std::vector<std::string> cells;
        bool current = true; ///< If not, it is of earlier results, and is shown until it has been read again.
    };

    const Cached& cached(std::size_t record) const;
    void readWanted();
    void repaintAll();

    std::shared_ptr<const Results> results_;
    std::vector<std::string> headings_;
    std::vector<std::size_t> rows_;
    int rowCount_ = 0;
    mutable std::unordered_map<std::size_t, Cached> cache_;
    mutable std::set<std::size_t> wanted_;
    mutable QTimer readSoon_;
    Job reading_;
};

} // namespace signalbox::ui
