#pragma once

#include <QTextBrowser>

namespace signalbox::ui {

/// One page of the manual, in the window's colours. It follows no link by itself.
class ManualView : public QTextBrowser {
public:
    ManualView();

    /// Scrolls to the place's heading. False, with nothing changed, if the manual has no such page.
    bool showPlace(const QUrl& place);
    [[nodiscard]] const QUrl& place() const { return place_; }
    /// Marks these words wherever they occur, on this page and the next ones.
    void setMarkedWords(const QStringList& words);

    QVariant loadResource(int type, const QUrl& name) override;

protected:
    void changeEvent(QEvent* event) override;

private:
    [[nodiscard]] int pictureWidth() const;
    void markWords();

    QUrl place_;
    QStringList words_;
};

} // namespace signalbox::ui
