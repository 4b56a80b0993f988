#pragma once

#include "ui/pages/common/draft.h"

#include <QObject>
#include <QUndoStack>

namespace signalbox::ui {

/// The set-up that the next run will use. Every change to it, opening a file included, can be undone.
class Setup : public QObject {
    Q_OBJECT

public:
    Setup();

    [[nodiscard]] const Draft& draft() const { return draft_; }
    [[nodiscard]] const Scenario& scenario() const { return draft_.scenario; }
    [[nodiscard]] QUndoStack& history() { return history_; }

    /// `what` completes "Undo ...".
    void replace(const QString& what, Draft draft);
    /// If `change` throws, nothing has changed.
    void edit(const QString& what, const std::function<void(Draft&)>& change);

    /// Whether endpoints, functions or tasks were edited since the set-up was last saved or run.
    [[nodiscard]] bool hasUnsavedEdits() const { return !draft_.arguments && !history_.isClean(); }
    void markSaved() { history_.setClean(); }

Q_SIGNALS:
    void changed();

private:
    class Swap;

    Draft draft_;
    QUndoStack history_;
};

} // namespace signalbox::ui
