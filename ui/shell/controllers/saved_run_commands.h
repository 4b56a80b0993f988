#pragma once

#include "ui/shell/controllers/window_parts.h"

namespace signalbox::ui {

/// The commands that act on the shown run as a record: rename, annotate, delete, export, and reuse its inputs.
class SavedRunCommands : public QObject {
public:
    explicit SavedRunCommands(const WindowParts& parts);

private:
    void relabel(bool notes);
    void remove();
    void makeSetup(bool asTrace);
    void saveCopy();
    void updateCommands();

    WindowParts parts_;
};

} // namespace signalbox::ui
