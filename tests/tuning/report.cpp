// gblas-tune --verify and --report.

#include "gblas/tuner/command_line.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/faults.hpp"
#include "support/sandbox.hpp"

namespace {

struct tuner_run {
  int status;
  /// Standard output and standard error.
  std::string output;
};

tuner_run run_tuner(std::vector<std::string> words) {
  words.insert(words.begin(), "gblas-tune");
  std::vector<char*> arguments;
  arguments.reserve(words.size());
  for (std::string& word : words) arguments.push_back(word.data());
  std::ostringstream output;
  std::streambuf* const out = std::cout.rdbuf(output.rdbuf());
  std::streambuf* const errors = std::cerr.rdbuf(output.rdbuf());
  const int status = gblas::detail::command_line::run(static_cast<int>(arguments.size()), arguments.data());
  std::cout.rdbuf(out);
  std::cerr.rdbuf(errors);
  return {status, output.str()};
}

}  // namespace

TEST_CASE("gblas-tune --verify fails if a check does", "[verify]") {
  NEEDS_OPENCL();
  const std::vector<std::string> flags{"--verify", "--family=update", "--type=f32"};
  const tuner_run sound = run_tuner(flags);
  CHECK((sound.status == 0 && test::contains(sound.output, "All 3 checks passed.")));
  const test::injected_fault injected{test::fault::wrong_answer, "update"};
  const tuner_run sabotaged = run_tuner(flags);
  CHECK((sabotaged.status == 1 && test::contains(sabotaged.output, "FAILED update: geru, f32: A(")));
}

TEST_CASE("gblas-tune --report writes the facts, the checks and the speed", "[verify]") {
  NEEDS_OPENCL();
  const test::sandbox files;
  const std::string path = files.folder + "/report.txt";
  test::write_text(path, "gblas device report\nof last year\n");
  const test::injected_fault injected{test::fault::wrong_answer, "scalars"};
  const tuner_run run = run_tuner({"--report", path, "--family=map", "--type=f32"});
  const std::string report = test::read_text(path);
  INFO(run.output << report);
  CHECK(run.status == 1);
  CHECK(test::contains(run.output, "report.txt, in place of the earlier one"));
  for (const std::string& part : {test::make_queue().device_name(),
                                  {"extensions:"},
                                  {"FAILED map: divide, f32"},
                                  {"Bandwidth: "},
                                  {"\naxpy f32 "}})
    CHECK(test::contains(report, part));
  for (const std::string& part : {files.folder, {"UNFINISHED"}, {"last year"}, {"failed: status"}})
    CHECK_FALSE(test::contains(report, part));
}

TEST_CASE("gblas-tune --report keeps other files, and refuses wrong flags", "[verify]") {
  const test::sandbox files;
  const std::string notes = files.folder + "/notes.txt", earlier = files.folder + "/report.txt";
  test::write_text(notes, "my notes\n");
  test::write_text(earlier, "gblas device report\n");
  for (const auto& [flags, complaint] :
       std::initializer_list<std::pair<std::vector<std::string>, const char*>>{
           {{"--report=" + notes}, "notes.txt exists, and is not an earlier report"},
           {{"--report=" + files.folder}, "is not a regular file"},
           {{"--report=" + files.folder + "/none/report.txt"}, "cannot be written"},
           {{"--report=" + earlier, "--type=f8"}, "\"f8\""},
           {{"--report="}, "--report= needs a path"},
           {{"--verify=yes"}, "--verify takes no value"},
           {{"--budget=3", "--verify"}, "--budget does not go with --verify or --report"}}) {
    const tuner_run run = run_tuner(flags);
    INFO(run.output);
    CHECK((run.status == 2 && test::contains(run.output, complaint)));
  }
  CHECK(test::read_text(notes) == "my notes\n");
  CHECK(test::read_text(earlier) == "gblas device report\n");
}

TEST_CASE("a report that was cut short says where", "[verify]") {
  const test::sandbox files;
  gblas::detail::reporting::report_file file{files.folder + "/report.txt"};
  file.add("facts");
  file.save_before("checking map f32");
  CHECK(test::read_text(file.path()) ==
        "gblas device report\n\nfacts\n\nUNFINISHED: gblas-tune stopped while checking map f32.\n");
}

TEST_CASE("a report holds no path from a compiler's log", "[verify]") {
  using gblas::detail::reporting::without_paths;
  CHECK(without_paths("error: /home/ann/.cache/pocl/a.cl:7:3: no type") == "error: <path>:7:3: no type\n");
  CHECK(without_paths("\"C:\\Users\\Ann Lee\\Temp\\OCL1.cl\", line 7\nin /home/ann") ==
        "\"<path>\", line 7\nin <path>\n");
  CHECK(without_paths("3 GB/s, a / b") == "3 GB/s, a / b\n");
}
