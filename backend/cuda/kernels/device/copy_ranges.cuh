// CopyRanges and CopyBatched: jobs for Expand that copy pieces of one range to another.
#pragma once

#include "device/expand.cuh"

namespace warpvec {

struct CopiedPiece {
  Address to, from, length;
  Units units;
};

// The pieces to copy, as three columns: where each goes, where it comes from, and its length.
template <class Tos, class Froms, class Lengths>
struct PieceTable {
  Columns<Tos, Froms, Lengths> columns;
  Address dst_length, src_length;

  struct Join {
    template <class I>
    DEVICE CopiedPiece operator()(go::Fault&, I to, I from, I length) const {
      return {Address(to), Address(from), Address(length), Units(length)};
    }
  };

  // The numbers are unsigned here, so the bounds checks reject negative ones too.
  DEVICE CopiedPiece at(go::Fault& fault, Index i) const {
    CopiedPiece p = columns.template apply<CopiedPiece>(Join{}, fault, i);
    bool within = (p.to <= dst_length) & (p.from <= src_length) &
                  (p.length <= min(dst_length - p.to, src_length - p.from));
    if (!within) fault.site = kBadPieceSite;
    return p;
  }
};

// The job for any kind of range. A unit is an element.
template <class Dst, class Src, class Table, int rounds>
struct CopyElements {
  static constexpr int kShortUnits = 0;
  using Piece = CopiedPiece;
  struct Placed {
    Index to, from;  // The indices that the portion's unit 0 would have if it lay in this piece.
  };
  Dst dst;
  Src src;
  Table table;

  DEVICE Piece piece(go::Fault& fault, Index i) const { return table.at(fault, i); }
  DEVICE Placed place(Piece p, Index first) const { return {Index(p.to - first), Index(p.from - first)}; }

  template <class AnyPortion>
  DEVICE void work(go::Fault& fault, const AnyPortion& portion) const {
    for (int first = threadIdx.x, piece = 0; first < portion.count && !fault.site; first += rounds * portion.kThreads) {
      typename Src::Value values[rounds];
      int owners[rounds];
#pragma unroll
      for (int i = 0, unit = first; i < rounds; ++i, unit += portion.kThreads)
        if (unit < portion.count && !fault.site) {
          piece = portion.find(unit, piece);
          owners[i] = piece;
          values[i] = src.load(fault, portion.placed[piece].from + unit);
        }
#pragma unroll
      for (int i = 0, unit = first; i < rounds; ++i, unit += portion.kThreads)
        if (unit < portion.count && !fault.site) dst.store(fault, portion.placed[owners[i]].to + unit, values[i]);
    }
  }
};

// The job for contiguous memory. A unit is the part of a piece that goes to one chunk of the destination, so that
// accesses are whole chunks however the two ends are aligned.
template <int element_bytes, class Table, int rounds, int short_units>
struct CopyChunks {
  using Piece = CopiedPiece;
  static constexpr int kGrain = alignment_for(element_bytes);
  static constexpr int kFar = 1 << 30;  // Beyond the end of any portion.
  static constexpr int kShortUnits = short_units;
  struct alignas(8) Placed {
    Address to, from;  // The addresses that the portion's byte 0 would have if it lay in this piece.
    int begin, end;    // Which of the portion's bytes belong to the piece.
  };
  Address dst, src;
  Table table;

  DEVICE Piece piece(go::Fault& fault, Index i) const {
    Piece p = table.at(fault, i);
    Address to = dst + p.to * element_bytes;
    Address bytes = p.length * element_bytes;
    return {to, src + p.from * element_bytes, bytes, bytes ? (to % kChunk + bytes + kChunk - 1) / kChunk : 0};
  }

  DEVICE Placed place(Piece p, Index first) const {
    Index begin = first * kChunk + Index(p.to % kChunk);
    return {p.to - begin, p.from - begin, int(max(begin, Index(0))), int(min(begin + Index(p.length), Index(kFar)))};
  }

  // The copy of one unit. fetch loads the one or two source chunks that it overlaps, and store shifts them into place.
  class ChunkCopy {
   public:
    DEVICE void fetch(const Placed& piece, int byte) {
      to_ = piece.to + byte;
      begin_ = piece.begin - byte;
      end_ = piece.end - byte;
      shift_ = kGrain == kChunk ? 0 : int(piece.from % kChunk);
      const uint4* from = (const uint4*)(piece.from + byte - shift_);
      uint4 low{}, high{};
      if (begin_ + shift_ < kChunk) low = from[0];
      if (min(end_, kChunk) + shift_ > kChunk) high = from[1];
      memcpy(words_, &low, kChunk);
      memcpy(words_ + 4, &high, kChunk);
    }

    DEVICE void store() {
      // Shift by whole words and then by bytes. Constant indices keep the words in registers.
#pragma unroll
      for (int by = 2; by > 0 && 4 * by >= kGrain; by /= 2)
#pragma unroll
        for (int i = 0; i < 4 + by; ++i) words_[i] = shift_ & 4 * by ? words_[i + by] : words_[i];
      if constexpr (kGrain < 4)
#pragma unroll
        for (int i = 0; i < 4; ++i) words_[i] = __funnelshift_r(words_[i], words_[i + 1], 8 * shift_);

      if (begin_ <= 0 && end_ >= kChunk) {
        *(uint4*)to_ = uint4{words_[0], words_[1], words_[2], words_[3]};
        return;
      }
#pragma unroll
      for (int at = 0; at < kChunk; at += kGrain) {
        if (at < begin_ || at >= end_) continue;
        if constexpr (kGrain == 8) *(uint2*)(to_ + at) = uint2{words_[at / 4], words_[at / 4 + 1]};
        else if constexpr (kGrain < 8) *(Raw<kGrain>*)(to_ + at) = words_[at / 4] >> at % 4 * 8;
      }
    }

   private:
    Address to_;
    int begin_, end_, shift_;
    unsigned words_[8];
  };

  template <class AnyPortion>
  DEVICE void work(go::Fault&, const AnyPortion& portion) const {
    for (int first = threadIdx.x, piece = 0; first < portion.count; first += rounds * portion.kThreads) {
      ChunkCopy copies[rounds];
#pragma unroll
      for (int i = 0, unit = first; i < rounds; ++i, unit += portion.kThreads)
        if (unit < portion.count) {
          piece = portion.find(unit, piece);
          copies[i].fetch(portion.placed[piece], unit * kChunk);
        }
#pragma unroll
      for (int i = 0, unit = first; i < rounds; ++i, unit += portion.kThreads)
        if (unit < portion.count) copies[i].store();
    }
  }

  template <int items>
  DEVICE void work_alone(const Piece (&own)[items]) const {
    Placed placed[items];
    int units[items];
    int most = 0;
#pragma unroll
    for (int i = 0; i < items; ++i) {
      placed[i] = place(own[i], 0);
      units[i] = int(own[i].units);
      most = max(most, units[i]);
    }
#pragma unroll 1
    for (int unit = 0; unit < most; ++unit) {
      ChunkCopy copies[items];
#pragma unroll
      for (int i = 0; i < items; ++i)
        if (unit < units[i]) copies[i].fetch(placed[i], unit * kChunk);
#pragma unroll
      for (int i = 0; i < items; ++i)
        if (unit < units[i]) copies[i].store();
    }
  }
};

}  // namespace warpvec
