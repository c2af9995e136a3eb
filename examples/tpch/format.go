package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// This file turns values into text as DuckDB prints them, and back.

const secondsInADay = 24 * 60 * 60

// day returns the days since 1970 of a date.
func day(date string) int32 {
	return int32(must(time.Parse(time.DateOnly, date)).Unix() / secondsInADay)
}

func dateText(day int32) string {
	return time.Unix(int64(day)*secondsInADay, 0).UTC().Format(time.DateOnly)
}

// decimalText puts a point before the last digits of an integer.
func decimalText[T int64 | ops.Int128](x T, places int) string {
	text := fmt.Sprint(x)
	digits := strings.TrimPrefix(text, "-")
	sign := strings.TrimSuffix(text, digits)
	digits = strings.Repeat("0", max(0, places+1-len(digits))) + digits
	return sign + digits[:len(digits)-places] + "." + digits[len(digits)-places:]
}

const averageDigits = 10

func averageText(hundredths, count int64) string {
	return strconv.FormatFloat(float64(hundredths)/100/float64(count), 'f', averageDigits, 64)
}

func download[T any](scope *device.Scope, r iter.Range[T]) []T {
	return must(must(algo.Collect(scope, r)).ToSlice())
}
