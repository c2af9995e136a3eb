package good_test

import "github.com/warpvec/warpvec/iter"

var _ = iter.Tabulate(1, func(i int) int { return i })
