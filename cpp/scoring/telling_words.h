// The single words that say most about the labels.
#pragma once

#include <cstddef>
#include <vector>

#include "scoring/score_targets.h"
#include "scoring/term_rows.h"

namespace tabbyboost {

/// A few of the first `words` terms, whose rows differ from the others by more than chance.
std::vector<Term> find_telling_words(const TermRows& rows, std::size_t words,
                                     const ScoreTargets& targets);

}  // namespace tabbyboost
