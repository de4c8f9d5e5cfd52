// Advances several tracks together, so that small ones share a parallel loop.
#pragma once

#include <cstddef>
#include <vector>

#include "leaves/score_track.h"
#include "support/thread_pool.h"

namespace tabbyboost {

class TrackSet {
 public:
  explicit TrackSet(ThreadPool& pool) : pool_(pool), spaces_(pool.size()) {}

  /// Takes the tracks, and gives them their starting scores.
  void start(std::vector<ScoreTrack> tracks, Random random);

  const ScoreTrack& operator[](std::size_t index) const { return tracks_[index]; }

  /// Gives each track its own values for the current leaves, and adds them.
  void add_tree(std::size_t leaf_count, const LeafOptions& options);

 private:
  struct Chunk {
    std::size_t track;
    std::size_t index;
  };

  const Objective& objective() const { return *tracks_.front().objective_; }
  Workers workers() const { return tracks_.front().labels().workers; }
  template <class Work>
  void for_each_chunk(const Work& work);
  void differentiate_all(bool is_trial, Random random);
  void sum_derivatives(bool is_trial, Random random);
  void add_up_over_workers(std::size_t leaf_count);
  void find_exact_shifts(std::size_t leaf_count);

  ThreadPool& pool_;
  std::vector<Buffer<double>> spaces_;
  std::vector<ScoreTrack> tracks_;
  std::vector<Chunk> chunks_;
};

}  // namespace tabbyboost
