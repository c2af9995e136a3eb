package proptest

import (
	"cmp"
	"slices"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/ops"
)

func filtered[T any](values []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(values), func(x T) bool { return !keep(x) })
}

// parts divides values as Partition3 does.
func parts[T any](values []T, first, second func(T) bool) (a, b, rest []T) {
	return filtered(values, first), filtered(values, func(x T) bool { return !first(x) && second(x) }),
		filtered(values, func(x T) bool { return !first(x) && !second(x) })
}

// perRun returns f of each run's bounds.
func perRun[T any](runs [][2]int, f func(lo, hi int) T) (results []T) {
	for _, run := range runs {
		results = append(results, f(run[0], run[1]))
	}
	return results
}

func firsts[T any](runs [][2]int, values []T) []T {
	return perRun(runs, func(lo, _ int) T { return values[lo] })
}

func selectionChecks[T comparable]() map[string]passCheck[T] {
	return map[string]passCheck[T]{
		"Select": func(p pass[T]) error {
			dst, src := p.both()
			dst = p.perhapsShort(dst)
			want := filtered(src.all(), p.keep)
			n, err := algo.Select(p.dev, dst.Range, src.Range, p.keep)
			return p.compare(checkLength(n, len(want), dst.Len(), err), func() { dst.setFirst(want) })
		},
		"SelectFlagged": func(p pass[T]) error {
			dst, src := p.both()
			dst = p.perhapsShort(dst)
			flags, keep := vector[bool](p.testbed, nil)
			var want []T
			for i, x := range src.all() {
				if keep[i] {
					want = append(want, x)
				}
			}
			n, err := algo.SelectFlagged(p.dev, dst.Range, src.Range, flags)
			return p.compare(checkLength(n, len(want), dst.Len(), err), func() { dst.setFirst(want) })
		},
		"Unique": func(p pass[T]) error {
			dst, src := p.both()
			dst = p.perhapsShort(dst)
			want := firsts(runs(src.all(), p.equal), src.all())
			n, err := algo.Unique(p.dev, dst.Range, src.Range, p.equal)
			return p.compare(checkLength(n, len(want), dst.Len(), err), func() { dst.setFirst(want) })
		},
		"UniqueByKey": func(p pass[T]) error {
			dstKeys, keys := p.both()
			dstValues, values := p.perhapsShort(p.destination()), p.source()
			bounds := runs(keys.all(), p.equal)
			wantKeys, wantValues := firsts(bounds, keys.all()), firsts(bounds, values.all())
			n, err := algo.UniqueByKey(p.dev, dstKeys.Range, dstValues.Range, keys.Range, values.Range, p.equal)
			return p.compare(checkLength(n, len(bounds), dstValues.Len(), err), func() {
				dstKeys.setFirst(wantKeys)
				dstValues.setFirst(wantValues)
			})
		},
		"ReduceByKey": func(p pass[T]) error {
			dstKeys, keys := p.destination(), p.source()
			dstValues, values := p.both()
			dstValues = p.perhapsShort(dstValues)
			bounds := runs(keys.all(), p.equal)
			all := values.all()
			want := perRun(bounds, func(lo, hi int) T { return folded(all[lo], all[lo+1:hi], p.op) })
			n, err := algo.ReduceByKey(p.dev, dstKeys.Range, dstValues.Range, keys.Range, values.Range, p.equal, p.op)
			return p.compare(checkLength(n, len(bounds), dstValues.Len(), err), func() {
				dstKeys.setFirst(firsts(bounds, keys.all()))
				dstValues.setFirst(want)
			})
		},
		"RunLengthEncode": func(p pass[T]) error {
			dst, src := p.both()
			dst = p.perhapsShort(dst)
			bounds := runs(src.all(), ops.Equal[T])
			counts := plain(vector[uint32](p.testbed, nil))
			want := firsts(bounds, src.all())
			n, err := algo.RunLengthEncode(p.dev, dst.Range, counts.Range, src.Range)
			return p.compare(checkLength(n, len(bounds), dst.Len(), err), func() {
				dst.setFirst(want)
				counts.setFirst(perRun(bounds, func(lo, hi int) uint32 { return uint32(hi - lo) }))
			})
		},
		"Partition": func(p pass[T]) error {
			dst, src := p.both()
			a, _, rest := parts(src.all(), p.keep, p.keep)
			n, err := algo.Partition(p.dev, dst.Range, src.Range, p.keep)
			return p.compare(checkResult(n, len(a), err), func() { dst.setFirst(slices.Concat(a, rest)) })
		},
		"Partition3": func(p pass[T]) error {
			dst, src := p.destination(), p.source()
			a, b, rest := parts(src.all(), p.keep, p.also)
			m, n, err := algo.Partition3(p.dev, dst.Range, src.Range, p.keep, p.also)
			return p.compare(checkResult([2]int{m, n}, [2]int{len(a), len(b)}, err),
				func() { dst.setFirst(slices.Concat(a, b, rest)) })
		},
		"Split": func(p pass[T]) error {
			selected, src := p.both()
			rejected := p.perhapsShort(p.destination())
			a, _, rest := parts(src.all(), p.keep, p.keep)
			n, err := algo.Split(p.dev, selected.Range, rejected.Range, src.Range, p.keep)
			return p.compare(checkLength(p.Length-n, len(rest), rejected.Len(), err), func() {
				selected.setFirst(a)
				rejected.setFirst(rest)
			})
		},
		"Split3": func(p pass[T]) error {
			first, second, last, src := p.destination(), p.perhapsShort(p.destination()), p.destination(), p.source()
			a, b, rest := parts(src.all(), p.keep, p.also)
			m, n, err := algo.Split3(p.dev, first.Range, second.Range, last.Range, src.Range, p.keep, p.also)
			return p.compare(cmp.Or(checkLength(n, len(b), second.Len(), err), checkResult(m, len(a), nil)), func() {
				first.setFirst(a)
				second.setFirst(b)
				last.setFirst(rest)
			})
		},
	}
}
