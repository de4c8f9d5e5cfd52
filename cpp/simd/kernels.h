// The hot loops. kernels.cpp is compiled once for each instruction set, and `kernels()` picks one
// of the copies at run time. All copies give the same bits: they do the same operations in the same
// order, and floating-point sums always run over the same number of lanes.
//
// Only plain data belongs in this header. An inline function here would be compiled with AVX too,
// and the linker could put that copy on the baseline path.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tabbyboost {

/// Histograms are built for a pack of this many columns at once, and scanned with one column in
/// each lane.
inline constexpr std::size_t kPackWidth = 8;
/// Rows that the evaluator takes through all the trees at once.
inline constexpr std::size_t kPredictBlock = 512;

using LeafIndex = std::uint16_t;

/// The loss's negative gradient and its hessian at one row, times the row's weight.
struct Derivative {
  float gradient;
  float hessian;
};

struct DerivativeSum {
  double gradient;
  double hessian;
};

/// Sums of |gradient|, gradient² and hessian.
struct Magnitudes {
  float absolute;
  float squared;
  float hessian;
};

/// A fixed-point derivative, or a sum of them: the gradient above bit 32, the hessian below.
using PackedSum = std::uint64_t;

/// Sums over one bin and all bins below it, for each column of a pack.
struct alignas(64) CumulativeBin {
  std::int32_t gradient[kPackWidth];
  std::int32_t hessian[kPackWidth];
};

/// A column of bins, of one byte each or, if `wide`, of two.
struct BinView {
  const void* data;
  bool wide;
};

/// A split: rows whose bin is in [low, high] go to one side, and the rest to the other.
struct BinTest {
  std::uint16_t low;
  std::uint16_t high;
  bool inside_goes_right;
};

/// The bins that candidate split b sets apart from the others.
enum class ScanMode : std::uint8_t {
  kUpTo,         ///< 0 to b; missing values, in bin 0, go with the small ones.
  kPresentUpTo,  ///< 1 to b; missing values go with the large ones.
  kOnly,         ///< b alone.
};

/// A tree's score is `fit / sqrt(norm)`. For each candidate split, this holds what it adds to both.
struct alignas(64) ScoreTerms {
  float fit[kPackWidth];
  float norm[kPackWidth];
};

/// Monotone constraints, by column. With direction 1, a leaf gains nothing from a split that would
/// give its right side a lower value than its left; with -1, a higher value. Only the splits at
/// bins below `end` are constrained.
struct ScanConstraints {
  float direction[kPackWidth];
  std::int32_t end[kPackWidth];
};

/// The histograms of one leaf, and the score terms to which `scan_leaf` adds that leaf's share.
struct Scan {
  const CumulativeBin* body;  ///< The rows that decide the leaf values.
  const CumulativeBin* tail;  ///< The rows that score those values; null if the body does.
  std::size_t bins;
  ScanMode mode;
  float l2;
  const ScanConstraints* constraints;  ///< Null if there are none.
  ScoreTerms* terms;  ///< One for each bin, then one for the tree with no further split.
};

/// What `pick_borders` needs to find the best split of each column in a pack.
struct BorderCandidates {
  const ScoreTerms* terms;
  std::size_t bins;
  bool has_norm;  ///< If false, the norm is taken to equal the fit.
  float noise;
  std::uint64_t seed;
  std::int32_t first[kPackWidth];  ///< The candidates of each column are the bins [first, end).
  std::int32_t end[kPackWidth];
};

struct BestBorders {
  std::int32_t bin[kPackWidth];  ///< Negative if no candidate changes the tree.
  float gain[kPackWidth];        ///< The rise of the score, without noise.
  float unsplit_score;
};

/// Weighted sums of a category's targets, centred and scaled, and of its weights.
struct CategorySum {
  float target;
  float weight;
};

/// Bins z = (target + shift) / (weight + prior_weight) evenly in z / (|z| + softness).
struct StatisticGrid {
  float shift;
  float prior_weight;
  float softness;
  float scale;
  float offset;
  float last_bin;
};

/// `rank_by_counting` takes at most this many keys, and reads up to `kRankPadding` past their end.
inline constexpr std::size_t kMostCountedRanks = 256;
inline constexpr std::size_t kRankPadding = 16;

/// Borders are searched in runs of this many, all compared at once.
inline constexpr std::size_t kBorderRun = 16;

/// A feature's borders, as data/border_search.h lays them out.
struct BorderLookup {
  const double* borders;  ///< Ascending, and then infinity.
  std::size_t count;
  /// The borders rounded to floats, or null if there are 256 or more. First comes the last border
  /// of each run of `kBorderRun`, and then the runs themselves. Both parts are padded with
  /// infinity.
  const float* rounded;
  std::uint16_t missing_bin;
};

/// A value is outside if it is below `low` or above `high`, and is neither of the common ones.
struct Fence {
  double low;
  double high;
  double common_low;
  double common_high;
};

/// A split as the evaluator sees it. A slot is one signed byte for each row of a block, and a row
/// goes right if its byte in the slot that starts at `offset` is above `threshold`.
struct SlotTest {
  std::uint32_t offset;
  std::int8_t threshold;
  std::int8_t copies[3];  ///< The threshold again: a word is quicker to broadcast than a byte.
};

inline constexpr std::size_t kBucketEntries = 8;

struct alignas(64) KeyBucket {
  std::uint64_t entries[kBucketEntries];
};

struct SpilledKey {
  std::uint64_t hash;
  std::uint64_t payload;
};

/// A statistic's slot value is `(word >> shift & mask) ^ unseen`.
struct BinField {
  std::uint8_t shift;
  std::uint8_t mask;
  std::uint8_t unseen;
};

/// CatBoost joins hashes as h = M * (h + M * x). The top bits of that are a key. They are enough to
/// tell keys apart, and leave a bucket's entry room for its payload.
inline constexpr std::uint64_t kHashedKeyFactor = 0x4906ba494954cb65;
inline constexpr int kHashedKeyBits = 52;

struct KeyMember {
  std::uint32_t feature;
  std::uint32_t plan;  ///< Its position among the categorical features that the model uses.
  std::uint64_t id_count;
};

/// A category table, as predict/bin_lookup.h lays it out.
struct KeyLookup {
  const SlotTest* conditions;
  const KeyMember* members;
  std::uint32_t condition_count;
  std::uint32_t member_count;
  std::uint32_t offset;  ///< Where the first statistic's slot starts; the others follow it.
  std::uint32_t statistics;
  const std::uint8_t* values;  ///< Rows of slot values; null if payloads hold the bins.
  const KeyBucket* buckets;    ///< Null if the key itself is the row of `values`.
  std::uint64_t multiplier;
  const BinField* fields;
  std::uint64_t bucket_count;
  std::uint64_t payload_mask;
  const SpilledKey* spilled;  ///< Keys whose bucket was full, sorted by hash. Never empty.
  std::size_t spilled_count;
  std::uint8_t tag_shift;
  bool has_narrow_keys;
  bool has_hashed_keys;
};

struct Forest {
  std::size_t trees;
  std::size_t trees_before;  ///< The number of trees that the sums already hold.
  std::size_t width;         ///< 1, or the outputs padded to a multiple of 4.
  const std::uint8_t* depths;
  const SlotTest* tests;
  const float* leaves;         ///< By tree, then leaf, then output.
  const std::uint8_t* planes;  ///< The shallow trees' leaves again; see shallow_tree_kernels.h.
};

/// A single row goes through this many trees at once. Such a set of trees is called a band.
inline constexpr std::size_t kRowBand = 64;
/// A single row's slots are gathered by byte shuffles if the model has no more than this many.
inline constexpr std::size_t kMaxShuffleSlots = 128;

struct RowSlot {
  BorderLookup lookup;
  std::uint32_t feature;
  std::uint32_t slot;
};

struct RowForest {
  std::size_t trees;
  std::size_t width;
  std::size_t slots;
  std::size_t tests;
  const std::uint8_t* band_depths;
  // The next three arrays have an item for each test, ordered by band, then depth, then tree. They
  // hold the test's slot, the same number as one byte, and the test's threshold.
  const std::uint32_t* sources;
  const std::uint8_t* narrow_sources;
  const std::int8_t* thresholds;
  const std::uint32_t* first_leaves;
  const float* leaves;  ///< As in `Forest`.
};

/// Trees up to this depth have planes: a copy of their leaves, laid out for byte shuffles.
inline constexpr std::size_t kMaxShuffleDepth = 7;
/// Leaves that one shuffle can reach.
inline constexpr std::size_t kShuffleLeaves = 16;
/// The forest kernels add to the sums of whole steps of rows, so the sums must be padded to a
/// multiple of `kShuffledRows` rows with one output, or of `kLoadedRows` with several.
inline constexpr std::size_t kShuffledRows = 128;
inline constexpr std::size_t kLoadedRows = 8;
/// Leaves are added in float32 over runs of this many trees, and the runs in float64.
inline constexpr std::size_t kTreesPerRun = 32;

/// Each kernel is described where it is defined, in the header named above it.
struct Kernels {
  const char* instruction_set;
  bool reads_planes;  ///< Whether these kernels need `Forest::planes`.

  // math_kernels.h
  void (*exponentiate)(float* values, std::size_t count);
  void (*take_logarithms)(float* values, std::size_t count);

  // border_kernels.h
  void (*find_bins)(const double* values, std::size_t count, const BorderLookup& lookup,
                    std::uint16_t* bins);
  std::size_t (*copy_outside)(const double* values, std::size_t count, Fence fence,
                              double* outside);

  // statistic_kernels.h
  void (*bin_statistics)(const CategorySum* sums, std::size_t count, const StatisticGrid& grid,
                         std::uint8_t* bins);
  void (*look_up_bins)(const std::uint32_t* ids, std::size_t count, const std::uint8_t* by_id,
                       std::uint8_t* bins);

  // sampling_kernels.h
  Magnitudes (*sum_magnitudes)(const Derivative* derivatives, std::size_t count);
  void (*add_importance)(const Derivative* derivatives, std::size_t count, float hessian_share,
                         float* importance);
  void (*draw_bayesian_weights)(std::uint64_t seed, std::size_t count, float temperature,
                                float* weights);
  void (*importance_to_probabilities)(float* importance, const float* weights, std::size_t count,
                                      float rate);
  std::size_t (*draw_rows)(std::uint64_t seed, const float* probabilities, std::size_t count,
                           float* weights, std::uint16_t* drawn);
  void (*quantize)(std::uint64_t seed, const Derivative* derivatives, std::size_t count,
                   Derivative scale, PackedSum* packed);

  // ranking_kernels.h
  void (*add_logistic_noise)(std::uint64_t seed, const float* odds, std::size_t count, float* keys);
  void (*rank_by_counting)(float* keys, std::size_t count, std::uint32_t* order);

  // histogram_kernels.h
  void (*pack_columns)(const BinView* columns, std::size_t width, const std::uint32_t* rows,
                       std::size_t count, void* packed);
  void (*add_to_histogram)(BinView packed, std::size_t width, const PackedSum* derivatives,
                           const std::uint16_t* entries, std::size_t count, PackedSum* histogram);
  void (*move_histogram)(PackedSum* source, std::size_t cells, PackedSum* target);
  void (*cumulate)(PackedSum* histogram, std::size_t bins, CumulativeBin* cumulative,
                   CumulativeBin* parent);

  // partition_kernels.h
  std::size_t (*split_entries)(BinView column, BinTest test, std::uint16_t* entries,
                               std::size_t count, std::uint16_t* space);

  // score_kernels.h
  void (*scan_leaf)(const Scan& scan);
  BestBorders (*pick_borders)(const BorderCandidates& search);

  // leaf_kernels.h
  void (*mark_right)(BinView column, std::size_t first, std::size_t count, BinTest test,
                     LeafIndex bit, LeafIndex* leaves);
  void (*sum_by_leaf)(const Derivative* derivatives, const LeafIndex* leaves, std::size_t count,
                      std::size_t leaf_count, DerivativeSum* sums);
  void (*weigh_leaves)(const float* weights, const LeafIndex* leaves, std::size_t count,
                       std::size_t leaf_count, double* sums);
  void (*add_leaf_values)(const double* values, const LeafIndex* leaves, std::size_t count,
                          double* scores);

  // slot_kernels.h
  void (*find_leaves)(const SlotTest* tests, std::size_t depth, const std::int8_t* slots,
                      std::size_t count, LeafIndex* index);

  // forest_kernels.h
  void (*apply_forest)(const Forest& forest, const std::int8_t* slots, std::size_t count,
                       float* run_sums, double* sums);

  // subset_kernels.h
  void (*sum_over_subsets)(double* values, std::size_t count);
  void (*to_dividends)(double* values, std::size_t count, const double* right_probabilities,
                       std::size_t leaf);

  // lookup_kernels.h
  void (*look_up_table)(const KeyLookup& table, const std::uint32_t* ids, std::size_t count,
                        std::int8_t* slots);
  void (*look_up_row)(const KeyLookup* tables, std::size_t count, const std::uint32_t* ids,
                      std::uint64_t* keys, std::int8_t* slots);

  // row_kernels.h
  void (*bin_row)(const RowSlot* numeric, std::size_t count, const double* numbers,
                  std::int8_t* slots);
  void (*apply_to_row)(const RowForest& forest, const std::int8_t* slots, std::int8_t* values,
                       std::uint32_t* leaves, double* sums);
};

/// The best kernels that this processor and TABBYBOOST_SIMD allow.
const Kernels& kernels();

}  // namespace tabbyboost
