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
            .value(40.0)
            .value(true)
            .value(UINT64_MAX)
            .end();
        QCOMPARE(out.str(), "[\"a\\\"\\\\\\n é\ufffd\ufffd\ufffd\",null,0.1,40,true,18446744073709551615]\n");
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

    void writesThroughLinksAndUnderAnyName() {
        namespace fs = std::filesystem;
        const test::Scratch scratch;
        const fs::path target = scratch.write("out.csv", "before");
        const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
        fs::permissions(target, own);
        fs::create_symlink("out.csv", scratch.path("link"));
        writeFile(scratch.path("link"), [](std::ostream& out) { out << "after"; });
        QVERIFY(fs::is_symlink(scratch.path("link")) && fs::status(target).permissions() == own);
        QCOMPARE(test::readFile(target), "after");

        const fs::path latin1 = scratch.path() / "caf\xe9";
        writeFile(latin1, [](std::ostream& out) { out << "text"; });
        QCOMPARE(fs::file_size(latin1), 4U);
        fs::remove(latin1);
    }
};

SIGNALBOX_SUITE(ExportsTest)
#include "exports_test.moc"
