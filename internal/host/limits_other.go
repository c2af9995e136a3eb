//go:build !linux

package host

import "math"

func roomUnderLimits() int64 { return math.MaxInt64 }
