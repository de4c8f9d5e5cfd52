// Stored models give the same raw scores, to the bit, on every platform, and the files that once
// broke the loader no longer do. Given paths instead, this prints the digests of their scores.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>

#include "model_exercise.h"

using namespace tabbyboost;

namespace {

std::string read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::uint32_t digest_of_scores(const std::string& file) {
  const Evaluator evaluator(deserialize(file));
  const std::vector<double> scores = raw_scores(evaluator, ProbeRows(evaluator.model()));
  return crc32({reinterpret_cast<const char*>(scores.data()), scores.size() * sizeof(double)});
}

}  // namespace

int main(int count, char** paths) {
  for (const char* path : std::span(paths, count).subspan(1))
    std::cout << path << ' ' << digest_of_scores(read_file(path)) << '\n';
  if (count > 1) return 0;

  std::ifstream digests("models/digests.txt");
  std::size_t checked = 0;
  std::string path;
  for (std::uint32_t digest = 0; digests >> path >> digest; ++checked) {
    CHECK(digest_of_scores(read_file(path)) == digest);
    CHECK(exercise_model(read_file(path)));
  }
  CHECK(checked > 10);
  for (const auto& find : std::filesystem::directory_iterator("models/fuzzed"))
    exercise_model(read_file(find.path()));
}
