#include "ui/shell/manual/manual.h"

#include <QDir>
#include <QRegularExpression>
#include <QTextDocument>

namespace signalbox::ui {
namespace {

constexpr auto readmeLink = "../README.md";

/// Empty if it is no page of the manual.
QString markdownAt(const QUrl& place) {
    QFile file(resourceOf(place));
    return file.fileName().endsWith(".md") && file.open(QFile::ReadOnly) ? QString::fromUtf8(file.readAll())
                                                                         : QString();
}

QStringList pagesInOrder() {
    QStringList pages = QDir(resourceOf(manualPlace("."))).entryList({"*.md"});
    const QString readme = markdownAt(manualPlace(readmeLink));
    // The table of pages comes last, so it has each one's last link. A page that it lacks goes to the end.
    std::ranges::stable_sort(pages, {}, [&](const QString& page) {
        return static_cast<std::size_t>(readme.lastIndexOf("(docs/" + page + ')'));
    });
    pages.prepend(readmeLink);
    return pages;
}

void addSections(std::vector<ManualSection>& sections, const QUrl& page) {
    QTextDocument document;
    readManualPage(page, document);
    const std::vector<ManualHeading> headings = headingsOf(document);
    for (const auto& [heading, anchor] : headings) {
        QStringList paragraphs;
        for (QTextBlock block = heading.next(); block.isValid() && block.blockFormat().headingLevel() == 0;
             block = block.next()) {
            paragraphs << block.text();
        }
        QUrl place = page;
        place.setFragment(anchor);
        sections.push_back({place, heading.blockFormat().headingLevel(), headings.front().block.text(), heading.text(),
                            paragraphs.join('\n')});
    }
}

} // namespace

QUrl manualPlace(const QString& link) {
    return QUrl("qrc:/manual/docs/").resolved(link);
}

QString resourceOf(const QUrl& place) {
    return place.scheme() == "qrc" ? ':' + place.path() : QString();
}

bool readManualPage(const QUrl& place, QTextDocument& document) {
    const QString markdown = markdownAt(place);
    if (markdown.isEmpty()) {
        return false;
    }
    document.setMarkdown(markdown, {QTextDocument::MarkdownDialectGitHub, QTextDocument::MarkdownNoHTML});
    return true;
}

std::vector<ManualHeading> headingsOf(const QTextDocument& document) {
    static const QRegularExpression punctuation("[^\\w -]", QRegularExpression::UseUnicodePropertiesOption);
    std::vector<ManualHeading> headings;
    QHash<QString, int> seen;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        if (block.blockFormat().headingLevel() > 0 && !block.text().isEmpty()) {
            const QString anchor = block.text().toLower().remove(punctuation).replace(' ', '-');
            const int earlier = seen[anchor]++;
            headings.push_back({block, earlier == 0 ? anchor : anchor + '-' + QString::number(earlier)});
        }
    }
    return headings;
}

const std::vector<ManualSection>& manualSections() {
    static const std::vector<ManualSection> all = [] {
        std::vector<ManualSection> sections;
        for (const QString& page : pagesInOrder()) {
            addSections(sections, manualPlace(page));
        }
        return sections;
    }();
    return all;
}

std::vector<const ManualSection*> searchManual(const QStringList& words) {
    constexpr qsizetype headingWeight = 100;
    std::multimap<qsizetype, const ManualSection*, std::greater<>> ranked;
    for (const ManualSection& section : manualSections()) {
        qsizetype score = 0;
        const bool hasAll = std::ranges::all_of(words, [&](const QString& word) {
            const qsizetype found = headingWeight * section.heading.count(word, Qt::CaseInsensitive) +
                                    section.text.count(word, Qt::CaseInsensitive);
            score += found;
            return found > 0;
        });
        if (hasAll) {
            ranked.emplace(score, &section);
        }
    }
    const auto found = ranked | std::views::values;
    return {found.begin(), found.end()};
}

} // namespace signalbox::ui
