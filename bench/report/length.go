package report

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// Length is a number of elements.
type Length int

// ParseLength reads what [Length.String] writes.
func ParseLength(text string) (Length, error) {
	digits, isPower := strings.CutPrefix(text, "2^")
	n, err := strconv.Atoi(strings.ReplaceAll(digits, ",", ""))
	switch {
	case err != nil || n < 1 || isPower && n > 62:
		return 0, fmt.Errorf("%q is no length", text)
	case isPower:
		return 1 << n, nil
	}
	return Length(n), nil
}

// IsPowerOfTwo reports whether n is one.
func (n Length) IsPowerOfTwo() bool { return bits.OnesCount(uint(n)) == 1 }

// String returns a text such as 2^20 or 66,000.
func (n Length) String() string {
	if n.IsPowerOfTwo() && n > 1 {
		return fmt.Sprint("2^", bits.TrailingZeros(uint(n)))
	}
	text := strconv.Itoa(int(n))
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}
