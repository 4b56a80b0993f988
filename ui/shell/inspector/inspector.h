#pragma once

#include "ui/pages/common/page_context.h"
#include "ui/widgets/job.h"

#include <QWidget>

namespace signalbox {
struct Snapshot;
}

namespace signalbox::ui {

class ElidedLabel;
class Explanation;
class Facts;
class TaskDetails;

/// The panel beside the pages that explains the selected task or endpoint. It is hidden while nothing is selected.
class Inspector : public QWidget {
public:
    explicit Inspector(PageContext& context);

    /// Keeps it out of sight, whatever is selected, beside a page that does not show the run.
    void setWanted(bool wanted);
    [[nodiscard]] QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void followSelection();
    void refresh();
    void showTask(const std::shared_ptr<const Snapshot>& snapshot, TaskId task);
    void showEndpoint(const std::shared_ptr<const Snapshot>& snapshot, EndpointId endpoint);

    PageContext& context_;
    bool wanted_ = true;
    ElidedLabel* title_;
    ElidedLabel* state_;
    QWidget* taskButtons_;
    QWidget* editButton_;
    QWidget* endpointButtons_;
    TaskDetails* task_;
    QWidget* endpoint_;
    Explanation* whyIdle_;
    Facts* endpointFacts_;
    Job explaining_;
};

} // namespace signalbox::ui
