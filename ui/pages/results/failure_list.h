#pragma once

#include "core/live/results/failure_groups.h"

#include <QWidget>

class QAbstractButton;
class QLabel;
class QListWidget;

namespace signalbox::ui {

/// Why tasks did not complete, a line for each cause. It is hidden while there is none.
class FailureList : public QWidget {
public:
    /// `rerun` goes beside the heading. `chosen` is called when the user picks a cause, or all tasks again.
    FailureList(QAbstractButton* rerun, std::function<void()> chosen);

    /// The choice stays while there is a group with the same cause and message.
    void present(const QString& heading, std::vector<FailureGroup> groups);
    /// Those of the chosen cause; nothing if none is.
    [[nodiscard]] std::optional<std::vector<TaskId>> chosenTasks() const;

private:
    QLabel* heading_;
    QListWidget* list_;
    QAbstractButton* showAll_;
    std::vector<FailureGroup> groups_;
};

} // namespace signalbox::ui
