#pragma once

#include "ui/pages/common/page_context.h"

#include <QWidget>

class QAbstractButton;
class QListView;

namespace signalbox::ui {

class ElidedLabel;
class RunList;

/// The session's runs, above a summary of the set-up.
class Sidebar : public QWidget {
    Q_OBJECT

public:
    Sidebar(PageContext& context, RunList& runs);

    /// Selects the run that is shown. That also undoes the user's choice of a run that failed to open.
    void markShownRun();

    [[nodiscard]] QSize sizeHint() const override;

Q_SIGNALS:
    void runPicked(int number);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void summarise();

    PageContext& context_;
    RunList& runs_;
    QListView* list_;
    QWidget* noRuns_;
    ElidedLabel* name_;
    std::array<QAbstractButton*, 4> parts_{};
    bool marking_ = false;
};

} // namespace signalbox::ui
