#pragma once

#include "core/analysis/snapshot.h"
#include "ui/figures/tables/row_order.h"
#include "ui/pages/common/page.h"

class QCheckBox;
class QComboBox;
class QHBoxLayout;
class QLineEdit;

namespace signalbox::ui {

class ElidedLabel;
class RecordTable;
struct TableSpec;

/// A page that is one table under a search box, a choice of kind and a choice of endpoint.
class FilteredTablePage : public Page {
public:
    void present(const SnapshotPtr& snapshot) override;
    void reset() override;

protected:
    /// `kinds` are the choices of the first box, of which the first keeps everything.
    FilteredTablePage(PageContext& context, TableSpec spec, const QString& noun, const QString& searchHint,
                      const QStringList& kinds);

    [[nodiscard]] virtual RecordFilter filter(int kind, EndpointId endpoint, std::string search) const = 0;
    void refilter();
    /// Puts a control after the boxes.
    void addControl(QWidget* control);

    [[nodiscard]] RecordTable& table() const { return *table_; }
    [[nodiscard]] QLineEdit& searchBox() const { return *search_; }

private:
    void showCount();

    QString noun_;
    QHBoxLayout* controls_;
    QLineEdit* search_;
    QComboBox* kind_;
    QComboBox* endpoint_;
    ElidedLabel* count_;
    RecordTable* table_;
};

class TasksPage : public FilteredTablePage {
public:
    explicit TasksPage(PageContext& context);

private:
    [[nodiscard]] RecordFilter filter(int kind, EndpointId endpoint, std::string search) const override;
    void actOnListed(bool retry);
};

class LogPage : public FilteredTablePage {
public:
    explicit LogPage(PageContext& context);

    void reset() override;

private:
    [[nodiscard]] RecordFilter filter(int kind, EndpointId endpoint, std::string search) const override;
    void followSelection();

    QCheckBox* onlyTask_;
};

} // namespace signalbox::ui
