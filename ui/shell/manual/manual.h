#pragma once

// The README and the pages under docs/, which are compiled into the program.

#include <QTextBlock>
#include <QUrl>

#include <vector>

namespace signalbox::ui {

/// Resolves a link such as "window.md#a-tour" from the folder docs/. The result names one of the program's resources.
QUrl manualPlace(const QString& link);
/// The name under which QFile reads that resource; empty for a place outside the program.
QString resourceOf(const QUrl& place);

/// Replaces the document's content with the page that the place is on. False if the manual has no such page.
bool readManualPage(const QUrl& place, QTextDocument& document);

struct ManualHeading {
    QTextBlock block;
    QString anchor; ///< As GitHub makes it from the heading's text.
};

std::vector<ManualHeading> headingsOf(const QTextDocument& document);

/// A heading, and the text up to the next.
struct ManualSection {
    QUrl place;
    int level = 1; ///< 1 for the start of a page.
    QString page;  ///< Its title.
    QString heading;
    QString text;
};

/// The README's, then those of the pages in the order of the README's table. The first call reads them all.
const std::vector<ManualSection>& manualSections();

/// Those that have all the words, in any case. Words in a heading count for most.
std::vector<const ManualSection*> searchManual(const QStringList& words);

} // namespace signalbox::ui
