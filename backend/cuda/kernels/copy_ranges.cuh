// Jobs for Expand that copy pieces of one range to another.
#pragma once

#include "expand.cuh"

namespace warpvec {

struct CopiedPiece {
  Address to, from, length;
  Units units;
};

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

  // Negative numbers are too large, being unsigned here.
  DEVICE CopiedPiece at(go::Fault& fault, Index i) const {
    CopiedPiece p = columns.template apply<CopiedPiece>(Join{}, fault, i);
    bool within = (p.to <= dst_length) & (p.from <= src_length) &
                  (p.length <= min(dst_length - p.to, src_length - p.from));
    if (!within) fault.site = kBadPieceSite;
    return p;
  }
};

// For any ranges. A unit is an element.
template <class Dst, class Src, class Table, int rounds>
struct CopyElements {
  static constexpr int kShortUnits = 0;
  using Piece = CopiedPiece;
  struct Placed {
    Index to, from;  // Of the stretch's unit 0, were it in this piece.
  };
  Dst dst;
  Src src;
  Table table;

  DEVICE Piece piece(go::Fault& fault, Index i) const { return table.at(fault, i); }
  DEVICE Placed place(Piece p, Index first) const { return {Index(p.to - first), Index(p.from - first)}; }

  template <class Stretch>
  DEVICE void work(go::Fault& fault, const Stretch& s) const {
    for (int first = threadIdx.x, piece = 0; first < s.count && !fault.site; first += rounds * s.kThreads) {
      typename Src::Value values[rounds];
      int owners[rounds];
#pragma unroll
      for (int i = 0, unit = first; i < rounds; ++i, unit += s.kThreads)
        if (unit < s.count && !fault.site) {
          owners[i] = piece = s.find(unit, piece);
          values[i] = src.load(fault, s.placed[piece].from + unit);
        }
#pragma unroll
      for (int i = 0, unit = first; i < rounds; ++i, unit += s.kThreads)
        if (unit < s.count && !fault.site) dst.store(fault, s.placed[owners[i]].to + unit, values[i]);
    }
  }
};

// For plain memory. A unit is the part of a piece that goes to one chunk of the destination, so that accesses are
// whole chunks however the two ends are aligned.
template <int element_bytes, class Table, int rounds, int short_units>
struct CopyChunks {
  using Piece = CopiedPiece;
  static constexpr int kGrain = alignment_for(element_bytes), kFar = 1 << 30, kShortUnits = short_units;
  struct alignas(8) Placed {
    Address to, from;  // Of the stretch's byte 0, were it in this piece.
    int begin, end;    // The piece's bytes.
  };
  Address dst, src;
  Table table;

  DEVICE Piece piece(go::Fault& fault, Index i) const {
    Piece p = table.at(fault, i);
    Address to = dst + p.to * element_bytes, bytes = p.length * element_bytes;
    return {to, src + p.from * element_bytes, bytes, bytes ? (to % kChunk + bytes + kChunk - 1) / kChunk : 0};
  }

  DEVICE Placed place(Piece p, Index first) const {
    Index begin = first * kChunk + Index(p.to % kChunk);
    return {p.to - begin, p.from - begin, int(max(begin, Index(0))), int(min(begin + Index(p.length), Index(kFar)))};
  }

  // One unit on its way.
  class Transit {
   public:
    DEVICE void fetch(const Placed& piece, int byte) {
      to_ = piece.to + byte, begin_ = piece.begin - byte, end_ = piece.end - byte;
      shift_ = kGrain == kChunk ? 0 : int(piece.from % kChunk);
      const uint4* from = (const uint4*)(piece.from + byte - shift_);
      uint4 low{}, high{};
      if (begin_ + shift_ < kChunk) low = from[0];
      if (min(end_, kChunk) + shift_ > kChunk) high = from[1];
      memcpy(words_, &low, kChunk);
      memcpy(words_ + 4, &high, kChunk);
    }

    DEVICE void store() {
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
        else if constexpr (kGrain < 8) *(Unit<kGrain>*)(to_ + at) = words_[at / 4] >> at % 4 * 8;
      }
    }

   private:
    Address to_;
    int begin_, end_, shift_;
    unsigned words_[8];
  };

  template <class Stretch>
  DEVICE void work(go::Fault&, const Stretch& s) const {
    for (int first = threadIdx.x, piece = 0; first < s.count; first += rounds * s.kThreads) {
      Transit transits[rounds];
#pragma unroll
      for (int i = 0, unit = first; i < rounds; ++i, unit += s.kThreads)
        if (unit < s.count) transits[i].fetch(s.placed[piece = s.find(unit, piece)], unit * kChunk);
#pragma unroll
      for (int i = 0, unit = first; i < rounds; ++i, unit += s.kThreads)
        if (unit < s.count) transits[i].store();
    }
  }

  template <int items>
  DEVICE void work_alone(const Piece (&own)[items]) const {
    Placed placed[items];
    int units[items], most = 0;
#pragma unroll
    for (int i = 0; i < items; ++i) placed[i] = place(own[i], 0), most = max(most, units[i] = int(own[i].units));
#pragma unroll 1
    for (int unit = 0; unit < most; ++unit) {
      Transit transits[items];
#pragma unroll
      for (int i = 0; i < items; ++i)
        if (unit < units[i]) transits[i].fetch(placed[i], unit * kChunk);
#pragma unroll
      for (int i = 0; i < items; ++i)
        if (unit < units[i]) transits[i].store();
    }
  }
};

}  // namespace warpvec
