package main

import (
	"cmp"
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// The benchmark leaves the order of ties open. Here the order's key settles it.
const q3SQL = `
SELECT l_orderkey, sum(l_extendedprice * (1 - l_discount)) AS revenue, o_orderdate, o_shippriority
FROM customer, orders, lineitem
WHERE c_mktsegment = 'BUILDING' AND c_custkey = o_custkey AND l_orderkey = o_orderkey
	AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
GROUP BY l_orderkey, o_orderdate, o_shippriority
ORDER BY revenue DESC, o_orderdate, l_orderkey
LIMIT 10`

// rowsWhere returns the rows of a column whose values pass a test.
func rowsWhere[T any](scope *device.Scope, column iter.Range[T], test func(T) bool) *device.Vector[int] {
	numbered := iter.Zip(iter.Map(column, test), iter.Counting(0, column.Len()))
	passed := must(algo.Filter(scope, numbered, func(row iter.Pair[bool, int]) bool { return row.First }))
	return must(algo.Collect(scope, iter.Map(passed, func(row iter.Pair[bool, int]) int { return row.Second })))
}

func q3(files database) func(*device.Scope) answer {
	customerKey, segment := files.integers("customer", "c_custkey"), files.strings("customer", "c_mktsegment")
	orderKey, orderCustomer := files.integers("orders", "o_orderkey"), files.integers("orders", "o_custkey")
	ordered, priority := files.dates("orders", "o_orderdate"), files.integers("orders", "o_shippriority")
	lineOrder, shipped := files.integers("lineitem", "l_orderkey"), files.dates("lineitem", "l_shipdate")
	price, discount := files.hundredths("lineitem", "l_extendedprice").Span(), files.hundredths("lineitem", "l_discount").Span()
	today := day("1995-03-15")

	return func(scope *device.Scope) (rows answer) {
		builders := rowsWhere(scope, segment, func(s string) bool { return s == "BUILDING" })
		early := rowsWhere(scope, ordered, func(date int32) bool { return date < today })
		late := rowsWhere(scope, shipped, func(date int32) bool { return date > today })
		ofBuilders, _ := must2(algo.Join(scope, iter.Permute(orderCustomer, early), iter.Permute(customerKey, builders)))
		orders := iter.Permute(early, ofBuilders)
		l, o := must2(algo.Join(scope, iter.Permute(lineOrder, late), iter.Permute(orderKey, orders)))
		revenues := iter.Map(iter.Permute(late, l), func(i int) int64 { return price.At(i) * (100 - discount.At(i)) })
		groups, totals := must2(algo.GroupBy(scope, iter.Permute(orders, o), revenues, ops.Plus))

		type row = iter.Pair[int64, iter.Triple[int32, int64, int64]]
		first := func(a, b row) bool {
			return cmp.Or(cmp.Compare(b.First, a.First), cmp.Compare(a.Second.First, b.Second.First), cmp.Compare(a.Second.Second, b.Second.Second)) < 0
		}
		best := must(algo.CollectTopK(scope, iter.Zip(totals, iter.Permute(iter.Zip3(ordered, orderKey, priority), groups)), 10, first))
		for _, r := range must(best.ToSlice()) {
			order := r.Second
			rows = append(rows, []string{fmt.Sprint(order.Second), decimalText(r.First, 4), dateText(order.First), fmt.Sprint(order.Third)})
		}
		return rows
	}
}
