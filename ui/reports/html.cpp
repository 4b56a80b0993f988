#include "ui/reports/document.h"

namespace signalbox::ui {
namespace {

const char* const styleSheet = R"(
body{margin:0;background:%1;color:%2;font:15px/1.5 system-ui,"DejaVu Sans",sans-serif}
main{max-width:900px;margin:0 auto;padding:32px 40px 48px;background:#fff}
h1{font-size:28px;line-height:1.2;margin:0 0 4px}
h2{font-size:19px;margin:36px 0 10px;padding-bottom:4px;border-bottom:1px solid %4}
h1,p,li,td{overflow-wrap:break-word}
p{margin:10px 0;white-space:pre-wrap}
.lead{font-size:17px}
.aside{color:%3;font-size:13px}
.tiles{display:flex;flex-wrap:wrap;margin:16px -4px}
.tiles div{flex:1 1 0;white-space:nowrap;margin:4px;padding:10px;border:1px solid %4;border-radius:6px}
.tiles b{display:block;font-size:18px}
.tiles span{color:%3;font-size:13px}
.figures{display:flex;flex-wrap:wrap;margin:10px 0}
figure{margin:0}
figure svg{display:block;width:100%;height:auto}
.table{overflow-x:auto;margin:12px 0}
table{border-collapse:collapse;width:100%;font-size:14px}
th,td{padding:5px 8px;text-align:left;vertical-align:top;border-bottom:1px solid %5}
th{color:%3;font-size:13px;border-bottom-color:%4;vertical-align:bottom}
.n{text-align:right;font-variant-numeric:tabular-nums}
.n+:not(.n){padding-left:24px}
td.n{white-space:nowrap}
.swatch{display:inline-block;width:10px;height:10px;margin-right:6px;border-radius:2px;print-color-adjust:exact}
pre{padding:12px;background:%1;border-radius:6px;white-space:pre-wrap;overflow-wrap:anywhere;font-size:13px}
@media print{body{background:none}main{padding:0}figure,tr,.tiles{break-inside:avoid}h2{break-after:avoid}}
@media (max-width:600px){main{padding:16px}figure{flex-basis:100%!important}}
)";

QString element(const QString& name, const QString& text, const QString& attributes = {}) {
    return '<' + name + attributes + '>' + text.toHtmlEscaped() + "</" + name + ">\n";
}

QString htmlOf(const block::Heading& heading) {
    return element("h2", heading.text);
}

QString htmlOf(const block::Paragraph& paragraph) {
    static constexpr std::array classes{" class=\"lead\"", "", " class=\"aside\""};
    return element("p", paragraph.text, classes[static_cast<std::size_t>(paragraph.weight)]);
}

QString htmlOf(const block::Bullets& bullets) {
    QString html = "<ul>\n";
    for (const QString& item : bullets.items) {
        html += element("li", item);
    }
    return html + "</ul>\n";
}

QString htmlOf(const block::Code& code) {
    return element("pre", code.text);
}

QString htmlOf(const block::Tiles& tiles) {
    QString html = "<div class=\"tiles\">\n";
    for (const block::Tile& tile : tiles.tiles) {
        html += "<div>" + element("span", tile.label) + element("b", tile.value) + "</div>\n";
    }
    return html + "</div>\n";
}

QString htmlOf(const block::Figures& figures) {
    QString html = "<div class=\"figures\">\n";
    for (const Figure& figure : figures.figures) {
        // An HTML parser needs neither the XML prologue nor the namespaces, and lets the style sheet set the size.
        const QString svg = QString::fromUtf8(toSvg(figure));
        html += QStringLiteral("<figure style=\"flex:0 0 %1%\"><svg role=\"img\" viewBox=\"0 0 %2 %3\">")
                    .arg(100 * figure.size.width() / Document::width)
                    .arg(figure.size.width())
                    .arg(figure.size.height());
        html += svg.mid(svg.indexOf("<title>")) + "</figure>\n";
    }
    return html + "</div>\n";
}

QString htmlOf(const Table& table) {
    const auto alignment = [&](std::size_t column) { return table.columns[column].numeric ? " class=\"n\"" : ""; };
    QString html = "<div class=\"table\"><table>\n<thead><tr>\n";
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        html += element("th", table.columns[column].title, alignment(column));
    }
    html += "</tr></thead>\n<tbody>\n";
    for (const std::vector<Cell>& row : table.rows) {
        html += "<tr>";
        for (std::size_t column = 0; column < row.size(); ++column) {
            const Cell& cell = row[column];
            html += QStringLiteral("<td%1>").arg(alignment(column));
            if (cell.swatch) {
                html += "<span class=\"swatch\" style=\"background:" + color(*cell.swatch, Scheme::Light).name() +
                        "\"></span>";
            }
            html += (cell.strong ? element("b", cell.text) : cell.text.toHtmlEscaped()) + "</td>";
        }
        html += "</tr>\n";
    }
    return html + "</tbody></table></div>\n";
}

} // namespace

QByteArray toHtml(const Document& document) {
    const auto shade = [](Ink ink) { return color(ink, Scheme::Light).name(); };
    QString html =
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n";
    html += element("title", document.title) + "<style>";
    html += QString(styleSheet)
                .arg(shade(Ink::Window), shade(Ink::Text), shade(Ink::MutedText), shade(Ink::Border), shade(Ink::Grid));
    html += "</style>\n</head>\n<body>\n<main>\n";
    html += element("h1", document.title) + element("p", document.subtitle, " class=\"aside\"");
    for (const Block& block : document.blocks) {
        html += std::visit([](const auto& content) { return htmlOf(content); }, block);
    }
    return (html + "</main>\n</body>\n</html>\n").toUtf8();
}

} // namespace signalbox::ui
