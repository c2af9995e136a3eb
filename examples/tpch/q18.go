package main

import (
	"cmp"
	"fmt"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
	"github.com/warpvec/warpvec/strvec"
)

// As in Q3, the order's key settles ties.
const q18SQL = `
SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
FROM customer, orders, lineitem
WHERE o_orderkey IN (SELECT l_orderkey FROM lineitem GROUP BY l_orderkey HAVING sum(l_quantity) > 300)
	AND c_custkey = o_custkey AND o_orderkey = l_orderkey
GROUP BY c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice
ORDER BY o_totalprice DESC, o_orderdate, o_orderkey
LIMIT 100`

type largeOrder struct {
	customerRow                    int
	customer, key, price, quantity int64
	date                           int32
}

func dearer(a, b largeOrder) bool {
	return cmp.Or(cmp.Compare(b.price, a.price), cmp.Compare(a.date, b.date), cmp.Compare(a.key, b.key)) < 0
}

func q18(files database) func(*device.Scope) answer {
	customerKey, name := files.integers("customer", "c_custkey"), files.strings("customer", "c_name")
	orderKey, orderCustomer := files.integers("orders", "o_orderkey"), files.integers("orders", "o_custkey")
	ordered, totalPrice := files.dates("orders", "o_orderdate").Span(), files.hundredths("orders", "o_totalprice").Span()
	lineOrder, quantity := files.integers("lineitem", "l_orderkey"), files.hundredths("lineitem", "l_quantity")

	return func(scope *device.Scope) (rows answer) {
		keys, totals := must2(algo.GroupBy(scope, lineOrder, quantity, ops.Plus))
		large := rowsWhere(scope, totals, func(hundredths int64) bool { return hundredths > 300_00 })
		orders, ofOrder := must2(algo.Join(scope, orderKey, iter.Permute(keys, large)))
		customers, ofCustomer := must2(algo.Join(scope, customerKey, iter.Permute(orderCustomer, orders)))

		customerOf, keyOf := orderCustomer.Span(), orderKey.Span()
		joined := iter.Zip3(customers, iter.Permute(orders, ofCustomer), iter.Permute(totals, iter.Permute(large, iter.Permute(ofOrder, ofCustomer))))
		described := iter.Map(joined, func(row iter.Triple[int, int, int64]) largeOrder {
			order := row.Second
			return largeOrder{row.First, customerOf.At(order), keyOf.At(order), totalPrice.At(order), row.Third, ordered.At(order)}
		})
		best := must(algo.CollectTopK(scope, described, 100, dearer))

		names := must(must(strvec.Collect(scope, iter.Permute(name, iter.Map(best, func(o largeOrder) int { return o.customerRow })))).ToStrings())
		for i, o := range must(best.ToSlice()) {
			rows = append(rows, []string{
				names[i], fmt.Sprint(o.customer), fmt.Sprint(o.key), dateText(o.date), decimalText(o.price, 2), decimalText(o.quantity, 2),
			})
		}
		return rows
	}
}
