package nvrtc

import (
	"fmt"
	"regexp"
)

// For sm_90 and later, the assembler of CUDA 13.0 fuses a min or max with a test of its result for equality, and the
// fused test is wrong. It does so at 16 bits, and at 32 bits where a min or max is clamped at zero.
var (
	minOrMax = regexp.MustCompile(`\b(?:min|max)(\.relu)?\.(s16|u16|s32)\s+(%\w+), (\S+), (\S+);`)
	equality = regexp.MustCompile(`\bsetp\.(eq|ne)\.[sub](16|32)\s+(%\w+), (\S+), (\S+);`)
)

// mend spells each such test as two inequalities, which the assembler leaves alone.
func mend(ptx string) string {
	extreme, fusible := map[string]bool{}, map[string]bool{}
	for _, m := range minOrMax.FindAllStringSubmatch(ptx, -1) {
		relu, width, result, a, b := m[1], m[2], m[3], m[4], m[5]
		extreme[result] = true
		if relu != "" || width != "s32" || extreme[a] || extreme[b] {
			fusible[result] = true
		}
	}
	if len(fusible) == 0 {
		return ptx
	}
	return equality.ReplaceAllStringFunc(ptx, func(test string) string {
		m := equality.FindStringSubmatch(test)
		if !fusible[m[4]] && !fusible[m[5]] {
			return test
		}
		first, second := "ge", "le.and"
		if m[1] == "ne" {
			first, second = "lt", "gt.or"
		}
		return fmt.Sprintf("setp.%[1]s.s%[3]s %[4]s, %[5]s, %[6]s; setp.%[2]s.s%[3]s %[4]s, %[5]s, %[6]s, %[4]s;",
			first, second, m[2], m[3], m[4], m[5])
	})
}
