#include "ui/pages/common/setup.h"

#include "ui/widgets/text.h"

namespace signalbox::ui {

class Setup::Swap : public QUndoCommand {
public:
    Swap(const QString& what, Setup& setup, Draft other)
        : QUndoCommand(what), setup_(setup), other_(std::move(other)) {}

    void undo() override { redo(); }
    void redo() override {
        std::swap(setup_.draft_, other_);
        Q_EMIT setup_.changed();
    }

private:
    Setup& setup_;
    Draft other_;
};

Setup::Setup() {
    // Steps share their tasks, but each trace that was opened stays in memory until its last step is forgotten.
    history_.setUndoLimit(50);
}

void Setup::replace(const QString& what, Draft draft) {
    history_.push(new Swap(withoutMnemonics(firstLine(what, 60)), *this, std::move(draft)));
}

void Setup::edit(const QString& what, const std::function<void(Draft&)>& change) {
    Draft edited = draft_;
    change(edited);
    replace(what, std::move(edited));
}

} // namespace signalbox::ui

#include "moc_setup.cpp"
