#include "ui/shell/manual/manual_view.h"

#include "ui/shell/manual/manual.h"
#include "ui/theme/theme.h"

#include <QAbstractTextDocumentLayout>
#include <QEvent>
#include <QScrollBar>
#include <QTextTable>

namespace signalbox::ui {
namespace {

void styleParagraphs(QTextDocument& document, int line) {
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        QTextCursor cursor(block);
        QTextBlockFormat format = block.blockFormat();
        if (format.headingLevel() > 0) {
            format.setTopMargin(line);
            format.setBottomMargin(line / 2.0);
        } else if (format.hasProperty(QTextFormat::BlockCodeLanguage)) {
            format.setBackground(blend(color(Ink::Text), color(Ink::Surface), 0.06));
            format.setNonBreakableLines(false);
        }
        cursor.setBlockFormat(format);
    }
}

/// After a block of code, Qt begins a table's first cell with an empty line and forgets that it is a heading.
void mendFirstCell(const QTextTable& table) {
    QTextCursor cursor = table.cellAt(0, 0).firstCursorPosition();
    if (cursor.atBlockEnd() && cursor != table.cellAt(0, 0).lastCursorPosition()) {
        cursor.deleteChar();
        cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
        QTextCharFormat bold;
        bold.setFontWeight(QFont::Bold);
        cursor.mergeCharFormat(bold);
    }
}

void styleTables(QTextDocument& document, int line) {
    for (QTextFrame* frame : document.rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setBorder(1);
            format.setBorderCollapse(true);
            format.setBorderBrush(color(Ink::Border));
            format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
            format.setCellSpacing(0);
            format.setCellPadding(line / 4.0);
            format.setTopMargin(line / 2.0);
            format.setBottomMargin(line / 2.0);
            table->setFormat(format);
            mendFirstCell(*table);
        }
    }
}

} // namespace

ManualView::ManualView() {
    setAccessibleName("Page of the manual");
    setOpenLinks(false);
    document()->setDocumentMargin(fontMetrics().height());
    setMinimumWidth(pictureWidth() + 4 * fontMetrics().height());
}

int ManualView::pictureWidth() const {
    return 44 * fontMetrics().height();
}

bool ManualView::showPlace(const QUrl& place) {
    const QUrl before = std::exchange(place_, place);
    if (!readManualPage(place, *document())) {
        place_ = before;
        return false;
    }
    QTextCursor editing(document());
    editing.beginEditBlock();
    styleParagraphs(*document(), fontMetrics().height());
    styleTables(*document(), fontMetrics().height());
    editing.endEditBlock();
    markWords();

    const std::vector<ManualHeading> headings = headingsOf(*document());
    const auto wanted = std::ranges::find(headings, place.fragment(), &ManualHeading::anchor);
    const QTextBlock top = wanted == headings.end() ? document()->begin() : wanted->block;
    setTextCursor(QTextCursor(top));
    // Asking for the size finishes the layout, without which the scroll bar does not yet reach that far.
    verticalScrollBar()->setMaximum(std::max(qRound(document()->size().height()) - viewport()->height(), 0));
    verticalScrollBar()->setValue(qRound(document()->documentLayout()->blockBoundingRect(top).top()) -
                                  fontMetrics().height());
    return true;
}

void ManualView::setMarkedWords(const QStringList& words) {
    words_ = words;
    markWords();
}

void ManualView::markWords() {
    QTextCharFormat marked;
    marked.setBackground(blend(color(Ink::Orange), color(Ink::Surface), 0.4));
    QList<ExtraSelection> marks;
    for (const QString& word : words_) {
        for (QTextCursor found = document()->find(word); word.size() > 1 && !found.isNull();
             found = document()->find(word, found)) {
            marks.append({found, marked});
        }
    }
    setExtraSelections(marks);
}

QVariant ManualView::loadResource(int type, const QUrl& name) {
    QImage picture(type == QTextDocument::ImageResource ? resourceOf(place_.resolved(name)) : QString());
    if (picture.isNull()) {
        return {};
    }
    const int width = std::min(picture.width(), pictureWidth());
    picture = picture.scaledToWidth(qRound(width * devicePixelRatioF()), Qt::SmoothTransformation);
    picture.setDevicePixelRatio(devicePixelRatioF());
    return picture;
}

void ManualView::changeEvent(QEvent* event) {
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && !place_.isEmpty()) {
        const int scrolled = verticalScrollBar()->value();
        showPlace(QUrl(place_));
        verticalScrollBar()->setValue(scrolled);
    }
}

} // namespace signalbox::ui
