// Histograms for a pack of up to `kPackWidth` columns. A histogram is laid out by bin, then by
// column, so one bin of the whole pack is one cache line, and running sums over the bins are plain
// vector additions.
#pragma once

#include "simd/kernels.h"
#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

/// Calls `work(Bin{}, Constant<width>{})`, so that loops over a pack's columns are unrolled.
template <std::size_t kWidth = kPackWidth, class Work>
inline void with_pack_shape(bool wide, std::size_t width, const Work& work) {
  if constexpr (kWidth > 1) {
    if (width < kWidth) return with_pack_shape<kWidth - 1>(wide, width, work);
  }
  if (wide) {
    work(std::uint16_t{}, Constant<kWidth>{});
  } else {
    work(std::uint8_t{}, Constant<kWidth>{});
  }
}

/// Copies the bins of `rows` from `width` columns into rows of `kPackWidth` bins.
inline void pack_columns(const BinView* columns, std::size_t width, const std::uint32_t* rows,
                         std::size_t count, void* packed) {
  with_pack_shape(columns[0].wide, width, [=]<class Bin, class Shape>(Bin, Shape) {
    const Bin* sources[Shape::kWidth];
    for (std::size_t lane = 0; lane < Shape::kWidth; ++lane) {
      sources[lane] = static_cast<const Bin*>(columns[lane].data);
    }
    Bin* __restrict target = static_cast<Bin*>(packed);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t row = rows[i];
      for (std::size_t lane = 0; lane < Shape::kWidth; ++lane) {
        target[i * kPackWidth + lane] = sources[lane][row];
      }
    }
  });
}

/// Adds the derivatives of the listed entries to the bins that `packed` gives them.
inline void add_to_histogram(BinView packed, std::size_t width, const PackedSum* derivatives,
                             const std::uint16_t* entries, std::size_t count,
                             PackedSum* histogram) {
  with_pack_shape(packed.wide, width, [=]<class Bin, class Shape>(Bin, Shape) {
    const auto* rows = static_cast<const Bin*>(packed.data);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t entry = entries[i];
      const PackedSum derivative = derivatives[entry];
      const Bin* bins = rows + entry * kPackWidth;
      for (std::size_t lane = 0; lane < Shape::kWidth; ++lane) {
        histogram[std::size_t{bins[lane]} * kPackWidth + lane] += derivative;
      }
    }
  });
}

/// Adds `source` to `target` and clears it.
inline void move_histogram(PackedSum* __restrict source, std::size_t cells,
                           PackedSum* __restrict target) {
  for (std::size_t cell = 0; cell < cells; ++cell) {
    target[cell] += source[cell];
    source[cell] = 0;
  }
}

/// Turns a histogram into running sums and clears it. If `parent` is given, the sums are subtracted
/// from it, so that it then holds the sibling's running sums.
inline void cumulate(PackedSum* histogram, std::size_t bins, CumulativeBin* cumulative,
                     CumulativeBin* parent) {
  for (std::size_t lane = 0; lane < kPackWidth; lane += kColumnLanes) {
    ColumnInts gradient = {};
    ColumnInts hessian = {};
    for (std::size_t bin = 0; bin < bins; ++bin) {
      PackedSum* first = histogram + bin * kPackWidth + lane;
      PackedSum* second = first + kColumnLanes / 2;
      hessian += shuffle<alternate_lane<0>>(load<ColumnInts>(first), load<ColumnInts>(second));
      gradient += shuffle<alternate_lane<1>>(load<ColumnInts>(first), load<ColumnInts>(second));
      store(first, ColumnInts{});
      store(second, ColumnInts{});
      store(cumulative[bin].gradient + lane, gradient);
      store(cumulative[bin].hessian + lane, hessian);
      if (parent != nullptr) {
        store(parent[bin].gradient + lane,
              load<ColumnInts>(parent[bin].gradient + lane) - gradient);
        store(parent[bin].hessian + lane, load<ColumnInts>(parent[bin].hessian + lane) - hessian);
      }
    }
  }
}

}  // namespace tabbyboost::TABBYBOOST_ISA
