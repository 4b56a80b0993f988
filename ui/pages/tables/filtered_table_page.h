#pragma once

#include "ui/figures/tables/record_table.h"
#include "ui/pages/common/page.h"

class QComboBox;
class QLineEdit;

namespace signalbox::ui {

class ElidedLabel;

/// A page that is one table under a search box, a choice of kind and a choice of endpoint.
class FilteredTablePage : public Page {
public:
    void present(const SnapshotPtr& snapshot) override;
    void reset() override;

protected:
    /// `kinds` are the choices of the first box, of which the first is chosen for each new run.
    FilteredTablePage(PageContext& context, TableSpec spec, QString noun, const QString& searchHint,
                      const QStringList& kinds);

    [[nodiscard]] virtual RecordFilter filter(int kind, EndpointId endpoint, std::string search) const = 0;
    void refilter();

    /// What a row stands for.
    void setNoun(const QString& noun) { noun_ = noun; }
    /// Puts a control after the boxes.
    void addControl(QWidget* control);
    /// Makes its rows tasks: they follow the selection, the range and the filter, and Find searches them.
    void listTasks();

    [[nodiscard]] RecordTable& table() const { return *table_; }
    [[nodiscard]] QLineEdit& searchBox() const { return *search_; }

private:
    void listEndpoints(const Snapshot& snapshot);
    void showCount();

    QString noun_;
    QHBoxLayout* controls_;
    QLineEdit* search_;
    QComboBox* kind_;
    QComboBox* endpoint_;
    ElidedLabel* count_;
    RecordTable* table_;
    std::vector<std::string> endpointsListed_;
};

// What the pages of tasks and of endpoints become for a watched cluster.
Page* makeWatchedJobsPage(PageContext& context);
Page* makeWatchedNodesPage(PageContext& context);

} // namespace signalbox::ui
