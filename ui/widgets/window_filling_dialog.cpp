#include "ui/widgets/window_filling_dialog.h"

#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"

#include <QDialog>

namespace signalbox::ui {

void showEnlarged(QWidget* parent, const QString& title, QWidget* content) {
    auto* dialog = new QDialog(parent->window());
    dialog->setWindowTitle(title);
    content->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    column(dialog, 8, 8, {{content, 1}, row({emptySpace(), button("Close", {}, [dialog] { dialog->accept(); })})});
    dialog->resize(parent->window()->size() * 0.9);
    showModal(dialog);
}

} // namespace signalbox::ui
