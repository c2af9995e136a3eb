package main

import (
	"fmt"
	"slices"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

const q1SQL = `
SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice), sum(l_extendedprice * (1 - l_discount)),
	sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)), avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
FROM lineitem
WHERE l_shipdate <= DATE '1998-09-02'
GROUP BY l_returnflag, l_linestatus
ORDER BY l_returnflag, l_linestatus`

type pricing struct {
	quantity, price, discounted, discount, count int64
	charged                                      ops.Int128
}

func (a pricing) plus(b pricing) pricing {
	return pricing{
		a.quantity + b.quantity, a.price + b.price, a.discounted + b.discounted, a.discount + b.discount, a.count + b.count,
		a.charged.Add(b.charged),
	}
}

func q1(files database) func(*device.Scope) answer {
	quantity, price := files.hundredths("lineitem", "l_quantity").Span(), files.hundredths("lineitem", "l_extendedprice").Span()
	discount, tax := files.hundredths("lineitem", "l_discount").Span(), files.hundredths("lineitem", "l_tax").Span()
	flags, statuses := files.letters("lineitem", "l_returnflag"), files.letters("lineitem", "l_linestatus")
	shipped, last := files.dates("lineitem", "l_shipdate"), day("1998-09-02")

	return func(scope *device.Scope) (rows answer) {
		// The rows that WHERE leaves out make groups of their own, which spares a pass to filter them.
		keys := iter.Zip3(flags, statuses, iter.Map(shipped, func(date int32) bool { return date <= last }))
		values := iter.Tabulate(shipped.Len(), func(i int) pricing {
			discounted := price.At(i) * (100 - discount.At(i))
			return pricing{quantity.At(i), price.At(i), discounted, discount.At(i), 1, ops.Int128From(discounted * (100 + tax.At(i)))}
		})
		groups, totals := must2(algo.GroupBy(scope, keys, values, pricing.plus))

		for _, group := range download(scope, iter.Zip(groups, totals)) {
			if k, t := group.First, group.Second; k.Third {
				rows = append(rows, []string{
					string(k.First), string(k.Second),
					decimalText(t.quantity, 2), decimalText(t.price, 2), decimalText(t.discounted, 4), decimalText(t.charged, 6),
					averageText(t.quantity, t.count), averageText(t.price, t.count), averageText(t.discount, t.count), fmt.Sprint(t.count),
				})
			}
		}
		slices.SortFunc(rows, slices.Compare)
		return rows
	}
}
