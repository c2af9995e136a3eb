package library

import (
	"testing"
	"unicode/utf8"

	"github.com/warpvec/warpvec/scratch/report"
)

var inTest int

func Test(*testing.T) {
	inTest = 5
	report.On("dependency", Operator)
	report.On("test", func(a, b int) int { return utf8.RuneLen(rune(a)) + inTest })
}
