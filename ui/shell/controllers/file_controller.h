#pragma once

#include "core/formats/inspect.h"
#include "ui/shell/controllers/workbench.h"

namespace signalbox::ui {

class SessionController;

/// Opens files into the set-up, whatever they turn out to be, and saves the set-up as a scenario.
class FileController : public QObject {
public:
    FileController(const Workbench& bench, SessionController& session);

    /// Recognises each by its content. Several make one step, so endpoints and a trace can be dropped together. If any
    /// is bad, nothing changes.
    void open(const std::vector<std::filesystem::path>& files);

private:
    struct Part {
        std::filesystem::path file;
        FileKind kind = FileKind::Unknown;
        ColumnMapping columns;
    };

    void choose(const QString& title, FileKind kind);
    /// Asks what the columns of any plain table mean, and then loads.
    void mapAndLoad(std::vector<Part> parts);
    void load(const std::vector<Part>& parts);
    void report(const std::vector<Part>& parts, const Draft& before);
    void save();
    void updateCommands();

    Workbench bench_;
    SessionController& session_;
};

} // namespace signalbox::ui
