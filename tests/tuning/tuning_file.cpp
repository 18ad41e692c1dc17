#include <gblas/tuner/tuning_writer.hpp>
#include <random>
#include <thread>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/sandbox.hpp"

using namespace gblas::detail;
using test::contains;

namespace {

const device_facts example{.name = "Example GPU (rev 2)", .max_group_size = 1024, .local_bytes = 48 << 10};

std::string fixture() { return test::read_text(GBLAS_FIXTURES "/tuning_version_1.txt"); }

/// The entries as they would be written, and then the warnings.
std::string reading_of(const std::string& contents) {
  const test::sandbox files;
  test::write_text(files.tuning(), contents);
  std::string lines;
  std::string warnings = test::logged_by([&] {
    for (const tuning_entry& entry : load_tuning(files.tuning(), example)) lines += line_of(entry);
  });
  replace_all(warnings, files.tuning(), "FILE");
  return lines + warnings;
}

std::string replaced(std::string words, std::string_view old, std::string_view fresh) {
  replace_all(words, old, fresh);
  return words;
}

}  // namespace

TEST_CASE("a version 1 tuning file reads whole", "[tuning]") {
  const std::string file = fixture();
  const std::size_t first = file.find("gemm f32");
  CHECK(replaced(reading_of(file), "  ", " ") == file.substr(first, file.find("\n[Another") - first));
}

TEST_CASE("a gemm entry keeps the conditions on which it gives way", "[tuning]") {
  const auto with = [](const std::string& bound) {
    return reading_of(replaced(fixture(), "n=1024..", "n=1024.. " + bound));
  };
  for (const std::string bound : {"within=110", "except=nn", "within=99 except=tn+tt_unaligned"})
    CHECK(with(bound) == replaced(reading_of(fixture()), "n=1024..", "n=1024.. " + bound));
  CHECK(contains(with("except=nc"), "\"nc\" is not a layout; these are: nn nt"));
  CHECK(contains(with("within=0"), "within is 0 but must be from 1 to 10000"));
}

TEST_CASE("hand edits of a tuning file read the same", "[tuning]") {
  const std::string file = fixture();
  std::string capitals = file;
  for (char& letter : capitals) letter = static_cast<char>(std::toupper(letter));
  for (const std::string& edited :
       {replaced(file, "\n", "\r\n"), replaced(file, "\n", "\r"), "\xEF\xBB\xBF" + file, capitals,
        replaced(file, "=", " = "), replaced(file, "..", " .. "), replaced(file, " ", " \t "),
        replaced(file, "\n", "  # [a] note\n\n  "), replaced(replaced(file, "[", "[ "), "]", " ]"),
        "# mine\n" + file.substr(0, file.size() - 1), replaced(file, "version ", "version = ")}) {
    CHECK(reading_of(edited) == reading_of(file));
  }
}

TEST_CASE("an unusable entry gives a warning with the file, line and cause", "[tuning]") {
  const auto warning = [](const std::string& line) {
    return reading_of("version 1\n[example gpu (rev 2)]\n" + line);
  };
  CHECK(warning("map f32 loads=3") ==
        "gblas: FILE:3: loads is 3 but must be a power of two from 1 to 8; the line is ignored\n");
  CHECK(contains(warning("map f32 loads=4;#include"), "loads is \"4;\", which is not a whole number"));
  CHECK(contains(warning("map f32 lods=4"), "map has no parameter \"lods\"; it has serial group_size loads"));
  CHECK(contains(warning("map f32 loads=4 loads=2"), "loads is given twice"));
  CHECK(contains(warning("map f31"), "\"f31\" is not an element type"));
  CHECK(contains(warning("map f32 m=9..1"), "an empty range"));
  CHECK(contains(warning("gemm f32 tile_m=64"), "tile_n is 0 but must be from 1 to 1024"));
  CHECK(contains(warning("copy f32 side=7\ncopy f64 side=8"), "copy f64  group_size=256 side=8\n"));
  CHECK(contains(reading_of("version 1\nmap f32"), "FILE:2: an entry must follow a [device name]"));
  CHECK(contains(reading_of(std::string{"v\0e\0", 4}), "FILE is not UTF-8 text; the defaults apply"));
}

TEST_CASE("an entry that no call could meet gives a warning with the line", "[tuning]") {
  const std::string start = "version 1\n[example gpu (rev 2)]\n";
  CHECK(reading_of(start + "map f32 n=1024..") ==
        "gblas: FILE:3: map has no size n, only m; the line is ignored\n");
  for (const char* line : {"reduce f64 k=2", "sparse f32 m=5.. n=..0", "sparse f16", "matvec f32 k=8..9",
                           "update c32 k=2..", "copy f32 k=0", "solve f32 k=64", "window f32 k=3"}) {
    const std::string reading = reading_of(start + line);
    CHECK((reading.starts_with("gblas: FILE:3: ") && reading.ends_with("; the line is ignored\n")));
  }
  // Every call lies in this range, so the entry applies.
  CHECK(reading_of(start + "copy f32 k=..100 side=8") ==
        "copy f32  group_size=256 side=8\ngblas: FILE:3: copy has no size k, only m and n; the range is "
        "ignored\n");
  CHECK(reading_of("version 1\n[example gpu (rev 2)] map f32 loads=2") ==
        "gblas: FILE:2: \"map f32 loads=2\" follows the device's name, and is ignored\n");
}

TEST_CASE("only version 1 is read as version 1", "[tuning]") {
  for (const char* start : {"version21", "version1", "versions1", "version-1", "version.1", "version 1.5",
                            "version 1 2", "version"}) {
    const std::string reading = reading_of(replaced(fixture(), "version 1\n", start + std::string{"\n"}));
    CHECK((reading.starts_with("gblas: FILE:1: ") && reading.ends_with("; the defaults apply\n")));
  }
}

TEST_CASE("a newer, foreign or huge file is neither used nor overwritten", "[tuning]") {
  const test::sandbox files;
  const tuning_entry entry = default_entry(gblas::kernel_family::map, element_format::f32, example);
  for (const auto& [contents, complaint] :
       {std::pair{replaced(fixture(), "version 1\n", "version 2\n"), "the file is version 2"},
        {"my shopping list\n", "must start with \"version 1\""},
        {fixture() + std::string(1000000, '\n'), "larger than the limit of 1000000 bytes"}}) {
    test::write_text(files.tuning(), contents);
    CHECK(contains(test::thrown<gblas::error>([&] { save_entry(files.tuning(), example, &entry); }),
                   complaint));
    CHECK((test::read_text(files.tuning()) == contents));
    CHECK(reading_of(contents).starts_with("gblas: FILE"));
  }
}

TEST_CASE("saving an entry keeps every other line", "[tuning]") {
  const test::sandbox files;
  const std::string before = replaced(fixture(), "copy f32", "copy f99");
  test::write_text(files.tuning(), before);
  const tuning_entry entry = default_entry(gblas::kernel_family::window, element_format::f32, example);
  save_entry(files.tuning(), example, &entry);
  const std::string after = replaced(replaced(before, "window f32 group_size=64\n", ""), "\n[Another",
                                     line_of(entry) + "\n[Another");
  CHECK(test::read_text(files.tuning()) == after);
  save_entry(files.tuning(), {.name = "GPU #3 [b]"}, &entry);
  CHECK(test::read_text(files.tuning()) == after + "\n[GPU #3 [b]]\n" + line_of(entry));
  CHECK(load_tuning(files.tuning(), {.name = "GPU #3 [b]", .max_group_size = 256, .local_bytes = 16384})
            .size() == 1);
}

TEST_CASE("a file from Notepad keeps its byte-order mark and its line ends", "[tuning]") {
  const test::sandbox files;
  const std::string start = "\xEF\xBB\xBF# Grüße\r\nversion 1\r\n[" + example.name + "]\r\nmap f64 loads=2";
  test::write_text(files.tuning(), start);
  const tuning_entry entry = default_entry(gblas::kernel_family::map, element_format::f32, example);
  save_entry(files.tuning(), example, &entry);
  save_entry(files.tuning(), {.name = "Other"}, &entry);
  CHECK(test::read_text(files.tuning()) ==
        start + replaced("\n" + line_of(entry) + "\n[Other]\n" + line_of(entry), "\n", "\r\n"));
  CHECK(load_tuning(files.tuning(), example).size() == 2);
}

TEST_CASE("tuners that save at once lose no entry, and readers see whole files", "[tuning]") {
  const test::sandbox files;
  const tuning_entry entry = default_entry(gblas::kernel_family::map, element_format::f32, example);
  save_entry(files.tuning(), example, &entry);
  constexpr int tuners = 4, turns = 5;
  const std::string warnings = test::logged_by([&] {
    std::vector<std::thread> threads;
    threads.reserve(tuners);
    for (int tuner = 0; tuner < tuners; ++tuner) {
      threads.emplace_back([&, tuner] {
        for (int turn = 0; turn < turns; ++turn) {
          save_entry(files.tuning(), {.name = text("GPU ", tuner, " ", turn)}, &entry);
          if (load_tuning(files.tuning(), example).size() != 1) log_line("a reader missed the entry");
        }
      });
    }
    for (std::thread& thread : threads) thread.join();
  });
  CHECK(warnings.empty());
  const std::string saved = test::read_text(files.tuning());
  CHECK(std::count(saved.begin(), saved.end(), '[') == 1 + tuners * turns);
  CHECK(test::files_in(files.folder).size() == 1);
}

TEST_CASE("whatever a tuning file holds, each entry that is read is valid", "[tuning]") {
  std::mt19937 engine{1};
  const std::string file = fixture();
  int entries = 0, complaints = 0;
  for (int turn = 0; turn < 3000; ++turn) {
    std::string damaged = file;
    for (auto changes = 1 + engine() % 8; changes > 0; --changes) {
      const std::array<std::string, 5> pieces{std::string(1, static_cast<char>(engine())),
                                              std::to_string(1U << engine() % 12), "99999999999999999999",
                                              file.substr(engine() % file.size(), engine() % 20), ""};
      damaged.replace(engine() % damaged.size(), engine() % 3, pieces[engine() % pieces.size()]);
    }
    test::thrown<gblas::error>([&] {
      for_each_tuning_line("FILE", damaged, example, [&](const tuning_line& line) {
        complaints += line.complaint.empty() ? 0 : 1;
        if (!line.entry) return;
        ++entries;
        const std::string written = line_of(*line.entry);
        REQUIRE(line_of(parse_entry(normalised(written.substr(0, written.size() - 1)), example)) == written);
      });
    });
  }
  CHECK((entries > 10000 && complaints > 3000));
}

TEST_CASE("a queue picks up its device's entries", "[tuning]") {
  const test::sandbox files;
  test::write_text(files.tuning(),
                   "version 1\n[" + test::make_queue().device_name() + "]\nmap f32 m=..100 loads=4\n");
  const gblas::queue q = test::make_queue();
  CHECK(gblas::get_parameters<float>(q, gblas::kernel_family::map, {100}).at("loads") == 4);
  CHECK(gblas::get_parameters<float>(q, gblas::kernel_family::map, {101}).at("loads") == 1);
}
