#include "ui/widgets/prompts.h"

#include "ui/widgets/notices.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QApplication>
#include <QFileDialog>
#include <QFileInfo>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QSettings>
#include <QWidget>

namespace signalbox::ui {
namespace {

QMessageBox* plainMessageBox(QWidget* parent, QMessageBox::Icon kind, const QString& title, const QString& text) {
    auto* box = new QMessageBox(kind, title, {}, QMessageBox::NoButton, parent);
    box->setTextFormat(Qt::PlainText);
    box->setTextInteractionFlags(Qt::TextSelectableByMouse);
    box->setText(text);
    return box;
}

QFileDialog* fileDialog(QWidget* parent, const QString& title, const QString& filters, PathChosen chosen) {
    static constexpr auto lastFolder = "files/folder";
    auto* dialog = new QFileDialog(parent, title, QSettings().value(lastFolder).toString(), filters);
    QObject::connect(dialog, &QDialog::accepted, parent, [dialog, chosen = std::move(chosen)] {
        const QString file = dialog->selectedFiles().value(0);
        QSettings().setValue(lastFolder, QFileInfo(file).absolutePath());
        chosen(pathFrom(file));
    });
    return dialog;
}

} // namespace

void showModal(QDialog* dialog) {
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

QDialogButtonBox* dialogButtons(QDialog* dialog, const QString& verb) {
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Ok)->setText(verb);
    for (QAbstractButton* each : buttons->buttons()) {
        each->setIcon({});
    }
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    return buttons;
}

void showProblem(QWidget* parent, const QString& title, const QString& text) {
    showModal(plainMessageBox(parent, QMessageBox::Warning, title, text));
}

void tryOrShowProblem(QWidget* parent, const QString& title, const std::function<void()>& action) {
    try {
        action();
    } catch (const std::exception& error) {
        showProblem(parent, title, errorText(error));
    }
}

void ask(QWidget* parent, const QString& title, const QString& question, const std::vector<Answer>& answers) {
    QMessageBox* box = plainMessageBox(parent, QMessageBox::Question, title, question);
    for (const Answer& answer : answers) {
        // Queued, so that the box has closed by the time the answer opens another, or closes the window.
        QObject::connect(
            box->addButton(answer.verb, QMessageBox::AcceptRole), &QPushButton::clicked, parent,
            [parent, chosen = answer.chosen] { QMetaObject::invokeMethod(parent, chosen, Qt::QueuedConnection); });
    }
    QPushButton* cancel = box->addButton("Cancel", QMessageBox::RejectRole);
    box->setDefaultButton(cancel);
    showModal(box);
}

void showText(QWidget* parent, const QString& title, const QString& text) {
    auto* dialog = new QDialog(parent);
    dialog->setWindowTitle(title);
    QVBoxLayout* layout = column(dialog, 12, 8, {readOnlyText(title, text)});
    layout->addWidget(button("Close", {}, [dialog] { dialog->accept(); }), 0, Qt::AlignRight);
    dialog->resize(680, 400);
    showModal(dialog);
}

void notifyUser(QWidget& window, const QString& title, const QString& text) {
    QApplication::alert(&window);
    if (!window.isActiveWindow() && QApplication::platformName() != "offscreen") {
        postToDesktop(title, text);
    }
}

void chooseFileToOpen(QWidget* parent, const QString& title, const QString& filters, PathChosen chosen) {
    QFileDialog* dialog = fileDialog(parent, title, filters, std::move(chosen));
    dialog->setFileMode(QFileDialog::ExistingFile);
    showModal(dialog);
}

void chooseFolderToOpen(QWidget* parent, const QString& title, PathChosen chosen) {
    QFileDialog* dialog = fileDialog(parent, title, {}, std::move(chosen));
    dialog->setFileMode(QFileDialog::Directory);
    showModal(dialog);
}

void chooseFileToSave(QWidget* parent, const QString& title, const QString& filters, const QString& suggestion,
                      PathChosen chosen) {
    QFileDialog* dialog = fileDialog(parent, title, filters, std::move(chosen));
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(QFileInfo(suggestion).suffix());
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.section("*.", -1).remove(')'));
    });
    dialog->selectFile(suggestion);
    showModal(dialog);
}

} // namespace signalbox::ui
