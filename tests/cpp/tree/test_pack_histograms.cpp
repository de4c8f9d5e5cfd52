// The partition of a sample into nodes, and the nodes' histograms, against plain sums.
#include <array>
#include <vector>

#include "check.h"
#include "random_sample.h"
#include "tree/pack_histograms.h"
#include "tree/partition.h"

using namespace tabbyboost;

namespace {

constexpr std::size_t kRows = 500;
constexpr std::size_t kDepth = 5;

/// Checks that each node holds exactly the entries of one leaf, and returns the node of each entry.
std::vector<std::size_t> checked_nodes(const Sample& sample, const Partition& partition,
                                       const std::vector<std::size_t>& leaves) {
  constexpr std::size_t kNone = ~std::size_t{0};
  std::vector<std::size_t> nodes(sample.size, kNone);
  std::vector<std::size_t> node_of_leaf(std::size_t{1} << kDepth, kNone);
  std::vector<std::size_t> sizes(partition.node_count());
  for (std::size_t node = 0; node < partition.node_count(); ++node) {
    for (std::size_t shard = 0; shard < sample.shards.size(); ++shard) {
      for (const std::size_t place : partition.entries(shard, node)) {
        const std::size_t entry = sample.shards[shard].begin + place;
        if (sizes[node]++ == 0) {
          CHECK(node_of_leaf[leaves[entry]] == kNone);
          node_of_leaf[leaves[entry]] = node;
        }
        CHECK(nodes[entry] == kNone && node_of_leaf[leaves[entry]] == node);
        nodes[entry] = node;
      }
    }
    CHECK(sizes[node] > 0);
  }
  for (const std::size_t node : nodes) CHECK(node != kNone);
  // The smaller child is the new node, so it is the one that is summed from its rows.
  for (std::size_t parent = 0; parent < partition.parent_count(); ++parent) {
    const std::size_t child = partition.child_of(parent);
    CHECK(child == Partition::kNoChild || sizes[child] <= sizes[parent]);
  }
  return nodes;
}

void check_node(const CumulativeBin* sums, const Sample& sample, std::size_t channel,
                const std::vector<RandomColumn>& columns, const std::vector<std::size_t>& nodes,
                std::size_t node) {
  const Range entries = entries_of(sample, channel);
  for (std::size_t lane = 0; lane < columns.size(); ++lane) {
    const std::size_t bins = columns[0].bin_count;
    std::vector<int> gradients(bins);
    std::vector<int> hessians(bins);
    for (std::size_t entry = entries.begin; entry < entries.end; ++entry) {
      if (nodes[entry] != node) continue;
      const std::size_t bin = columns[lane].bin(sample.rows[entry]);
      gradients[bin] += gradient_of(sample.channels[channel].derivatives[entry]);
      hessians[bin] += hessian_of(sample.channels[channel].derivatives[entry]);
    }
    int gradient = 0;
    int hessian = 0;
    for (std::size_t bin = 0; bin < bins; ++bin) {
      CHECK(sums[bin].gradient[lane] == (gradient += gradients[bin]));
      CHECK(sums[bin].hessian[lane] == (hessian += hessians[bin]));
    }
  }
}

struct Case {
  std::size_t width;
  std::size_t bins;
  std::size_t entries;
  bool has_tails;
  unsigned kept;  ///< Bit d keeps the histograms of depth d, so the next ones are subtracted.
  std::size_t parts;
};

/// Workers that exchange their histograms first move them to an array of totals.
void check_tree(ThreadPool& pool, Partition& partition, PackHistograms& histograms,
                const Case& test, bool moves_to_totals) {
  Random random(test.width + test.bins);
  const Sample sample = random_sample(random, kRows, test.entries, 2, test.has_tails);
  std::vector<RandomColumn> columns;
  std::vector<BinView> views(test.width);
  for (std::size_t lane = 0; lane < test.width; ++lane)
    columns.emplace_back(random, kRows, test.bins - lane % 2);
  for (std::size_t lane = 0; lane < test.width; ++lane) views[lane] = columns[lane].view();

  partition.start(sample);
  histograms.start(sample, partition, views, test.bins);
  PackHistograms::Workspace space;
  std::vector<std::size_t> leaves(sample.size);
  for (std::size_t depth = 0; depth < kDepth; ++depth) {
    const std::vector<std::size_t> nodes = checked_nodes(sample, partition, leaves);
    histograms.start_depth({.keep = (test.kept >> depth & 1) != 0, .parts = test.parts});
    pool.for_each(test.parts, [&](std::size_t part, std::size_t) { histograms.build_part(part); });
    std::vector<PackedSum> totals(histograms.built_cells());
    if (moves_to_totals) histograms.move_built_to(totals.data(), space);
    for (std::size_t channel = 0; channel < sample.channels.size(); channel += 2) {
      for (std::size_t parent = 0; parent < partition.parent_count(); ++parent) {
        // Two slots are in use at once, as they are for a body and its tail.
        const std::array families = {histograms.family(parent, channel, 0, space),
                                     histograms.family(parent, channel + 1, 1, space)};
        const std::size_t child = partition.child_of(parent);
        for (std::size_t slot = 0; slot < 2; ++slot) {
          const auto [larger, smaller] = families[slot];
          check_node(larger, sample, channel + slot, columns, nodes, parent);
          CHECK((smaller == nullptr) == (child == Partition::kNoChild));
          if (smaller != nullptr)
            check_node(smaller, sample, channel + slot, columns, nodes, child);
        }
      }
    }
    histograms.finish_depth();

    // The third split is on the first one's column, so it leaves some nodes whole.
    const std::size_t lane = (depth == 2 ? 0 : depth * 3) % test.width;
    const BinTest split{static_cast<std::uint16_t>(depth % 2),
                        static_cast<std::uint16_t>(test.bins * (depth + 2) / 8), false};
    partition.split(histograms.packed(), lane, split);
    for (std::size_t entry = 0; entry < sample.size; ++entry)
      leaves[entry] = 2 * leaves[entry] + columns[lane].goes_right(sample.rows[entry], split);
  }
}

void every_plan_gives_the_plain_sums(ThreadPool& pool) {
  const Case cases[] = {
      {.width = 8, .bins = 20, .entries = 400, .has_tails = false, .kept = 0b1111, .parts = 0},
      {.width = 3, .bins = 256, .entries = 301, .has_tails = true, .kept = 0b1111, .parts = 3},
      {.width = 5, .bins = 9, .entries = 400, .has_tails = true, .kept = 0b0000, .parts = 0},
      {.width = 2, .bins = 300, .entries = 400, .has_tails = false, .kept = 0b0101, .parts = 2},
      {.width = 1, .bins = 16, .entries = 3, .has_tails = false, .kept = 0b0110, .parts = 5},
  };
  // One partition and one set of histograms serve all the trees, as they do in a fit.
  Partition partition(pool);
  PackHistograms histograms;
  for (const Case& test : cases) {
    check_tree(pool, partition, histograms, test, false);
    check_tree(pool, partition, histograms, test, true);
  }
}

}  // namespace

int main() {
  for (const std::size_t threads : {1, 3})
    ThreadPool::run(threads, every_plan_gives_the_plain_sums);
}
