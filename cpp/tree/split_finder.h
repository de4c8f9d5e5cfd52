// Scores the candidate splits of an oblivious tree, one depth at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/random.h"
#include "support/thread_pool.h"
#include "tree/pack_histograms.h"
#include "tree/partition.h"
#include "tree/sample.h"

namespace tabbyboost {

/// Some depths of a tree, with a bit for each.
using DepthSet = std::uint32_t;
inline constexpr DepthSet kAllDepths = ~DepthSet{0};

inline bool has_depth(DepthSet depths, std::size_t depth) { return (depths >> depth & 1) != 0; }

struct SearchColumn {
  BinView bins = {};
  std::size_t bin_count = 0;
  Range thresholds;               ///< The bins b for which "up to b" is a candidate.
  Range present_thresholds = {};  ///< The same, with bin 0 among the large values.
  bool is_one_hot = false;        ///< Then the candidates are "b alone".
  std::int8_t direction = 0;      ///< Of a monotone constraint.
};

/// A column's best split.
struct Candidate {
  bool is_valid = false;
  BinTest test = {};
  double gain = 0;   ///< How much it raises the tree's score.
  double noise = 0;  ///< A fresh draw for the choice between columns.
};

class SplitFinder {
 public:
  SplitFinder(ThreadPool& pool, double l2)
      : pool_(pool), l2_(l2), partition_(pool), spaces_(pool.size()) {}

  void start(const Sample& sample);
  /// Adds candidates for this depth and all later ones. Columns are numbered as they are added, and
  /// neighbours share a pack, so those with similar numbers of bins should be together.
  void add_columns(std::span<const SearchColumn> columns);

  /// The columns of each pack.
  std::vector<Range> packs() const;

  /// Scores the columns. `noise` is the deviation of the noise on scores, in `null_deviation`s.
  /// If `wanted` gives the depths at which each column is needed, the others may go unscored.
  std::span<const Candidate> score(double noise, Random random, bool is_last_depth,
                                   std::span<const DepthSet> wanted = {});
  /// Lets `score` be called once more at this depth.
  void repeat_depth();
  /// The tree's score with no further split, as of the last `score`.
  double unsplit_score() const { return unsplit_score_; }

  void split(std::size_t column, BinTest test);

 private:
  struct Pack {
    Range columns;
    std::size_t bins = 0;
    bool is_scored = false;
    bool keeps = false;
    PackHistograms histograms;
  };
  struct Workspace {
    PackHistograms::Workspace histograms;
    Buffer<ScoreTerms> terms;
  };
  struct PartTask {
    /// The thread whose rows these are. Sorting by it puts the task in that thread's share.
    std::size_t owner;
    std::size_t pack;
    std::size_t part;

    auto operator<=>(const PartTask&) const = default;
  };

  void choose_packs(bool is_last_depth, std::span<const DepthSet> wanted);
  void plan_depth();
  std::size_t add_up_over_workers(std::size_t first);
  void score_pack(std::size_t index, double noise, Random random, Workspace& space);
  void scan_nodes(Pack& pack, std::span<const ScanMode> modes, Workspace& space);
  void pick(std::size_t index, ScanMode mode, const ScoreTerms* terms, double noise,
            Random& random);

  ThreadPool& pool_;
  double l2_;
  const Sample* sample_ = nullptr;
  Partition partition_;
  std::vector<SearchColumn> columns_;
  std::vector<Candidate> candidates_;
  std::vector<Pack> packs_;  ///< Kept from tree to tree for their buffers.
  std::size_t pack_count_ = 0;
  std::size_t depth_ = 0;
  std::vector<std::size_t> built_;  ///< The packs that get histograms at this depth.
  std::size_t first_scored_ = 0;
  std::vector<PartTask> part_tasks_;
  std::vector<Workspace> spaces_;
  Buffer<PackedSum> shared_;
  double unsplit_score_ = 0;
};

}  // namespace tabbyboost
