#include "core/export/json_writer.h"
#include "tests/run/scenarios.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

using namespace signalbox;

class ExportsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void usersTextStaysTextInASpreadsheet() {
        const std::pair<const char*, const char*> cases[] = {
            {"plain", "plain"}, {"=1+1", "'=1+1"},    {"@cmd", "'@cmd"},
            {" +x", "' +x"},    {"-5", "-5"},         {"-5+x", "'-5+x"},
            {"a,b", "\"a,b\""}, {"a;=b", "\"a;=b\""}, {"=\"x\"\n", "\"'=\"\"x\"\"\n\""},
            {"", ""},
        };
        for (const auto& [text, field] : cases) {
            QCOMPARE(csvField(text), field);
        }
    }

    void jsonIsValidWhateverItIsGiven() {
        std::ostringstream out;
        JsonWriter(out, 0)
            .beginArray()
            .value("a\"\\\n é\xff\xc0\xaf")
            .value(std::nan(""))
            .value(0.1)
            .value(true)
            .value(UINT64_MAX)
            .end();
        QCOMPARE(out.str(), "[\"a\\\"\\\\\\u000a é\\ufffd\\ufffd\\ufffd\", null, 0.1, true, 18446744073709551615]\n");
    }

    void aFailedWriteLosesNothing() {
        const test::Scratch scratch;
        const std::filesystem::path path = scratch.write("out.csv", "before");
        QVERIFY_THROWS_EXCEPTION(
            EnvironmentError, writeFile(path, [](std::ostream& out) { (out << "half").setstate(std::ios::badbit); }));
        QCOMPARE(test::readFile(path), "before");
        QVERIFY_THROWS_EXCEPTION(EnvironmentError, checkWritable(scratch.path("missing/out.csv")));
        writeFile(path, [](std::ostream& out) { out << "after"; });
        QCOMPARE(test::readFile(path), "after");
        QCOMPARE(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
    }
};

SIGNALBOX_SUITE(ExportsTest)
#include "exports_test.moc"
