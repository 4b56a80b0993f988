#pragma once

#include "ui/shell/controllers/workbench.h"

namespace signalbox::ui {

/// The commands that act on the shown run as a record: rename, annotate, delete, export, and reuse its inputs.
class SavedRunCommands : public QObject {
public:
    explicit SavedRunCommands(const Workbench& bench);

private:
    void relabel(bool notes);
    void remove();
    void makeSetup(bool asTrace);
    void saveCopy();
    void updateCommands();

    Workbench bench_;
};

} // namespace signalbox::ui
