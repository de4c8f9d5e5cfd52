#include "boosting/blend.h"

#include <algorithm>
#include <utility>

#include "boosting/feature_options.h"

namespace tabbyboost {

bool run_best_apart(std::size_t boosters, const ThreadPool& pool, const BinnedTable& table,
                    const Objective& objective) {
  // A booster can keep a thread busy with this many rows.
  constexpr std::size_t kRowsPerThread = 4000;
  return boosters > 1 && pool.size() > 1 &&
         boosters >= std::min(pool.size(), table.training_rows / kRowsPerThread) &&
         !objective.needs_calling_thread && table.workers.size() == 1;
}

struct Blend::Member {
  Member(ThreadPool* shared_pool, const BoostingTask& task, const Options& options, Plan own)
      : plan(std::move(own)),
        booster(shared_pool == nullptr ? own_pool : *shared_pool, task,
                with_formulas(options, task.table.features, plan.derived_features), plan) {}

  ThreadPool own_pool;
  Plan plan;
  Booster booster;
};

// Members take unequal times, so it takes two for each thread to keep the threads busy.
Blend::Blend(ThreadPool& pool, const TrainingSet& data, const Objective& objective,
             const Options& options, std::span<const Plan> plans)
    : pool_(pool),
      task_(data.table, data.labels(), objective),
      runs_apart_(run_best_apart(plans.size() / 2, pool, data.table, objective)),
      ensemble_(objective) {
  for (Plan plan : plans) {
    if (options.used_ram_limit) plan.used_ram_limit /= plans.size();
    rounds_ = std::max(rounds_, plan.iterations);
    members_.push_back(
        std::make_unique<Member>(runs_apart_ ? nullptr : &pool, task_, options, std::move(plan)));
  }
}

Blend::~Blend() = default;

void Blend::boost(std::size_t index) {
  Booster& booster = members_[index]->booster;
  const double rate = members_[index]->plan.learning_rate;
  if (records_.empty()) return booster.add_tree(rate);
  Record& record = records_[index];
  if (booster.size() < record.trees.size()) {
    booster.repeat_tree(record.trees[booster.size()], rate);
    if (booster.size() == record.trees.size()) booster.grower().recall(record.grower);
    return;
  }
  booster.add_tree(rate);
  record.trees.push_back(booster.splits());
  record.grower = booster.grower().memory();
}

void Blend::boost_round() {
  ++round_;
  for (std::size_t index = members_.size(); index-- > 0;) {
    const Member& member = *members_[index];
    if (has_one_member() || member.booster.size() * rounds_ < round_ * member.plan.iterations)
      waiting_.push_back(index);
  }
  ThreadPool in_turn;
  (runs_apart_ ? pool_ : in_turn).for_each(waiting_.size(), [&](std::size_t place, std::size_t) {
    boost(waiting_[place]);
  });
}

void Blend::add_tree() {
  if (waiting_.empty()) boost_round();
  last_member_ = waiting_.back();
  waiting_.pop_back();
  const Member& member = *members_[last_member_];
  const std::span values = member.booster.leaf_values();
  leaf_values_.assign(values.begin(), values.end());
  for (double& value : leaf_values_) value *= member.plan.weight;
  rate_sums_.push_back(rate_sum(size()) + member.plan.weight * member.plan.learning_rate);
  ensemble_.add_tree(member.booster.splits(), leaf_values_, member.booster.leaf_weights());
}

void Blend::add_tree(double learning_rate) {
  members_.front()->plan.learning_rate = learning_rate;
  add_tree();
}

std::span<const LeafIndex> Blend::leaves() const {
  return members_[last_member_]->booster.leaves();
}

Booster& Blend::first_booster() const { return members_.front()->booster; }

Model Blend::finish(std::size_t trees) && {
  members_.clear();  // Their memory is free before the category tables are made.
  return std::move(ensemble_).finish(pool_, task_.table, task_.combiner, task_.recipes,
                                     identity_permutation(task_.table.training_rows), trees);
}

}  // namespace tabbyboost
